//! Asks Gemini CLI.

use super::agent::{Agent, SYSTEM_PROMPT};
use super::failure::{Cause, Failure};
use super::process::{self, Output};
use crate::terminal::{complain, plain};
use anyhow::{Result, bail};
use serde_json::{Value, json};
use std::path::Path;
use std::process::Command;
use std::{fs, io};

const SYSTEM_FILE: &str = ".gemini/system.md";
/// The exit status for a missing login.
const NO_LOGIN: i32 = 41;

pub(super) fn ask(agent: &Agent, request: &str) -> Result<String> {
    let is_bad_request = |failure: &Failure| (failure.status, failure.cause) == (Some(400), Cause::Other);
    match ask_with(agent, request, &[]) {
        // No tools go out as an empty list, which the API may refuse. This one sees next to nothing.
        Err(error) if error.downcast_ref().is_some_and(is_bad_request) => ask_with(agent, request, &["list_directory"]),
        answer => answer,
    }
}

fn ask_with(agent: &Agent, request: &str, tools: &[&str]) -> Result<String> {
    let folder = agent.folder()?;
    let folder = folder.path();
    fs::create_dir(folder.join(".gemini"))?;
    fs::write(folder.join(".gemini/settings.json"), settings(tools).to_string())?;
    fs::write(folder.join(SYSTEM_FILE), SYSTEM_PROMPT)?;
    let output = process::run(&mut command(agent, folder), request);
    delete_session(agent, folder, output.as_ref().is_ok_and(|output| output.status.success()));
    answer(agent, &output?)
}

fn settings(tools: &[&str]) -> Value {
    json!({
        "tools": { "core": tools, "discoveryCommand": "" },
        "hooksConfig": { "enabled": false },
        "skills": { "enabled": false },
        "ide": { "enabled": false },
        "experimental": { "enableAgents": false },
        "context": { "includeDirectoryTree": false, "loadMemoryFromIncludeDirectories": false, "memoryBoundaryMarkers": [] },
        "general": { "maxAttempts": 2 },
        // Many entries that look alike are no loop.
        "model": { "disableLoopDetection": true },
    })
}

fn command(agent: &Agent, folder: &Path) -> Command {
    let mut command = agent.command(folder);
    command.args(["--output-format=stream-json", "--extensions=none", "--allowed-mcp-server-names=none"]);
    command.args(agent.model_option()).arg("--prompt=Answer.");
    // The folder's settings count only if it is trusted.
    command.env("GEMINI_CLI_TRUST_WORKSPACE", "true").env("GEMINI_SYSTEM_MD", folder.join(SYSTEM_FILE));
    // As one process it starts sooner and can be ended. An editor's terminal would add the project to the workspace.
    command.env("GEMINI_CLI_NO_RELAUNCH", "true").env_remove("GEMINI_CLI_IDE_WORKSPACE_PATH");
    // On an error it writes the whole request to a temporary file.
    command.envs(["TMPDIR", "TEMP"].map(|name| (name, folder)));
    command
}

/// It stores one under the folder's name, which is ours alone. `--delete-session` overlooks one that got no answer.
fn delete_session(agent: &Agent, folder: &Path, is_expected: bool) {
    let Some(name) = folder.file_name().map(|name| name.to_ascii_lowercase()) else { return };
    let [sessions, history] = ["tmp", "history"].map(|kind| agent.host.user_folder(&agent.places.home).join(kind));
    let _ = fs::remove_dir_all(history.join(&name));
    if let Err(error) = fs::remove_dir_all(sessions.join(&name))
        && (is_expected || error.kind() != io::ErrorKind::NotFound)
    {
        complain(plain(format_args!("A copy of the request may remain in {}: {error}", sessions.display())));
    }
}

fn answer(agent: &Agent, output: &Output) -> Result<String> {
    let events = output.events();
    let written = events.iter().filter(|event| event["type"] == "message" && event["role"] == "assistant");
    let text = String::from_iter(written.filter_map(|event| event["content"].as_str()));
    let said = events.iter().rev().find_map(|event| event["error"]["message"].as_str());
    if !text.is_empty() || output.status.success() && said.is_none() {
        return Ok(text);
    }
    let status = output.status.code().and_then(http_status);
    bail!(Failure::new(agent.host, status, &said.map_or_else(|| output.last_words(), str::to_owned)))
}

/// It exits with the server's status, of which Unix keeps the last byte.
fn http_status(exit: i32) -> Option<u64> {
    match exit {
        NO_LOGIN => Some(401),
        _ => (400..=504).find(|status| u64::try_from(exit).is_ok_and(|exit| exit % 256 == status % 256)),
    }
}
