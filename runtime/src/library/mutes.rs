//! The rules of a checkout that this person has muted, under the ids that they have now.

use super::{Checkout, Library};
use crate::lockfile::{Rule, ids};
use crate::{files, places};
use std::collections::BTreeSet;

#[derive(Default)]
pub(super) struct Mutes {
    pub ids: BTreeSet<String>,
    /// One for each mute that no longer names one rule.
    pub notices: Vec<String>,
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
        let found: BTreeSet<String> = ids::resolve(id, rules).into_iter().map(|at| rules[at].id.clone()).collect();
        let name = id.split('#').next().unwrap_or(id);
        // With nothing left under its heading, the rule has not come back under another name.
        if found.is_empty() && rules.iter().any(|rule| ids::heading(&rule.id) == ids::heading(id)) {
            mutes
                .notices
                .push(format!("you muted {name}, which is no rule any more; `nunchi unmute {name}` forgets it."));
        } else if found.len() > 1 {
            let all = Vec::from_iter(found.iter().map(String::as_str)).join(", ");
            mutes.notices.push(format!("your mute of {name} now covers {all}; `nunchi unmute` any that you want."));
        }
        mutes.ids.extend(found);
    }
    mutes
}
