//! What `nunchi.lock` holds. `docs/lockfile.md` describes every key.

mod read;
mod trigger;

pub use read::{Flaw, read, read_each};
pub use trigger::{Field, Kind, Patterns, Sense, Trigger};

use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fmt;

pub const VERSION: u32 = 1;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Lockfile {
    pub preamble: Preamble,
    pub rules: Vec<Rule>,
}

/// What stands above the first rule.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Preamble {
    pub delivery: Delivery,
    /// A trigger refers to one of these as `{name}`.
    pub patterns: BTreeMap<String, String>,
}

impl Preamble {
    /// No regex can begin with a brace, so a name is never mistaken for one.
    pub fn expand<'a>(&'a self, written: &'a str) -> Result<&'a str, String> {
        match written.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')) {
            Some(name) => self.patterns.get(name).map(String::as_str).ok_or(format!("no pattern is named {written}")),
            None => Ok(written),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Delivery {
    /// Tokens after which a delivered passage counts as forgotten.
    pub fade: u64,
    /// The same, for models whose name contains the key.
    pub fade_by_model: BTreeMap<String, u64>,
    pub stop_reminders: u32,
    pub escalate_after: usize,
    pub escalate_turns: u32,
}

impl Default for Delivery {
    fn default() -> Self {
        Self { fade: 60_000, fade_by_model: BTreeMap::new(), stop_reminders: 1, escalate_after: 3, escalate_turns: 5 }
    }
}

impl Delivery {
    pub fn fade_for(&self, model: &str) -> u64 {
        let named = self.fade_by_model.iter().filter(|(name, _)| model.contains(*name));
        named.max_by_key(|(name, _)| name.len()).map_or(self.fade, |(_, tokens)| *tokens)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Strength {
    #[default]
    Inject,
    RequireRead,
    Ask,
    Block,
}

impl Strength {
    pub const STRONGEST_FIRST: [Self; 4] = [Self::Block, Self::Ask, Self::RequireRead, Self::Inject];

    pub fn name(self) -> &'static str {
        match self {
            Self::Inject => "inject",
            Self::RequireRead => "require-read",
            Self::Ask => "ask",
            Self::Block => "block",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::STRONGEST_FIRST.into_iter().find(|strength| strength.name() == name)
    }
}

impl fmt::Display for Strength {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Unknown keys are refused: one that narrows a rule must not be dropped by an older hook.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    pub id: String,
    pub source: String,
    #[serde(default, skip_serializing_if = "unset")]
    pub section: Vec<String>,
    /// Runs of whole lines. None at all stands for the whole document.
    #[serde(default, skip_serializing_if = "unset")]
    pub text: Vec<String>,
    pub strength: Strength,
    #[serde(default, skip_serializing_if = "unset")]
    pub why: String,
    /// The folder, with its final slash, outside which the rule does not apply.
    #[serde(default, skip_serializing_if = "unset")]
    pub under: String,
    #[serde(default, skip_serializing_if = "unset")]
    pub not_under: Vec<String>,
    /// Present if the triggers are sure enough to be the passage's only way to the model: its strength then.
    #[serde(default, skip_serializing_if = "unset")]
    pub slimmed: Option<Strength>,
    #[serde(default, skip_serializing_if = "unset")]
    pub pin: bool,
    #[serde(default, skip_serializing_if = "unset")]
    pub escalate: bool,
    #[serde(default, skip_serializing_if = "unset")]
    pub skill: String,
    #[serde(default, skip_serializing_if = "unset")]
    pub with: Option<Extra>,
    /// A prompt that matches lifts the rule until the next prompt.
    #[serde(default, skip_serializing_if = "unset")]
    pub lifted_by: Patterns,
    /// The paths whose edits outdate a run. Without it, all but prose and logs.
    #[serde(default, skip_serializing_if = "unset")]
    pub outdated_by: Patterns,
    #[serde(default, skip_serializing_if = "unset")]
    pub needs: Vec<Need>,
    #[serde(default, skip_serializing_if = "unset")]
    pub triggers: Vec<Trigger>,
}

/// What must have happened before a rule's trigger for the rule to stay silent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Need {
    pub name: String,
    /// A command or a read. Without it, a read of the very file that is being written.
    #[serde(default, skip_serializing_if = "unset")]
    pub by: Option<Trigger>,
}

/// What only the hook knows, and sends along with a passage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Extra {
    /// The rules that matched most recently.
    RecentRules,
    /// The size of the context, for the person.
    TokenCount,
}

/// The prefix of the `source` of rules that ship with nunchi.
pub const PACK: &str = "pack:";

impl Rule {
    /// Whether `source` names a document, rather than a pack or the rule's own definition.
    pub fn has_document(&self) -> bool {
        !self.source.starts_with(PACK) && self.source != crate::places::CONFIG
    }
}

pub(crate) fn unset<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
