//! One line of a transcript. The format is the host's own, so whatever is not needed is left unread.

use nunchi_runtime::host::claude;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;
use std::path::PathBuf;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Row<'a> {
    #[serde(rename = "type")]
    pub kind: String,
    pub cwd: Option<PathBuf>,
    pub permission_decision: Value,
    #[serde(borrow)]
    message: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Message<'a> {
    /// The same on every row of one answer, as is the usage.
    pub id: String,
    usage: Value,
    #[serde(borrow)]
    content: Option<&'a RawValue>,
}

impl<'a> Row<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        serde_json::from_str(text).ok()
    }

    pub fn message(&self) -> Option<Message<'a>> {
        serde_json::from_str(self.message?.get()).ok()
    }
}

impl Message<'_> {
    /// None for a message that the host made up itself.
    pub fn input_tokens(&self) -> Option<u64> {
        claude::input_tokens(&self.usage).filter(|tokens| *tokens > 0)
    }

    pub fn mentions(&self, text: &str) -> bool {
        self.content.is_some_and(|content| content.get().contains(text))
    }
}
