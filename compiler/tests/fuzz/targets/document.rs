//! Any text is a document and a lockfile, and a rule cut from any of its lines can be looked up.
#![no_main]

use nunchi_runtime::document::Document;
use nunchi_runtime::lockfile::Rule;
use nunchi_runtime::rulebook::Rulebook;

libfuzzer_sys::fuzz_target!(|text: &str| {
    Rulebook::new(text);
    let document = Document::new(text);
    let rule_at = |line: usize| {
        let heading = document.headings.iter().rfind(|heading| heading.line < line);
        let section = heading.map(|heading| heading.path.clone()).unwrap_or_default();
        Rule { section, text: vec![document.text(line..line + 1)], ..Rule::default() }
    };
    let rules: Vec<Rule> = (0..document.lines.len().min(40)).step_by(2).map(rule_at).collect();
    for rule in &rules {
        document.passage(rule);
    }
    document.remainder(rules.iter());
});
