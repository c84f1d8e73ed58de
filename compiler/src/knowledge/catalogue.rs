//! The entries of `data/catalogue/`.

use super::data;
use anyhow::{Context, Result};
use nunchi_runtime::lockfile::{self, Trigger};
use serde::Deserialize;
use serde_json::{Map, Value, from_value};
use std::collections::BTreeMap;

pub struct Topic {
    pub id: String,
    pub(super) names: Vec<String>,
    pub class: Class,
    /// What it catches, and what it leaves alone.
    pub examples: [Vec<String>; 2],
}

impl PartialEq for Topic {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

pub enum Class {
    Activity(Activity),
    Kind(Kind),
    Language(Language),
    Concept(Concept),
    Tool(Tool),
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Activity {
    pub triggers: Vec<Trigger>,
    pub spellings: Vec<String>,
    pub weighty: bool,
    pub bannable: bool,
    pub deliberate: bool,
    named: bool,
    #[serde(skip)]
    pub(super) pattern: Option<String>,
    pub check: bool,
    pub has_message: bool,
    pub routine: bool,
    pub implies: String,
    pub also: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Kind {
    pub path: String,
    pub text: String,
    pub except: String,
    pub bannable: bool,
    pub append_only: bool,
    pub named: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Language {
    pub path: String,
    pub fences: Vec<String>,
    pub replaces: String,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Concept {
    pub text: String,
    pub idiom: String,
    pub in_comments: bool,
    pub language: String,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Tool {
    pub programs: Vec<String>,
    pub job: String,
    pub activity: String,
    pub path: String,
    pub text: String,
}

/// `programs.toml`: what tells one kind of code span from another.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Facts {
    pub(super) programs: Vec<String>,
    pub ambiguous: Vec<String>,
    pub inquiry: String,
    pub script_runners: Vec<String>,
    pub templates: String,
    pub keywords: Vec<String>,
    pub everyday: Vec<String>,
    pub branches: Vec<String>,
    pub code_words: Vec<String>,
    pub builtins: Vec<String>,
    pub builtin_subcommands: Vec<String>,
    pub aliases: BTreeMap<String, Vec<String>>,
    pub runners: BTreeMap<String, Vec<String>>,
    pub libraries: Vec<String>,
    pub extensions: Vec<String>,
}

pub(super) struct Catalogue {
    pub topics: Vec<Topic>,
    pub facts: Facts,
}

pub(super) fn load() -> Result<Catalogue> {
    let mut catalogue = Catalogue { topics: Vec::new(), facts: Facts::default() };
    for (file, text) in data::CATALOGUE {
        if *file == "programs" {
            catalogue.facts = serde_json::from_str(text)?;
            continue;
        }
        for (class, entries) in serde_json::from_str::<BTreeMap<String, BTreeMap<String, Map<String, Value>>>>(text)? {
            for (id, entry) in entries {
                catalogue
                    .topics
                    .push(topic(&class, &id, entry).with_context(|| format!("in the catalogue's {class}.{id}"))?);
            }
        }
    }
    Ok(catalogue)
}

fn topic(class: &str, id: &str, mut entry: Map<String, Value>) -> Result<Topic> {
    let mut list = |key| entry.swap_remove(key).map_or(Ok(Vec::new()), from_value);
    let (names, examples) = (list("names")?, [list("catches")?, list("leaves")?]);
    let class = match class {
        "activity" => Class::Activity(from_value(entry.into())?),
        "kind" => Class::Kind(from_value(entry.into())?),
        "language" => Class::Language(from_value(entry.into())?),
        "concept" => Class::Concept(from_value(entry.into())?),
        "tool" => Class::Tool(from_value(entry.into())?),
        _ => anyhow::bail!("unknown table"),
    };
    Ok(Topic { id: id.to_owned(), names, class, examples })
}

impl Activity {
    pub(super) fn add_commands(&mut self, lines: impl Iterator<Item = String>) {
        self.triggers.extend(lines.map(|line| Trigger { line: line.into(), ..Trigger::on(lockfile::Kind::Command) }));
    }

    /// Joins the plain command lines into one pattern, which the lockfile then names once.
    pub(super) fn name_commands(&mut self, id: &str) {
        let on_line = |line| Trigger { line, ..Trigger::on(lockfile::Kind::Command) };
        let named = self.named;
        let plain = self.triggers.extract_if(.., |trigger| named && *trigger == on_line(trigger.line.clone()));
        let lines: Vec<String> = plain.flat_map(|trigger| trigger.line.0).collect();
        if !lines.is_empty() {
            self.pattern = Some(lines.join("|"));
            self.triggers.insert(0, on_line(format!("{{{id}-command}}").into()));
        }
    }

    pub fn exact_triggers(&self) -> impl Iterator<Item = Trigger> {
        self.triggers.iter().filter(|trigger| trigger.is_exact()).cloned()
    }
}

impl Topic {
    pub fn activity(&self) -> Option<&Activity> {
        if let Class::Activity(activity) = &self.class { Some(activity) } else { None }
    }

    pub fn job(&self) -> &str {
        if let Class::Tool(tool) = &self.class { &tool.job } else { "" }
    }

    pub fn programs(&self) -> &[String] {
        if let Class::Tool(tool) = &self.class { &tool.programs } else { &[] }
    }

    pub fn is_package_manager(&self) -> bool {
        self.job().ends_with("-packages")
    }

    /// An activity's exact triggers; none for any other topic.
    pub fn exact_triggers(&self) -> impl Iterator<Item = Trigger> {
        self.activity().into_iter().flat_map(Activity::exact_triggers)
    }

    pub fn is_weighty(&self) -> bool {
        self.activity().is_some_and(|activity| activity.weighty)
    }

    /// The files of a kind or a language, as a trigger writes them.
    pub fn files(&self) -> Option<String> {
        match &self.class {
            Class::Kind(kind) if kind.named => Some(format!("{{{}}}", self.id)),
            Class::Kind(Kind { path, .. }) | Class::Language(Language { path, .. }) => Some(path.clone()),
            _ => None,
        }
    }
}
