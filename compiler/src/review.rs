//! How a lockfile would change, as a reviewer wants to read it: blocks first.

use crate::knowledge::{Additions, Knowledge};
use crate::pipeline::Compilation;
use crate::rules::{Probe, example_actions};
use crate::terminal::{BAD, FAINT, GOOD, STRONG, WARNING, count, paint, plain};
use anyhow::Result;
use nunchi_runtime::lockfile::{self, Lockfile, Rule, Strength};
use nunchi_runtime::places::{CONFIG, LOCKFILE};
use serde::Serialize;
use std::collections::HashMap;
use std::path::Path;

const MOST_EXAMPLES: usize = 3;

#[derive(Serialize)]
pub struct Review {
    pub up_to_date: bool,
    changes: Vec<Change>,
    /// What is not about one rule: merge markers, or another version of nunchi.
    notes: Vec<String>,
    diff: String,
}

#[derive(Serialize)]
struct Change {
    id: String,
    change: Sort,
    source: String,
    before: Option<Strength>,
    after: Option<Strength>,
    text: String,
    /// Calls that the block catches, or caught.
    catches: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
enum Sort {
    BlockRemoved,
    BlockWeakened,
    BlockAdded,
    BlockChanged,
    Removed,
    Added,
    Changed,
}

impl Sort {
    fn title(self) -> &'static str {
        match self {
            Self::BlockRemoved => "Blocks removed",
            Self::BlockWeakened => "Blocks weakened",
            Self::BlockAdded => "Blocks added",
            Self::BlockChanged => "Blocks changed",
            Self::Removed => "Other rules removed",
            Self::Added => "Other rules added",
            Self::Changed => "Other rules changed",
        }
    }
}

impl Review {
    pub fn new(old_text: Option<&str>, new: &Compilation, root: &Path) -> Result<Self> {
        if old_text == Some(&new.text) {
            return Ok(Self { up_to_date: true, changes: Vec::new(), notes: Vec::new(), diff: String::new() });
        }
        let (old, flaws) = old_text.map(lockfile::read).unwrap_or_default();
        let mut notes: Vec<String> = flaws.iter().take(1).map(|flaw| format!("{LOCKFILE} {flaw}.")).collect();
        notes.extend(old_text.is_none().then(|| format!("There is no {LOCKFILE} yet.")));
        let pairs = pairs(&old, &new.lockfile);
        // The same words, compiled differently, with no correction on either side: only the compiler can have changed.
        let is_inferred = |rule: &Rule| !["directive", CONFIG, "recommends"].iter().any(|word| rule.why.contains(word));
        let has_directives = |rule: &Rule| {
            new.sources.iter().any(|source| source.name == rule.source && source.text.contains("nunchi:"))
        };
        let recompiled = |pair: &Pair| matches!(pair, (Some(a), Some(b)) if (&a.text, &a.section) == (&b.text, &b.section) && (a.strength, &a.triggers, &a.why) != (b.strength, &b.triggers, &b.why) && is_inferred(a) && is_inferred(b) && !has_directives(b));
        let only_layout =
            pairs.is_empty() && flaws.is_empty() && old.preamble.delivery == new.lockfile.preamble.delivery;
        if old_text.is_some()
            && flaws.is_empty()
            && (pairs.iter().any(recompiled) || old.preamble.patterns != new.lockfile.preamble.patterns || only_layout)
        {
            let or_config =
                if root.join(CONFIG).exists() { format!(", {CONFIG}'s catalogue changed,") } else { String::new() };
            notes.push(format!(
                "Passages whose text is the same compile differently: another version of nunchi wrote the lockfile{or_config} or it was edited by hand. This is {}; `requires` in {CONFIG} keeps a team on one.",
                env!("CARGO_PKG_VERSION")
            ));
        }
        let knowledge = Knowledge::load(&Additions::default(), |command, _| command.to_owned())?;
        let mut changes: Vec<Change> = pairs.into_iter().filter_map(|pair| change(pair, &knowledge)).collect();
        changes.sort_by_key(|change| change.change);
        let diff = similar::TextDiff::configure()
            .timeout(std::time::Duration::from_secs(2))
            .diff_lines(old_text.unwrap_or_default(), &new.text);
        let diff = diff.unified_diff().context_radius(2).header(LOCKFILE, "compiled now").to_string();
        Ok(Self { up_to_date: false, changes, notes, diff })
    }

