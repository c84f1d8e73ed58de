//! `nunchi uninstall`.

use super::{Exit, export};
use crate::project::Project;
use crate::saving::Turn;
use crate::setup::hooks::{self, Hooks};
use crate::setup::settings::Settings;
use crate::setup::slimming::{Slimming, rule_files};
use crate::setup::{self, Scope, git};
use crate::terminal::{GOOD, paint, plain, say, warn};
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
    #[arg(long, value_parser = setup::host_parser(Host::ALL))]
    host: Option<Host>,
}

pub fn run(project: &Project, args: &Args) -> Result<Exit> {
    let turn = Turn::take(&project.places);
    let (mut found, mut was_slimmed) = (Vec::new(), false);
    for host in Host::all().filter(|host| args.host.is_none_or(|only| only == *host)) {
        // A trial run, so that one file that cannot be changed leaves all of them as they are.
        for mut settings in Settings::open_all(project, host)? {
            was_slimmed |= Slimming::recorded(&settings)?.is_some();
            take_out(&mut settings).and_then(|()| settings.check_writable())?;
            found.push(settings.location);
        }
    }
    if args.host.is_none_or(|host| host == Host::CODEX) {
        let had_override = !export::personal::slimmed(project).is_empty();
        match export::personal::remove(project, &turn) {
            Ok(()) => was_slimmed |= had_override,
            Err(error) => warn(format_args!("{error:#}")),
        }
    }
    let mut files = Vec::new();
    for location in &found {
        let settings = Settings::change(project, location, &turn, take_out)?;
        let stays = if git::tidy(project, location)? { " The rest of it stays out of git." } else { "" };
        if settings.is_changed() {
            say(format_args!("{} nunchi from {}.{stays}", paint(GOOD, "Removed"), plain(&location.name)));
        }
        files.push(settings);
    }
    if args.host.is_none_or(|host| host == Host::CLAUDE) {
        rule_files::remove(project)?;
    }
    if was_slimmed {
        say("The slimmed documents load at start-up again.");
    }
    let was_everywhere = |one: &Settings| (one.location.host, one.location.scope) == (Host::CLAUDE, Scope::User);
    if files.iter().any(|settings| was_everywhere(settings) && settings.is_changed()) {
        say("Other repositories that you have slimmed keep a hook of their own; run `nunchi uninstall` in each.");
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

fn take_out(settings: &mut Settings) -> Result<()> {
    if Slimming::recorded(settings)?.is_some() {
        settings.remove::<Slimming>()?;
    }
    settings.remove::<Hooks>().map(drop)
}
