//! The steps by which a person lets a host run a hook. nunchi reads whether they were taken, and never takes them.

use super::{Location, Scope};
use crate::project::Project;
use nunchi_runtime::host::Host;
use nunchi_runtime::{files, limits, places};
use serde_json::Value;
use std::path::Path;

/// The steps of which the host's own records show no sign.
pub fn steps_left(project: &Project, settings: &Location) -> Vec<&'static str> {
    let record = |name| {
        files::read_text(&settings.host.user_folder(&project.places.home).join(name), limits::DOCUMENT_BYTES)
            .unwrap_or_default()
    };
    let entries = |table: &Value| table.as_object().cloned().unwrap_or_default().into_iter();
    let mut steps = Vec::new();
    match settings.host {
        Host::Claude => {}
        Host::Codex => {
            let config: Value = toml::from_str(&record("config.toml")).unwrap_or_default();
            let roots = [project.root.clone(), places::main_checkout(&project.root)];
            let is_trusted = entries(&config["projects"]).any(|(folder, entry)| {
                entry["trust_level"] == "trusted" && roots.iter().any(|root| root == Path::new(&folder))
            });
            if settings.scope != Scope::User && !is_trusted {
                steps.push("Start `codex` here and trust the project: until then it runs none of the project's hooks.");
            }
            let file = format!("{}:", settings.path.display());
            let reviewed = entries(&config["hooks"]["state"])
                .filter(|(key, entry)| key.starts_with(&file) && entry["trusted_hash"].is_string());
            if reviewed.count() < Host::Codex.events().len() {
                steps.push(CODEX_REVIEW);
            }
        }
        Host::Gemini => {
            let folders: Value = serde_json::from_str(&record("trustedFolders.json")).unwrap_or_default();
            let covers = |(folder, level): (String, Value)| match level.as_str() {
                Some("TRUST_FOLDER") => project.root.starts_with(&folder),
                Some("TRUST_PARENT") => Path::new(&folder).parent().is_some_and(|up| project.root.starts_with(up)),
                _ => false,
            };
            if !entries(&folders).any(covers) {
                steps.push("Start `gemini` here and trust the folder: in an untrusted one it runs no project hooks.");
            }
        }
    }
    steps
}

pub const CODEX_REVIEW: &str =
    "Type `/hooks` in Codex and approve nunchi's hooks: until then it skips them in silence.";