    fn groups(&self) -> impl Iterator<Item = &[Change]> {
        self.changes.chunk_by(|a, b| a.change == b.change)
    }

    fn headline(&self) -> String {
        match self.up_to_date {
            true => format!("{LOCKFILE} is up to date."),
            false => {
                format!("{LOCKFILE} is out of date ({}); run `nunchi compile`.", count(self.changes.len(), "change"))
            }
        }
    }

    pub fn text(&self) -> String {
        let mut lines = vec![paint(STRONG, self.headline())];
        lines.extend(self.notes.iter().map(|note| paint(WARNING, note)));
        for group in self.groups() {
            lines.push(format!("\n{}", paint(STRONG, group[0].change.title())));
            for change in group {
                lines.push(format!(
                    "  {}  {}",
                    plain(&change.id),
                    paint(FAINT, format_args!("{}, {}", change.strengths(), change.source))
                ));
                if change.change < Sort::Removed {
                    lines.extend(change.text.lines().map(|line| format!("    {}", plain(line))));
                    lines.extend(change.catches.iter().map(|call| format!("    {} {}", change.verb(), plain(call))));
                }
            }
        }
        lines.extend((!self.diff.is_empty()).then(String::new));
        lines.extend(self.diff.lines().map(|line| match line.chars().next() {
            Some('+') => paint(GOOD, line),
            Some('-') => paint(BAD, line),
            _ => plain(line),
        }));
        lines.join("\n")
    }

    /// Whatever comes from a document is inside code, where it cannot become markup or a mention.
    pub fn markdown(&self) -> String {
        let mut lines = vec![format!("### {}", self.headline())];
        lines.extend(self.notes.iter().map(|note| format!("\n{}", fenced("text", note, ""))));
        for group in self.groups() {
            lines.push(format!("\n#### {}\n", group[0].change.title()));
            for change in group {
                lines.push(format!("- {} ({}) in {}", span(&change.id), change.strengths(), span(&change.source)));
                if change.change < Sort::Removed {
                    lines.push(fenced("text", &change.text, "  "));
                    lines.extend(change.catches.iter().map(|call| format!("  - {} {}", change.verb(), span(call))));
                }
            }
        }
        if !self.diff.is_empty() {
            lines.push(format!(
                "\n<details><summary>Diff</summary>\n\n{}\n\n</details>",
                fenced("diff", &self.diff, "")
            ));
        }
        plain(lines.join("\n"))
    }
}

