//! The programs that answer a request: the person's own agent CLI, or any command.

mod process;

use anyhow::{Result, bail};
use nunchi_runtime::host::Host;
pub use process::catch_interrupts;
use std::fmt;
use std::process::Command;

pub enum Model {
    /// A shell command that reads a prompt and prints an answer.
    Via(String),
    Agent {
        host: Host,
        name: Option<String>,
    },
}

impl Model {
    /// Without a host, the first whose CLI is on the PATH.
    pub fn agent(host: Option<Host>, name: Option<String>) -> Result<Self> {
        let candidates = host.map_or(Host::ALL.to_vec(), |host| vec![host]);
        match candidates.iter().find(|host| which::which(host.name()).is_ok()) {
            Some(host) => Ok(Self::Agent { host: *host, name }),
            None => {
                let names = Vec::from_iter(candidates.iter().map(|host| format!("`{}`", host.name()))).join(" or ");
                bail!(
                    "there is no {names} on the PATH; name another program with `--via`, or use `--request` and `--answer`"
                )
            }
        }
    }

    /// What the model printed.
    pub fn ask(&self, request: &str) -> Result<String> {
        match self {
            Self::Via(line) => {
                let (shell, option) = if cfg!(windows) { ("cmd", "/C") } else { ("sh", "-c") };
                process::run(Command::new(shell).args([option, line]), request)?.success()
            }
            Self::Agent { .. } => bail!("not yet"),
        }
    }
}

impl fmt::Display for Model {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Via(line) => write!(f, "`{line}`"),
            Self::Agent { host, name: None } => write!(f, "`{}`, under your login", host.name()),
            Self::Agent { host, name: Some(name) } => write!(f, "`{}` ({name}), under your login", host.name()),
        }
    }
}
