//! The two binaries, run as users and hosts run them.
#![allow(clippy::unwrap_used)]

mod delivery;
mod faults;
mod init;
mod locked;
mod repo;
mod report;
mod transcript;
