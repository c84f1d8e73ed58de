//! Rules that the log gives reason to correct.

use crate::history::tally::{MANY_SUBJECTS, RuleRow, Tally};
use nunchi_runtime::lockfile::Strength;
use serde::Serialize;

const ENOUGH_RETRIES: u64 = 3;
const ENOUGH_CONVERSATIONS: u64 = 10;
const ENOUGH_CALLS: u64 = 30;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Symptom {
    AlwaysUnchanged,
    FiresEverywhere,
    NeverFired,
}

#[derive(Serialize)]
pub struct Advice {
    pub rule: String,
    pub symptom: Symptom,
    pub evidence: String,
    pub correction: &'static str,
}

pub const FOR_NEVER_FIRED: &str = "If one should have, see its trigger with `nunchi explain ID`, and name the right \
    one: `<!-- nunchi: command=\"…\" -->` or `<!-- nunchi: path=\"…\" -->`. A ban that nobody breaks needs no change.";
const FOR_UNCHANGED: &str =
    "Spare the retry with `<!-- nunchi: inject -->`, or enforce it with `<!-- nunchi: block -->`.";
const FOR_EVERYWHERE: &str =
    "Narrow it with `<!-- nunchi: path=\"…\" -->`, or leave it at start-up with `<!-- nunchi: always -->`.";

/// The most pressing first. An empty log says nothing about any rule.
pub fn of(tally: &Tally) -> Vec<Advice> {
    let rules = tally.rules.values().filter(|rule| rule.in_lockfile && !tally.conversations.is_empty());
    let mut advice: Vec<Advice> = rules.filter_map(|rule| diagnose(rule, tally)).collect();
    advice.sort_by_key(|advice| advice.symptom);
    advice
}

fn diagnose(rule: &RuleRow, tally: &Tally) -> Option<Advice> {
    let counts = &rule.counts;
    let (conversations, calls) = (tally.conversations.len() as u64, tally.logged_calls);
    let matches = counts.deliveries + counts.would_deliver + counts.passes;
    let is_wide = rule.subjects.len() >= MANY_SUBJECTS;
    let nearly_all = |part: u64, whole: u64, enough: u64| is_wide && whole >= enough && part * 10 >= whole * 9;
    let never_changed = counts.unchanged >= ENOUGH_RETRIES && counts.changed + counts.dropped == 0;
    let (symptom, evidence, correction) = if rule.last.is_none() {
        (Symptom::NeverFired, "never fired".to_owned(), FOR_NEVER_FIRED)
    } else if never_changed && rule.strength == Some(Strength::RequireRead) {
        (Symptom::AlwaysUnchanged, format!("was retried unchanged all {} times", counts.unchanged), FOR_UNCHANGED)
    } else if nearly_all(rule.conversations, conversations, ENOUGH_CONVERSATIONS) {
        let evidence =
            format!("fires at almost everything: in {} of {conversations} conversations", rule.conversations);
        (Symptom::FiresEverywhere, evidence, FOR_EVERYWHERE)
    } else if nearly_all(matches, calls, ENOUGH_CALLS) {
        let evidence = format!("fires at almost everything: at {} of {calls} logged calls", matches.min(calls));
        (Symptom::FiresEverywhere, evidence, FOR_EVERYWHERE)
    } else {
        return None;
    };
    Some(Advice { rule: rule.id.clone(), symptom, evidence, correction })
}
