//! What people say that inference cannot know: directives, `nunchi.toml`, and the Python plugin's rule files.

pub mod config;
pub mod directive;
pub mod legacy;

use crate::binding::patterns::{self, Command};
use crate::knowledge::Facts;
use nunchi_runtime::lockfile::{Extra, Kind, Patterns, Rule, Strength, Trigger};
use nunchi_runtime::pattern;
use serde::Deserialize;

/// One correction. A directive and a table of `nunchi.toml` have the same keys.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Correction {
    pub strength: Option<Strength>,
    pub off: bool,
    pub always: bool,
    pub pin: bool,
    pub escalate: bool,
    pub command: Patterns,
    pub path: Patterns,
    pub read: Patterns,
    pub text: Patterns,
    pub tool: Patterns,
    pub on: Option<Kind>,
    /// Regular expressions that the text must and must not match.
    pub matching: Patterns,
    pub lacking: Patterns,
    pub calls: u64,
    pub triggers: Vec<Trigger>,
    pub except: Patterns,
    pub needs: Patterns,
    pub outdated_by: Patterns,
    pub lifted_by: Patterns,
    pub skill: String,
    pub with: Option<Extra>,
    pub catches: Patterns,
    pub leaves: Patterns,
}

/// The `needs` that stands for reading the very file that is being written.
const THE_FILE: &str = "read it";

impl Correction {
    /// The triggers that it names. They take the place of the inferred ones.
    pub fn own_triggers(&self, facts: &Facts, under: &str) -> Vec<Trigger> {
        let any = |list: &Patterns, pattern: &dyn Fn(&str) -> String| match list.is_empty() {
            true => Patterns::default(),
            false => list.0.iter().map(|item| pattern(item)).collect::<Vec<_>>().join("|").into(),
        };
        let globs = |list| any(list, &|glob| patterns::glob(glob, under));
        let mut text = any(&self.text, &patterns::code);
        text.0.extend(self.matching.0.iter().cloned());
        let on = |on| Trigger { text: text.clone(), not_text: self.lacking.clone(), ..Trigger::on(on) };
        let mut triggers = self.triggers.clone();
        for command in self.command.0.iter().filter_map(|span| Command::all(span).into_iter().next()) {
            triggers.push(Trigger { line: command.trigger(facts).line, ..on(Kind::Command) });
        }
        if !self.tool.is_empty() {
            let name = any(&self.tool, &|name| format!("^{}$", patterns::escape(name).replace(r"\*", ".*")));
            triggers.push(Trigger { name, ..on(Kind::Tool) });
        }
        triggers
            .extend((!self.read.is_empty()).then(|| Trigger { path: globs(&self.read), ..Trigger::on(Kind::Read) }));
        triggers.extend((self.calls > 0).then(|| Trigger { at_least: self.calls, ..Trigger::on(Kind::Calls) }));
        if self.on.is_some() || !self.path.is_empty() {
            triggers.push(Trigger { path: globs(&self.path), ..on(self.on.unwrap_or(Kind::Write)) });
        } else if triggers.is_empty() && !text.is_empty() {
            triggers.push(Trigger { path: "{source}".into(), ..on(Kind::Write) });
        }
        triggers
    }

    /// Everything but the strength and the triggers, which depend on the passage's other rules.
    pub fn amend(&self, rule: &mut Rule, facts: &Facts) {
        for exception in &self.except.0 {
            for trigger in &mut rule.triggers {
                match (trigger.on, Command::all(exception).into_iter().next()) {
                    (Kind::Command, _) if exception.starts_with('-') => {
                        trigger.not_line.add(patterns::option(exception))
                    }
                    (Kind::Command, Some(command)) if exception.contains(' ') => {
                        trigger.not_line.add(format!(
                            "^{}( |$)",
                            patterns::escape(&command.words.join(" ")).replace(r"\*", r"\S*")
                        ));
                    }
                    _ => trigger.not_path.add(patterns::glob(exception, &rule.under)),
                }
            }
        }
        if !self.needs.is_empty() {
            rule.needs = self.needs.0.iter().map(|need| self::need(need, facts)).collect();
        }
        if !self.outdated_by.is_empty() {
            rule.outdated_by = self
                .outdated_by
                .0
                .iter()
                .map(|glob| patterns::glob(glob, &rule.under))
                .collect::<Vec<_>>()
                .join("|")
                .into();
        }
        rule.lifted_by.0.extend(self.lifted_by.0.iter().cloned());
        rule.pin |= self.pin;
        rule.escalate |= self.escalate;
        rule.with = self.with.or(rule.with);
        if !self.skill.is_empty() {
            rule.skill.clone_from(&self.skill);
        }
        if self.pin || self.always {
            rule.slimmed = None;
        }
    }

    /// The first of its regular expressions that is none, and why.
    pub fn bad_pattern(&self) -> Option<(&str, String)> {
        let in_triggers = self.triggers.iter().flat_map(Trigger::conditions).map(|(_, _, pattern)| pattern);
        let own =
            [&self.matching, &self.lacking, &self.lifted_by].into_iter().flat_map(|list| &list.0).map(String::as_str);
        let is_name = |pattern: &&str| ["{source}", "{tests}", "{docs}", "{ui}"].contains(pattern);
        own.chain(in_triggers)
            .filter(|pattern| !is_name(pattern))
            .find_map(|source| Some((source, pattern::build(source).err()?)))
    }
}

fn need(written: &str, facts: &Facts) -> nunchi_runtime::lockfile::Need {
    let (name, by) = match written.strip_prefix("read ") {
        _ if written == THE_FILE => ("this file".to_owned(), None),
        Some(path) => {
            (format!("`{path}`"), Some(Trigger { path: patterns::path(path).into(), ..Trigger::on(Kind::Read) }))
        }
        None if written.starts_with('^') => {
            ("a check".to_owned(), Some(Trigger { line: written.into(), ..Trigger::on(Kind::Command) }))
        }
        None => (format!("`{written}`"), Command::innermost(written).map(|command| command.trigger(facts))),
    };
    nunchi_runtime::lockfile::Need { name, by }
}

/// Serde's "unknown field `x`, expected one of `a`, `b`" as a message and a suggestion.
fn explain(message: &str) -> (String, String) {
    let quoted: Vec<&str> = message.split('`').skip(1).step_by(2).collect();
    match (message.starts_with("unknown "), quoted.split_first()) {
        (true, Some((word, choices))) => {
            let what = if message.starts_with("unknown field") { "key" } else { "value" };
            let help = crate::diagnostic::suggestion(word, choices.iter().copied());
            (
                format!("unknown {what} `{word}`"),
                help.unwrap_or_else(|| format!("expected one of: {}", choices.join(", "))),
            )
        }
        _ => (message.trim().to_owned(), "see docs/corrections.md".to_owned()),
    }
}

const PATTERN_HELP: &str =
    "patterns use Rust's regex syntax; in place of look-around, use an exclusion such as `except` or `not_path`";
