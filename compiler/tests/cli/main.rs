//! The two binaries, run as users and hosts run them.
#![allow(clippy::unwrap_used)]

mod cases;
mod delivery;
mod faults;
mod init;
mod limits;
mod locked;
mod replay;
mod repo;
mod report;
mod stored;
mod transcript;
