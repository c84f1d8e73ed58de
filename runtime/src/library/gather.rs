//! From an event to its [`Findings`].

use super::{Book, Findings, Hit, Library, Mark, Owner, Reach, Shelf, briefing, guard, receipt};
use crate::action::{Action, Extent};
use crate::document::Freshness;
use crate::event::{Body, Event, Happening, Start};
use crate::fingerprint::Fingerprint;
use crate::lockfile::{Extra, Kind, Rule, Strength};
use crate::rulebook::{Match, Role, RuleRef};
use crate::{files, limits};
use std::path::Path;
use std::rc::Rc;

const SKILL_FOLDERS: [&str; 4] = [".claude/skills", ".agents/skills", ".codex/skills", ".gemini/skills"];

/// Whether an action is about to happen or is being noted afterwards.
#[derive(Clone, Copy, PartialEq)]
enum Tense {
    Coming,
    Done,
}

impl Library {
    pub fn gather(&mut self, event: &Event) -> Findings {
        let findings = self.gather_once(event);
        if self.discard_if_damaged() { self.gather_once(event) } else { findings }
    }

    fn gather_once(&mut self, event: &Event) -> Findings {
        let mut findings = Findings::default();
        let here = self.shelf(&event.dir);
        let watches = |kind| here.books.iter().any(|book| book.rulebook.watches(kind));
        let moment = |kind, text: &str| Action::with_text(kind, &event.dir, text);
        let home = self.places.as_ref().map(|places| places.home.as_path());
        findings.watches_edits = watches(Kind::Finish);
        let notes_calls = findings.watches_edits || here.books.iter().any(|book| book.rulebook.has_needs());
        let actions = match &event.happening {
            Happening::Before(call) if here.books.is_empty() && stays_put(&call.body) => Ok(Vec::new()),
            Happening::Before(call) => call.actions(home).map(|mut actions| {
                // Only the state knows the count, so every threshold is passed on.
                actions.extend(watches(Kind::Calls).then(|| Action { amount: u64::MAX, ..moment(Kind::Calls, "") }));
                actions
            }),
            Happening::After(call, _) if notes_calls => Ok(call.actions(home).unwrap_or_default()),
            Happening::Prompt(text) => Ok(vec![moment(Kind::Prompt, text)]),
            Happening::Stop { reply, .. } => Ok(vec![moment(Kind::Finish, reply), moment(Kind::Reply, reply)]),
            Happening::Start(Start::Compacted) => Ok(vec![moment(Kind::Compaction, "")]),
            _ => Ok(Vec::new()),
        };
        findings.actions = actions.unwrap_or_else(|too_large| {
            findings.notices.extend((!here.books.is_empty()).then(|| format!("{too_large}, so it was not checked.")));
            Vec::new()
        });
        self.consult(&here, &mut findings);
        let tense = if matches!(event.happening, Happening::After(..)) { Tense::Done } else { Tense::Coming };
        self.match_actions(&mut findings, tense);
        if matches!(event.happening, Happening::Start(_) | Happening::Prompt(_) | Happening::BatchEnd(_)) {
            for book in &here.books {
                let pinned = book.rulebook.pins().iter().filter_map(|at| book.rulebook.rule(*at));
                findings.pins.extend(pinned.filter_map(|rule| self.hit(&here, book, rule, Reach::Exact)));
            }
        }
        if let Happening::Start(start) = event.happening {
            self.gather_start(&here, start, &mut findings);
        }
        findings.notices.extend(self.preferences.get().and_then(|loaded| loaded.as_ref().err()).cloned());
        findings
    }

    fn gather_start(&self, here: &Shelf, start: Start, findings: &mut Findings) {
        findings.briefing = briefing(here, self.slimmed(here));
        if findings.briefing.is_some() {
            findings.root.get_or_insert_with(|| here.root.clone());
        }
        if findings.hits.iter().any(|hit| hit.rule.with == Some(Extra::RecentRules)) {
            for book in &here.books {
                findings
                    .recallable
                    .extend(book.rulebook.rules().filter_map(|(_, rule)| self.hit(here, book, rule, Reach::Exact)));
            }
        }
        if let (Start::Fresh | Start::Resumed, Some(places)) = (start, &self.places) {
            findings.notices.extend(receipt::notice(places, here));
        }
    }

