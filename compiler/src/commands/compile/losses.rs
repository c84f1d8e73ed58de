//! What was learned and no longer holds, although nobody asked for that.

use crate::learning::stranded;
use crate::pipeline::Compilation;
use crate::project::Project;
use nunchi_runtime::lockfile::{Lockfile, Origin, Rule, Strength};
use nunchi_runtime::places::LEARNED;

pub(super) fn warnings(project: &Project, old: &Lockfile, new: &Compilation) -> Vec<String> {
    let still_holds = |was: &Rule| {
        let is_corrected =
            |now: &Rule| matches!(now.origin, Origin::Directive | Origin::Config) && now.text == was.text;
        let is_kept =
            |now: &Rule| now.strength >= was.strength && (now.text == was.text || now.triggers == was.triggers);
        new.lockfile.rules.iter().any(|now| is_corrected(now) || is_kept(now))
    };
    let enforced =
        old.rules.iter().filter(|rule| rule.origin == Origin::Learned && rule.strength > Strength::RequireRead);
    let lost = enforced.filter(|rule| !still_holds(rule)).map(|rule| {
        let (id, strength, applies) = (&rule.id, rule.strength, rule.applies_to());
        format!("the learned {strength} {id} ({applies}) is gone; if its passage has only changed or moved, run `nunchi learn`")
    });
    let adrift = stranded(&project.root, new).into_iter().map(|outcome| {
        let (source, line) = (&outcome.source, outcome.lines.start + 1);
        format!("{source}:{line} was learned for files that are not there; delete its entry in {LEARNED} and run `nunchi learn`")
    });
    lost.chain(adrift).collect()
}
