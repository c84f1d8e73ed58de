//! The hosts' settings: where they are, and what nunchi puts in them.

mod binary;
pub mod git;
pub mod hooks;
mod original;
pub mod packs;
pub mod settings;
pub mod slimming;
pub mod trust;

use crate::project::Project;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use nunchi_runtime::files;
use nunchi_runtime::host::{Host, claude};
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
    /// Only Claude Code has a file for [`Scope::Local`]; the other hosts have one for the project.
    pub fn of(project: &Project, host: Host, scope: Scope) -> Self {
        let file = if host == Host::Codex { "hooks.json" } else { "settings.json" };
        let path = match (host, scope) {
            (_, Scope::User) => host.user_folder(&project.places.home).join(file),
            (Host::Claude, Scope::Local) => project.root.join(claude::LOCAL_SETTINGS),
            _ => project.root.join(format!(".{}/{file}", host.name())),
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
}

pub fn from_home(project: &Project, path: &Path) -> String {
    files::slashes(&path.strip_prefix(&project.places.home).map_or(path.to_owned(), |rest| Path::new("~").join(rest)))
}

/// Whether a file could be made at `path`, found out without leaving one.
pub fn check_writable(path: &Path) -> std::io::Result<()> {
    let folder = path.ancestors().skip(1).find(|folder| folder.symlink_metadata().is_ok());
    tempfile::tempfile_in(folder.unwrap_or(Path::new("."))).map(drop)
}

pub fn host_parser() -> impl TypedValueParser<Value = Host> {
    PossibleValuesParser::new(Host::ALL.map(Host::name)).map(|name| Host::named(&name).unwrap_or_default())
}

pub fn title(host: Host) -> &'static str {
    match host {
        Host::Claude => "Claude Code",
        Host::Codex => "Codex",
        Host::Gemini => "Gemini CLI",
    }
}

/// `nunchi VERB`, for this host, as a person would type it.
pub fn command_line(verb: &str, host: Host) -> String {
    if host == Host::default() { format!("nunchi {verb}") } else { format!("nunchi {verb} --host {}", host.name()) }
}
