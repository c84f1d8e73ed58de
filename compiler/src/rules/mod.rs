//! The last pass: bindings and corrections become the rules of a lockfile.

mod configured;
pub mod conflicts;
mod ids;
mod probe;
mod render;

pub use configured::{apply_corrections, check_examples, own_rules};
pub use probe::{Probe, command_actions, example_actions};
pub use render::{inline, render};

use crate::binding::{Binding, Draft, Ground, Rest};
use crate::corrections::Correction;
use crate::corrections::directive::Directive;
use crate::knowledge::Facts;
use crate::passages::Passage;
use crate::sources::Source;
use anyhow::Result;
use nunchi_runtime::lockfile::{Kind, Rule, Strength, Trigger};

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

pub fn name_uniquely(rules: &mut [Placed]) {
    ids::disambiguate(rules);
}

/// One rule for each strength that the passage calls for, or else why it has none.
pub fn of_passage(
    source: &Source,
    passage: &Passage,
    mut binding: Binding,
    directives: &[&Directive],
    facts: &Facts,
) -> Result<Result<Vec<Placed>, Rest>> {
    let last = |test: fn(&Correction) -> bool| directives.iter().rposition(|directive| test(&directive.correction));
    let revived = last(|correction| !correction.off && !correction.always);
    if let Some(silenced) =
        last(|correction| correction.off || (correction.always && !correction.pin)).filter(|at| Some(*at) > revived)
    {
        return Ok(Err(if directives[silenced].correction.off { Rest::SwitchedOff } else { Rest::KeptOn }));
    }
    for directive in directives {
        redirect(&mut binding, &directive.correction, source, facts);
        let is_for_one = directive.line + 3 > passage.lines().start;
        if binding.exact.is_empty() && directive.correction.strength > Some(Strength::RequireRead) && is_for_one {
            let help =
                "say what to stop, as in `<!-- nunchi: block command=\"git push\" -->`, or with `path=` or `text=`";
            return Err(source.file().error_on_line(
                directive.line,
                "",
                "this passage has no exact trigger to give that strength",
                help,
            ));
        }
    }
    let document = &source.document;
    let section = passage.heading.map(|index| document.headings[index].path.clone()).unwrap_or_default();
    let text: Vec<String> =
        passage.runs.iter().map(|run| document.text(run.clone())).filter(|run| !run.is_empty()).collect();
    let mut drafts = merge(std::mem::take(&mut binding.exact));
    if !binding.broad.is_empty() {
        let why = format!("about {}", binding.evidence.join(", "));
        // Broad triggers never deny, so they can ride with any rule but one that reads as a ban.
        match drafts.last_mut().filter(|draft| draft.strength <= Strength::RequireRead && draft.needs.is_empty()) {
            Some(draft) => {
                draft.why += &format!("; {why}");
                let is_new = |broad: &Trigger| !draft.triggers.contains(&Trigger { weight: 0, ..broad.clone() });
                draft.triggers.extend(binding.broad.into_iter().filter(is_new).collect::<Vec<_>>());
            }
            None => {
                let is_taken = |subject: &&String| drafts.iter().any(|draft| draft.subject == **subject);
                let subject =
                    binding.evidence.iter().find(|subject| !is_taken(subject)).map_or("related", String::as_str);
                drafts.push(Draft::new(Ground::Mention, Strength::Inject, subject, why, binding.broad));
            }
        }
    }
    if drafts.is_empty() && directives.iter().any(|directive| directive.correction.pin) {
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
        directives.iter().for_each(|directive| directive.correction.amend(&mut rule, facts));
        rule.pin &= index == 0;
        let is_ban = draft.strength == Strength::Block || draft.ground == Ground::Ban;
        let wants_consent = binding.wants_consent && is_ban && directives.is_empty();
        Placed {
            rule,
            line: passage.lines().start,
            doubt: draft.doubt,
            is_ban,
            is_corrected: !directives.is_empty(),
            wants_consent,
        }
    };
    Ok(if drafts.is_empty() { Err(binding.rest) } else { Ok(drafts.into_iter().enumerate().map(place).collect()) })
}

/// Gives the passage the triggers and the strength that a directive names.
fn redirect(binding: &mut Binding, correction: &Correction, source: &Source, facts: &Facts) {
    let own = correction.own_triggers(facts, &source.under);
    if !own.is_empty() {
        let named = [&correction.command, &correction.path, &correction.text, &correction.read, &correction.tool];
        let subject = named.iter().find_map(|list| list.0.first().cloned()).unwrap_or_else(|| own[0].on.to_string());
        let is_sure = own.iter().all(|trigger| trigger.on <= Kind::Brief);
        binding.exact = vec![Draft::new(Ground::Mention, default_strength(&own), &subject, "directive".into(), own)];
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
            "directive".into(),
            triggers.collect(),
        ));
    }
    // A stronger word is for what the passage bans most plainly, not for all that it touches on.
    let top = binding.exact.iter().map(|draft| draft.strength).max();
    for draft in binding.exact.iter_mut().filter(|draft| Some(draft.strength) == top || draft.strength > strength) {
        (draft.strength, draft.doubt) = (strength, String::new());
        if draft.why != "directive" {
            draft.why += "; strength by directive";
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
