//! The programs that answer a request: the person's own agent CLI, or any command.

mod agent;
mod claude;
mod codex;
mod failure;
mod gemini;
mod process;

use crate::project::Project;
use agent::Agent;
use anyhow::Result;
use nunchi_runtime::host::Host;
pub use process::catch_interrupts;
use std::fmt;
use std::process::Command;

/// The hosts whose CLI can be asked.
pub const AGENTS: &[Host] = &[Host::CLAUDE, Host::CODEX, Host::GEMINI];

pub enum Model {
    /// A shell command that reads a prompt and prints an answer.
    Via(String),
    Agent(Agent),
}

impl Model {
    pub fn agent(project: &Project, host: Option<Host>, name: Option<String>) -> Result<Self> {
        Agent::find(project, host, name).map(Self::Agent)
    }

    /// What the model printed.
    pub fn ask(&self, request: &str) -> Result<String> {
        match self {
            Self::Via(line) => {
                let (shell, option) = if cfg!(windows) { ("cmd", "/C") } else { ("sh", "-c") };
                process::run(Command::new(shell).args([option, line]), request)?.success()
            }
            Self::Agent(agent) if agent.host == Host::CODEX => codex::ask(agent, request),
            Self::Agent(agent) if agent.host == Host::GEMINI => gemini::ask(agent, request),
            Self::Agent(agent) => claude::ask(agent, request),
        }
    }
}

impl fmt::Display for Model {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Via(line) => write!(f, "`{line}`"),
            Self::Agent(Agent { host, name: None, .. }) => write!(f, "`{}`, under your login", host.name()),
            Self::Agent(Agent { host, name: Some(name), .. }) => {
                write!(f, "`{}` ({name}), under your login", host.name())
            }
        }
    }
}
