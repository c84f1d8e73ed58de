//! What people say that inference cannot know: directives, `nunchi.toml`, and the Python plugin's rule files.

pub mod config;
pub mod directive;
pub mod legacy;
mod placement;
mod python;
mod triggers;

use crate::diagnostic::{Mistake, suggestion};
use crate::knowledge::Knowledge;
use crate::pipeline::binding::patterns::Command;
use nunchi_runtime::lockfile::{Extra, Kind, Patterns, Rule, Strength, Trigger};
use nunchi_runtime::pattern;
use serde::Deserialize;

/// One correction. A directive and a table of `nunchi.toml` have the same keys; `docs/corrections.md` describes them.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Correction {
    pub strength: Option<Strength>,
    pub off: bool,
    pub always: bool,
    pub pin: bool,
    escalate: bool,
    skill: String,
    with: Option<Extra>,

    // These name triggers, in plain words.
    command: Patterns,
    path: Patterns,
    read: Patterns,
    text: Patterns,
    tool: Patterns,
    on: Option<Kind>,
    calls: u64,
    // These name them with regular expressions.
    line: Patterns,
    prefix: Patterns,
    name: Patterns,
    code: Patterns,
    matching: Patterns,
    triggers: Vec<Trigger>,

    // These narrow the triggers, named or inferred.
    except: Patterns,
    not_line: Patterns,
    not_prefix: Patterns,
    not_path: Patterns,
    not_name: Patterns,
    lacking: Patterns,
    new: Option<bool>,
    at_least: u64,

    needs: Patterns,
    outdated_by: Patterns,
    lifted_by: Patterns,
    pub catches: Patterns,
    pub leaves: Patterns,
}

impl Correction {
    /// Whether it leaves no rule. A pin is a rule, and the way in which a passage is always on.
    pub fn silences(&self) -> bool {
        self.off || (self.always && !self.pin)
    }

    /// What a rule is named after whose triggers it names.
    pub fn subject(&self) -> Option<&str> {
        [&self.command, &self.path, &self.text, &self.read, &self.tool].iter().find_map(|list| Some(&**list.0.first()?))
    }

    /// Everything but the strength and the triggers, which depend on the passage's other rules.
    pub fn amend(&self, rule: &mut Rule, knowledge: &Knowledge) {
        rule.triggers.iter_mut().for_each(|trigger| self.narrow(trigger, &rule.under));
        if !self.needs.is_empty() {
            rule.needs = self.needs.0.iter().map(|need| triggers::need(need, &knowledge.facts)).collect();
        }
        if !self.outdated_by.is_empty() {
            rule.outdated_by = triggers::globs(&self.outdated_by, &rule.under);
        }
        rule.lifted_by.0.extend(self.lifted_by.0.iter().cloned());
        rule.pin |= self.pin;
        rule.escalate |= self.escalate;
        rule.with = self.with.or(rule.with);
        if !self.skill.is_empty() {
            rule.skill.clone_from(&self.skill);
        }
        // Slimming must not bring back the denial that someone took away.
        rule.slimmed = rule.slimmed.map(|slimmed| slimmed.min(self.strength.unwrap_or(slimmed)));
        rule.slimmed.take_if(|_| self.pin || self.always);
    }

    /// Refuses a value that would make a dead rule, or one that matches far more than it says.
    pub fn check(&self, knowledge: &Knowledge) -> Result<(), Mistake> {
        let plain = [
            ("command", &self.command),
            ("path", &self.path),
            ("read", &self.read),
            ("text", &self.text),
            ("tool", &self.tool),
            ("except", &self.except),
            ("needs", &self.needs),
            ("outdated_by", &self.outdated_by),
        ];
        if let Some((key, _)) = plain.iter().find(|(_, list)| list.0.iter().any(|value| value.trim().is_empty())) {
            return Err(Mistake::new(key, format!("`{key}` is empty"), "give it a value, or remove it"));
        }
        let is_operator = |word: &String| ["|", "||", "&&"].contains(&word.as_str()) || word.ends_with(';');
        let is_list = |written: &str| shlex::split(written).is_some_and(|words| words.iter().any(is_operator));
        let mut commands = self.command.0.iter().chain(self.needs.0.iter().filter(|need| triggers::is_command(need)));
        if let Some(written) = commands.find(|written| is_list(written) || Command::all(written).is_empty()) {
            let help = "name one program and its arguments; give the key again for another";
            return Err(Mistake::new(written, format!("`{written}` is not one command"), help));
        }
        let own = self.own_triggers(&knowledge.facts, "");
        let in_triggers = own.iter().flat_map(Trigger::conditions).map(|(_, _, pattern)| pattern);
        let others = [&self.not_line, &self.not_prefix, &self.not_path, &self.not_name, &self.lacking, &self.lifted_by];
        let in_needs = self.needs.0.iter().filter(|need| need.starts_with('^'));
        let others = others.into_iter().flat_map(|list| &list.0).chain(in_needs).map(String::as_str);
        in_triggers.chain(others).try_for_each(|source| check_pattern(source, knowledge))
    }
}

fn check_pattern(source: &str, knowledge: &Knowledge) -> Result<(), Mistake> {
    let Some(name) = source.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')) else {
        let help = "patterns use Rust's regex syntax; in place of look-around, use an exclusion such as `except`";
        return pattern::build(source)
            .map(drop)
            .map_err(|why| Mistake::new(source, format!("bad pattern: {why}"), help));
    };
    let named = knowledge.named_patterns();
    if named.contains_key(name) {
        return Ok(());
    }
    let help = suggestion(name, named.keys().map(String::as_str));
    let help = help.unwrap_or_else(|| "the names are under [patterns] in nunchi.lock".into());
    Err(Mistake::new(source, format!("no pattern is named `{name}`"), help))
}

/// Serde's "unknown field `x`, expected one of `a`, `b`" as a mistake with a suggestion.
fn rejected(message: &str) -> Mistake {
    let quoted: Vec<&str> = message.split('`').skip(1).step_by(2).collect();
    match quoted.split_first().filter(|_| message.starts_with("unknown ")) {
        Some((word, choices)) => {
            let what = if message.starts_with("unknown field") { "key" } else { "value" };
            let help = suggestion(word, choices.iter().copied());
            let help = help.unwrap_or_else(|| format!("expected one of: {}", choices.join(", ")));
            Mistake::new(word, format!("unknown {what} `{word}`"), help)
        }
        None => {
            // A table that was read without its text names the key last: "...\nin `calls`".
            let (cause, key) = message.trim().split_once("\nin `").unwrap_or((message.trim(), ""));
            let plainer = [("u64", "a whole number"), ("u32", "a whole number"), ("a sequence", "a list")];
            let cause = plainer.iter().fold(cause.to_owned(), |cause, (term, plain)| {
                cause.replace(&format!("expected {term}"), &format!("expected {plain}"))
            });
            Mistake::new(key.trim_end_matches('`'), cause, "docs/corrections.md shows how each key is written")
        }
    }
}
