//! The two binaries, run as users and hosts run them.
#![allow(clippy::unwrap_used)]

mod approaches;
mod cases;
mod compiled;
mod config;
mod corpus;
mod corrections;
mod delivery;
mod doctor;
mod duties;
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
mod replies;
mod repo;
mod report;
mod review;
mod roles;
mod scan;
mod slim;
mod sources;
mod stored;
mod transcript;
mod upgrade;
mod verifier;
