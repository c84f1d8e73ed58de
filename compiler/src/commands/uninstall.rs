//! `nunchi uninstall`.

use super::Exit;
use crate::project::Project;
use crate::setup::git::Exclusion;
use crate::setup::hooks::{self, Hooks};
use crate::setup::settings::Settings;
use crate::setup::slimming::{Slimming, remainder};
use crate::setup::{self, Scope};
use crate::terminal::{GOOD, paint, plain, say};
use anyhow::Result;
use nunchi_runtime::host::Host;
use nunchi_runtime::places::LOCKFILE;

/// Take the hook out of this project's settings and your own, and undo any slimming
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  nunchi uninstall                  From every agent
  nunchi uninstall --host gemini    From Gemini CLI alone")]
pub struct Args {
    /// Only from this agent
    #[arg(long, value_parser = setup::host_parser())]
    host: Option<Host>,
}

pub fn run(project: &Project, args: &Args) -> Result<Exit> {
    let mut files = Vec::new();
    for host in Host::ALL.into_iter().filter(|host| args.host.is_none_or(|only| only == *host)) {
        files.extend(Settings::open_all(project, host)?);
    }
    let mut unslimmed = false;
    for settings in &mut files {
        if Slimming::recorded(settings)?.is_some() {
            settings.remove::<Slimming>()?;
            unslimmed = true;
        }
        settings.remove::<Hooks>()?;
        settings.check_writable()?;
    }
    for settings in &files {
        settings.save()?;
        Exclusion::of(project, &settings.location).map_or(Ok(()), Exclusion::remove)?;
        if settings.is_changed() {
            say(format_args!("{} nunchi from {}.", paint(GOOD, "Removed"), plain(&settings.location.name)));
        }
    }
    if unslimmed {
        remainder::remove(project)?;
        say("The slimmed documents load at start-up again.");
    }
    let was_everywhere = |one: &Settings| (one.location.host, one.location.scope) == (Host::Claude, Scope::User);
    if files.iter().any(|settings| was_everywhere(settings) && settings.is_changed()) {
        say("If you have slimmed other repositories, run `nunchi slim --undo` or `nunchi init` in each.");
    }
    if !files.iter().any(Settings::is_changed) {
        say("Nothing to remove: no settings file registers the hook here.");
    } else if project.root.join(LOCKFILE).exists() {
        say(format_args!("{LOCKFILE} and your logs stay."));
    }
    if hooks::has_plugin(&files) {
        say("The plugin still starts the hook; remove it with `claude plugin uninstall nunchi`.");
    }
    Ok(Exit::Fine)
}
