//! The two binaries, run as users and hosts run them.
#![allow(clippy::unwrap_used)]

mod cases;
mod corpus;
mod delivery;
mod doctor;
mod export;
mod faults;
mod init;
mod limits;
mod locked;
mod moments;
mod obligations;
mod overrides;
mod packs;
mod replay;
mod repo;
mod report;
mod scan;
mod slim;
mod stored;
mod transcript;
