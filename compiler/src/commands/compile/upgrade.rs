//! What a person must hear when a lockfile of an earlier format is replaced.

use nunchi_runtime::lockfile::{Lockfile, Rule, Strength, VERSION};
use nunchi_runtime::places::LOCKFILE;

fn is_older(old: &Lockfile) -> bool {
    (1..VERSION).contains(&old.preamble.version)
}

pub(super) fn is_same_passage(a: &Rule, b: &Rule) -> bool {
    (&a.source, &a.section, &a.text) == (&b.source, &b.section, &b.text)
}

/// Why the file is out of date although no document may have changed.
pub(super) fn cause(old: &Lockfile) -> Option<String> {
    let (was, now) = (old.preamble.version, VERSION);
    is_older(old).then(|| format!("{LOCKFILE} is version {was} of the format, and this nunchi writes version {now}. That alone makes it out of date."))
}

pub(super) fn warnings(old: &Lockfile, new: &Lockfile) -> Vec<String> {
    if !is_older(old) {
        return Vec::new();
    }
    let mut warnings = vec![format!(
        "{LOCKFILE} is now version {VERSION} of the format. EVERYONE ON THE TEAM MUST UPGRADE nunchi before you commit it: \
         an older hook enforces none of its rules, and only says that the file is too new"
    )];
    for block in old.rules.iter().filter(|rule| rule.strength == Strength::Block) {
        let strongest = new.rules.iter().filter(|rule| is_same_passage(rule, block)).max_by_key(|rule| rule.strength);
        if let Some(Rule { id, strength, why, .. }) = strongest.filter(|now| now.strength < block.strength) {
            let why = if why.is_empty() { String::new() } else { format!(" ({why})") };
            warnings.push(format!(
                "{id} was a block and is now {strength}{why}; the word `block` in a correction restores it"
            ));
        }
    }
    warnings
}
