//! A rule's id: its nearest heading and its subject, so that it survives a rewording.

use crate::pipeline::bound::Bound;
use nunchi_runtime::lockfile::{PACK, Rule};
use std::collections::HashMap;

/// Lower-case words of any script, joined by hyphens.
pub fn slug(text: &str) -> String {
    let text = text.to_lowercase();
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    // A heading's number changes whenever a section is added above it.
    let words: Vec<&str> = words.skip_while(|word| word.bytes().all(|byte| byte.is_ascii_digit())).take(4).collect();
    let slug = words.join("-").chars().take(32).collect::<String>();
    slug.trim_end_matches('-').to_owned()
}

pub fn id(place: &Rule, subject: &str) -> String {
    let file = place.source.rsplit(['/', ':']).next().unwrap_or_default();
    let stem = file.trim_start_matches('.').split('.').next().unwrap_or_default();
    let subject = Some(slug(subject)).filter(|slug| !slug.is_empty()).unwrap_or_else(|| "rule".into());
    match place.section.last().map(|title| slug(title)).filter(|slug| !slug.is_empty()) {
        Some(heading) if place.source.starts_with(PACK) => format!("{stem}/{heading}"),
        heading => format!("{}/{subject}", heading.unwrap_or_else(|| slug(stem))),
    }
}

/// Ids that collide all get their passage's hash, so that none depends on the order of the passages.
pub fn disambiguate(all: &mut [Bound]) {
    let mut rules: Vec<&mut Rule> =
        all.iter_mut().filter(|bound| bound.binding.makes_rule()).map(|bound| &mut bound.place).collect();
    let mut counts: HashMap<String, usize> = HashMap::new();
    rules.iter().for_each(|rule| *counts.entry(rule.id.clone()).or_default() += 1);
    let mut taken: HashMap<String, usize> = HashMap::new();
    for rule in rules.iter_mut().filter(|rule| counts[&rule.id] > 1) {
        rule.id = format!("{}-{}", rule.id, rule.passage_hash());
        // Two rules of one passage on one subject: the stronger comes first.
        let count = taken.entry(rule.id.clone()).and_modify(|count| *count += 1).or_insert(1);
        if *count > 1 {
            rule.id += &format!("-{count}");
        }
    }
}
