//! Whether the private lockfiles hold the personal documents that each host loads.

use super::{Check, note, ok};
use crate::commands::compile::summary;
use crate::pipeline::Private;
use crate::terminal::count;
use anyhow::Result;
use nunchi_runtime::host::Host;
use nunchi_runtime::{files, limits};

const NAME: &str = "personal";
const FIX: &str = "run `nunchi compile`";

pub fn check(personal: &Result<Vec<Private>>, hosts: &[Host]) -> Vec<Check> {
    match personal {
        Ok(all) => {
            all.iter().filter(|own| own.host.is_none_or(|host| hosts.contains(&host))).filter_map(check_one).collect()
        }
        Err(error) => vec![note(NAME, error, format!("see to that, then {FIX}"))],
    }
}

fn check_one(private: &Private) -> Option<Check> {
    let stored = files::read_text(&private.path, limits::LOCKFILE_BYTES).ok();
    let check = match (&private.compilation, stored) {
        (None, None) => return None,
        (None, Some(_)) => note(NAME, "a personal document is gone, but its rules are not", FIX),
        (Some(now), _) if now.sources.is_empty() => return None,
        (Some(now), Some(stored)) if stored == now.text => {
            ok(NAME, format!("{} from {}", count(now.lockfile.rules.len(), "rule"), summary::documents(now)))
        }
        (Some(now), _) => note(NAME, format!("the rules from {} are out of date", summary::documents(now)), FIX),
    };
    Some(Check { host: private.host, ..check })
}
