//! The actions of a shell command: parsed, not searched.

mod command;
mod effects;
mod program;
mod syntax;
mod word;

use crate::action::{Action, Flow};
use crate::limits;
use std::fmt;
use std::path::{Path, PathBuf};

/// Stands in a `line` for free text.
pub const MASK: &str = "…";

/// A command beyond one of the [`limits`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TooLarge {
    Length,
    Nesting,
    Actions,
    Effort,
}

impl fmt::Display for TooLarge {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Length => write!(f, "the command is longer than the limit of {} MiB", limits::COMMAND_BYTES >> 20),
            Self::Nesting => write!(f, "the command nests deeper than the limit of {}", limits::COMMAND_NESTING),
            Self::Actions => write!(f, "the command has more parts than the limit of {}", limits::COMMAND_ACTIONS),
            Self::Effort => write!(f, "the command takes more work to parse than the limit allows"),
        }
    }
}

/// Every simple command in `script`, each after the reads and writes that it makes.
pub fn actions(script: &str, dir: &Path, home: Option<&Path>) -> Result<Vec<Action>, TooLarge> {
    let mut shell = Shell { dir: dir.to_owned(), home, actions: Vec::new(), depth: 0, chains: 0, effort: 0 };
    shell.script(script, &Setting::default())?;
    Ok(shell.actions)
}

struct Shell<'a> {
    dir: PathBuf,
    home: Option<&'a Path>,
    actions: Vec<Action>,
    depth: usize,
    chains: u32,
    /// Parser steps so far, in hundreds.
    effort: usize,
}

/// What surrounds a command.
#[derive(Clone, Default)]
struct Setting {
    prefix: Vec<String>,
    flow: Flow,
    /// A here-document, or what the previous command of a pipeline prints.
    input: String,
    redirects: Vec<Redirect>,
    /// Arguments that were written after a redirection.
    late_arguments: Vec<String>,
}

#[derive(Clone)]
enum Redirect {
    From(String),
    Over(String),
    Append(String),
}

impl Setting {
    /// For a command inside this one, which does not share its input and output.
    fn inner(&self) -> Self {
        Self { prefix: self.prefix.clone(), flow: self.flow, ..Self::default() }
    }

    fn hiding_status(mut self) -> Self {
        self.flow.status_hidden = true;
        self
    }
}

/// What a command is known to print.
type Printed = Result<String, TooLarge>;

impl Shell<'_> {
    fn script(&mut self, script: &str, setting: &Setting) -> Printed {
        if script.len() > limits::COMMAND_BYTES {
            return Err(TooLarge::Length);
        }
        match plain_words(script) {
            Some(words) => self.command(words, setting.clone()),
            None => self.parse(script, setting),
        }
    }

    fn deeper(&mut self, step: impl FnOnce(&mut Self) -> Printed) -> Printed {
        self.depth += 1;
        let printed = if self.depth > limits::COMMAND_NESTING { Err(TooLarge::Nesting) } else { step(self) };
        self.depth -= 1;
        printed
    }

    /// A `cd` in there does not move the commands that follow.
    fn subshell(&mut self, step: impl FnOnce(&mut Self) -> Printed) -> Printed {
        let dir = self.dir.clone();
        let printed = step(self);
        self.dir = dir;
        printed
    }

    /// The path that a word names, unless it depends on a variable.
    fn path(&self, word: &str) -> Option<String> {
        let below_home = ["~", "$HOME", "${HOME}"].iter().find_map(|home| word.strip_prefix(home));
        match below_home.filter(|rest| rest.is_empty() || rest.starts_with('/')) {
            Some(rest) => Some(format!("{}{rest}", self.home?.display())),
            None => {
                (!word.starts_with(['$', '`']) && !word.starts_with("/dev/") && word != "-").then(|| word.to_owned())
            }
        }
    }
}

/// Without quotes, operators, expansions or keywords, the shell only splits at spaces, and so can we.
fn plain_words(script: &str) -> Option<Vec<String>> {
    let plain = script.bytes().all(|byte| byte.is_ascii_alphanumeric() || b" _-./:,@%+=".contains(&byte));
    let first = script.split_whitespace().next()?;
    let keyword = matches!(first, "if" | "for" | "while" | "until" | "case" | "select" | "function");
    (plain && !keyword).then(|| script.split_whitespace().map(str::to_owned).collect())
}
