//! What keeps a model's `block` or `ask` from standing. The passage's own words have to bear it out.

use super::Context;
use crate::knowledge::Meaning::{self, *};
use crate::knowledge::{Knowledge, Topic, Trait};
use crate::pipeline::binding::{Binding, Calls, Command, Doubt, Target};
use crate::pipeline::bound::Bound;
use crate::pipeline::corrections::Correction;
use crate::pipeline::statements::{Clause, Statements};
use crate::pipeline::verify::{Probe, example_actions};
use nunchi_runtime::lockfile::{Rule, Strength};

pub(super) fn of_violation(proposal: &Correction, said: &Statements) -> Vec<Doubt> {
    let above = said.labels.iter().flat_map(|label| label.clauses());
    let cue = |clause: &Clause| clause.cue.trim().to_owned();
    let find = |roles: &[Meaning]| said.clauses().find(|clause| clause.is(roles)).map(cue);
    let wants_word = |clause: &&Clause| clause.is(&[Consent, Approval]) || clause.is_asked;
    let consent = said.clauses().chain(above).find(wants_word).map(cue);
    let lead_in = said.labels.last().into_iter().flat_map(|label| label.clauses());
    let forbids = said.clauses().chain(lead_in).any(|clause| clause.is(&[Prohibition, Contrast]) || clause.has(Only));
    let mut doubts = match proposal.strength {
        Some(Strength::Block) if forbids => Vec::from_iter(find(&[Consent]).map(Doubt::Consent)),
        Some(Strength::Block) => vec![Doubt::Implied],
        // "Never … unless" may go on in words that no lexicon has.
        Some(Strength::Ask) => {
            vec![consent.or(find(&[Exception]).filter(|_| forbids)).map_or(Doubt::Implied, Doubt::Consent)]
        }
        Some(Strength::RequireRead) | None => return vec![Doubt::NotEveryCall],
        Some(Strength::Inject) => return vec![Doubt::Advice],
    };
    if proposal.strength == Some(Strength::Block) && !proposal.has_exclusion() {
        doubts.extend(find(&[Exception]).map(Doubt::Limited));
    }
    let others = [
        (said.is_foreign, Doubt::NoLexicon),
        (said.is_cut_short, Doubt::TooLong),
        (proposal.leaves.is_empty(), Doubt::NoNearMiss),
    ];
    doubts.extend(others.into_iter().filter(|(holds, _)| *holds).map(|(_, doubt)| doubt));
    doubts
}

/// As in inference, neither looking around with `find` nor every commit or test run is refused for good.
pub(super) fn of_calls(target: &Target, proposal: &Correction, knowledge: &Knowledge) -> Option<Doubt> {
    let is_whole = target.conditions.is_empty() && proposal.strength == Some(Strength::Block);
    let is_mostly_fine =
        |topic: &Topic| is_whole && (topic.activity().is_some_and(|own| !own.bannable) || topic.is(Trait::Ordinary));
    match &target.calls {
        Calls::Activity(topic) if is_mostly_fine(topic) => Some(Doubt::NotEveryCall),
        Calls::Command(command) if knowledge.spelled(&command.written).is_some_and(is_mostly_fine) => {
            Some(Doubt::NotEveryCall)
        }
        Calls::Command(command) => {
            let is_plain = command.into.is_empty() && command.prefix.is_empty() && !command.wraps;
            let is_bare = command.words.len() == 1 && Command::all(&format!("{} x", command.written)).len() == 1;
            (command.only_looks && is_plain && is_bare).then_some(Doubt::ChangesNothing)
        }
        _ => None,
    }
}

/// Where inference sees the same breach and words that narrow it, a near miss has to show that the model drew that line:
/// one that the inferred target catches, and the learned one does not.
pub(super) fn unanswered<'k>(proposal: &Correction, inferred: &Binding<'k>, context: &Context<'_, 'k>) -> Vec<Doubt> {
    let Context { source, knowledge, .. } = *context;
    let doubted = inferred.exact().filter(|target| narrowing(target).next().is_some());
    let is_unanswered = |target: &&Target<'k>| {
        let binding = Binding { targets: vec![(*target).clone()], ..Binding::default() };
        let place = Rule { under: source.under.clone(), ..Rule::default() };
        let Ok(probe) = Probe::new(&[Bound { place, binding, ..Bound::default() }.lower(knowledge)], knowledge) else {
            return false;
        };
        let fires = |example: &String| !probe.matches(&example_actions(example, &source.under)).is_empty();
        proposal.catches.0.iter().any(fires) && !proposal.leaves.0.iter().any(fires)
    };
    doubted.filter(is_unanswered).flat_map(narrowing).cloned().collect()
}

/// Beside a piece of code, other words mostly say what it is. Beside a command or a path, they say when.
fn narrowing<'a>(target: &'a Target) -> impl Iterator<Item = &'a Doubt> {
    target.doubts.iter().filter(|doubt| match doubt {
        Doubt::Limited(_) | Doubt::Qualified | Doubt::OnePlace | Doubt::ExceptionNearby => true,
        Doubt::Unexpressed(_) => !target.names_text(),
        _ => false,
    })
}
