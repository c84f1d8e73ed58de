//! The rules of a checkout that this person has muted, under the ids that they have now.

use super::{Checkout, Library};
use crate::lockfile::{Rule, ids};
use crate::{files, places};
use std::collections::BTreeSet;

#[derive(Default)]
pub(super) struct Mutes {
    /// Lasting ids, since a personal rule may have the id of one of the team's.
    ids: BTreeSet<String>,
    /// One for each mute that no longer names one rule.
    pub notices: Vec<String>,
}

impl Mutes {
    pub(super) fn covers(&self, rule: &Rule) -> bool {
        !self.ids.is_empty() && self.ids.contains(&rule.lasting_id())
    }
}

impl Library {
    pub(super) fn mutes<'a>(&self, checkout: &'a Checkout) -> &'a Mutes {
        checkout.mutes.get_or_init(|| {
            let all = self.preferences().map(|preferences| &preferences.muted).filter(|all| !all.is_empty());
            let stored = all.and_then(|all| all.get(&files::slashes(&places::main_checkout(&checkout.root))));
            stored.map(|stored| resolve(stored, &checkout.rules())).unwrap_or_default()
        })
    }
}

impl Checkout {
    pub fn rules(&self) -> Vec<Rule> {
        self.lockfiles.iter().flat_map(|lockfile| lockfile.rulebook.rules()).map(|(_, rule)| rule).collect()
    }
}

fn resolve(stored: &BTreeSet<String>, rules: &[Rule]) -> Mutes {
    let mut mutes = Mutes::default();
    for id in stored {
        let found: Vec<&Rule> = ids::resolve(id, rules).into_iter().map(|at| &rules[at]).collect();
        let (name, hash) = id.split_once('#').unwrap_or((id, ""));
        let change = match found[..] {
            [] => Some("is no rule any more".to_owned()),
            [only] if hash.is_empty() || only.passage_hash() == hash => None,
            [only] => Some(format!("now has another passage, in {}", only.source)),
            _ => Some(format!("now covers {}", Vec::from_iter(found.iter().map(|rule| &*rule.id)).join(", "))),
        };
        mutes.notices.extend(
            change.map(|change| format!("you muted {name}, which {change}; `nunchi unmute {name}` undoes that.")),
        );
        mutes.ids.extend(found.iter().map(|rule| rule.lasting_id()));
    }
    mutes
}
