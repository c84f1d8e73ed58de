//! The two binaries, run as users and hosts run them.
#![allow(clippy::unwrap_used)]

mod cases;
mod compiled;
mod config;
mod corpus;
mod corrections;
mod delivery;
mod doctor;
mod explain;
mod export;
mod faults;
mod ids;
mod init;
mod legacy;
mod limits;
mod locked;
mod lockfile;
mod moments;
mod obligations;
mod overrides;
mod packs;
mod replay;
mod repo;
mod report;
mod review;
mod scan;
mod slim;
mod sources;
mod stored;
mod transcript;
mod upgrade;
mod verifier;
