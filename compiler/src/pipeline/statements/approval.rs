//! "Ask before pushing" says what "never push without asking" says, and is turned into that.

use super::{Clause, Sentence};
use crate::knowledge::Meaning::*;

pub(super) fn as_ban(sentence: &mut Sentence) {
    // "Only commit when asked".
    if let [deed, condition] = &mut sentence[..]
        && deed.has(Only)
        && condition.is(&[Condition])
        && condition.is_asked
        && condition.named().all(|subject| deed.subjects.contains(subject))
    {
        *condition = Clause { is_demand: true, segment: condition.segment, ..consent("only when asked") };
    }
    let Some(at) = sentence.iter().position(|clause| clause.is_demand) else { return };
    if sentence.iter().any(Clause::is_negative) {
        return;
    }
    let names_deed = |clause: &Clause| clause.named().next().is_some() || clause.has(Everything);
    let next = sentence.get(at + 1).filter(|next| next.is(&[Before]) || next.role.is_none() && sentence[at].is_empty());
    // "Always ask" leaves an empty obligation between the deed and its cue.
    let earlier = sentence[..at].iter().rposition(|clause| !clause.is_empty());
    let earlier = earlier.filter(|index| sentence[*index].role.is_none() || sentence[*index].is(&[Before]));
    let deed = if next.is_some() {
        Some(at + 1)
    } else if names_deed(&sentence[at]) {
        Some(at)
    } else {
        earlier
    };
    // With more words, too few of the calls that it names would be the ones that it means.
    let Some(deed) = deed.filter(|index| names_deed(&sentence[*index]) && sentence[*index].leftover.is_empty()) else {
        return;
    };
    let cue = sentence[at].cue.clone();
    if deed == at {
        let segment = sentence[at].segment;
        sentence.insert(at + 1, Clause { segment, ..consent(&cue) });
    }
    let deed = &mut sentence[deed];
    (deed.role, deed.cue, deed.is_demand) = (Some(Prohibition), cue, false);
    deed.marks.retain(|mark| *mark != Only);
}

pub(super) fn consent<'k>(cue: &str) -> Clause<'k> {
    Clause { role: Some(Consent), cue: cue.to_owned(), ..Clause::default() }
}

/// Whether it says no more than "ask before any of these".
pub(super) fn leads_list(sentence: &Sentence) -> bool {
    sentence.iter().any(|clause| clause.is_demand)
        && sentence.iter().all(|clause| clause.named().next().is_none() && !clause.is(&[Condition, Exception]))
        && sentence.iter().map(|clause| clause.leftover.len()).sum::<usize>() <= 1
}
