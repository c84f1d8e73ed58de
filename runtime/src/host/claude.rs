//! Claude Code.

use super::payload::{self, Payload, text};
use super::transcript::row_with;
use crate::action::{Action, Extent};
use crate::event::{Body, Call, CallResult, Channel, Event, Happening, Outcome, Plan, ReplyLimit, Start};
use crate::lockfile::Kind;
use crate::{files, limits, places};
use serde_json::Value;
use std::path::{Path, PathBuf};

pub(super) const EVENTS: &[&str] = &[
    "SessionStart",
    "SubagentStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PostToolUse",
    "PostToolUseFailure",
    "PostToolBatch",
    "Stop",
];

/// A result counts only if the call ran, read or wrote something, and a failure only if it may have got half way.
pub(super) fn tools_at(event: &str) -> Option<&'static [&'static str]> {
    match event {
        "PostToolUse" => {
            Some(&["Bash", "PowerShell", "Monitor", "Read", "Grep", "Write", "Edit", "MultiEdit", "NotebookEdit"])
        }
        "PostToolUseFailure" => Some(&["Bash", "PowerShell", "Monitor"]),
        _ => None,
    }
}

pub const CHANNEL: Channel =
    Channel { context: ReplyLimit::Utf16(10_000), reason: ReplyLimit::Utf16(50_000), can_ask: true, batches: true };

/// What the read tool shows unless it is given a limit.
const LINES_READ: usize = 2_000;

/// Where `nunchi slim` writes the rule files that it has the host load.
pub const OWN_RULES: &str = ".claude/rules/nunchi";
/// What is left of slimmed documents, where that is too long for one reply.
pub const REMAINDER: &str = ".claude/rules/nunchi/slimmed.md";

pub const LOCAL_SETTINGS: &str = ".claude/settings.local.json";

pub(super) fn read(payload: &Payload, event: &mut Event) {
    let call =
        || call(payload.tool_use_id.as_deref().unwrap_or_default(), payload.tool(), &payload.tool_input, &event.dir);
    event.channel = CHANNEL;
    event.happening = match payload.hook_event_name.as_str() {
        "SessionStart" => Happening::Start(match payload.source.as_deref() {
            Some("compact") => Start::Compacted,
            Some("resume" | "fork") => Start::Resumed,
            _ => Start::Fresh,
        }),
        "SubagentStart" => Happening::Start(Start::Subagent),
        "UserPromptSubmit" => prompt(payload.prompt.clone().unwrap_or_default()),
        "PreToolUse" => Happening::Before(call()),
        "PostToolUse" => Happening::After(call(), outcome(payload)),
        "PostToolUseFailure" => Happening::After(call(), Outcome::Failed),
        "PostToolBatch" => {
            let results = payload.tool_calls.iter().flatten().filter_map(|call| {
                let response = call.tool_response?.get();
                // Only a denial can have lost our reason, and none is longer than this.
                let text = if response.len() < 400_000 { serde_json::from_str(response).ok()? } else { Value::Null };
                let text = text.as_str().or(text[0]["text"].as_str()).unwrap_or_default().to_owned();
                Some(CallResult { id: call.tool_use_id.clone()?, text })
            });
            Happening::BatchEnd(results.collect())
        }
        "Stop" => payload.stop(),
        _ => Happening::Other,
    };
    event.plan = plan(payload.tool(), &payload.tool_input);
    if matches!(payload.tool(), "CronCreate" | "ScheduleWakeup") {
        event.scheduled = Some(text(&payload.tool_input, "prompt").to_owned());
    }
    if payload.is_interrupt == Some(true) {
        event.happening = Happening::Other;
    }
    if let Some(path) = event.transcript.as_mut().filter(|_| !event.agent.is_empty()) {
        *path = path.with_extension("").join(format!("subagents/agent-{}.jsonl", event.agent));
    }
}

/// In plan mode the plan is written to a file of the host's, and then shown with a tool of its own.
pub fn plan(tool: &str, input: &Value) -> Option<Plan> {
    let is_draft = text(input, "file_path").replace('\\', "/").contains("/.claude/plans/");
    match tool {
        "ExitPlanMode" => Some(Plan { text: text(input, "plan").to_owned(), is_final: true }),
        "Write" | "Edit" if is_draft => {
            Some(Plan { text: [text(input, "content"), text(input, "new_string")].concat(), is_final: false })
        }
        _ => None,
    }
}

/// The end of a background task arrives as a prompt too.
pub fn prompt(text: String) -> Happening {
    if text.starts_with("<task-notification") { Happening::HostMessage(text) } else { Happening::Prompt(text) }
}

/// Whether a prompt is one of those that outlive the session in which they were scheduled.
pub(super) fn has_scheduled(root: &Path, prompt: &str) -> bool {
    let list = files::read_text(&root.join(".claude/scheduled_tasks.json"), limits::DOCUMENT_BYTES).unwrap_or_default();
    let list: Value = serde_json::from_str(&list).unwrap_or_default();
    list["tasks"].as_array().into_iter().flatten().any(|task| text(task, "prompt").trim() == prompt.trim())
}

/// A command that ran into its time limit is moved to the background, and reported as a success.
fn outcome(payload: &Payload) -> Outcome {
    let response = payload.tool_response.map_or("", |response| response.get());
    let unfinished = ["\"backgroundTaskId\"", "\"interrupted\":true"].iter().any(|mark| response.contains(mark));
    if unfinished { Outcome::Unknown } else { Outcome::Passed }
}

