//! The hook's registration: how it is written for each host, and how it is recognised.

pub use super::binary::{INSTALL, binary, is_same_file, on_path};
use super::settings::{self, Part, Settings};
use super::{Location, Scope};
use anyhow::Result;
use jsonc_parser::cst::{CstNode, CstObject, CstObjectProp};
use nunchi_runtime::files;
use nunchi_runtime::host::Host;
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

pub const HOOK: &str = "nunchi-hook";
pub const TIMEOUT_SECONDS: u32 = 10;

/// For a POSIX shell. Gemini CLI expands `$NAME` in its settings before any shell sees the quotes.
pub fn quoted(program: &Path) -> String {
    format!("'{}'", files::slashes(program).replace('\'', r"'\''").replace('$', "$''"))
}

/// One handler, on each of the host's events.
pub struct Hooks {
    host: Host,
    handler: Value,
}

impl Hooks {
    /// By absolute path, so that it works when an editor starts the host with another PATH.
    pub fn personal(host: Host, binary: &Path) -> Self {
        let quoted = quoted(binary);
        match host {
            Host::Claude => {
                let mut hooks = Self::running(host, files::slashes(binary));
                hooks.handler["args"] = json!(["--host", host.name()]);
                hooks
            }
            Host::Codex => Self::running(host, format!("{quoted} --host codex")),
            // The shell's 127 for a binary that has gone would block every call. 1 only tells the person.
            Host::Gemini => Self::running(host, format!("{quoted} --host gemini || exit 1")),
        }
    }

    /// For a file that teammates get. Without nunchi it takes the payload, says nothing and exits 0.
    pub fn portable(host: Host) -> Self {
        Self::running(host, format!("{HOOK} --host {} 2>/dev/null || cat >/dev/null", host.name()))
    }

    fn running(host: Host, command: String) -> Self {
        let milliseconds = TIMEOUT_SECONDS * 1000;
        let handler = match host {
            Host::Claude | Host::Codex => json!({ "type": "command", "command": command, "timeout": TIMEOUT_SECONDS }),
            Host::Gemini => json!({ "type": "command", "name": "nunchi", "command": command, "timeout": milliseconds }),
        };
        Self { host, handler }
    }

    /// The same handler as in another file, so that Claude Code runs the two as one. A repository's own command is not
    /// copied.
    pub fn like(registration: &Registration) -> Option<Self> {
        let Location { host, scope, .. } = registration.location;
        let handler = registration.handlers.first()?.value.clone();
        Some(if scope == Scope::Shared { Self::portable(host) } else { Self { host, handler } })
    }

    /// Then the file is left alone: Codex forgets its trust in a handler that so much as moves.
    pub fn are_in(&self, settings: &Settings) -> bool {
        let is_wanted = |own: &Handler| own.value == self.handler && own.matcher == matcher(self.host, &own.event);
        Registration::of(settings).is_some_and(|found| {
            found.missing_events().is_empty()
                && found.handlers.len() == self.host.events().len()
                && found.handlers.iter().all(is_wanted)
        })
    }
}

/// Nothing stands for every tool.
fn matcher(host: Host, event: &str) -> Option<String> {
    host.tools_at(event).map(|tools| tools.join("|"))
}

impl Part for Hooks {
    const NAME: &str = "hooks";

    fn put(&self, settings: &CstObject) -> Result<()> {
        let events = settings::object(settings, "hooks")?;
        for event in self.host.events() {
            let group = match matcher(self.host, event) {
                Some(matcher) => json!({ "matcher": matcher, "hooks": [self.handler] }),
                None => json!({ "hooks": [self.handler] }),
            };
            settings::list(&events, event)?.append(settings::input(&group));
        }
        Ok(())
    }

    fn take(settings: &CstObject) -> bool {
        take_handlers(settings, |handler| program(handler).is_some())
    }
}

/// Also takes whatever that leaves empty. Returns whether there were any.
pub fn take_handlers(settings: &CstObject, is_meant: impl Fn(&Value) -> bool) -> bool {
    let Some(events) = settings.object_value("hooks") else { return false };
    let is_meant = |handler: &CstNode| handler.to_serde_value().is_some_and(|handler| is_meant(&handler));
    let mut taken = false;
    for event in events.properties() {
        let Some(groups) = event.array_value() else { continue };
        for group in groups.elements() {
            let Some(handlers) = group.as_object().and_then(|group| group.array_value("hooks")) else { continue };
            let meant: Vec<CstNode> = handlers.elements().into_iter().filter(is_meant).collect();
            if meant.is_empty() {
                continue;
            }
            taken = true;
            meant.into_iter().for_each(CstNode::remove);
            if settings::is_bare(handlers) {
                group.remove();
            }
            if settings::is_bare(groups.clone()) {
                event.clone().remove();
            }
        }
    }
    if taken && settings::is_bare(events) {
        settings.get("hooks").into_iter().for_each(CstObjectProp::remove);
    }
    taken
}

