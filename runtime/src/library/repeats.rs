//! A passage that several lockfiles hold counts once.

use super::Hit;
use crate::fingerprint::Fingerprint;
use crate::lockfile::Rule;
use std::collections::BTreeMap;

/// Keeps the strongest hit of each, or else the first.
pub(super) fn drop_repeats(hits: &mut Vec<Hit>) {
    let mut kept: Vec<Hit> = Vec::with_capacity(hits.len());
    let mut places: BTreeMap<Fingerprint, usize> = BTreeMap::new();
    for hit in hits.drain(..) {
        // Two worktrees may word one rule differently.
        let marks = [words(&hit.rule), hit.key.and(&hit.rule.source)].map(|mark| mark.and(hit.action.to_le_bytes()));
        // Within a document, one passage may make several rules.
        let is_repeat =
            |at: &usize| kept[*at].rule.source != hit.rule.source || name(&kept[*at].rule) == name(&hit.rule);
        match marks.iter().filter_map(|mark| places.get(mark).copied()).find(is_repeat) {
            Some(at) if (hit.strength, hit.is_exact()) > (kept[at].strength, kept[at].is_exact()) => kept[at] = hit,
            Some(_) => {}
            None => {
                places.extend(marks.map(|mark| (mark, kept.len())));
                kept.push(hit);
            }
        }
    }
    *hits = kept;
}

/// Equal for one rule in every lockfile that has its passage.
pub(super) fn likeness(rule: &Rule) -> Fingerprint {
    words(rule).and(name(rule))
}

/// A rule without text stands for its whole document.
fn words(rule: &Rule) -> Fingerprint {
    let words = rule.text.iter().flat_map(|run| run.trim_start_matches(['-', '*', '+', ' ']).split_whitespace());
    words.fold(Fingerprint::of(if rule.text.is_empty() { &rule.source } else { "" }), Fingerprint::and)
}

/// Its id, without the hash that it gets in a lockfile where another rule has the same.
fn name(rule: &Rule) -> &str {
    let is_hash = |ending: &str| ending.len() == 4 && ending.bytes().all(|byte| byte.is_ascii_hexdigit());
    rule.id.rsplit_once('-').filter(|(_, ending)| is_hash(ending)).map_or(&rule.id, |(name, _)| name)
}
