//! What only the file system knows of an action.

use crate::action::{Action, Extent};
use crate::lockfile::Kind;
use crate::{files, limits};

/// Whether a file is new or a folder, what it already holds, and how large it is.
pub(super) fn inspect(action: &mut Action) {
    let Some(file) = action.file.clone() else { return };
    match (action.kind, action.extent) {
        (Kind::Write, Extent::Whole) => match files::read_text(&file, limits::DOCUMENT_BYTES) {
            Ok(old) => action.discount(&old),
            Err(_) => action.new = !file.exists(),
        },
        (Kind::Write, Extent::Part) if action.removed.is_empty() => match file.metadata() {
            Ok(status) => action.is_folder = status.is_dir(),
            Err(_) => action.new = true,
        },
        (Kind::Delete, _) | (Kind::Read, Extent::Part) => action.is_folder = file.is_dir(),
        (Kind::Read, Extent::Whole) => action.amount = file.metadata().map_or(0, |status| status.len()),
        _ => {}
    }
}
