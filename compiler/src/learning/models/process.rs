//! Runs a program on a request, for as long as the person and the deadline allow.

use anyhow::{Context, Result, bail};
use serde_json::Value;
use std::io::{Read, Seek, Write};
use std::process::{Command, ExitStatus};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

const DEADLINE_MINUTES: u64 = 20;
const POLL: Duration = Duration::from_millis(25);
const MOST_OUTPUT: u64 = 16 << 20;
const LAST_LINES: usize = 5;

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// From now on Ctrl-C ends the running program with an error, and not nunchi in mid-step.
pub fn catch_interrupts() -> Result<()> {
    Ok(ctrlc::set_handler(|| INTERRUPTED.store(true, Ordering::Relaxed))?)
}

pub(super) struct Output {
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
}

/// Its streams are unnamed files, so that neither side can wait for the other.
pub(super) fn run(command: &mut Command, input: &str) -> Result<Output> {
    let [mut stdin, stdout, stderr] = [tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?];
    stdin.write_all(input.as_bytes())?;
    stdin.rewind()?;
    command.stdin(stdin).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
    let mut child = command.spawn().with_context(|| format!("cannot start {}", command.get_program().display()))?;
    let start = Instant::now();
    let status = loop {
        let ended = child.try_wait()?;
        let obstacle = if INTERRUPTED.load(Ordering::Relaxed) {
            "you interrupted it".to_owned()
        } else if start.elapsed().as_secs() > DEADLINE_MINUTES * 60 {
            format!("there was no answer within {DEADLINE_MINUTES} minutes")
        } else if stdout.metadata()?.len() + stderr.metadata()?.len() > MOST_OUTPUT {
            "it printed far more than an answer".to_owned()
        } else if let Some(status) = ended {
            break status;
        } else {
            std::thread::sleep(POLL);
            continue;
        };
        let _ = (child.kill(), child.wait());
        bail!(obstacle);
    };
    Ok(Output { status, stdout: text(stdout)?, stderr: text(stderr)? })
}

fn text(mut file: std::fs::File) -> Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

impl Output {
    /// What it printed, or else its last words as an error.
    pub fn success(self) -> Result<String> {
        if self.status.success() {
            return Ok(self.stdout);
        }
        bail!(self.last_words())
    }

    pub fn last_words(&self) -> String {
        let said = if self.stderr.trim().is_empty() { &self.stdout } else { &self.stderr };
        let lines = Vec::from_iter(said.trim().lines());
        format!("it ended with {}: {}", self.status, lines[lines.len().saturating_sub(LAST_LINES)..].join("\n"))
    }

    /// The lines of JSON that it printed.
    pub fn events(&self) -> Vec<Value> {
        self.stdout.lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
    }
}
