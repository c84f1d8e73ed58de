//! What keeps a model's `block` or `ask` from standing. The passage's own words have to bear it out.

use crate::knowledge::Meaning::{self, *};
use crate::pipeline::binding::{Calls, Command, Doubt, Target};
use crate::pipeline::corrections::Correction;
use crate::pipeline::statements::{Clause, Statements};
use nunchi_runtime::lockfile::Strength;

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

/// As in inference, looking around with `find` or `grep` is never refused for good.
pub(super) fn of_calls(target: &Target) -> Option<Doubt> {
    let Calls::Command(command) = &target.calls else { return None };
    let is_plain = command.into.is_empty() && command.prefix.is_empty() && !command.wraps;
    let is_bare = command.words.len() == 1 && Command::all(&format!("{} x", command.written)).len() == 1;
    (command.only_looks && is_plain && is_bare).then_some(Doubt::ChangesNothing)
}