fn longest_backticks(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

fn span(text: &str) -> String {
    let ticks = "`".repeat(longest_backticks(text) + 1);
    let pad = if ticks.len() > 1 { " " } else { "" };
    format!("{ticks}{pad}{}{pad}{ticks}", text.replace('\n', " "))
}

fn fenced(language: &str, text: &str, indent: &str) -> String {
    let fence = "`".repeat(longest_backticks(text).max(2) + 1);
    format!(
        "{indent}{fence}{language}\n{}{indent}{fence}",
        text.lines().map(|line| format!("{indent}{line}\n")).collect::<String>()
    )
}

type Pair<'a> = (Option<&'a Rule>, Option<&'a Rule>);

/// Rules that differ, matched by id, or failing that by passage.
fn pairs<'a>(old: &'a Lockfile, new: &'a Lockfile) -> Vec<Pair<'a>> {
    let mut by_id: HashMap<&str, &Rule> = old.rules.iter().map(|rule| (rule.id.as_str(), rule)).collect();
    let mut pairs: Vec<Pair> = new.rules.iter().map(|rule| (by_id.remove(rule.id.as_str()), Some(rule))).collect();
    let mut gone: Vec<&Rule> = old.rules.iter().filter(|rule| by_id.contains_key(rule.id.as_str())).collect();
    for (before, after) in pairs.iter_mut().filter(|(before, _)| before.is_none()) {
        let renamed = gone
            .iter()
            .position(|rule| after.is_some_and(|after| (&after.source, &after.text) == (&rule.source, &rule.text)));
        *before = renamed.map(|position| gone.remove(position));
    }
    pairs.extend(gone.into_iter().map(|rule| (Some(rule), None)));
    pairs.retain(|(before, after)| before != after);
    pairs
}

fn change((before, after): Pair, knowledge: &Knowledge) -> Option<Change> {
    let blocks = |rule: &&Rule| rule.strength == Strength::Block;
    let sort = match (before.map(|rule| blocks(&rule)), after.map(|rule| blocks(&rule))) {
        (Some(true), None) => Sort::BlockRemoved,
        (Some(true), Some(false)) => Sort::BlockWeakened,
        (Some(true), Some(true)) => Sort::BlockChanged,
        (_, Some(true)) => Sort::BlockAdded,
        (_, None) => Sort::Removed,
        (None, _) => Sort::Added,
        _ => Sort::Changed,
    };
    let rule = after.or(before)?;
    let catches =
        after.filter(blocks).or(before.filter(blocks)).map(|block| caught_by(block, knowledge)).unwrap_or_default();
    let strength = |rule: Option<&Rule>| rule.map(|rule| rule.strength);
    Some(Change {
        id: rule.id.clone(),
        change: sort,
        source: rule.source.clone(),
        before: strength(before),
        after: strength(after),
        text: rule.text.join("\n"),
        catches,
    })
}

/// Calls that the rule really matches, from among its own code spans and the catalogue's examples.
fn caught_by(rule: &Rule, knowledge: &Knowledge) -> Vec<String> {
    let Ok(probe) = Probe::new(knowledge.named_patterns(), [rule]) else { return Vec::new() };
    let spans = rule.text.iter().flat_map(|run| run.split('`').skip(1).step_by(2)).filter(|span| !span.contains('\n'));
    let files = ["src/a.ts", "src/a.py", "src/a.rs", "tests/a.test.ts"].map(|file| format!("{}{file}", rule.under));
    let guesses = spans.flat_map(|span| {
        let path = format!("{}{}", rule.under, span.replace("**/", "").replace('*', "a"));
        let in_folder = format!("{}/a", path.trim_end_matches('/'));
        let written = files.iter().map(move |file| format!("{file} :: {span}"));
        [
            vec![format!("$ {span}")],
            vec![path.replace(' ', "_"), in_folder.replace(' ', "_"), format!("read {path}")],
            written.collect(),
        ]
    });
    let known = knowledge.topics().iter().flat_map(|topic| &topic.examples[0]).map(|example| vec![example.clone()]);
    let fires = |example: &String| !probe.matches(&example_actions(example, &rule.under)).is_empty();
    let mut caught: Vec<String> = Vec::new();
    for example in guesses.chain(known).filter_map(|alternatives| alternatives.into_iter().find(fires)) {
        caught.extend((caught.len() < MOST_EXAMPLES && !caught.contains(&example)).then_some(example));
    }
    caught
}

impl Change {
    fn strengths(&self) -> String {
        match (self.before, self.after) {
            (Some(before), Some(after)) if before != after => format!("{before} → {after}"),
            (before, after) => after.or(before).unwrap_or_default().to_string(),
        }
    }

    fn verb(&self) -> &'static str {
        if self.change < Sort::BlockAdded { "no longer blocks" } else { "blocks" }
    }
}
