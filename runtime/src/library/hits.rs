//! From actions to the rules that they fire.

use super::inspect::inspect;
use super::{Checkout, Findings, Hit, Library, Mark, OpenLockfile, Owner, Presence, Reach, guard};
use crate::action::Action;
use crate::document::Freshness;
use crate::fingerprint::Fingerprint;
use crate::host;
use crate::lockfile::{Kind, Loading, Rule, Strength};
use crate::rulebook::{Effect, Match, RuleRef};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::rc::Rc;

/// Whether an action is about to happen or is being noted afterwards.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tense {
    Coming,
    Done,
}

/// An action of the event, with its path in its checkout.
struct Placed {
    index: usize,
    path: String,
}

impl Library {
    pub(super) fn match_actions(&mut self, findings: &mut Findings, tense: Tense) {
        let mut checkouts: Vec<(Rc<Checkout>, Vec<Placed>)> = Vec::new();
        for (index, action) in findings.actions.iter_mut().enumerate() {
            let checkout = self.checkout_for(action);
            if checkout.lockfiles.is_empty() && checkout.faults.is_empty() {
                continue;
            }
            if tense == Tense::Coming
                && self.fixed.is_none()
                && (checkout.watches(action.kind) || guard::compares(action))
            {
                inspect(action);
            }
            let placed = Placed { index, path: checkout.path_of(action) };
            match checkouts.iter_mut().find(|(known, _)| Rc::ptr_eq(known, &checkout)) {
                Some((_, members)) => members.push(placed),
                None => checkouts.push((checkout, vec![placed])),
            }
        }
        for (checkout, members) in checkouts {
            findings.consult(&checkout);
            for lockfile in &checkout.lockfiles {
                self.match_lockfile(&checkout, lockfile, &members, findings, tense);
            }
            if tense == Tense::Coming && !checkout.lockfiles.is_empty() {
                let guarded = |Placed { index, path }: &Placed| {
                    guard::hit(&findings.actions[*index], *index, path, self.places.as_ref())
                };
                findings.hits.extend(members.iter().find_map(guarded));
            }
        }
    }

    /// The rules of the file's own checkout, or else those of the directory.
    pub(super) fn checkout_for(&mut self, action: &Action) -> Rc<Checkout> {
        let of_file = action.file.as_deref().and_then(Path::parent).map(|folder| self.checkout(folder));
        let has_own_rules = |checkout: &Rc<Checkout>| {
            !checkout.faults.is_empty() || checkout.lockfiles.iter().any(|lockfile| lockfile.owner != Owner::User)
        };
        of_file.filter(has_own_rules).unwrap_or_else(|| self.checkout(&action.dir))
    }

