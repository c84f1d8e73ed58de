//! What nunchi saved and cost: in all, in the last conversation, and in an average one.

use crate::history::counts::Tokens;
use crate::history::jsonl::Reader;
use crate::history::tally::ConversationRow;
use crate::history::transcripts::{Transcript, Usage};
use jiff::SignedDuration;
use serde::Serialize;
use std::collections::HashMap;
use std::path::Path;

const WEEK: SignedDuration = SignedDuration::from_hours(7 * 24);

#[derive(Serialize)]
pub struct Savings {
    pub all: Estimated,
    pub last_conversation: Option<Average>,
    /// Of the seven days up to the last conversation.
    pub seven_day_average: Option<Average>,
}

#[derive(Clone, Copy, Serialize)]
pub struct Estimated {
    #[serde(flatten)]
    pub tokens: Tokens,
    pub net: i64,
}

#[derive(Serialize)]
pub struct Average {
    pub conversations: usize,
    pub estimated: Estimated,
    pub measured: Option<Measured>,
}

/// Over the conversations that have a transcript.
#[derive(Serialize)]
pub struct Measured {
    pub conversations: usize,
    #[serde(flatten)]
    pub usage: Usage,
    pub estimated_net_over_requests: i64,
}

impl From<Tokens> for Estimated {
    fn from(tokens: Tokens) -> Self {
        Self { tokens, net: tokens.net() }
    }
}

impl Savings {
    /// `conversations` has the latest first. Subagents count in the total only.
    pub fn new(all: Tokens, conversations: &[ConversationRow], transcripts: &[Transcript]) -> Self {
        let main = || conversations.iter().filter(|row| row.agent.is_empty());
        let latest = main().next().map(|row| row.last).unwrap_or_default();
        let paths: HashMap<&str, &Path> = transcripts.iter().map(|found| (&*found.session, &*found.path)).collect();
        let week = || main().take_while(|row| latest.duration_since(row.last) < WEEK);
        let path = |row: &ConversationRow| paths.get(row.session.as_str());
        let reader = Reader::over("Reading transcripts", week().filter_map(path));
        let usage = |row| path(row).and_then(|path| Usage::of(path, &reader));
        let week: Vec<_> = week().map(|row| (row, usage(row))).collect();
        Self { all: all.into(), last_conversation: week.get(..1).and_then(average), seven_day_average: average(&week) }
    }
}

fn mean<T>(all: &[T], value: impl Fn(&T) -> u64) -> u64 {
    (all.iter().map(|one| value(one) as f64).sum::<f64>() / all.len() as f64).round() as u64
}

fn average(conversations: &[(&ConversationRow, Option<Usage>)]) -> Option<Average> {
    conversations.first()?;
    let estimate = |part: fn(Tokens) -> u64| mean(conversations, |(row, _)| part(row.counts.estimated_tokens));
    let tokens = Tokens {
        avoided: estimate(|tokens| tokens.avoided),
        delivered: estimate(|tokens| tokens.delivered),
        rewritten: estimate(|tokens| tokens.rewritten),
        retries: estimate(|tokens| tokens.retries),
    };
    let known: Vec<_> = conversations.iter().filter_map(|(row, usage)| Some((*row, (*usage)?))).collect();
    let measure = |part: fn(Usage) -> u64| mean(&known, |(_, usage)| part(*usage));
    let net: f64 = known.iter().map(|(row, usage)| net_over_requests(row, *usage)).sum();
    let measured = (!known.is_empty()).then(|| Measured {
        conversations: known.len(),
        usage: Usage {
            requests: measure(|usage| usage.requests),
            first_request: measure(|usage| usage.first_request),
            input: measure(|usage| usage.input),
            input_of_retries: measure(|usage| usage.input_of_retries),
        },
        estimated_net_over_requests: (net / known.len() as f64).round() as i64,
    });
    Some(Average { conversations: conversations.len(), estimated: tokens.into(), measured })
}

/// Every request carries the context again, and a denial adds a whole request.
fn net_over_requests(row: &ConversationRow, usage: Usage) -> f64 {
    let per_context = row.counts.estimated_tokens.net() as f64 / (1 + row.counts.rearms) as f64;
    per_context * usage.requests as f64 - usage.input_of_retries as f64
}
