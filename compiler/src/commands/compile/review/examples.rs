//! Calls that show a reviewer what a block stops. Each is a guess that the hook's matcher has confirmed.

use crate::knowledge::Knowledge;
use crate::pipeline::rules::{Probe, example_actions};
use nunchi_runtime::lockfile::{Kind, Patterns, Rule, Trigger};
use nunchi_runtime::pattern;
use regex_syntax::hir::{Class, Hir, HirKind};

const MOST_EXAMPLES: usize = 3;
const FILES: [&str; 4] = ["src/a.ts", "src/a.py", "src/a.rs", "tests/a.test.ts"];

/// From the rule's own code spans and the catalogue's examples; failing those, made up from its triggers.
pub(super) fn caught_by(rule: &Rule, knowledge: &Knowledge) -> Vec<String> {
    let Ok(probe) = Probe::new(knowledge.named_patterns(), [rule]) else { return Vec::new() };
    let fires = |example: &String| !probe.matches(&example_actions(example, &rule.under)).is_empty();
    let spans = rule.text.iter().flat_map(|run| run.split('`').skip(1).step_by(2)).filter(|span| !span.contains('\n'));
    let own = spans.filter_map(|span| readings(span, &rule.under).into_iter().find(fires));
    let known = knowledge.topics().iter().flat_map(|topic| &topic.examples[0]);
    let known = known.filter(|example| example.starts_with("$ ") && fires(example)).cloned();
    let mut caught: indexmap::IndexSet<String> = own.chain(known).take(2 * MOST_EXAMPLES).collect();
    if caught.is_empty() {
        caught.extend(rule.triggers.iter().filter_map(|trigger| made_up(trigger, &rule.under).into_iter().find(fires)));
    }
    caught.into_iter().take(MOST_EXAMPLES).collect()
}

/// A code span as a command, as a path, and as written text.
fn readings(span: &str, under: &str) -> Vec<String> {
    let path = format!("{under}{}", span.replace("**/", "").replace("**", "a").replace('*', "a").replace(' ', "_"));
    let path = if path.ends_with('/') { path + "a" } else { path };
    let written = FILES.map(|file| format!("{under}{file} :: {span}"));
    [format!("$ {span}"), path.clone(), format!("{path}/a"), format!("read {path}")]
        .into_iter()
        .chain(written)
        .collect()
}

fn made_up(trigger: &Trigger, under: &str) -> Vec<String> {
    let sample = |patterns: &Patterns| {
        let parts = patterns.0.iter().filter_map(|source| pattern::parse(source).ok()).map(|hir| shortest(&hir));
        parts.collect::<String>().split_whitespace().collect::<Vec<_>>().join(" ")
    };
    let (path, text) = (sample(&trigger.path), sample(&trigger.text) + &sample(&trigger.code));
    let paths = [path.clone(), format!("{path}a"), format!("{under}a{path}")];
    let paths = paths.into_iter().filter(|made| !path.is_empty() && !made.ends_with('/'));
    let paths = paths.chain(FILES.map(|file| format!("{under}{file}")));
    match trigger.on {
        Kind::Command => vec![format!("$ {}", format!("{} {}", sample(&trigger.prefix), sample(&trigger.line)).trim())],
        Kind::Write if text.is_empty() => paths.collect(),
        Kind::Write => paths.map(|path| format!("{path} :: {text}")).collect(),
        Kind::Read => paths.map(|path| format!("read {path}")).collect(),
        Kind::Delete => paths.map(|path| format!("$ rm {path}")).collect(),
        _ => vec![format!("@{}", sample(&trigger.name))],
    }
}

/// A short text that the pattern is likely to match.
fn shortest(hir: &Hir) -> String {
    match hir.kind() {
        HirKind::Literal(literal) => String::from_utf8_lossy(&literal.0).into_owned(),
        HirKind::Class(Class::Bytes(class)) => {
            let has = |byte: &u8| class.iter().any(|range| (range.start()..=range.end()).contains(byte));
            (b'a'..=b'z').chain(b' '..=b'~').find(has).map(char::from).into_iter().collect()
        }
        HirKind::Class(Class::Unicode(class)) => class.iter().take(1).map(|range| range.start()).collect(),
        HirKind::Repetition(repeated) => shortest(&repeated.sub).repeat(repeated.min.min(8) as usize),
        HirKind::Capture(group) => shortest(&group.sub),
        HirKind::Concat(parts) => parts.iter().map(shortest).collect(),
        HirKind::Alternation(branches) => branches.first().map(shortest).unwrap_or_default(),
        HirKind::Empty | HirKind::Look(_) => String::new(),
    }
}
