//! The actions of a shell command: parsed, not searched.

mod command;
mod effects;
mod here_document;
mod list;
mod place;
mod program;
mod syntax;
mod word;

use crate::action::{Action, Flow};
use crate::limits;
use here_document::HereDocument;
use place::Place;
use std::fmt;
use std::path::Path;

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
    let (actions, documents) = Default::default();
    let mut shell = Shell { place: Place::new(dir, home), actions, documents, depth: 0, chains: 0, steps: 0, bytes: 0 };
    shell.script(script, Setting::default())?;
    Ok(shell.actions)
}

struct Shell<'a> {
    place: Place<'a>,
    actions: Vec<Action>,
    documents: Vec<HereDocument>,
    depth: usize,
    chains: u32,
    /// Work is counted in parser steps and in bytes handled, not in time, so that a command always gets the same reply.
    steps: usize,
    bytes: usize,
}

/// What surrounds a command.
#[derive(Clone, Default)]
struct Setting {
    prefix: Vec<String>,
    flow: Flow,
    /// A here-document, or what the previous command of a pipeline prints.
    input: String,
    /// Whether the output goes to a file or another command, and not to the model.
    output_is_taken: bool,
}

enum Redirect {
    From(String),
    Over(String),
    Append(String),
    Errors(String),
}

impl Redirect {
    fn takes_output(&self) -> bool {
        matches!(self, Self::Over(_) | Self::Append(_))
    }
}

impl Setting {
    /// For a command inside this one, which does not share its input.
    fn inner(&self) -> Self {
        Self { prefix: self.prefix.clone(), input: String::new(), ..*self }
    }

    fn hiding_status(mut self) -> Self {
        self.flow.status_hidden = true;
        self
    }

    fn bytes(&self) -> usize {
        self.input.len() + self.prefix.iter().map(|word| size_of::<String>() + word.len()).sum::<usize>()
    }
}

/// What a command is known to print.
type Printed = Result<String, TooLarge>;

impl Shell<'_> {
    fn script(&mut self, script: &str, setting: Setting) -> Printed {
        if script.len() > limits::COMMAND_BYTES {
            return Err(TooLarge::Length);
        }
        if let Some(words) = plain_words(script) {
            return self.command(words, setting);
        }
        let script = here_document::lift(script, &mut self.documents);
        let tree = self.parse(&script)?;
        self.statement(tree.root_node(), &script, setting)
    }

    fn deeper(&mut self, step: impl FnOnce(&mut Self) -> Printed) -> Printed {
        self.depth += 1;
        let printed = if self.depth > limits::COMMAND_NESTING { Err(TooLarge::Nesting) } else { step(self) };
        self.depth -= 1;
        printed
    }

    /// A `cd` in there does not move the commands that follow.
    fn subshell(&mut self, step: impl FnOnce(&mut Self) -> Printed) -> Printed {
        let place = self.place.clone();
        let printed = step(self);
        self.place = place;
        printed
    }

    fn spend(&mut self, bytes: usize) -> Result<(), TooLarge> {
        self.bytes += bytes;
        if self.bytes > limits::COMMAND_WORK_BYTES { Err(TooLarge::Effort) } else { Ok(()) }
    }

    fn add(&mut self, action: Action) -> Result<(), TooLarge> {
        self.spend(action.text.len() + action.removed.len() + action.prefix.len() + action.dir.as_os_str().len())?;
        self.actions.push(action);
        if self.actions.len() > limits::COMMAND_ACTIONS { Err(TooLarge::Actions) } else { Ok(()) }
    }
}

/// Without quotes, operators, expansions or keywords, the shell only splits at spaces, and so can we.
fn plain_words(script: &str) -> Option<Vec<String>> {
    let plain = script.bytes().all(|byte| byte.is_ascii_alphanumeric() || b" _-./:,@%+=".contains(&byte));
    let first = script.split_whitespace().next()?;
    let keyword = matches!(first, "if" | "for" | "while" | "until" | "case" | "select" | "function");
    (plain && !keyword).then(|| script.split_whitespace().map(str::to_owned).collect())
}
