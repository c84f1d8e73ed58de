//! The adapters. Nothing beyond them knows a host's event names, tool names or reply shapes.

pub mod claude;
mod codex;
mod gemini;
mod payload;
mod surrogates;
mod transcript;

pub(crate) use gemini::Bookmark;
pub use surrogates::without_lone_surrogates;

use crate::event::{Event, Happening, Reply, Verdict};
use crate::lockfile::Loading;
use crate::{export, files};
use payload::Payload;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use std::path::{Path, PathBuf};

/// The files in which the hook can be registered.
pub(crate) const SETTINGS: [&str; 4] =
    [".claude/settings.json", claude::LOCAL_SETTINGS, ".codex/hooks.json", ".gemini/settings.json"];

/// Where some host would find a skill, below a project or a home.
pub(crate) fn skill_files(name: &str) -> impl Iterator<Item = String> {
    let skills = [".claude", ".agents", ".codex", ".gemini"].map(|folder| format!("{folder}/skills/{name}/SKILL.md"));
    skills.into_iter().chain([format!(".claude/commands/{name}.md")])
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Host {
    #[default]
    Claude,
    Codex,
    Gemini,
}

impl Host {
    pub const ALL: [Self; 3] = [Self::Claude, Self::Codex, Self::Gemini];

    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Gemini => "gemini",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|host| host.name() == name)
    }

    /// The events to register for: one fixed set, whatever the rules.
    pub fn events(self) -> &'static [&'static str] {
        match self {
            Self::Claude => claude::EVENTS,
            Self::Codex => codex::EVENTS,
            Self::Gemini => gemini::EVENTS,
        }
    }

    /// The only tools for which an event can matter, whatever the rules. Nothing if it matters for all.
    ///
    /// The other hosts announce no end of a batch, so what waits for one goes out with any tool's result.
    pub fn tools_at(self, event: &str) -> Option<&'static [&'static str]> {
        (self == Self::Claude).then(|| claude::tools_at(event)).flatten()
    }

    /// Whether subagents and compactions have to be inferred, with a [`Bookmark`].
    pub(crate) fn needs_bookmark(self) -> bool {
        self == Self::Gemini
    }

    /// Whether the hook gives it what is left of slimmed documents. The others load that from an export.
    pub(crate) fn is_briefed(self) -> bool {
        self == Self::Claude
    }

    /// The folder in which the host was started, if it tells.
    pub(crate) fn launch_dir(self) -> Option<PathBuf> {
        match self {
            Self::Claude => folder_in("CLAUDE_PROJECT_DIR"),
            Self::Codex => None,
            Self::Gemini => folder_in("GEMINI_PROJECT_DIR"),
        }
    }

    /// Whether an event's folder is the conversation's. Codex lets each call choose its own.
    pub(crate) fn gives_session_dir(self, event: &Event) -> bool {
        self != Self::Codex || !matches!(event.happening, Happening::Before(_) | Happening::After(..))
    }

    /// Where it keeps the person's own settings and documents.
    pub fn user_folder(self, home: &Path) -> PathBuf {
        let moved = match self {
            Self::Claude => folder_in("CLAUDE_CONFIG_DIR"),
            Self::Codex => folder_in("CODEX_HOME"),
            Self::Gemini => folder_in("GEMINI_CLI_HOME").map(|home| self.usual_user_folder(&home)),
        };
        moved.unwrap_or_else(|| self.usual_user_folder(home))
    }

    pub fn usual_user_folder(self, home: &Path) -> PathBuf {
        home.join(format!(".{}", self.name()))
    }

    /// The document that it loads in every project, if the person has written one.
    pub fn user_document(self, home: &Path) -> Option<PathBuf> {
        let names: &[&str] = match self {
            Self::Claude => &["CLAUDE.md"],
            Self::Codex => &["AGENTS.override.md", export::AGENTS],
            Self::Gemini => &[export::GEMINI],
        };
        let folder = self.user_folder(home);
        names.iter().map(|name| folder.join(name)).find(|path| path.metadata().is_ok_and(|status| status.len() > 0))
    }

    /// Whether it also loads the documents of the folders above a repository.
    pub fn loads_parent_folders(self) -> bool {
        self == Self::Claude
    }

    /// Its document among those that earlier releases compiled into the default host's private lockfile.
    pub(crate) fn document_in_shared_private_lockfile(self) -> Option<&'static str> {
        (self == Self::Codex).then_some(export::AGENTS)
    }

    /// The documents of a checkout that this host does not load whole.
    pub(crate) fn slimmed(self, root: &Path) -> Vec<String> {
        match self {
            Self::Claude => claude::slimmed(root),
            Self::Codex => export::slimmed(root, &[export::AGENTS]),
            // Its own file may import the other, or link to it.
            Self::Gemini => export::slimmed(root, &[export::GEMINI, export::AGENTS]),
        }
    }

    /// The documents that it would load by now, if slimming had not excluded them while they were dormant.
    pub(crate) fn kept_from_loading(self, root: &Path) -> Vec<String> {
        if self == Self::Claude { claude::kept_from_loading(root) } else { Vec::new() }
    }

    pub(crate) fn has_scheduled(self, root: &Path, prompt: &str) -> bool {
        self == Self::Claude && claude::has_scheduled(root, prompt)
    }

    /// When it loads a document. `listed` is what the lockfile says, which is about Claude Code.
    pub(crate) fn loading(self, source: &str, listed: Loading) -> Loading {
        match (self, source) {
            (Self::Claude, _) => listed,
            (Self::Codex, export::AGENTS) | (Self::Gemini, export::GEMINI) => Loading::AtStart,
            _ => Loading::Never,
        }
    }

    /// The file from which it loads what the briefing has no room for.
    pub(crate) fn remainder_file(self) -> Option<&'static str> {
        (self == Self::Claude).then_some(claude::REMAINDER)
    }

    /// The event, and the host's name for it.
    pub fn event(self, payload: &str, home: Option<&Path>) -> Result<(Event, String), serde_json::Error> {
        let payload = without_lone_surrogates(payload);
        let payload: Payload = serde_json::from_str(&payload)?;
        let mut event = payload.common();
        match self {
            Self::Claude => claude::read(&payload, &mut event),
            Self::Codex => codex::read(&payload, &mut event),
            Self::Gemini => gemini::read(&payload, &mut event, home),
        }
        Ok((event, payload.hook_event_name))
    }

    /// How many tokens the conversation's context holds, if its transcript tells.
    pub(crate) fn context_tokens(self, event: &Event) -> Option<u64> {
        let path = event.transcript.as_deref()?;
        match self {
            Self::Claude => transcript::find_last(path, claude::context_tokens),
            Self::Codex => transcript::find_last(path, codex::context_tokens),
            Self::Gemini => transcript::find_last(path, gemini::context_tokens),
        }
        .filter(|tokens| *tokens > 0)
    }

    /// One JSON object, or nothing if there is nothing to say. Codex drops a reply that has any other key.
    pub fn answer(self, event_name: &str, reply: Reply) -> Option<String> {
        let (mut answer, mut specific) = (Map::new(), Map::new());
        let mut context = Some(reply.context).filter(|context| !context.is_empty());
        let mut refuse =
            |decision: &str, reason| answer.extend([("decision".into(), json!(decision)), ("reason".into(), reason)]);
        match (self, event_name, reply.verdict) {
            (Self::Gemini, _, Some((_, reason))) => refuse("deny", json!(reason)),
            (_, _, Some((verdict, reason))) => {
                specific
                    .insert("permissionDecision".into(), json!(if verdict == Verdict::Ask { "ask" } else { "deny" }));
                specific.insert("permissionDecisionReason".into(), json!(reason));
            }
            (Self::Codex, "Stop", _) if context.is_some() => refuse("block", json!(context.take())),
            (Self::Gemini, "AfterAgent", _) if context.is_some() => refuse("deny", json!(context.take())),
            _ => {}
        }
        specific.extend(context.map(|context| ("additionalContext".into(), json!(context))));
        if !specific.is_empty() {
            specific.shift_insert(0, "hookEventName".into(), json!(event_name));
            answer.insert("hookSpecificOutput".into(), specific.into());
        }
        if !reply.notices.is_empty() {
            let lines: Vec<String> = reply.notices.iter().take(5).map(|notice| format!("nunchi: {notice}")).collect();
            answer.insert("systemMessage".into(), json!(printable(&lines.join("\n"))));
        }
        (!answer.is_empty()).then(|| Value::from(answer).to_string())
    }
}

/// The folder that an environment variable names, in one spelling.
fn folder_in(variable: &str) -> Option<PathBuf> {
    let path = std::path::absolute(std::env::var_os(variable)?).ok()?;
    Some(files::resolve(&path, "."))
}

/// Text from a repository, made harmless to a terminal.
pub fn printable(text: &str) -> String {
    let harmful =
        |c: char| (c.is_control() && c != '\n') || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.replace('\t', " ").replace(harmful, "\u{fffd}")
}