    fn consult(&self, shelf: &Shelf, findings: &mut Findings) {
        findings.notices.extend_from_slice(&shelf.faults);
        if let (None, Some(book)) = (&findings.root, shelf.books.first()) {
            findings.root = Some(shelf.root.clone());
            findings.delivery = book.rulebook.delivery().clone();
        }
    }

    /// The rules of the file's own checkout, or else those of the directory.
    fn shelf_for(&mut self, action: &Action) -> Rc<Shelf> {
        let of_file = action.file.as_deref().and_then(Path::parent).map(|folder| self.shelf(folder));
        let has_own_rules = |shelf: &Rc<Shelf>| shelf.books.iter().any(|book| book.owner != Owner::User);
        of_file.filter(has_own_rules).unwrap_or_else(|| self.shelf(&action.dir))
    }

    fn match_actions(&mut self, findings: &mut Findings, tense: Tense) {
        let mut groups: Vec<(Rc<Shelf>, Vec<(usize, String)>)> = Vec::new();
        for (index, action) in findings.actions.iter_mut().enumerate() {
            let shelf = self.shelf_for(action);
            if shelf.books.iter().any(|book| book.rulebook.watches(action.kind))
                && self.fixed.is_none()
                && tense == Tense::Coming
            {
                inspect(action);
            }
            let placed = (index, shelf.path_of(action));
            match groups.iter_mut().find(|(known, _)| Rc::ptr_eq(known, &shelf)) {
                Some((_, members)) => members.push(placed),
                None => groups.push((shelf, vec![placed])),
            }
        }
        for (shelf, members) in groups {
            self.consult(&shelf, findings);
            for book in &shelf.books {
                self.match_book(&shelf, book, &members, findings, tense);
            }
            if tense == Tense::Coming && !shelf.books.is_empty() {
                let guarded = |(index, path): &(usize, String)| {
                    guard::hit(&findings.actions[*index], *index, path, self.places.as_ref())
                };
                findings.hits.extend(members.iter().find_map(guarded));
            }
        }
    }

    fn match_book(
        &self,
        shelf: &Shelf,
        book: &Book,
        members: &[(usize, String)],
        findings: &mut Findings,
        tense: Tense,
    ) {
        let Findings { actions, hits, marks, .. } = findings;
        let mut matches: Vec<(Match, usize, &str)> = Vec::new();
        for (index, path) in members {
            matches.extend(
                book.rulebook.matches(&actions[*index], path).into_iter().map(|found| (found, *index, path.as_str())),
            );
        }
        for (found, action, _) in matches.iter().filter(|(found, ..)| found.role != Role::Fires) {
            let mark = |rule: Rule| Mark { key: key(shelf, &rule), id: rule.id, role: found.role, action: *action };
            marks.extend(book.rulebook.rule(found.rule).map(mark));
        }
        matches.retain(|(found, ..)| found.role == Role::Fires && tense == Tense::Coming);
        let mut taken: Vec<RuleRef> = Vec::new();
        let mut take = |at: RuleRef, reach: Reach| {
            let exact = matches!(reach, Reach::Exact);
            let (_, index, path) =
                matches.iter().find(|(found, ..)| found.rule == at && (found.weight == 0) == exact)?;
            let hit = self.hit(shelf, book, book.rulebook.rule(at).filter(|_| !taken.contains(&at))?, reach)?;
            let action = &actions[*index];
            let subject = [action.program(), &action.name, if action.file.is_some() { path } else { "" }].concat();
            taken.push(at);
            hits.push(Hit { action: *index, kind: action.kind, subject, ..hit });
            Some(())
        };
        for (found, ..) in matches.iter().filter(|(found, ..)| found.weight == 0) {
            take(found.rule, Reach::Exact);
        }

        // A call of many actions ranks by the one that suits a rule best, not by how often it repeats itself.
        let first_action =
            |at: RuleRef| matches.iter().find(|(found, ..)| found.rule == at && found.weight > 0).map(|found| found.1);
        let competing = matches.iter().filter(|(found, index, _)| {
            members.len() == 1 || found.weight == 0 || first_action(found.rule) == Some(*index)
        });
        let competing: Vec<Match> = competing.map(|(found, ..)| *found).collect();
        let words = members.iter().flat_map(|(index, path)| [path, &actions[*index].line, &actions[*index].text]);
        for ranked in book.rulebook.rank(&competing, words.map(String::as_str)) {
            if ranked.within_budget || !self.slimmed(shelf).is_empty() {
                take(ranked.rule, Reach::Broad(ranked));
            }
        }
    }

