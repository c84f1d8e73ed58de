//! The last pass: bindings and corrections become the rules of a lockfile.

mod configured;
pub mod conflicts;
mod ids;
mod probe;
mod render;

pub use configured::{cap, check_examples, configure};
pub use ids::disambiguate;
pub use probe::{Probe, command_actions, example_actions};
pub use render::{inline, render};

use crate::knowledge::Knowledge;
use crate::pipeline::binding::{Binding, Draft, Ground, Rest};
use crate::pipeline::corrections::Correction;
use crate::pipeline::passages::Passage;
use crate::pipeline::sources::Source;
use nunchi_runtime::lockfile::{Kind, Rule, Strength, Trigger};

/// The word by which a rule's `why` shows that a directive had a hand in it.
pub const BY_DIRECTIVE: &str = "directive";

/// A rule, with what the person is told about it but the lockfile does not hold.
#[derive(Default)]
pub struct Placed {
    pub rule: Rule,
    /// Its passage's first line, counted from zero.
    pub line: usize,
    /// Why a prohibition is no block.
    pub doubt: String,
    /// Whether its triggers are meant to catch a violation.
    pub is_ban: bool,
    pub is_corrected: bool,
    pub wants_consent: bool,
}

/// One rule for each strength that the passage calls for, or else why it has none. The last correction is the nearest.
pub fn of_passage(
    source: &Source,
    passage: &Passage,
    mut binding: Binding,
    corrections: &[&Correction],
    knowledge: &Knowledge,
) -> Result<Vec<Placed>, Rest> {
    if let Some(nearest) = corrections.last().filter(|correction| correction.silences()) {
        return Err(if nearest.off { Rest::SwitchedOff } else { Rest::KeptOn });
    }
    corrections.iter().for_each(|correction| redirect(&mut binding, correction, source, knowledge));
    let document = &source.document;
    let section = passage.heading.map(|index| document.headings[index].path.clone()).unwrap_or_default();
    let text: Vec<String> =
        passage.runs.iter().map(|run| document.text(run.clone())).filter(|run| !run.is_empty()).collect();
    let mut drafts = merge(std::mem::take(&mut binding.exact));
    add_broad(&mut drafts, std::mem::take(&mut binding.broad), &binding.evidence);
    if drafts.is_empty() && corrections.iter().any(|correction| correction.pin) {
        drafts.push(Draft::new(Ground::Mention, Strength::Inject, "pin", "pinned".into(), Vec::new()));
    }
    let place = |(index, draft): (usize, Draft)| {
        let why = if draft.doubt.is_empty() {
            draft.why.clone()
        } else {
            format!("{}; no block, as {}", draft.why, draft.doubt)
        };
        let mut rule = Rule {
            id: ids::id(&source.name, &section, &draft.subject),
            source: source.name.clone(),
            section: section.clone(),
            text: text.clone(),
            strength: draft.strength,
            why,
            under: source.under.clone(),
            slimmed: binding.slimmed,
            needs: draft.needs,
            triggers: draft.triggers,
            ..Rule::default()
        };
        corrections.iter().for_each(|correction| correction.amend(&mut rule, knowledge));
        if !corrections.is_empty() && !rule.why.contains(BY_DIRECTIVE) {
            rule.why += &format!("; amended by {BY_DIRECTIVE}");
        }
        rule.pin &= index == 0;
        let is_ban = draft.strength == Strength::Block || draft.ground == Ground::Ban;
        let wants_consent = binding.wants_consent && is_ban && corrections.is_empty();
        Placed {
            rule,
            line: passage.lines().start,
            doubt: draft.doubt,
            is_ban,
            is_corrected: !corrections.is_empty(),
            wants_consent,
        }
    };
    if drafts.is_empty() { Err(binding.rest) } else { Ok(drafts.into_iter().enumerate().map(place).collect()) }
}