    fn match_lockfile(
        &self,
        checkout: &Checkout,
        lockfile: &OpenLockfile,
        members: &[Placed],
        findings: &mut Findings,
        tense: Tense,
    ) {
        let Findings { actions, hits, marks, .. } = findings;
        // A rule fires for the first action that matches it, however often the call repeats itself.
        let (mut exact, mut broad) = (BTreeMap::new(), BTreeMap::new());
        let mut competing: Vec<Match> = Vec::new();
        for placed in members {
            for found in lockfile.rulebook.matches(&actions[placed.index], &placed.path) {
                if found.effect == Effect::Approaches {
                    continue;
                }
                if found.effect != Effect::Fires {
                    let (effect, action) = (found.effect, placed.index);
                    let mark = |rule: Rule| Mark { key: key(checkout, &rule), id: rule.id, effect, action };
                    marks.extend(lockfile.rulebook.rule_without_triggers(found.rule).map(mark));
                } else if tense == Tense::Coming {
                    let firsts = if found.weight == 0 { &mut exact } else { &mut broad };
                    let first: &Placed = firsts.entry(found.rule).or_insert(placed);
                    competing.extend((first.index == placed.index).then_some(found));
                }
            }
        }
        let words =
            members.iter().flat_map(|Placed { index, path }| [path, &actions[*index].line, &actions[*index].text]);
        let ranking = lockfile.rulebook.rank(&competing, words.map(String::as_str)).into_iter();
        let ranking = ranking.filter(|ranked| ranked.within_budget || !self.slimmed(checkout).is_empty());
        let broad = ranking.filter_map(|ranked| Some((ranked.rule, *broad.get(&ranked.rule)?, Reach::Broad(ranked))));
        let mut exact: Vec<_> = exact.into_iter().map(|(at, placed)| (at, placed, Reach::Exact)).collect();
        exact.sort_by_key(|(_, placed, _)| placed.index);
        let mut taken = BTreeSet::new();
        for (at, Placed { index, path }, reach) in exact.into_iter().chain(broad).filter(|(at, ..)| taken.insert(*at)) {
            let action = &actions[*index];
            let subject = action.subject(path);
            // A slimmed passage is never rationed. But it comes with the files that it governs, which an approach sees
            // to, and not with a word that it shares with some other file.
            let is_wanted = |hit: &Hit| match (reach, hit.presence) {
                (Reach::Broad(ranked), Presence::Slimmed) => action.kind != Kind::Write || ranked.is_at_stake(),
                (Reach::Broad(ranked), _) => ranked.within_budget,
                _ => true,
            };
            hits.extend(self.hit(checkout, lockfile, at, reach).filter(is_wanted).map(|hit| Hit {
                action: *index,
                kind: action.kind,
                subject,
                ..hit
            }));
        }
    }

    /// None if the rule is muted, or has nothing to say.
    pub(super) fn hit(&self, checkout: &Checkout, lockfile: &OpenLockfile, at: RuleRef, reach: Reach) -> Option<Hit> {
        let rule = match reach {
            Reach::Broad(_) if self.only_delivers => lockfile.rulebook.rule_without_triggers(at),
            _ => lockfile.rulebook.rule(at),
        }?;
        let is_excluded = lockfile.owner == Owner::Repository && self.slimmed(checkout).contains(&rule.source);
        let presence = match self.host.loading(&rule.source, lockfile.rulebook.loading(at)) {
            _ if is_excluded && rule.slim => Presence::Slimmed,
            _ if is_excluded => Presence::Loaded,
            Loading::AtStart => Presence::Loaded,
            Loading::Later => Presence::LoadedOnRead,
            Loading::Never => Presence::Absent,
        };
        let mut strength = match reach {
            Reach::Exact => rule.strength,
            Reach::Broad(_) | Reach::Approach { .. } => Strength::Inject,
        };
        if self.mutes(checkout).covers(&rule) {
            return None;
        }
        let (mut runs, freshness) = lockfile.passage_at(at, &rule);
        if freshness != Freshness::Intact {
            strength = strength.min(Strength::RequireRead);
        }
        if !rule.skill.is_empty() && self.has_skill(checkout, &rule.skill) {
            runs.push(format!("Use the `{}` skill for this.", rule.skill));
        }
        let has_news = runs.iter().any(|run| !run.is_empty()) || freshness != Freshness::Intact;
        let (key, kind, subject) = (key(checkout, &rule), Kind::default(), String::new());
        has_news.then_some(Hit {
            rule,
            key,
            runs,
            freshness,
            strength,
            reach,
            presence,
            position: at,
            action: 0,
            kind,
            subject,
        })
    }

    fn has_skill(&self, checkout: &Checkout, name: &str) -> bool {
        let bases = [Some(&checkout.root), self.places.as_ref().map(|places| &places.home)];
        !name.contains("..")
            && host::skill_files(name).any(|file| bases.iter().flatten().any(|base| base.join(&file).is_file()))
    }
}

fn key(checkout: &Checkout, rule: &Rule) -> Fingerprint {
    Fingerprint::of_path(&checkout.root).and(&rule.id)
}
