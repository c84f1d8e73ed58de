//! The compiler and the `nunchi` command line.
//!
//! **Internal.** These items exist for this package's binaries, tests and benchmarks, and change without notice.
//! The stable interfaces are the two command lines and the file formats.

mod commands;

mod jsonl;

mod project;

mod report;
mod setup;

mod terminal;

mod transcripts;

pub use commands::main;
