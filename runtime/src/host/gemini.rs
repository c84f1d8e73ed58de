//! Gemini CLI. Its payloads name no call, no subagent and no compression, so a [`Bookmark`] works those out.

use super::payload::{self, Payload, text};
use super::transcript::{self, row_with};
use crate::action::{Action, Extent};
use crate::event::{Body, Channel, Event, Happening, Outcome, ReplyLimit, Start};
use crate::files;
use crate::fingerprint::Fingerprint;
use crate::lockfile::Kind;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::path::Path;

pub(super) const EVENTS: &[&str] =
    &["SessionStart", "BeforeAgent", "BeforeTool", "AfterTool", "PreCompress", "AfterAgent"];

pub(super) fn read(payload: &Payload, event: &mut Event, home: Option<&Path>) {
    let call = || payload.call(body(payload, &event.dir, home));
    let response =
        payload.tool_response.and_then(|raw| serde_json::from_str::<Value>(raw.get()).ok()).unwrap_or_default();
    // Context on a tool's error is dropped, and context at SessionStart would take the prompt with it on resume.
    let carries_context = match payload.hook_event_name.as_str() {
        "AfterTool" => response["error"].is_null(),
        name => matches!(name, "BeforeAgent" | "AfterAgent"),
    };
    let context = if carries_context { ReplyLimit::Utf16(10_000) } else { ReplyLimit::None };
    event.channel = Channel { context, reason: ReplyLimit::Utf16(30_000), can_ask: false, batches: false };
    event.happening = match payload.hook_event_name.as_str() {
        "SessionStart" if payload.source.as_deref() == Some("resume") => Happening::Start(Start::Resumed),
        "SessionStart" => Happening::Start(Start::Fresh),
        "BeforeAgent" => payload.prompt(),
        "BeforeTool" => Happening::Before(call()),
        "AfterTool" => {
            let failed = text(&response, "llmContent")
                .lines()
                .any(|line| line.starts_with("Exit Code: ") && line != "Exit Code: 0");
            Happening::After(call(), if failed || !carries_context { Outcome::Failed } else { Outcome::Passed })
        }
        // This comes before each of the main agent's requests, whether or not anything is compressed.
        "PreCompress" if payload.trigger.as_deref() != Some("manual") => Happening::BatchEnd(Vec::new()),
        "AfterAgent" => payload.stop(),
        _ => Happening::Other,
    };
}

fn body(payload: &Payload, dir: &Path, home: Option<&Path>) -> Body {
    let input = &payload.tool_input;
    let path = text(input, "file_path");
    let path =
        &home.zip(path.strip_prefix("~/")).map_or(path.to_owned(), |(home, rest)| files::slashes(&home.join(rest)));
    let action = match payload.tool() {
        "run_shell_command" => {
            let dir = files::resolve(dir, text(input, "dir_path"));
            return Body::Script {
                text: text(input, "command").to_owned(),
                dir,
                background: input["is_background"] == true,
            };
        }
        "write_file" => Action::overwrite(dir, path, text(input, "content")),
        "replace" => Action::edit(dir, path, text(input, "old_string"), text(input, "new_string")),
        "read_file" if input["end_line"].is_null() => Action::on_file(Kind::Read, dir, path, Extent::Whole),
        "read_file" => Action::on_file(Kind::Read, dir, path, Extent::Part),
        "invoke_agent" => payload::brief(text(input, "agent_name"), text(input, "prompt"), input, dir),
        "grep_search" => return payload::search([text(input, "dir_path"), text(input, "include_pattern")], input, dir),
        "glob" => payload::tool("search", input, dir),
        "google_web_search" => payload::tool("web-search", input, dir),
        "web_fetch" => payload::tool("web-fetch", input, dir),
        "activate_skill" => payload::tool("skill", input, dir),
        _ if payload.mcp_context.is_object() => {
            let [server, tool] = ["server_name", "tool_name"].map(|key| text(&payload.mcp_context, key));
            payload::tool(&format!("mcp__{server}__{tool}"), input, dir)
        }
        name => payload::tool(name, input, dir),
    };
    Body::Actions(vec![action])
}

pub(super) fn context_tokens(row: &[u8]) -> Option<u64> {
    row_with("\"tokens\"", row)?["tokens"]["input"].as_u64()
}

/// What earlier payloads of the session have shown.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Bookmark {
    transcript: Fingerprint,
    read_to: u64,
    announces_batches: bool,
    /// Subagents that have been invoked and have not returned. All calls meanwhile are taken for theirs.
    running: u32,
    invoked: u32,
}

impl Bookmark {
    /// Fills in the agent and the channel. Returns whether history was compressed since the last event.
    pub(crate) fn complete(&mut self, event: &mut Event) -> bool {
        let is_brief =
            |body: &Body| matches!(body, Body::Actions(actions) if actions.iter().any(|a| a.kind == Kind::Brief));
        match &event.happening {
            Happening::Before(call) if is_brief(&call.body) => {}
            Happening::After(call, _) if is_brief(&call.body) => self.running = self.running.saturating_sub(1),
            Happening::Before(_) | Happening::After(..) if self.running > 0 => {
                event.agent = format!("subagent-{}", self.invoked);
                event.transcript = None;
            }
            Happening::Before(_) | Happening::After(..) | Happening::Other => {}
            happening => {
                self.running = 0;
                self.announces_batches |= matches!(happening, Happening::BatchEnd(_));
            }
        }
        event.channel.batches = self.announces_batches && event.agent.is_empty();
        // On resume, SessionStart names another file than the events after it.
        let transcript = event.transcript.as_deref().filter(|_| !matches!(event.happening, Happening::Start(_)));
        transcript.is_some_and(|path| self.was_compressed(path))
    }

    /// To be called when a call goes ahead: a denied one has no AfterTool to end it.
    pub(crate) fn note_started(&mut self, actions: &[Action]) {
        if actions.iter().any(|action| action.kind == Kind::Brief) {
            self.invoked += u32::from(self.running == 0);
            self.running += 1;
        }
    }

    fn was_compressed(&mut self, path: &Path) -> bool {
        let same_file = std::mem::replace(&mut self.transcript, Fingerprint::of_path(path)) == self.transcript;
        let from = if same_file { self.read_to } else { 0 };
        let offset = |length: u64| from.max(length.saturating_sub(4 * transcript::MOST_BYTES));
        self.read_to = from;
        let Some((bytes, length)) = transcript::read_from(path, offset) else { return false };
        // A row that is still being written is read next time.
        let whole = memchr::memrchr(b'\n', &bytes).map_or(0, |end| end + 1);
        self.read_to = length - (bytes.len() - whole) as u64;
        bytes[..whole].split(|byte| *byte == b'\n').any(|row| {
            let removes = |row: Value| row["$patch"]["removeIds"].as_array().is_some_and(|ids| !ids.is_empty());
            row_with("\"removeIds\"", row).is_some_and(removes)
                || row_with("\"$rewindTo\"", row).is_some_and(|row| !row["$rewindTo"].is_null())
        })
    }
}
