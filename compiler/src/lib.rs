//! The compiler and the `nunchi` command line.
//!
//! **Internal.** These items exist for this package's binaries, tests and benchmarks, and change without notice.
//! The stable interfaces are the two command lines and the file formats.

mod binding;
mod checkup;
mod commands;
mod corrections;
mod diagnostic;
mod explain;
mod export;
mod jsonl;
mod knowledge;
mod passages;
mod pipeline;
mod project;

mod replay;

mod report;
mod review;
mod rules;
mod scan;
mod setup;
mod slimming;
mod sources;
mod statements;
mod summary;
mod terminal;
mod transcripts;

pub use commands::main;
