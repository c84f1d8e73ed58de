//! The actions of a patch: an `apply_patch` envelope or a unified diff.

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
            } else {
                add_line(current, line);
            }
        }
    }
    finish(actions)
}

pub(crate) fn of_unified_diff(diff: &str, dir: &Path) -> Vec<Action> {
    let path = |line: &str, mark: &str| {
        let name = line.strip_prefix(mark)?.split('\t').next()?.trim().trim_matches('"');
        Some(["a/", "b/"].iter().find_map(|side| name.strip_prefix(side)).unwrap_or(name).to_owned())
    };
    let mut actions: Vec<Action> = Vec::new();
    let mut lines = diff.lines().peekable();
    while let Some(line) = lines.next() {
        if let Some((old, new)) = path(line, "--- ").zip(lines.peek().and_then(|next| path(next, "+++ "))) {
            lines.next();
            actions.push(match (old.as_str(), new.as_str()) {
                (old, "/dev/null") => Action::on_file(Kind::Delete, dir, old, Extent::Whole),
                ("/dev/null", new) => Action::overwrite(dir, new, ""),
                (_, new) => Action::edit(dir, new, "", ""),
            });
        } else if let Some(old) = line.strip_prefix("rename from ") {
            actions.push(Action::on_file(Kind::Delete, dir, old, Extent::Whole));
        } else if let Some(new) = line.strip_prefix("rename to ") {
            actions.push(Action::edit(dir, new, "", ""));
        } else if let Some(current) = actions.last_mut().filter(|current| current.kind == Kind::Write) {
            add_line(current, line);
        }
    }
    finish(actions)
}

/// Until [`finish`], `text` and `removed` are the two sides whole, with the lines that stay.
fn add_line(action: &mut Action, line: &str) {
    let Some((sign, rest)) = line.split_at_checked(1) else { return };
    if matches!(sign, "+" | " ") {
        action.text.extend([rest, "\n"]);
    }
    if matches!(sign, "-" | " ") {
        action.removed.extend([rest, "\n"]);
    }
}

fn finish(mut actions: Vec<Action>) -> Vec<Action> {
    for action in &mut actions {
        let removed = std::mem::take(&mut action.removed);
        action.discount(&removed);
    }
    actions
}
