//! The two binaries, run as users and hosts run them.
#![allow(clippy::unwrap_used)]

mod init;
mod repo;
mod report;
mod transcript;
