//! The answers to the shell parser's questions about files.

use crate::shell::{Disk, Head};
use crate::{files, limits};
use std::path::{Path, PathBuf};

/// How many entries of a folder a `*` is tried on.
const MOST_NAMES: usize = 5_000;

pub(super) struct LocalDisk;

impl Disk for LocalDisk {
    fn is_folder(&self, path: &Path) -> Option<bool> {
        path.metadata().ok().map(|status| status.is_dir())
    }

    fn text(&self, file: &Path) -> Option<String> {
        files::read_text(file, limits::DOCUMENT_BYTES).ok()
    }

    fn names_in(&self, folder: &Path) -> Vec<String> {
        let entries = folder.read_dir().into_iter().flatten().flatten().take(MOST_NAMES);
        let mut names = Vec::from_iter(entries.filter_map(|entry| entry.file_name().into_string().ok()));
        names.sort();
        names
    }

    fn head(&self, folder: &Path) -> Option<Head> {
        let repository = git_folder(folder)?;
        let head = self.text(&repository.join("HEAD"))?;
        let branch = head.trim().strip_prefix("ref: refs/heads/").unwrap_or_default().to_owned();
        Some(Head { repository, branch })
    }
}

/// In a worktree or a submodule, `.git` is a file that names it. A folder that is yet to be made may become anything.
pub fn git_folder(folder: &Path) -> Option<PathBuf> {
    let root = folder.ancestors().take_while(|_| folder.is_dir()).find(|above| above.join(".git").exists())?;
    let link = LocalDisk.text(&root.join(".git")).unwrap_or_default();
    Some(files::resolve(root, link.strip_prefix("gitdir:").map_or(".git", str::trim)))
}
