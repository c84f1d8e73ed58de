//! The input tokens that the model's API counted for one conversation.

use super::row::Row;
use crate::history::jsonl::Reader;
use serde::Serialize;
use std::collections::HashSet;
use std::path::Path;

/// Every denial of ours has one of these, which tells it from another hook's.
const OUR_WORDS: [&str; 2] = ["repository rule", "repository's rules"];

#[derive(Clone, Copy, Default, Serialize)]
pub struct Usage {
    pub requests: u64,
    pub first_request: u64,
    pub input: u64,
    /// Of the requests that followed a denial.
    pub input_of_retries: u64,
}

impl Usage {
    /// None if the transcript cannot be read or has no request.
    pub fn of(path: &Path, reader: &Reader) -> Option<Self> {
        let (mut usage, mut counted, mut was_denied) = (Self::default(), HashSet::new(), false);
        let read = reader.read(path, |_, text| {
            let Some(row) = text.ok().and_then(Row::parse) else { return };
            let Some(message) = row.message() else { return };
            was_denied |=
                row.permission_decision["source"] == "hook" && OUR_WORDS.iter().any(|words| message.mentions(words));
            if let Some(tokens) =
                message.input_tokens().filter(|_| row.kind == "assistant" && counted.insert(message.id))
            {
                usage.add(tokens, std::mem::take(&mut was_denied));
            }
        });
        (read.is_ok() && usage.requests > 0).then_some(usage)
    }

    fn add(&mut self, tokens: u64, is_retry: bool) {
        if self.requests == 0 {
            self.first_request = tokens;
        }
        self.requests += 1;
        self.input = self.input.saturating_add(tokens);
        self.input_of_retries = self.input_of_retries.saturating_add(if is_retry { tokens } else { 0 });
    }
}
