//! Tries rules on examples, with the hook's own matcher.

use crate::knowledge::Knowledge;
use crate::pipeline::lock;
use anyhow::{Result, bail};
use nunchi_runtime::action::{Action, Extent};
use nunchi_runtime::lockfile::{Kind, Rule};
use nunchi_runtime::rulebook::{Effect, RuleRef, Rulebook};
use nunchi_runtime::{files, shell};
use std::collections::BTreeSet;
use std::path::Path;

pub(super) const ROOT: &str = "/repository";

pub struct Probe {
    rulebook: Rulebook,
    order: Vec<RuleRef>,
}

impl Probe {
    pub fn new(rules: &[Rule], knowledge: &Knowledge) -> Result<Self> {
        Self::taking(rules.iter().cloned(), knowledge)
    }

    /// For rules too many to hold twice.
    pub(super) fn taking(rules: impl Iterator<Item = Rule>, knowledge: &Knowledge) -> Result<Self> {
        let bare = |Rule { id, under, not_under, about, triggers, .. }| Rule {
            id,
            under,
            not_under,
            about,
            triggers,
            ..Rule::default()
        };
        Self::of(rules.map(bare).collect(), knowledge)
    }

    /// With its duties too, so that it fails wherever the hook could not use the rule.
    pub fn whole(rule: &Rule, knowledge: &Knowledge) -> Result<Self> {
        Self::of(vec![rule.clone()], knowledge)
    }

    fn of(rules: Vec<Rule>, knowledge: &Knowledge) -> Result<Self> {
        let text = lock::render(&lock::lockfile(rules, knowledge));
        let rulebook = Rulebook::new(&text);
        if let Some(flaw) = rulebook.flaws().first() {
            bail!("a rule would be of no use to the hook: it {flaw}");
        }
        Ok(Self { order: rulebook.rules().map(|(at, _)| at).collect(), rulebook })
    }

    /// The positions, among the rules given, of those that fire.
    pub fn matches(&self, actions: &[Action]) -> Vec<usize> {
        let of_action = |action: &Action| self.rulebook.matches(action, &action.path_from(Path::new(ROOT)));
        let fired = actions.iter().flat_map(of_action).filter(|found| found.effect == Effect::Fires);
        Vec::from_iter(BTreeSet::from_iter(fired.filter_map(|found| self.order.binary_search(&found.rule).ok())))
    }
}

/// A command as if it were run in a folder of the repository.
pub(super) fn command_actions(command: &str, under: &str) -> Vec<Action> {
    shell::actions(command, &files::resolve(Path::new(ROOT), under), &shell::Surroundings::UNKNOWN).unwrap_or_default()
}

/// `$ command`, `path`, `path :: text`, `read path` or `@tool`. Anything else with a space in it is a command too.
pub fn example_actions(example: &str, under: &str) -> Vec<Action> {
    let root = Path::new(ROOT);
    let write = |path, text| Action::edit(root, path, "", text);
    if let Some(command) = example.strip_prefix("$ ") {
        command_actions(command, under)
    } else if let Some((path, text)) = example.split_once(" :: ") {
        vec![write(path, text)]
    } else if let Some(path) = example.strip_prefix("read ") {
        vec![Action::on_file(Kind::Read, root, path, Extent::Whole)]
    } else if let Some(name) = example.strip_prefix('@') {
        vec![Action { name: name.into(), ..Action::new(if name == "brief" { Kind::Brief } else { Kind::Tool }, root) }]
    } else if example.contains(' ') || !example.contains(['/', '.']) {
        [command_actions(example, under), vec![write(example, "")]].concat()
    } else {
        vec![write(example, "")]
    }
}
