//! All that the files have to say about one event.

use super::{Briefing, Checkout};
use crate::action::Action;
use crate::document::Freshness;
use crate::fingerprint::Fingerprint;
use crate::lockfile::{Delivery, Kind, Rule, Strength};
use crate::rulebook::{Effect, Ranked};
use std::path::PathBuf;

#[derive(Default)]
pub struct Findings {
    /// The checkout whose rules were consulted, if any has rules.
    pub root: Option<PathBuf>,
    pub delivery: Delivery,
    pub actions: Vec<Action>,
    pub hits: Vec<Hit>,
    pub marks: Vec<Mark>,
    pub pins: Vec<Hit>,
    /// Every rule that a recap could name.
    pub recallable: Vec<Hit>,
    /// Every rule that a prompt could lift, if it tries to.
    pub ids: Vec<String>,
    pub briefing: Option<Briefing>,
    /// Whether some rule is about the end of a turn with edits.
    pub watches_edits: bool,
    /// For the person, once a session.
    pub notices: Vec<String>,
}

impl Findings {
    /// The first checkout that has rules gives its root and its settings.
    pub(super) fn consult(&mut self, checkout: &Checkout) {
        self.notices.extend_from_slice(&checkout.faults);
        if let (None, Some(lockfile)) = (&self.root, checkout.lockfiles.first()) {
            self.root = Some(checkout.root.clone());
            self.delivery = lockfile.rulebook.delivery().clone();
        }
    }
}

/// A rule that fired, with its passage as the document now has it.
#[derive(Clone, Debug)]
pub struct Hit {
    pub rule: Rule,
    /// The rule in its checkout.
    pub key: Fingerprint,
    pub runs: Vec<String>,
    pub freshness: Freshness,
    /// What the rule's strength comes to for this match.
    pub strength: Strength,
    pub reach: Reach,
    /// Which of the event's actions matched.
    pub action: usize,
    pub kind: Kind,
    /// The program, path or tool.
    pub subject: String,
}

#[derive(Clone, Copy, Debug)]
pub enum Reach {
    Exact,
    Broad(Ranked),
}

impl Hit {
    /// The same for every rule of one passage, until its text changes.
    pub fn passage(&self) -> Fingerprint {
        self.runs.iter().fold(Fingerprint::of(&self.rule.source), Fingerprint::and)
    }

    pub fn is_exact(&self) -> bool {
        matches!(self.reach, Reach::Exact)
    }
}

/// An action that bears on a rule without firing it.
#[derive(Clone, Debug)]
pub struct Mark {
    pub id: String,
    pub key: Fingerprint,
    pub effect: Effect,
    pub action: usize,
}
