//! The hosts' settings: where they are, and what nunchi puts in them.

mod binary;
pub mod git;
pub mod hooks;
mod layout;
mod original;
pub mod packs;
pub mod settings;
pub mod slimming;

use crate::project::Project;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use nunchi_runtime::files;
use nunchi_runtime::host::Host;
use nunchi_runtime::host::registration::{Files, Trust};
use std::path::{Path, PathBuf};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scope {
    /// This person, in this checkout.
    Local,
    /// Everyone who clones the repository.
    Shared,
    /// This person, everywhere.
    User,
}

/// One of a host's settings files, which need not exist.
#[derive(Clone)]
pub struct Location {
    pub host: Host,
    pub scope: Scope,
    pub path: PathBuf,
    /// The path as it is shown: from the root, or from `~`.
    pub name: String,
}

impl Location {
    /// Where a host has no file for [`Scope::Local`], it is the project's one.
    pub fn of(project: &Project, host: Host, scope: Scope) -> Self {
        let Files { local, shared, user } = host.files();
        let path = match scope {
            Scope::User => host.user_folder(&project.places.home).join(user),
            Scope::Local => project.root.join(local.unwrap_or(shared)),
            Scope::Shared => project.root.join(shared),
        };
        let name = match path.strip_prefix(&project.root) {
            Ok(relative) if scope != Scope::User => files::slashes(relative),
            _ => from_home(project, &path),
        };
        Self { host, scope, path, name }
    }

    /// Every file that the host reads here, each once, the one that takes precedence first.
    pub fn all(project: &Project, host: Host) -> Vec<Self> {
        let mut all = [Scope::User, Scope::Shared, Scope::Local].map(|scope| Self::of(project, host, scope)).to_vec();
        all.dedup_by(|one, other| one.path == other.path);
        all.reverse();
        all
    }

    /// The folders that were perhaps made for it, the nearest first.
    fn folders(&self) -> impl Iterator<Item = &Path> {
        let Files { shared, user, .. } = self.host.files();
        let depth = if self.scope == Scope::User { user.matches('/').count() + 1 } else { shared.matches('/').count() };
        self.path.ancestors().skip(1).take(depth)
    }

    /// The steps by which the person has yet to let the host run a hook from here.
    pub fn steps_left(&self, project: &Project) -> Vec<&'static str> {
        let user_folder = &self.host.user_folder(&project.places.home);
        self.host.steps_left(&Trust {
            user_folder,
            root: &project.root,
            file: &self.path,
            is_users: self.scope == Scope::User,
        })
    }
}

pub fn from_home(project: &Project, path: &Path) -> String {
    files::slashes(&path.strip_prefix(&project.places.home).map_or(path.to_owned(), |rest| Path::new("~").join(rest)))
}

/// Whether a file could be made at `path`, found out without leaving one.
pub fn check_writable(path: &Path) -> std::io::Result<()> {
    let folder = path.ancestors().skip(1).find(|folder| folder.symlink_metadata().is_ok());
    tempfile::tempfile_in(folder.unwrap_or(Path::new("."))).map(drop)
}

pub fn host_parser(hosts: &[Host]) -> impl TypedValueParser<Value = Host> {
    PossibleValuesParser::new(hosts.iter().map(|host| host.name())).map(|name| Host::named(&name).unwrap_or_default())
}

/// `nunchi VERB`, for this host, as a person would type it.
pub fn command_line(verb: &str, host: Host) -> String {
    if host == Host::default() { format!("nunchi {verb}") } else { format!("nunchi {verb} --host {}", host.name()) }
}
