//! What `nunchi.toml` adds to the rules and changes in them, and the examples that rules carry.

use super::{Placed, Probe, default_strength, example_actions};
use crate::diagnostic::{Mistake, suggestion};
use crate::knowledge::Knowledge;
use crate::pipeline::corrections::Correction;
use crate::pipeline::corrections::config::{Config, OwnRule};
use anyhow::Result;
use nunchi_runtime::lockfile::{Rule, Strength, Trigger};
use nunchi_runtime::places::CONFIG;
use std::collections::HashSet;

const NAME_ONE: &str = "name a trigger with `command`, `path` or `text`";

/// Adds the hand-written rules, each in place of an inferred one with its id, and then applies the corrections.
pub fn configure(rules: &mut Vec<Placed>, config: &Config, knowledge: &Knowledge) -> Result<()> {
    let (mut ids, mut written) = (HashSet::new(), Vec::new());
    for own in config.own_rules.iter().filter(|own| !own.correction.off) {
        let report = |mistake| config.file().error_from(own.span.clone(), mistake);
        if !ids.insert(&own.id) {
            return Err(report(Mistake::new(&own.id, "two rules have this id", "rename one")));
        }
        let rule = own_rule(own, knowledge).map_err(report)?;
        let line = if rule.has_document() { 0 } else { config.file().text[..own.span.start].matches('\n').count() };
        written.push(Placed { rule, line, is_corrected: true, ..Placed::default() });
    }
    rules.retain(|placed| !ids.contains(&placed.rule.id));
    rules.extend(written);
    config.correct.iter().try_for_each(|(id, correction)| {
        correct(rules, id.get_ref(), correction, knowledge)
            .map_err(|mistake| config.file().error_from(id.span(), mistake))
    })
}

fn own_rule(own: &OwnRule, knowledge: &Knowledge) -> Result<Rule, Mistake> {
    let triggers = own.correction.own_triggers(&knowledge.facts, "");
    if triggers.is_empty() && !own.correction.pin {
        return Err(Mistake::new("", "this rule has no trigger", NAME_ONE));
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
    own.correction.amend(&mut rule, knowledge);
    check_examples(&own.correction, &[&rule], knowledge)?;
    Ok(rule)
}

fn correct(rules: &mut Vec<Placed>, id: &str, correction: &Correction, knowledge: &Knowledge) -> Result<(), Mistake> {
    let Some(position) = rules.iter().position(|placed| placed.rule.id == id) else {
        let help = suggestion(id, rules.iter().map(|placed| placed.rule.id.as_str()));
        let help = help.unwrap_or_else(|| "if its passage is gone, remove this correction".into());
        return Err(Mistake::new("", format!("there is no rule `{id}`"), help));
    };
    if correction.silences() {
        let removed = rules.remove(position).rule;
        // With one trigger fewer, the passage's other rules are no longer sure.
        let is_sibling = |rule: &&mut Rule| (&rule.source, &rule.text) == (&removed.source, &removed.text);
        rules.iter_mut().map(|placed| &mut placed.rule).filter(is_sibling).for_each(|rule| rule.slimmed = None);
        return Ok(());
    }
    let placed = &mut rules[position];
    let rule = &mut placed.rule;
    let own = correction.own_triggers(&knowledge.facts, &rule.under);
    if !own.is_empty() {
        rule.triggers = own;
    }
    if let Some(strength) = correction.strength {
        if strength > Strength::Inject && !rule.triggers.iter().any(Trigger::is_exact) {
            return Err(Mistake::new("strength", "this rule has only broad triggers, which never deny", NAME_ONE));
        }
        rule.strength = strength;
        rule.why.truncate(rule.why.find("; no block").unwrap_or(rule.why.len()));
        (placed.doubt, placed.wants_consent) = Default::default();
    }
    rule.why += &format!("; corrected in {CONFIG}");
    placed.is_corrected = true;
    correction.amend(rule, knowledge);
    check_examples(correction, &[rule], knowledge)
}

/// `max_strength`. A rule must not get past it by being slimmed or by escalating either.
pub fn cap(rule: &mut Rule, ceiling: Strength) {
    if rule.strength > ceiling {
        rule.strength = ceiling;
        rule.why += &format!("; capped by max_strength in {CONFIG}");
    }
    rule.slimmed.take_if(|strength| *strength > ceiling);
    rule.escalate &= ceiling == Strength::Block;
}

/// Examples are about the strongest of the rules, and about their exact triggers if they have any.
pub fn check_examples(correction: &Correction, rules: &[&Rule], knowledge: &Knowledge) -> Result<(), Mistake> {
    if correction.catches.is_empty() && correction.leaves.is_empty() {
        return Ok(());
    }
    let has_exact = rules.iter().flat_map(|rule| &rule.triggers).any(Trigger::is_exact);
    let strongest = rules.iter().map(|rule| rule.strength).max();
    let exact = |rule: &&Rule| Rule {
        triggers: rule.triggers.iter().filter(|trigger| trigger.is_exact() || !has_exact).cloned().collect(),
        ..(*rule).clone()
    };
    let tried: Vec<Rule> = rules.iter().filter(|rule| Some(rule.strength) == strongest).map(exact).collect();
    let probe = Probe::new(knowledge.named_patterns(), &tried)
        .map_err(|error| Mistake::new("", error.to_string(), NAME_ONE))?;
    let under = rules.first().map_or("", |rule| &rule.under);
    let fires = |example: &&String| !probe.matches(&example_actions(example, under)).is_empty();
    if let Some(example) = correction.catches.0.iter().find(|example| !fires(example)) {
        return Err(Mistake::new(example, format!("the rule does not catch `{example}`"), NAME_ONE));
    }
    correction.leaves.0.iter().find(fires).map_or(Ok(()), |example| {
        let message = format!("the rule catches `{example}`, which it should leave alone");
        Err(Mistake::new(example, message, "narrow it with `except`"))
    })
}
