//! Slimming: which documents Claude Code need not load at start-up, and the settings that stop it.

mod loading;
mod plan;
pub mod remainder;

pub use loading::own_excludes;
pub use plan::Plan;

use crate::setup::hooks::Hooks;
use crate::setup::settings::{self, Part, Settings};
use anyhow::{Context, Result, bail};
use jsonc_parser::cst::CstObject;
use nunchi_runtime::host::Host;
use serde::{Deserialize, Serialize};

const VERSION: u32 = 1;
const KEY: &str = "nunchi";
const EXCLUDES: &str = "claudeMdExcludes";

/// What stands under `nunchi` in the local settings. The hook reads `slimmed`; the rest is for undoing.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Slimming {
    version: u32,
    pub slimmed: Vec<String>,
    /// The patterns in `claudeMdExcludes` that are ours.
    excludes: Vec<String>,
    /// Whether the shared registration was copied here, to reach the subfolders that the exclusions reach.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub copied_hooks: bool,
}

impl Slimming {
    pub fn recorded(settings: &Settings) -> Result<Option<Self>> {
        let name = &settings.location.name;
        let value = settings.value();
        if value[KEY]["version"].as_u64() > Some(VERSION.into()) {
            bail!("{name} was slimmed by a newer nunchi; upgrade");
        }
        Option::deserialize(&value[KEY]).with_context(|| format!("`{KEY}` in {name} is damaged; correct or remove it"))
    }
}

impl Part for Slimming {
    const NAME: &str = "slim";

    fn put(&self, settings: &CstObject) -> Result<()> {
        if self.copied_hooks {
            Hooks::portable(Host::Claude).put(settings)?;
        }
        let excludes = settings::list(settings, EXCLUDES)?;
        if excludes.elements().is_empty() {
            excludes.ensure_multiline();
        }
        self.excludes.iter().for_each(|pattern| drop(excludes.append(pattern.as_str().into())));
        settings.append(KEY, settings::input(&serde_json::to_value(self)?));
        Ok(())
    }

    fn take(settings: &CstObject) -> bool {
        let Some(record) = settings.get(KEY) else { return false };
        let ours = record.to_serde_value().and_then(|value| Self::deserialize(value).ok()).unwrap_or_default();
        record.remove();
        if let Some(excludes) = settings.array_value(EXCLUDES) {
            for pattern in excludes.elements() {
                if pattern.to_serde_value().is_some_and(|value| ours.excludes.iter().any(|own| value == *own)) {
                    pattern.remove();
                }
            }
            if let Some(emptied) = settings.get(EXCLUDES).filter(|_| settings::is_bare(excludes)) {
                emptied.remove();
            }
        }
        if ours.copied_hooks {
            Hooks::take(settings);
        }
        true
    }
}
