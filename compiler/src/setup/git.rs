//! Keeps a personal settings file out of git through `info/exclude`, which is itself never committed.

use super::{Location, Scope};
use crate::project::{Project, write_atomically};
use anyhow::{Context, Result};
use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};

const MARK: &str = "# Added by nunchi";

/// What git prints, if it is installed, this is a repository, and the answer is yes.
fn ask(project: &Project, arguments: &[&str]) -> Option<String> {
    let mut git = Command::new("git");
    git.args(["-c", "core.fsmonitor=false"]).args(arguments).current_dir(&project.root).stdin(Stdio::null());
    let output = git.output().ok().filter(|output| output.status.success())?;
    Some(String::from_utf8(output.stdout).ok()?.trim_end_matches('\n').to_owned())
}

pub fn is_tracked(project: &Project, settings: &Location) -> bool {
    ask(project, &["ls-files", "--error-unmatch", "--", &settings.name]).is_some()
}

/// Whether `git add --all` would take the file.
pub fn is_visible(project: &Project, settings: &Location) -> bool {
    ask(project, &["rev-parse", "--git-dir"]).is_some()
        && ask(project, &["check-ignore", "--", &settings.name]).is_none()
}

/// Our two lines for one settings file.
pub struct Exclusion {
    file: PathBuf,
    text: String,
    lines: String,
}

impl Exclusion {
    /// Nothing outside a repository, or for the user's own settings.
    pub fn of(project: &Project, settings: &Location) -> Option<Self> {
        if settings.scope == Scope::User {
            return None;
        }
        let file = project.root.join(ask(project, &["rev-parse", "--git-path", "info/exclude"])?);
        let escape = |c: char| if r"*?[\".contains(c) { format!(r"\{c}") } else { c.to_string() };
        let prefix: String = ask(project, &["rev-parse", "--show-prefix"])?.chars().map(escape).collect();
        let text = if file.exists() { fs::read_to_string(&file).ok()? } else { String::new() };
        Some(Self { file, text, lines: format!("{MARK}\n/{prefix}{}", settings.name) })
    }

    /// A last line that has no line break is not given one, so that `remove` can restore it.
    pub fn add(self) -> Result<()> {
        let Self { file, text, lines } = self;
        if text.contains(&lines) {
            return Ok(());
        }
        let is_ended = text.is_empty() || text.ends_with('\n');
        let text = if is_ended { format!("{text}{lines}\n") } else { format!("{text}\n{lines}") };
        write_atomically(&file, text.as_bytes())
    }

    pub fn remove(self) -> Result<()> {
        let Self { file, text, lines } = self;
        let left = text.replace(&format!("{lines}\n"), "");
        match left.strip_suffix(&format!("\n{lines}")).unwrap_or(&left) {
            left if left == text => Ok(()),
            "" => {
                fs::remove_file(&file).with_context(|| format!("cannot remove {}", file.display()))?;
                let _ = file.parent().map(fs::remove_dir);
                Ok(())
            }
            left => write_atomically(&file, left.as_bytes()),
        }
    }
}
