//! A rule's id: its nearest heading and its subject, so that it survives a rewording.

use super::Placed;
use nunchi_runtime::fingerprint::Fingerprint;
use serde_json::json;
use std::collections::HashMap;

/// Lower-case words of any script, joined by hyphens.
fn slug(text: &str) -> String {
    let text = text.to_lowercase();
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    // A heading's number changes whenever a section is added above it.
    let words: Vec<&str> = words.skip_while(|word| word.bytes().all(|byte| byte.is_ascii_digit())).take(4).collect();
    words.join("-").chars().take(32).collect::<String>().trim_end_matches('-').to_owned()
}

pub(super) fn id(source: &str, section: &[String], subject: &str) -> String {
    let stem = source
        .rsplit(['/', ':'])
        .next()
        .and_then(|file| file.trim_start_matches('.').split('.').next())
        .unwrap_or_default();
    let is_pack = source.starts_with(nunchi_runtime::lockfile::PACK);
    let heading = section.last().map(|title| slug(title)).filter(|slug| !slug.is_empty());
    match (is_pack, heading) {
        (true, Some(heading)) => format!("{stem}/{heading}"),
        (_, heading) => {
            let subject = Some(slug(subject)).filter(|slug| !slug.is_empty()).unwrap_or_else(|| "rule".into());
            format!("{}/{subject}", heading.unwrap_or_else(|| slug(stem)))
        }
    }
}

/// Ids that collide all get a hash, never a counter, so that none depends on the order of the rules.
///
/// The first is of the passage alone, so that a correction leaves the id as it is. The others are for what still collides.
pub fn disambiguate(rules: &mut [Placed]) {
    for (digits, with_reason) in [(4, false), (4, true), (16, true)] {
        let mut counts: HashMap<String, usize> = HashMap::new();
        rules.iter().for_each(|placed| *counts.entry(placed.rule.id.clone()).or_default() += 1);
        for Placed { rule, .. } in rules.iter_mut().filter(|placed| counts[&placed.rule.id] > 1) {
            let place = rule.section.iter().chain(&rule.text).chain([&rule.under]);
            let reason =
                with_reason.then(|| format!("{}{}{}", rule.strength, rule.why, super::inline(&json!(rule.triggers))));
            let hash = place.chain(&reason).fold(Fingerprint::of(&rule.source), Fingerprint::and);
            rule.id = format!("{}-{}", rule.id, &hash.to_string()[..digits]);
        }
    }
}
