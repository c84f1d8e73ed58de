//! Where nunchi keeps what is personal, and where a repository begins.

use crate::files;
use crate::fingerprint::Fingerprint;
use etcetera::BaseStrategy;
use std::path::{Path, PathBuf};

pub const LOCKFILE: &str = "nunchi.lock";
pub const CONFIG: &str = "nunchi.toml";

#[derive(Clone, Debug)]
pub struct Places {
    pub home: PathBuf,
    pub state: PathBuf,
    pub preferences: PathBuf,
}

impl Places {
    pub fn of_user() -> Option<Self> {
        let base = etcetera::choose_base_strategy().ok()?;
        Some(Self {
            home: base.home_dir().to_owned(),
            state: base.state_dir().unwrap_or_else(|| base.cache_dir()).join("nunchi"),
            preferences: base.config_dir().join("nunchi/config.toml"),
        })
    }

    pub fn conversations(&self) -> PathBuf {
        self.state.join("conversations")
    }

    pub fn caches(&self) -> PathBuf {
        self.state.join("cache")
    }

    pub fn all_logs(&self) -> PathBuf {
        self.state.join("logs")
    }

    /// Worktrees share the logs of their main checkout.
    pub fn logs(&self, root: &Path) -> PathBuf {
        self.all_logs().join(folder_name(&main_checkout(root)))
    }

    pub fn user_lockfile(&self) -> PathBuf {
        self.state.join("private/user.lock")
    }

    pub fn local_lockfile(&self, root: &Path) -> PathBuf {
        self.state.join(format!("private/{}.lock", folder_name(root)))
    }

    /// What the documents were when this user last compiled them.
    pub fn receipt(&self, root: &Path) -> PathBuf {
        self.state.join(format!("receipts/{}.json", folder_name(root)))
    }
}

fn folder_name(root: &Path) -> String {
    let name: String = root.file_name().unwrap_or_default().to_string_lossy().chars().take(40).collect();
    format!("{name}-{}", Fingerprint::of_path(root))
}

/// The nearest folder with a lockfile or a `.git`, from `start` upwards.
pub fn root_of(start: &Path) -> Option<&Path> {
    start.ancestors().find(|dir| [LOCKFILE, ".git"].iter().any(|name| dir.join(name).symlink_metadata().is_ok()))
}

/// The checkout that a linked worktree belongs to; any other root is its own.
pub fn main_checkout(root: &Path) -> PathBuf {
    let linked = || {
        let pointer = files::read_text(&root.join(".git"), 4096).ok()?;
        let git_dir = files::resolve(root, pointer.strip_prefix("gitdir:")?.trim());
        let worktrees = git_dir.parent().filter(|dir| dir.ends_with(".git/worktrees"))?;
        Some(worktrees.parent()?.parent()?.to_owned())
    };
    linked().unwrap_or_else(|| root.to_owned())
}