/// One tool call, from a payload or from a transcript.
pub fn call(id: &str, tool: &str, input: &Value, dir: &Path) -> Call {
    let path = text(input, "file_path");
    let edit = |change: &Value| Action::edit(dir, path, text(change, "old_string"), text(change, "new_string"));
    let action = match tool {
        "Bash" | "PowerShell" | "Monitor" => {
            let mut text = text(input, "command").to_owned();
            if tool == "PowerShell" {
                text = text.replace("`\n", " ").replace('\\', "/").trim_start_matches("& ").to_owned();
            }
            let background = input["run_in_background"] == true || tool == "Monitor";
            let body = Body::Script { text, dir: dir.to_owned(), background };
            return payload::call(id, input, body);
        }
        "MultiEdit" => {
            let edits = input["edits"].as_array().into_iter().flatten().map(edit);
            return payload::call(id, input, Body::Actions(edits.collect()));
        }
        "Write" => Action::overwrite(dir, path, text(input, "content")),
        "Edit" => edit(input),
        "NotebookEdit" => Action::edit(dir, text(input, "notebook_path"), "", text(input, "new_source")),
        "Read" => {
            let number = |key| input[key].as_u64().and_then(|number| usize::try_from(number).ok());
            let first = number("offset").unwrap_or(0).saturating_sub(1);
            let lines = Some(first..first.saturating_add(number("limit").unwrap_or(LINES_READ)));
            let extent = if input["limit"].is_null() { Extent::Whole } else { Extent::Part };
            Action { lines, ..Action::on_file(Kind::Read, dir, path, extent) }
        }
        "Agent" | "Task" => payload::brief(text(input, "subagent_type"), text(input, "prompt"), input, dir),
        "Grep" => {
            return payload::call(id, input, payload::search([text(input, "path"), text(input, "glob")], input, dir));
        }
        "Glob" => payload::tool("search", input, dir),
        "WebSearch" => payload::tool("web-search", input, dir),
        "WebFetch" => payload::tool("web-fetch", input, dir),
        "Skill" => payload::tool("skill", input, dir),
        other => payload::tool(other, input, dir),
    };
    payload::call(id, input, Body::Actions(vec![action]))
}

/// What a request held, from its `usage`.
pub fn input_tokens(usage: &Value) -> Option<u64> {
    let cached = ["cache_creation_input_tokens", "cache_read_input_tokens"].map(|key| usage[key].as_u64().unwrap_or(0));
    Some(cached.into_iter().fold(usage["input_tokens"].as_u64()?, u64::saturating_add))
}

/// Zero at a compaction: the counts above it are of a context that is gone.
pub(super) fn context_tokens(row: &[u8]) -> Option<u64> {
    let compacted =
        || row_with("\"compact_boundary\"", row).filter(|row| row["subtype"] == "compact_boundary").map(|_| 0);
    row_with("\"usage\"", row).and_then(|row| input_tokens(&row["message"]["usage"])).or_else(compacted)
}

/// The `claudeMdExcludes` pattern for exactly this file. A bracket class is the one escape that every glob dialect shares.
pub fn exclusion(document: &Path) -> String {
    let escape = |c: char| if "*?[]{}()".contains(c) { format!("[{c}]") } else { c.to_string() };
    files::slashes(document).chars().map(escape).collect()
}

/// The checkout in which the host was started. Its documents are the ones that load, wherever the agent has gone since.
pub(crate) fn launch_root() -> Option<PathBuf> {
    places::root_of(Path::new(&std::env::var_os("CLAUDE_PROJECT_DIR")?)).map(Path::to_owned)
}

/// The documents that `nunchi slim` has excluded and that the host therefore does not load.
///
/// A worktree that the agent entered goes by the checkout that it came from.
pub fn slimmed(root: &Path) -> Vec<String> {
    let came_from = launch_root().filter(|launch| launch != root && *launch == places::main_checkout(root));
    listed_and_excluded(came_from.as_deref().unwrap_or(root))
}

/// AGENTS.md is excluded along with CLAUDE.md, and would take its place once that is gone.
pub(super) fn kept_from_loading(root: &Path) -> Vec<String> {
    if ["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"].iter().any(|name| root.join(name).exists()) {
        return Vec::new();
    }
    let (settings, slimmed) = (slimming_settings(root), slimmed(root));
    let root = &root.canonicalize().unwrap_or_else(|_| root.to_owned());
    let names = ["AGENTS.md", ".claude/AGENTS.md"].map(str::to_owned).into_iter();
    let is_left_out = |name: &String| !slimmed.contains(name) && lists(&settings["nunchi"]["excludes"], root, name);
    names.filter(|name| root.join(name).is_file() && is_left_out(name)).collect()
}

/// The list lives in the same file as the exclusions, so that neither can be lost without the other.
fn listed_and_excluded(root: &Path) -> Vec<String> {
    let settings = slimming_settings(root);
    let listed = settings["nunchi"]["slimmed"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let real = std::cell::LazyCell::new(|| root.canonicalize().unwrap_or_else(|_| root.to_owned()));
    listed.filter(|name| lists(&settings["claudeMdExcludes"], &real, name)).map(str::to_owned).collect()
}

/// The local settings, if anything is slimmed in them.
fn slimming_settings(root: &Path) -> Value {
    let text = files::read_text(&root.join(LOCAL_SETTINGS), limits::DOCUMENT_BYTES).ok();
    text.filter(|text| text.contains("\"slimmed\""))
        .and_then(|text| serde_json::from_str(&text).ok())
        .unwrap_or_default()
}

fn lists(patterns: &Value, root: &Path, name: &str) -> bool {
    patterns.as_array().is_some_and(|all| all.contains(&exclusion(&root.join(name)).into()))
}
