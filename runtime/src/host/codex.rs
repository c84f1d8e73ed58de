//! Codex CLI. It announces no end of a batch, gives no exit code, and drops a reply that asks.

use super::payload::{self, Payload, text};
use super::transcript::row_with;
use crate::action::{Action, Extent};
use crate::event::{Body, Channel, Event, Happening, Outcome, ReplyLimit, Start};
use crate::lockfile::Kind;
use crate::patch;
use std::path::Path;

pub(super) const EVENTS: &[&str] =
    &["SessionStart", "SubagentStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "PostCompact", "Stop"];

pub(super) fn read(payload: &Payload, event: &mut Event) {
    event.channel = Channel {
        context: ReplyLimit::Bytes(10_000),
        reason: ReplyLimit::Bytes(12_000),
        can_ask: false,
        batches: false,
    };
    // In code mode a script can swallow the reason for a denial, while context always arrives.
    if payload.tool_use_id.as_ref().is_some_and(|id| id.starts_with("exec-")) {
        event.channel.reason = ReplyLimit::None;
    }
    let call = || payload.call(body(payload, &event.dir));
    event.happening = match (payload.hook_event_name.as_str(), payload.source.as_deref()) {
        // PostCompact has re-armed by then, in subagents too.
        ("SessionStart", Some("resume" | "fork" | "compact")) => Happening::Start(Start::Resumed),
        ("SessionStart", _) => Happening::Start(Start::Fresh),
        ("SubagentStart", _) => Happening::Start(Start::Subagent),
        ("PostCompact", _) => {
            event.channel.context = ReplyLimit::None;
            Happening::Start(Start::Compacted)
        }
        ("UserPromptSubmit", _) => payload.prompt(),
        ("PreToolUse", _) if payload.review_only != Some(true) => Happening::Before(call()),
        ("PostToolUse", _) => Happening::After(call(), Outcome::Unknown),
        ("Stop", _) => payload.stop(),
        _ => Happening::Other,
    };
}

fn body(payload: &Payload, dir: &Path) -> Body {
    let input = &payload.tool_input;
    Body::Actions(match payload.tool() {
        "Bash" => {
            return Body::Script { text: text(input, "command").to_owned(), dir: dir.to_owned(), background: false };
        }
        "apply_patch" => patch::actions(text(input, "command"), dir),
        "view_image" => vec![Action::on_file(Kind::Read, dir, text(input, "path"), Extent::Part)],
        // A namespace is glued to the name, and which one depends on the model.
        name if name.ends_with("spawn_agent") => {
            vec![payload::brief(text(input, "agent_type"), text(input, "message"), input, dir)]
        }
        name => vec![payload::tool(name, input, dir)],
    })
}

pub(super) fn context_tokens(row: &[u8]) -> Option<u64> {
    row_with("\"last_token_usage\"", row)?["payload"]["info"]["last_token_usage"]["input_tokens"].as_u64()
}
