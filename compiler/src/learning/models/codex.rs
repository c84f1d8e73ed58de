//! Asks Codex.

use super::agent::{Agent, SYSTEM_PROMPT};
use super::failure::Failure;
use super::process;
use anyhow::{Context, Result, bail};
use nunchi_runtime::{files, limits};
use serde_json::{Value, json};
use std::path::Path;
use std::{fs, io};

const SETTINGS: [&str; 16] = [
    "features.shell_tool=false",
    "features.view_image=false",
    "features.hooks=false",
    "features.plugins=false",
    "features.apps=false",
    "features.goals=false",
    "features.image_generation=false",
    "features.shell_snapshot=false",
    "features.unbounded_connection_retries=false",
    "agents.enabled=false",
    "skills.include_instructions=false",
    "tools.experimental_request_user_input.enabled=false",
    "web_search=disabled",
    "project_doc_max_bytes=0",
    "project_root_markers=[]",
    // The person may have said so in the file that is ignored.
    "analytics.enabled=false",
];

/// What of the person's configuration says where their login is kept, and whom to ask.
const KEPT: [&str; 4] = ["cli_auth_credentials_store", "model", "openai_base_url", "chatgpt_base_url"];

pub(super) fn ask(agent: &Agent, request: &str) -> Result<String> {
    let mut settings = own_settings(agent)?;
    let folder = agent.folder()?;
    let given = [
        ("model_instructions_file", "instructions.md", Some(SYSTEM_PROMPT.to_owned())),
        ("model_catalog_json", "models.json", catalogue_without_tools(agent, folder.path())?),
    ];
    for (key, name, text) in given {
        let Some(text) = text else { continue };
        let path = folder.path().join(name);
        fs::write(&path, text)?;
        settings.push(setting(key, &path.to_string_lossy()));
    }
    let mut command = agent.command(folder.path());
    // Only ignoring the person's configuration stops their MCP servers and `notify`.
    command.args([
        "exec",
        "--ignore-user-config",
        "--ephemeral",
        "--skip-git-repo-check",
        "--sandbox=read-only",
        "--json",
    ]);
    command.args(SETTINGS.into_iter().chain(settings.iter().map(String::as_str)).flat_map(|setting| ["-c", setting]));
    let output = process::run(command.args(agent.model_option()).arg("-"), request)?;

    let events = output.events();
    let of_type = |name: &'static str| events.iter().filter(move |event| event["type"] == name);
    let messages = of_type("item.completed").map(|event| &event["item"]).filter(|item| item["type"] == "agent_message");
    let text = Vec::from_iter(messages.filter_map(|item| item["text"].as_str())).join("\n");
    if !text.is_empty() || of_type("turn.completed").next().is_some() {
        return Ok(text);
    }
    let said = of_type("turn.failed").find_map(|event| event["error"]["message"].as_str());
    bail!(Failure::new(agent.host, None, &said.map_or_else(|| output.last_words(), str::to_owned)))
}

fn setting(key: &str, value: &str) -> String {
    format!("{key}={}", toml::Value::from(value))
}

fn own_settings(agent: &Agent) -> Result<Vec<String>> {
    let path = agent.host.user_folder(&agent.places.home).join("config.toml");
    let text = match files::read_text(&path, limits::DOCUMENT_BYTES) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => String::new(),
        read => read.with_context(|| format!("cannot read {}", path.display()))?,
    };
    // The parser's message would quote the line, which may hold a key.
    let own: toml::Table = text.parse().ok().with_context(|| format!("{} is not TOML", path.display()))?;
    let value = |key: &str| own.get(key)?.as_str();
    if let Some(provider) = value("model_provider").filter(|provider| *provider != "openai") {
        bail!(
            "it is set up for the provider {provider:?}, but without its configuration it would send your documents to \
             OpenAI; use `--via 'codex exec -'`, which leaves its tools and hooks on"
        );
    }
    Ok(KEPT.into_iter().filter_map(|key| Some(setting(key, value(key)?))).collect())
}

/// No option takes the last tools away. The format is Codex's own; where it is not as expected, the sandbox must do.
fn catalogue_without_tools(agent: &Agent, folder: &Path) -> Result<Option<String>> {
    let output = process::run(agent.command(folder).args(["debug", "models", "--bundled"]), "")?;
    let mut catalogue: Value = serde_json::from_str(&output.stdout).unwrap_or_default();
    let Some(models) = catalogue.get_mut("models").and_then(Value::as_array_mut) else { return Ok(None) };
    for model in models.iter_mut().filter_map(Value::as_object_mut) {
        model.insert("tool_mode".into(), Value::Null);
        model.insert("apply_patch_tool_type".into(), Value::Null);
        model.insert("experimental_supported_tools".into(), json!([]));
        model.insert("supports_search_tool".into(), false.into());
    }
    Ok(Some(catalogue.to_string()))
}
