//! `nunchi compile`.

use super::Exit;
use crate::project::Project;
use anyhow::{Result, bail};

/// Write nunchi.lock from the rule documents
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: &Project, _: &Args) -> Result<Exit> {
    bail!("the compiler is not built yet")
}
