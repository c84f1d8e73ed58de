//! The rules that want the person's word, and have it from the prompt itself.

use super::disk::LocalDisk;
use super::hits::key_for;
use super::{Checkout, Library};
use crate::consent;
use crate::fingerprint::Fingerprint;
use crate::lockfile::Strength;
use crate::rulebook::Effect;
use crate::shell::{Disk, NoDisk};
use std::path::Path;

impl Library {
    pub(super) fn requested(&self, prompt: &str, dir: &Path, here: &Checkout) -> Vec<Fingerprint> {
        let disk: &dyn Disk = if self.fixed.is_some() { &NoDisk } else { &LocalDisk };
        let mut grants = Vec::new();
        for action in consent::requested_in(prompt, dir, disk) {
            for lockfile in &here.lockfiles {
                let fired =
                    lockfile.matches(&action).into_iter().filter(|own| own.effect == Effect::Fires && own.weight == 0);
                let rules = fired.filter_map(|found| lockfile.rulebook.rule_without_triggers(found.rule));
                let keys = rules
                    .filter(|rule| rule.strength == Strength::Ask)
                    .map(|rule| key_for(here, lockfile, &action, &rule));
                grants.extend(keys.map(|key| consent::grant(key, &action)));
            }
        }
        grants
    }
}
