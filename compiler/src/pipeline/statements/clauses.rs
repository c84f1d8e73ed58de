//! Cuts a segment into clauses, and says which cue governs each.

use super::Subject;
use super::tokens::{Token, What};
use crate::knowledge::{Meaning, Reach, Topic};
use Meaning::*;

pub(super) const MOODS: [Meaning; 6] = [Prohibition, Discouragement, Contrast, Obligation, Advice, Permission];
pub(super) const CIRCUMSTANCES: [Meaning; 6] = [Exception, Consent, Without, Condition, Before, After];

/// Words that one cue governs, or that none does.
#[derive(Clone, Default)]
pub struct Clause<'k> {
    pub role: Option<Meaning>,
    /// The cue as it was written.
    pub cue: String,
    pub subjects: Vec<Subject<'k>>,
    pub within: Vec<Subject<'k>>,
    pub outside: Vec<Subject<'k>>,
    /// The branches that a push goes to.
    pub targets: Vec<String>,
    /// Verbs, manners, `only` and `imperative`.
    pub marks: Vec<Meaning>,
    pub leftover: Vec<String>,
    /// How many of those only describe or name other things, and so cannot narrow a ban on its subjects.
    pub harmless: usize,
    /// Whether commas separate its subjects.
    pub is_list: bool,
    /// Whether its spans are examples, in brackets, of what its other words describe.
    pub has_examples: bool,
    /// Clauses between two pauses share a number.
    pub segment: usize,
    /// Whether it stands in brackets.
    pub is_aside: bool,
}

pub type Sentence<'k> = Vec<Clause<'k>>;

impl<'k> Clause<'k> {
    pub fn is(&self, roles: &[Meaning]) -> bool {
        self.role.is_some_and(|role| roles.contains(&role))
    }

    pub fn is_negative(&self) -> bool {
        self.is(&[Prohibition, Discouragement, Contrast])
    }

    pub fn is_circumstance(&self) -> bool {
        self.is(&CIRCUMSTANCES)
    }

    /// Whether it tells the agent to do or prefer something.
    pub fn is_directive(&self) -> bool {
        self.is(&[Obligation, Advice]) || (self.role.is_none() && (self.has(Imperative) || self.has(Only)))
    }

    pub fn has(&self, mark: Meaning) -> bool {
        self.marks.contains(&mark)
    }

    /// A ban with no verb, as in "no `any`", which could as well be a remark.
    pub fn is_terse(&self) -> bool {
        self.is(&[Prohibition])
            && !self.has_verb()
            && self.cue.is_ascii()
            && !self.cue.contains([' ', '\''])
            && self.cue.len() <= 5
            && !self.cue.eq_ignore_ascii_case("never")
    }

    pub fn has_verb(&self) -> bool {
        self.marks.iter().any(|mark| mark.is_verb())
    }

    /// Its subjects and places.
    pub fn named(&self) -> impl Iterator<Item = &Subject<'k>> {
        self.subjects.iter().chain(&self.within)
    }

    pub fn topics(&self) -> impl Iterator<Item = &'k Topic> {
        self.named().filter_map(Subject::topic)
    }

    pub fn is_empty(&self) -> bool {
        self.named().next().is_none() && self.outside.is_empty() && self.leftover.is_empty() && self.marks.is_empty()
    }
}

