//! The actions of an `apply_patch` envelope.

use crate::action::{Action, Extent};
use crate::lockfile::Kind;
use std::path::Path;

pub(crate) fn actions(patch: &str, dir: &Path) -> Vec<Action> {
    let mut actions: Vec<Action> = Vec::new();
    for line in patch.lines() {
        let header = |name: &str| line.trim().strip_prefix("*** ")?.strip_prefix(name).map(str::trim);
        if let Some(path) = header("Add File:") {
            actions.push(Action::overwrite(dir, path, ""));
        } else if let Some(path) = header("Update File:") {
            actions.push(Action::edit(dir, path, "", ""));
        } else if let Some(path) = header("Delete File:") {
            actions.push(Action::on_file(Kind::Delete, dir, path, Extent::Whole));
        } else if let Some(current) = actions.last_mut() {
            if let Some(path) = header("Move to:") {
                current.kind = Kind::Delete;
                actions.push(Action::edit(dir, path, "", ""));
            } else if let Some(added) = line.strip_prefix('+') {
                current.text.extend([added, "\n"]);
            } else if let Some(removed) = line.strip_prefix('-') {
                current.removed.extend([removed, "\n"]);
            }
        }
    }
    for action in &mut actions {
        let removed = std::mem::take(&mut action.removed);
        action.discount(&removed);
    }
    actions
}
