//! What `nunchi.toml` adds to the rules and changes in them, and the examples that rules carry.

use super::{Placed, Probe, default_strength, example_actions};
use crate::corrections::Correction;
use crate::corrections::config::Config;
use crate::diagnostic::suggestion;
use crate::knowledge::Knowledge;
use anyhow::Result;
use nunchi_runtime::lockfile::{Rule, Strength};
use nunchi_runtime::places::CONFIG;

pub fn own_rules(config: &Config, knowledge: &Knowledge) -> Result<Vec<Placed>> {
    let mut rules: Vec<Placed> = Vec::new();
    for own in config.own_rules.iter().filter(|own| !own.correction.off) {
        let fail = |word: &str, message: &str, help: &str| config.error_at(own.span.clone(), word, message, help);
        let triggers = own.correction.own_triggers(&knowledge.facts, "");
        if triggers.is_empty() && !own.correction.pin {
            return Err(fail("", "this rule has no trigger", "add `command`, `path`, `text` or `triggers`"));
        }
        if rules.iter().any(|known| known.rule.id == own.id) {
            return Err(fail(&own.id, "two rules have this id", "rename one"));
        }
        let mut rule = Rule {
            id: own.id.clone(),
            source: if own.source.is_empty() { CONFIG.into() } else { own.source.trim_start_matches("./").into() },
            text: (!own.message.is_empty()).then(|| own.message.replace("\r\n", "\n")).into_iter().collect(),
            strength: own.correction.strength.unwrap_or_else(|| default_strength(&triggers)),
            why: format!("written in {CONFIG}"),
            triggers,
            ..Rule::default()
        };
        own.correction.amend(&mut rule, &knowledge.facts);
        check_examples(&own.correction, &[&rule], knowledge, fail)?;
        let line = config.file().text[..own.span.start].matches('\n').count();
        rules.push(Placed {
            rule,
            line: if own.source.is_empty() { line } else { 0 },
            is_corrected: true,
            ..Placed::default()
        });
    }
    Ok(rules)
}

pub fn apply_corrections(rules: &mut Vec<Placed>, config: &Config, knowledge: &Knowledge) -> Result<()> {
    for (id, correction) in &config.correct {
        let fail = |word: &str, message: &str, help: &str| config.error_at(id.span(), word, message, help);
        let Some(position) = rules.iter().position(|placed| placed.rule.id == *id.get_ref()) else {
            let help = suggestion(id.get_ref(), rules.iter().map(|placed| placed.rule.id.as_str()));
            return Err(fail(
                "",
                &format!("there is no rule `{}`", id.get_ref()),
                &help.unwrap_or_else(|| "if its passage is gone, remove this correction".into()),
            ));
        };
        if correction.off || (correction.always && !correction.pin) {
            let removed = rules.remove(position).rule;
            // With one trigger fewer, the passage's other rules are no longer sure.
            let siblings = rules
                .iter_mut()
                .filter(|placed| (&placed.rule.source, &placed.rule.text) == (&removed.source, &removed.text));
            siblings.for_each(|placed| placed.rule.slimmed = None);
            continue;
        }
        let placed = &mut rules[position];
        let rule = &mut placed.rule;
        let own = correction.own_triggers(&knowledge.facts, &rule.under);
        if !own.is_empty() {
            rule.triggers = own;
        }
        if let Some(strength) = correction.strength {
            if strength > Strength::Inject && !rule.triggers.iter().any(|trigger| trigger.is_exact()) {
                return Err(fail(
                    "strength",
                    "this rule has only broad triggers, which never deny",
                    "name one with `command`, `path` or `text`",
                ));
            }
            rule.strength = strength;
            rule.why.truncate(rule.why.find("; no block").unwrap_or(rule.why.len()));
            (placed.doubt, placed.wants_consent) = Default::default();
        }
        rule.why += &format!("; corrected in {CONFIG}");
        placed.is_corrected = true;
        correction.amend(rule, &knowledge.facts);
        check_examples(correction, &[rule], knowledge, fail)?;
    }
    Ok(())
}

/// `fail` takes the words to point at, a message and a help.
pub fn check_examples(
    correction: &Correction,
    rules: &[&Rule],
    knowledge: &Knowledge,
    fail: impl Fn(&str, &str, &str) -> anyhow::Error,
) -> Result<()> {
    if correction.catches.is_empty() && correction.leaves.is_empty() {
        return Ok(());
    }
    let has_exact = rules.iter().flat_map(|rule| &rule.triggers).any(|trigger| trigger.is_exact());
    let strongest = rules.iter().map(|rule| rule.strength).max();
    let exact = |rule: &&Rule| Rule {
        triggers: rule.triggers.iter().filter(|trigger| trigger.is_exact() || !has_exact).cloned().collect(),
        ..(*rule).clone()
    };
    let tried: Vec<Rule> = rules.iter().filter(|rule| Some(rule.strength) == strongest).map(exact).collect();
    let probe = Probe::new(knowledge.named_patterns(), &tried)?;
    let fires = |example: &&String| {
        !probe.matches(&example_actions(example, rules.first().map_or("", |rule| &rule.under))).is_empty()
    };
    if let Some(example) = correction.catches.0.iter().find(|example| !fires(example)) {
        return Err(fail(
            example,
            &format!("the rule does not catch `{example}`"),
            "name its trigger with `command`, `path` or `text`",
        ));
    }
    match correction.leaves.0.iter().find(fires) {
        Some(example) => Err(fail(
            example,
            &format!("the rule catches `{example}`, which it should leave alone"),
            "narrow it with `except`",
        )),
        None => Ok(()),
    }
}