    /// None if the rule is muted, lost the ranking, or names a skill that is not installed.
    fn hit(&self, shelf: &Shelf, book: &Book, rule: Rule, reach: Reach) -> Option<Hit> {
        let slimmed =
            rule.slimmed.filter(|_| book.owner == Owner::Repository && self.slimmed(shelf).contains(&rule.source));
        let mut strength = match reach {
            Reach::Exact => rule.strength.max(slimmed.unwrap_or_default()),
            Reach::Broad(ranked) => {
                slimmed.or(ranked.within_budget.then_some(Strength::Inject))?.min(Strength::RequireRead)
            }
        };
        if self.muted(shelf).contains(&rule.id) {
            return None;
        }
        let (mut runs, freshness) = book.passage(&rule);
        if freshness != Freshness::Intact {
            strength = strength.min(Strength::RequireRead);
        }
        if !rule.skill.is_empty() && self.has_skill(shelf, &rule.skill) {
            runs.push(format!("Use the `{}` skill for this.", rule.skill));
        }
        let hit = Hit {
            key: key(shelf, &rule),
            rule,
            runs,
            freshness,
            strength,
            reach,
            action: 0,
            kind: Kind::default(),
            subject: String::new(),
        };
        (!hit.runs.concat().is_empty() || freshness != Freshness::Intact).then_some(hit)
    }

    fn has_skill(&self, shelf: &Shelf, name: &str) -> bool {
        let bases = [Some(&shelf.root), self.places.as_ref().map(|places| &places.home)];
        let files = SKILL_FOLDERS.map(|folder| format!("{folder}/{name}/SKILL.md"));
        let files = files.into_iter().chain([format!(".claude/commands/{name}.md")]);
        !name.contains("..")
            && files.into_iter().any(|file| bases.iter().flatten().any(|base| base.join(&file).is_file()))
    }
}

fn key(shelf: &Shelf, rule: &Rule) -> Fingerprint {
    Fingerprint::of_path(&shelf.root).and(&rule.id)
}

/// A command that names no other folder cannot reach another checkout's rules, so it need not be parsed.
fn stays_put(body: &Body) -> bool {
    matches!(body, Body::Script { text, .. } if !["/", "cd", "pushd", "-C", "--dir", "--cwd", "--prefix"].iter().any(|sign| text.contains(sign)))
}

/// What only the file system knows: whether a file is new, what it already holds, and how large it is.
fn inspect(action: &mut Action) {
    let Some(file) = action.file.clone() else { return };
    match (action.kind, action.extent) {
        (Kind::Write, Extent::Whole) => match files::read_text(&file, limits::DOCUMENT_BYTES) {
            Ok(old) => action.discount(&old),
            Err(_) => action.new = !file.exists(),
        },
        (Kind::Write, Extent::Part) => action.new = action.removed.is_empty() && !file.exists(),
        (Kind::Read, Extent::Whole) => action.amount = file.metadata().map_or(0, |status| status.len()),
        _ => {}
    }
}
