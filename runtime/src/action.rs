//! What a tool call does, whatever the host calls it.

use crate::files;
use crate::fingerprint::Fingerprint;
use crate::lockfile::{Kind, Rule, topics};
use crate::shell::{self, Form};
use std::path::{Path, PathBuf};
use std::sync::Arc;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Action {
    pub kind: Kind,
    /// A tool's neutral name, or a subagent's type.
    pub name: String,
    pub line: String,
    /// What a command means.
    pub form: Option<Arc<Form>>,
    pub prefix: String,
    /// The programs that a command's output is piped into.
    pub into: String,
    /// The branch that a git command works on, or those that it pushes to.
    pub branch: String,
    /// Messages and here-documents, or the lines that a write adds.
    pub text: String,
    /// The lines that a write takes away.
    pub removed: String,
    /// The text before and after a write, with the lines that stay: only those tell code from comment.
    pub revision: Option<Revision>,
    pub context: crate::code::Context,
    pub dir: PathBuf,
    pub file: Option<PathBuf>,
    pub extent: Extent,
    /// The lines that a partial read shows, counted from zero, where that is known.
    pub lines: Option<std::ops::Range<usize>>,
    /// Whether the written file did not exist.
    pub new: bool,
    /// Whether `file` turned out to be a folder.
    pub is_folder: bool,
    /// What a trigger's `at_least` is compared with.
    pub amount: u64,
    pub only_looks: bool,
    pub certainty: Certainty,
    pub flow: Flow,
}

/// How plainly a call shows an action.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Certainty {
    #[default]
    Spelled,
    /// A second reading of the command before it, as `prisma generate` is of `pnpm prisma generate`.
    Implied,
    /// Never enough for a block.
    Guessed,
    /// A file that the agent may go on to write. Only the approaches of slimmable rules match it.
    Foreseen,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Revision {
    pub old: String,
    pub new: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Extent {
    #[default]
    Part,
    Whole,
}

/// How a command stands among the others of its call.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Flow {
    /// Commands joined by `&&` share a chain.
    pub chain: u32,
    /// Whether the call can succeed although this command failed.
    pub status_hidden: bool,
}

impl Action {
    pub fn new(kind: Kind, dir: &Path) -> Self {
        Self { kind, dir: dir.to_owned(), ..Self::default() }
    }

    pub fn with_text(kind: Kind, dir: &Path, text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::new(kind, dir) }
    }

    pub fn on_file(kind: Kind, dir: &Path, path: &str, extent: Extent) -> Self {
        Self { file: Some(files::resolve(dir, path)), extent, ..Self::new(kind, dir) }
    }

    pub fn overwrite(dir: &Path, path: &str, content: &str) -> Self {
        Self { text: content.to_owned(), ..Self::on_file(Kind::Write, dir, path, Extent::Whole) }
    }

    pub fn edit(dir: &Path, path: &str, old: &str, new: &str) -> Self {
        let mut action = Self { text: new.to_owned(), ..Self::on_file(Kind::Write, dir, path, Extent::Part) };
        action.discount(old);
        action
    }

    /// Takes out of `text` the lines that `old` already had, however they were indented.
    pub fn discount(&mut self, old: &str) {
        let new = std::mem::take(&mut self.text);
        (self.text, self.removed) = (without(&new, old), without(old, &new));
        self.revision = Some(Revision { old: old.to_owned(), new });
    }

    /// Turns an edit into the one that undoes it.
    pub(crate) fn reverse(&mut self) {
        std::mem::swap(&mut self.text, &mut self.removed);
        self.revision = self.revision.take().map(|Revision { old, new }| Revision { old: new, new: old });
    }

    /// Its file or else its folder, as triggers see it. A folder ends in a slash, and what is outside the root stays absolute.
    pub fn path_from(&self, root: &Path) -> String {
        let path = self.file.as_ref().unwrap_or(&self.dir);
        let relative = path.strip_prefix(root).unwrap_or(path);
        let is_folder = (self.file.is_none() || self.is_folder) && relative != Path::new("");
        files::slashes(relative) + if is_folder { "/" } else { "" }
    }

    pub fn changes_file(&self) -> bool {
        matches!(self.kind, Kind::Write | Kind::Delete)
    }

    pub fn program(&self) -> &str {
        self.line.split(' ').next().unwrap_or_default()
    }

    /// The program, tool or file, for the log. `path` is its file in its checkout.
    ///
    /// What stands in a program's place may be a secret, as in PowerShell's `$env:KEY="…"` or `"…" | docker login`. So it is
    /// left out unless the rule or nunchi's own tables hold the same word.
    pub(crate) fn subject(&self, path: &str, rule: &Rule) -> String {
        let program = self.program();
        let patterns = rule.triggers.iter().flat_map(|trigger| {
            trigger.conditions().map(|(_, _, pattern)| pattern).chain(trigger.runs.0.iter().map(String::as_str))
        });
        let mut public = rule.text.iter().map(String::as_str).chain(patterns).chain([topics::PATTERNS]);
        let is_public = shell::is_known(program) || public.any(|text| text.contains(program));
        [if is_public { program } else { "" }, &self.name, if self.file.is_some() { path } else { "" }].concat()
    }

    /// Equal for a call and its corrected retry: the same file, tool, or program and subcommand.
    pub(crate) fn aim(&self) -> Fingerprint {
        let start = Fingerprint::of_path(self.file.as_deref().unwrap_or(Path::new(&self.name)));
        self.line
            .split(' ')
            .take(2)
            .filter(|word| !word.starts_with('-'))
            .fold(start.and([self.kind as u8]), Fingerprint::and)
    }
}

/// The lines of `text` that `other` does not have as often.
pub(crate) fn without(text: &str, other: &str) -> String {
    let mut counts = foldhash::HashMap::<&str, isize>::default();
    other.lines().for_each(|line| *counts.entry(line.trim()).or_default() += 1);
    let is_extra = |line: &&str| {
        counts.get_mut(line.trim()).is_none_or(|count| {
            *count -= 1;
            *count < 0
        })
    };
    text.lines().filter(is_extra).collect::<Vec<_>>().join("\n")
}
