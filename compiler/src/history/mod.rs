//! What happened in past conversations: the hook's logs and the hosts' transcripts, read and added up.

pub mod cost;
pub mod counts;
pub mod jsonl;
pub mod log;
pub mod tally;
pub mod transcripts;