/// What a handler starts, if that is our hook. A person's own script that goes on to call it is not ours.
fn program(handler: &Value) -> Option<PathBuf> {
    let command = handler["command"].as_str()?;
    let program = if handler["args"].is_array() { command.to_owned() } else { shlex::Shlex::new(command).next()? };
    Path::new(program.trim_end_matches(".exe")).ends_with(HOOK).then(|| program.into())
}

/// Our handlers in one settings file.
pub struct Registration {
    pub location: Location,
    pub handlers: Vec<Handler>,
}

pub struct Handler {
    pub event: String,
    pub program: PathBuf,
    /// Nothing if it is started for every tool.
    matcher: Option<String>,
    value: Value,
}

impl Handler {
    /// The file that a host with our PATH would start.
    pub fn executable(&self) -> Option<PathBuf> {
        if self.program.is_absolute() { which::which(&self.program).ok() } else { on_path() }
    }
}

impl Registration {
    pub fn of(settings: &Settings) -> Option<Self> {
        let value = settings.value();
        let mut handlers = Vec::new();
        for (event, groups) in value["hooks"].as_object()? {
            for group in groups.as_array().into_iter().flatten() {
                let matcher = group["matcher"].as_str().filter(|matcher| !matches!(*matcher, "" | "*" | ".*"));
                handlers.extend(group["hooks"].as_array().into_iter().flatten().filter_map(|value| {
                    let (event, matcher) = (event.clone(), matcher.map(str::to_owned));
                    Some(Handler { event, program: program(value)?, matcher, value: value.clone() })
                }));
            }
        }
        (!handlers.is_empty()).then(|| Self { location: settings.location.clone(), handlers })
    }

    /// The events that the hook does not get, or not for every tool that matters.
    pub fn missing_events(&self) -> Vec<&'static str> {
        let host = self.location.host;
        let is_whole = |own: &&Handler| own.matcher.is_none() || own.matcher == matcher(host, &own.event);
        let is_covered = |event: &str| self.handlers.iter().filter(is_whole).any(|handler| handler.event == event);
        host.events().iter().copied().filter(|event| !is_covered(event)).collect()
    }

    pub fn works(&self) -> bool {
        self.missing_events().is_empty() && self.handlers.iter().all(|handler| handler.executable().is_some())
    }

    /// A local copy of the shared handler or the user's. Claude Code runs equal handlers once.
    fn mirrors(&self, other: &Self) -> bool {
        (self.location.scope == Scope::Local && other.location.scope != Scope::Local)
            && self.handlers.iter().all(|own| other.handlers.iter().any(|theirs| theirs.value == own.value))
    }
}

/// The name of each place from which the host starts the hook. More than one is a waste, though passages come once.
pub fn starters(files: &[Settings]) -> Vec<String> {
    let found: Vec<Registration> = files.iter().filter_map(Registration::of).collect();
    let distinct = found.iter().filter(|one| !found.iter().any(|other| one.mirrors(other)));
    let plugin = has_plugin(files).then(|| "the plugin".to_owned());
    distinct.map(|registration| registration.location.name.clone()).chain(plugin).collect()
}

/// Whether Claude Code starts the hook wherever in the checkout it is itself started.
pub fn runs_in_every_folder(files: &[Settings]) -> bool {
    let mut own = files.iter().filter_map(Registration::of).filter(|one| one.location.scope != Scope::Shared);
    switched_off(files).is_none() && (own.any(|one| one.works()) || (has_plugin(files) && on_path().is_some()))
}

pub fn has_plugin(files: &[Settings]) -> bool {
    let choice = |settings: &Settings| {
        let value = settings.value();
        let mut ours = value["enabledPlugins"].as_object()?.iter().filter(|(name, _)| name.starts_with("nunchi@"));
        ours.next().map(|(_, enabled)| enabled == true)
    };
    files.iter().filter(|settings| settings.location.host == Host::Claude).find_map(choice).unwrap_or(false)
}

/// The file, and the key in it, that stops the host from running the hook.
pub fn switched_off(files: &[Settings]) -> Option<(String, &'static str)> {
    let choice = |settings: &Settings| {
        let value = settings.value();
        let gemini = &value["hooksConfig"];
        let (key, off) = match settings.location.host {
            Host::Claude => ("disableAllHooks", value["disableAllHooks"].as_bool()?),
            Host::Codex => return None,
            Host::Gemini if gemini["disabled"].as_array().is_some_and(|names| names.contains(&json!("nunchi"))) => {
                ("hooksConfig.disabled", true)
            }
            Host::Gemini => ("hooksConfig.enabled", !gemini["enabled"].as_bool()?),
        };
        Some(off.then(|| (settings.location.name.clone(), key)))
    };
    files.iter().find_map(choice).flatten()
}
