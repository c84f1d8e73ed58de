//! Prints the tables of `docs/speed.md`. `benches/run` builds what is measured and starts this.

mod checkout;
mod compile;
mod documents;
mod hook;
mod timing;

use anyhow::{Context, Result};
use std::env;
use std::path::PathBuf;

fn main() -> Result<()> {
    let mut arguments = env::args_os().skip(1);
    let first = arguments.next().context("start this with benches/run")?;
    if first == timing::PEAK {
        return timing::print_peak_megabytes(arguments.next().context("no program")?);
    }
    // The folder of the ordinary build, then perhaps that of the static one.
    let builds: Vec<PathBuf> = env::split_paths(&first).collect();
    let hooks: Vec<PathBuf> = builds.iter().map(|build| build.join("nunchi-hook")).collect();
    let nunchi = builds[0].join("nunchi");
    hook::print(&nunchi, &hooks, arguments.next().map(PathBuf::from).as_deref())?;
    compile::print(&nunchi)
}