pub(super) fn clauses<'k>(text: &str, tokens: &[Token<'k>], segment: usize) -> Vec<Clause<'k>> {
    let prefers = tokens.iter().any(|token| token.means(&[Advice]));
    let mut clauses: Vec<Clause> = Vec::new();
    let mut open = Clause {
        segment,
        role: tokens.first().filter(|token| token.means(&[Reason])).map(|_| Reason),
        ..Clause::default()
    };
    let mut place: Option<Meaning> = None;
    // Where the current item of a list began: at which token, and after how many leftover words.
    let mut item = (0, 0);
    for (index, token) in tokens.iter().enumerate() {
        let written = &text[token.at.clone()];
        // "Before committing run `x`" and "Vor dem Commit `x` ausführen" have no comma after their event.
        let previous = tokens[..index].iter().rfind(|earlier| earlier.at.end <= token.at.start);
        let ends_event = previous.and_then(|earlier| earlier.subject()?.topic()).is_some_and(Topic::is_weighty);
        if open.is(&[Before, After])
            && ends_event
            && (token.means(&[Run, Read]) || matches!(token.subject(), Some(Subject::Command(_))))
        {
            clauses.push(std::mem::replace(&mut open, Clause { segment, ..Clause::default() }));
        }
        let rest_names_something = || tokens[index + 1..].iter().any(|token| token.cue().is_none());
        let cue = match &token.what {
            What::Cue(cue) => *cue,
            What::Subject(subject) => {
                let list = match place {
                    Some(Within) => &mut open.within,
                    Some(_) => &mut open.outside,
                    None => &mut open.subjects,
                };
                if !list.contains(subject) {
                    list.push(subject.clone());
                }
                continue;
            }
            What::Unknown => {
                let follows_span = tokens[..index]
                    .iter()
                    .rfind(|t| !t.cue().is_some_and(|cue| super::is_label(cue.means)))
                    .and_then(Token::subject);
                let follows_span = matches!(follows_span, Some(Subject::Name(_)));
                let is_last =
                    tokens[index + 1..].iter().all(|token| token.cue().is_some_and(|cue| !cue.means.is_verb()));
                let is_noun = written.len() > 4
                    && !["ly", "ing", "ed", "ere", "twice", "again", "alone"]
                        .iter()
                        .any(|ending| written.ends_with(ending));
                // "No `any` casts": one last noun says what the span is.
                open.harmless +=
                    usize::from(follows_span && is_last && is_noun && place.is_none() && written.is_ascii());
                open.leftover.push(written.to_owned());
                continue;
            }
            // In a list, an item that names nothing known is one more banned thing.
            What::Comma => {
                let has_subject = tokens[item.0..index].iter().any(|token| token.subject().is_some());
                if !has_subject && place.is_none() && (open.role.is_none() || !open.subjects.is_empty()) {
                    open.harmless += open.leftover.len().saturating_sub(item.1);
                }
                item = (index, open.leftover.len());
                open.is_list |= !open.subjects.is_empty();
                continue;
            }
            // Examples in brackets are instances of what the words before them describe.
            What::Open => {
                let names_span = open.named().any(|subject| subject.topic().is_none());
                if place.is_none()
                    && !names_span
                    && open.leftover.len() <= 3
                    && (open.has(Use) || open.has(Run) || !open.has_verb() && open.leftover.len() < 3)
                {
                    (open.harmless, open.has_examples) = (open.leftover.len(), true);
                }
                continue;
            }
            _ => continue,
        };
        let backward = cue.reach == Reach::Before || (cue.reach == Reach::Either && !rest_names_something());
        match cue.means {
            Within | Outside if backward => {
                let place = open.subjects.pop();
                if cue.means == Within { open.within.extend(place) } else { open.outside.extend(place) }
            }
            Within | Outside => place = Some(cue.means),
            // "Over" contrasts only after "prefer".
            Contrast if written.eq_ignore_ascii_case("over") && !prefers => open.leftover.push(written.to_owned()),
            Reason if backward => open.role = open.role.or(Some(Reason)),
            role if MOODS.contains(&role) || CIRCUMSTANCES.contains(&role) => {
                (place, item) = (None, (index, 0));
                let fresh = Clause { segment, ..Clause::default() };
                // "Never use `x` 금지" has two cues for one clause; "never finish without testing" has two clauses.
                if backward && (open.role.is_none() || (open.is(&[Obligation, Advice]) && MOODS[..3].contains(&role))) {
                    (open.role, open.cue) = (Some(role), written.to_owned());
                    clauses.push(std::mem::replace(&mut open, fresh));
                } else if backward {
                    clauses.push(std::mem::replace(&mut open, fresh.clone()));
                    clauses.push(Clause { role: Some(role), cue: written.to_owned(), ..fresh });
                } else {
                    clauses.push(std::mem::replace(
                        &mut open,
                        Clause { role: Some(role), cue: written.to_owned(), ..fresh },
                    ));
                }
            }
            Neutral if !tokens.iter().any(|other| other.means(&[Filler]) && other.at == token.at) => {
                open.leftover.push(written.to_owned())
            }
            Neutral | Filler | Reason | Break => {}
            mark if !super::is_label(mark) => open.marks.push(mark),
            _ => {}
        }
    }
    let fills =
        |scene: &&Token| tokens.iter().all(|token| scene.at.start <= token.at.start && token.at.end <= scene.at.end);
    if let Some(scene) = tokens.iter().filter(|token| token.means(&[Scene])).find(fills) {
        (open.role, open.cue) = (Some(Condition), text[scene.at.clone()].to_owned());
    }
    clauses.push(open);
    clauses.retain(|clause| clause.role.is_some() || !clause.is_empty());
    clauses
}