fn add_broad(drafts: &mut Vec<Draft>, broad: Vec<Trigger>, evidence: &[String]) {
    if !broad.is_empty() {
        let why = format!("about {}", evidence.join(", "));
        // Broad triggers never deny, so they can ride with any rule but one that reads as a ban.
        match drafts.last_mut().filter(|draft| draft.strength <= Strength::RequireRead && draft.needs.is_empty()) {
            Some(draft) => {
                draft.why += &format!("; {why}");
                let is_new = |new: &Trigger| !draft.triggers.contains(&Trigger { weight: 0, ..new.clone() });
                draft.triggers.extend(broad.into_iter().filter(is_new).collect::<Vec<_>>());
            }
            None => {
                let is_taken = |subject: &&String| drafts.iter().any(|draft| draft.subject == **subject);
                let subject = evidence.iter().find(|subject| !is_taken(subject)).map_or("related", String::as_str);
                drafts.push(Draft::new(Ground::Mention, Strength::Inject, subject, why, broad));
            }
        }
    }
}

/// Gives the passage the triggers and the strength that a directive names.
fn redirect(binding: &mut Binding, correction: &Correction, source: &Source, knowledge: &Knowledge) {
    let own = correction.own_triggers(&knowledge.facts, &source.under);
    if !own.is_empty() {
        let subject = correction.subject().map_or_else(|| own[0].on.to_string(), str::to_owned);
        let is_sure = own.iter().all(|trigger| trigger.on <= Kind::Brief);
        binding.exact = vec![Draft::new(Ground::Mention, default_strength(&own), &subject, BY_DIRECTIVE.into(), own)];
        binding.broad.clear();
        binding.slimmed =
            is_sure.then_some(if binding.demand.is_some() { Strength::RequireRead } else { Strength::Inject });
    }
    let Some(strength) = correction.strength else { return };
    if binding.exact.is_empty() && strength == Strength::RequireRead && !binding.broad.is_empty() {
        let best = binding.broad.iter().map(|trigger| trigger.weight).max().unwrap_or_default();
        let triggers = binding
            .broad
            .drain(..)
            .filter(|trigger| trigger.weight == best)
            .map(|trigger| Trigger { weight: 0, ..trigger });
        binding.exact.push(Draft::new(
            Ground::Mention,
            strength,
            binding.evidence.first().map_or("", String::as_str),
            BY_DIRECTIVE.into(),
            triggers.collect(),
        ));
    }
    // A stronger word is for what the passage bans most plainly, not for all that it touches on.
    let top = binding.exact.iter().map(|draft| draft.strength).max();
    for draft in binding.exact.iter_mut().filter(|draft| Some(draft.strength) == top || draft.strength > strength) {
        (draft.strength, draft.doubt) = (strength, String::new());
        if !draft.why.contains(BY_DIRECTIVE) {
            draft.why += &format!("; strength by {BY_DIRECTIVE}");
        }
    }
}

fn default_strength(triggers: &[Trigger]) -> Strength {
    let stops = triggers
        .iter()
        .any(|trigger| matches!(trigger.on, Kind::Command | Kind::Delete | Kind::Brief | Kind::Tool | Kind::Finish));
    if stops { Strength::RequireRead } else { Strength::Inject }
}

/// Strongest first, one draft for each strength and set of needs, and no trigger twice.
fn merge(mut drafts: Vec<Draft>) -> Vec<Draft> {
    drafts.sort_by_key(|draft| (std::cmp::Reverse(draft.strength), draft.needs.is_empty()));
    let mut merged: Vec<Draft> = Vec::new();
    let mut seen: Vec<Trigger> = Vec::new();
    for mut draft in drafts {
        draft.triggers.retain(|trigger| {
            !seen.contains(trigger) && {
                seen.push(trigger.clone());
                true
            }
        });
        match merged.iter_mut().find(|known| (known.strength, &known.needs) == (draft.strength, &draft.needs)) {
            _ if draft.triggers.is_empty() => {}
            Some(known) => {
                let (cue, what) = draft.why.split_once(", ").unwrap_or(("", &draft.why));
                known.why += &if !cue.is_empty() && known.why.starts_with(cue) {
                    format!(", {what}")
                } else {
                    format!("; {}", draft.why)
                };
                known.triggers.extend(draft.triggers);
            }
            None => merged.push(draft),
        }
    }
    merged
}
