//! Reads a lockfile entry by entry, so that a damaged one costs only itself.

use super::{Lockfile, Preamble, Rule, VERSION, version_1};
use crate::limits;
use serde::{Deserialize, Serialize};
use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Flaw {
    MergeMarkers { line: usize },
    Newer { version: u32 },
    Unreadable { line: usize, cause: String },
}

impl fmt::Display for Flaw {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::MergeMarkers { line } => write!(f, "has merge markers (line {line}); run `nunchi compile`"),
            Self::Newer { version } => {
                write!(f, "is version {version}, and this nunchi reads up to version {VERSION}; upgrade nunchi")
            }
            Self::Unreadable { line, cause } => {
                write!(f, "has an entry that cannot be read (line {line}: {cause}); run `nunchi compile`")
            }
        }
    }
}

/// Everything that can be understood, and what could not.
pub fn read(text: &str) -> (Lockfile, Vec<Flaw>) {
    let mut rules = Vec::new();
    let (preamble, flaws) = read_each(text, |_, rule| {
        rules.push(rule);
        Ok(())
    });
    (Lockfile { preamble, rules }, flaws)
}

/// Hands over one rule at a time: a TOML tree of a whole large lockfile would be many times its size.
pub fn read_each(text: &str, mut take: impl FnMut(&Preamble, Rule) -> Result<(), String>) -> (Preamble, Vec<Flaw>) {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }

    let mut flaws = Vec::new();
    let mut preamble = Preamble::default();
    let mut count = 0;
    for_each_entry(text, |entry| {
        if let Some(line) = entry.conflict {
            flaws.push(Flaw::MergeMarkers { line });
        }
        let unreadable = |cause: String| Flaw::Unreadable { line: entry.line, cause };
        let invalid = |error: toml::de::Error| error.message().trim().replace('\n', ", ");
        if entry.text.len() as u64 > limits::DOCUMENT_BYTES {
            flaws.push(unreadable(format!("it is larger than the limit of {} MiB", limits::DOCUMENT_BYTES >> 20)));
        } else if entry.is_preamble {
            match toml::from_str::<Versioned>(&entry.text) {
                Ok(Versioned { version }) if version > VERSION => flaws.push(Flaw::Newer { version }),
                Ok(_) => {}
                Err(error) => flaws.push(unreadable(invalid(error))),
            }
            preamble = read_preamble(&entry.text);
        } else if entry.conflict.is_none() && count <= limits::RULES {
            count += 1;
            let taken = match count > limits::RULES {
                true => Err(format!("there are more rules than the limit of {}", limits::RULES)),
                false => read_rules(&entry.text, preamble.version).map_err(invalid),
            };
            let taken = taken.and_then(|rules| {
                rules.into_iter().try_for_each(|mut rule| {
                    rule.triggers.splice(..0, preamble.triggers_at(&rule.at)?);
                    take(&preamble, rule)
                })
            });
            flaws.extend(taken.err().map(unreadable));
        }
    });
    (preamble, flaws)
}

fn read_rules(text: &str, version: u32) -> Result<Vec<Rule>, toml::de::Error> {
    #[derive(Deserialize)]
    struct Entries<T> {
        rule: Vec<T>,
    }

    if version >= VERSION {
        return Ok(toml::from_str::<Entries<Rule>>(text)?.rule);
    }
    let mut rules = toml::from_str::<Entries<toml::Table>>(text)?.rule;
    rules.iter_mut().for_each(version_1::upgrade);
    rules.into_iter().map(toml::Table::try_into).collect()
}

/// Each table is read by itself, so that a setting from a newer version does not take the patterns with it.
fn read_preamble(text: &str) -> Preamble {
    let mut tables: toml::Table = text.parse().unwrap_or_default();
    Preamble {
        version: tables.remove("version").and_then(|number| number.try_into().ok()).unwrap_or_default(),
        wrappers: tables.remove("wrappers").and_then(|list| list.try_into().ok()).unwrap_or_default(),
        delivery: tables.remove("delivery").and_then(|table| table.try_into().ok()).unwrap_or_default(),
        documents: tables.remove("documents").and_then(|table| table.try_into().ok()).unwrap_or_default(),
        activities: tables.remove("activities").and_then(|table| table.try_into().ok()).unwrap_or_default(),
        patterns: tables.remove("patterns").and_then(|table| table.try_into().ok()).unwrap_or_default(),
    }
}

#[derive(Default)]
struct Entry {
    is_preamble: bool,
    line: usize,
    text: String,
    /// Where a conflict begins that this entry has lines in.
    conflict: Option<usize>,
}

/// The writer never lets a line of a passage look like an entry's header or a merge marker.
fn for_each_entry(text: &str, mut take: impl FnMut(Entry)) {
    let mut entry = Entry { is_preamble: true, line: 1, ..Entry::default() };
    let mut conflict = None;
    let mut their_side = false;
    for (number, line) in (1..).zip(text.lines()) {
        if line.starts_with("<<<<<<<") {
            conflict = Some(number);
        } else if conflict.is_some() && (line.starts_with("=======") || line.starts_with("|||||||")) {
            their_side = true;
        } else if line.starts_with(">>>>>>>") {
            // A conflict with no lines of its own must still be reported.
            if entry.conflict.is_none() {
                take(Entry { conflict: conflict.or(Some(number)), ..Entry::default() });
            }
            (conflict, their_side) = (None, false);
        } else {
            if line.trim_end() == "[[rule]]" {
                take(std::mem::replace(&mut entry, Entry { line: number, ..Entry::default() }));
            }
            if !line.trim().is_empty() {
                entry.conflict = entry.conflict.or(conflict);
            }
            // The preamble keeps our side, because every rule needs its patterns.
            if !their_side {
                entry.text.extend([line, "\n"]);
            }
        }
    }
    take(entry);
}
