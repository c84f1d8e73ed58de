//! Rules that stay silent once something has been run or read.

use super::{Decider, note, wording};
use crate::action::Action;
use crate::event::{Call, Outcome};
use crate::fingerprint::Fingerprint;
use crate::library::{Hit, Mark};
use crate::lockfile::{Kind, Need};
use crate::log::{Decision, Note};
use crate::rulebook::Role;
use crate::state;

const MOST_READS: usize = 400;

pub(super) enum Standing {
    Met,
    /// Unmet, but pointed out since the last edit.
    Reminded,
    /// A line for each need that is unmet.
    Missing(Vec<String>),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Evidence {
    Done,
    ResultUnknown,
    NeverRun,
    Failed,
    Outdated,
    Unread,
}

/// A need of a rule; for a file that must be read before it is edited, of that file.
fn need_key(rule: Fingerprint, index: usize, file: Option<&Action>) -> Fingerprint {
    let file = file.and_then(|action| action.file.as_deref()).map(Fingerprint::of_path).unwrap_or_default();
    rule.and([index as u8]).and(file.to_string())
}

impl Decider<'_> {
    pub(super) fn after(&mut self, call: &Call, outcome: Outcome) {
        // A failed tool has changed nothing, but a script may have got half way.
        if outcome == Outcome::Failed && !call.is_script() {
            return;
        }
        let Self { findings, session, conversation, .. } = self;
        let is_edit = |action: &Action| {
            let inside =
                action.file.as_ref().zip(findings.root.as_ref()).is_some_and(|(file, root)| file.starts_with(root));
            inside && action.kind != Kind::Read
        };
        session.edited_this_turn |= findings.watches_edits && findings.actions.iter().any(is_edit);
        for mark in &findings.marks {
            let action = &findings.actions[mark.action];
            session.clock += 1;
            match mark.role {
                Role::Outdates => drop(session.edits.insert(mark.key, session.clock)),
                Role::Meets(need) if action.kind == Kind::Command => {
                    let outcome = if action.flow.status_hidden { Outcome::Unknown } else { outcome };
                    session.runs.insert(need_key(mark.key, need, None), (outcome, session.clock));
                }
                Role::Meets(need) => {
                    for file in [None, Some(action)] {
                        state::remember(&mut conversation.read, need_key(mark.key, need, file), MOST_READS);
                    }
                }
                Role::Fires | Role::Lifts => {}
            }
        }
    }

    /// Logs a met obligation, and takes a missing one as pointed out.
    pub(super) fn standing(&mut self, hit: &Hit) -> Standing {
        let needs = hit.rule.needs.iter().enumerate();
        let evidence: Vec<(&Need, Evidence)> =
            needs.map(|(index, need)| (need, self.evidence(hit, index, need))).collect();
        let missing: Vec<String> =
            evidence.iter().filter_map(|(need, found)| wording::missing(&need.name, *found)).collect();
        let about_file = hit.rule.needs.iter().any(|need| need.by.is_none());
        let key = need_key(hit.key, 0, Some(&self.findings.actions[hit.action]).filter(|_| about_file));
        if missing.is_empty() {
            let decision = match self.conversation.reminded.remove(&key) {
                Some(_) => Decision::MetAfterReminder,
                None => Decision::Met,
            };
            let result_unknown = evidence.iter().any(|(_, found)| *found == Evidence::ResultUnknown);
            self.outcome.notes.push(Note { result_unknown, ..note(decision, hit) });
            return Standing::Met;
        }
        let edit = self.session.edits.get(&hit.key).copied().unwrap_or(0);
        match self.conversation.reminded.insert(key, edit) {
            Some(then) if then == edit => Standing::Reminded,
            _ => Standing::Missing(missing),
        }
    }

    fn evidence(&self, hit: &Hit, index: usize, need: &Need) -> Evidence {
        let actions = &self.findings.actions;
        let earlier = |mark: &&Mark| mark.key == hit.key && mark.action < hit.action;
        let mut in_this_call = self.findings.marks.iter().filter(earlier);
        if need.by.as_ref().is_none_or(|by| by.on != Kind::Command) {
            let key = need_key(hit.key, index, Some(&actions[hit.action]).filter(|_| need.by.is_none()));
            return if self.conversation.read.contains(&key) { Evidence::Done } else { Evidence::Unread };
        }
        let guards = |run: &Action| run.flow.chain == actions[hit.action].flow.chain;
        let last = in_this_call.rfind(|mark| {
            mark.role == Role::Outdates || (mark.role == Role::Meets(index) && guards(&actions[mark.action]))
        });
        let edit = self.session.edits.get(&hit.key).copied().unwrap_or(0);
        match (last, self.session.runs.get(&need_key(hit.key, index, None))) {
            (Some(run), _) if run.role != Role::Outdates => match actions[run.action].flow.status_hidden {
                true => Evidence::ResultUnknown,
                false => Evidence::Done,
            },
            (_, None) => Evidence::NeverRun,
            (_, Some((_, when))) if last.is_some() || *when < edit => Evidence::Outdated,
            (_, Some((Outcome::Failed, _))) => Evidence::Failed,
            (_, Some((Outcome::Unknown, _))) => Evidence::ResultUnknown,
            (_, Some((Outcome::Passed, _))) => Evidence::Done,
        }
    }
}
