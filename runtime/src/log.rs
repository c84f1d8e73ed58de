//! One JSON line for each decision. `docs/logs.md` describes the format. Never arguments or file content.

use crate::files;
use crate::host::Host;
use crate::lockfile::{Kind, Strength, unset};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use std::fs::OpenOptions;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

pub const VERSION: u32 = 1;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Decision {
    #[default]
    Start,
    Rearm,
    Block,
    Ask,
    Deny,
    Hold,
    Inject,
    Remind,
    Pin,
    Briefing,
    /// More of a passage that did not fit, or one whose reason the host dropped.
    Continue,
    /// The passage had been delivered already.
    Pass,
    WouldBlock,
    RetrySame,
    RetryChanged,
    RetryNone,
    Allow,
    Lifted,
    Met,
    MetAfterReminder,
    Skipped,
    #[serde(other)]
    Unknown,
}

impl Decision {
    /// Whether the rule's passage went to the model with this decision.
    pub fn delivers(self) -> bool {
        matches!(self, Self::Block | Self::Ask | Self::Deny | Self::Inject | Self::Remind | Self::Pin)
    }
}

impl std::fmt::Display for Decision {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.serialize(f)
    }
}

/// What was decided, and about what.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Note {
    pub decision: Decision,
    #[serde(skip_serializing_if = "unset")]
    pub rule: String,
    #[serde(skip_serializing_if = "unset")]
    pub source: String,
    #[serde(skip_serializing_if = "unset")]
    pub strength: Option<Strength>,
    #[serde(skip_serializing_if = "unset")]
    pub action: Option<Kind>,
    /// The program, path or tool.
    #[serde(skip_serializing_if = "unset")]
    pub subject: String,
    #[serde(skip_serializing_if = "unset")]
    pub bytes: u64,
    /// Estimated, for `bytes`.
    #[serde(skip_serializing_if = "unset")]
    pub tokens: u64,
    /// On one line of each denied call: the estimated cost of writing it again.
    #[serde(skip_serializing_if = "unset")]
    pub call_tokens: u64,
    /// At a start or re-arm: the estimated tokens of slimmed documents that the host did not load.
    #[serde(skip_serializing_if = "unset")]
    pub avoided_tokens: u64,
    /// At a re-arm, how many passages had been delivered. At a retry, one on one line of each call.
    #[serde(skip_serializing_if = "unset")]
    pub count: u64,
    /// With a met obligation: the run's status could not be seen.
    #[serde(skip_serializing_if = "unset")]
    pub result_unknown: bool,
}

impl Note {
    pub fn of(decision: Decision) -> Self {
        Self { decision, ..Self::default() }
    }
}

/// For whom and when.
#[derive(Serialize)]
pub(crate) struct Stamp<'a> {
    pub v: u32,
    pub ts: Timestamp,
    pub host: Host,
    pub project: &'a str,
    pub session: &'a str,
    #[serde(skip_serializing_if = "str::is_empty")]
    pub agent: &'a str,
    #[serde(skip_serializing_if = "unset")]
    pub mode: crate::mode::Mode,
}

/// One write, so that the lines of concurrent hooks do not mix.
pub(crate) fn append(path: &Path, stamp: &Stamp, notes: &[Note]) -> io::Result<()> {
    #[derive(Serialize)]
    struct Line<'a> {
        #[serde(flatten)]
        stamp: &'a Stamp<'a>,
        #[serde(flatten)]
        note: &'a Note,
    }

    let mut file = files::open_private(path, OpenOptions::new().read(true).append(true))?;
    let mut lines = Vec::new();
    // The lock keeps another hook's write in progress from looking like a torn line.
    if files::lock(&file).is_ok() && file.seek(SeekFrom::End(-1)).is_ok() {
        let mut last = [0];
        lines.extend((file.read_exact(&mut last).is_ok() && last != *b"\n").then_some(b'\n'));
    }
    for note in notes {
        serde_json::to_writer(&mut lines, &Line { stamp, note })?;
        lines.push(b'\n');
    }
    file.write_all(&lines)
}
