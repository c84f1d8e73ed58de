//! `nunchi init`.

use super::{Exit, compile, scan};
use crate::project::Project;
use crate::saving::Turn;
use crate::setup::hooks::{self, HOOK, Hooks, Registration};
use crate::setup::settings::Settings;
use crate::setup::slimming::Slimming;
use crate::setup::{self, Location, Scope, git};
use crate::terminal::{GOOD, paint, plain, say, warn};
use anyhow::Result;
use nunchi_runtime::host::Host;
use nunchi_runtime::host::registration::Program;
use nunchi_runtime::lockfile::PACK;
use nunchi_runtime::places;

const SAFETY: &str = "safety";

/// Compile the rules, and register the hook with your agent
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  nunchi init                  For you, in this checkout, under Claude Code
  nunchi init --shared         For the whole team; harmless to those without nunchi
  nunchi init --host codex     Under Codex; or gemini, copilot, opencode, cursor")]
pub struct Args {
    /// The agent to register with
    #[arg(long, default_value = "claude", value_parser = setup::host_parser(Host::ALL))]
    host: Host,
    /// Register in your own settings, for every repository
    #[arg(long, conflicts_with = "shared")]
    user: bool,
    /// Register in the project's settings, to be committed
    #[arg(long)]
    shared: bool,
    /// Add the `safety` pack to nunchi.toml: ask before lost work, leaked secrets and dropped data
    #[arg(long)]
    safety: bool,
}

/// Who will have the file that the hook is registered in.
#[derive(Clone, Copy, PartialEq)]
enum Audience {
    Person,
    Team,
}

pub fn run(project: &Project, args: &Args) -> Result<Exit> {
    let host = args.host;
    let scope = match (args.user, args.shared) {
        (true, _) => Scope::User,
        (_, true) => Scope::Shared,
        _ => Scope::Local,
    };
    let location = &Location::of(project, host, scope);
    let mut trial = Settings::open(project, location.clone())?;
    let audience = audience(project, &trial);
    let is_portable = audience == Audience::Team || (scope == Scope::Local && has_shared_twin(project, host));
    let wanted = match is_portable {
        true => Hooks::new(host, Program::OnPath),
        false => Hooks::new(host, Program::At(&hooks::binary()?)),
    };
    let register = |settings: &mut Settings| {
        Slimming::give_up_copy(settings)?;
        if wanted.are_in(settings) { Ok(()) } else { settings.add(&wanted) }
    };
    // Settings that cannot be changed stop it before anything is written.
    register(&mut trial).and_then(|()| trial.check_writable())?;

    let mut offers_safety = false;
    if scope == Scope::User && !is_in_a_project(project) {
        say("This is no project, so nothing was compiled. Run `nunchi compile` in each of yours.");
    } else {
        if args.safety {
            let _turn = Turn::take(&project.places);
            setup::packs::add(&project.root, SAFETY)?;
        }
        let lockfile = compile::command::write_and_summarise(project)?.lockfile;
        offers_safety = !lockfile.rules.iter().any(|rule| rule.source.strip_prefix(PACK) == Some(SAFETY));
        // Without git there is no tracked code to look at.
        scan::precedents(&project.root, &lockfile).unwrap_or_default().iter().for_each(warn);
    }
    let turn = Turn::take(&project.places);
    let kept_out = if audience == Audience::Team { git::let_in } else { git::keep_out }(project, location);
    let settings = Settings::change(project, location, &turn, register)?;
    if host == Host::CLAUDE {
        renew_slimming(project, &turn);
    }
    drop(turn);

    let done = if settings.is_changed() { "Registered" } else { "Already registered" };
    say(format_args!("\n{} for {} in {}.", paint(GOOD, done), host.title(), plain(&location.name)));
    advise(project, &settings, audience);
    if offers_safety && settings.is_changed() {
        say("To be asked before lost work, leaked secrets or dropped data, run this again with `--safety`.");
    }
    if let Err(error) = kept_out {
        warn(format_args!("{error:#}; see to it that git treats {} as you intend", location.name));
    }
    if is_portable && hooks::on_path().is_none() {
        warn(format_args!("this registration looks for {HOOK} on PATH, where it is not; add its folder to PATH"));
    }
    Ok(Exit::Fine)
}

/// A slimming names the hook that it relies on. If it cannot be brought up to date, `doctor` says why.
fn renew_slimming(project: &Project, turn: &Turn) {
    let renew = |local: &mut Settings| Slimming::recorded(local)?.map_or(Ok(()), |slimming| slimming.apply(local));
    let _ = Settings::change(project, &Location::of(project, Host::CLAUDE, Scope::Local), turn, renew);
}

/// A compile in the home folder would take every document below it for one project's.
fn is_in_a_project(project: &Project) -> bool {
    let has_document = ["CLAUDE.md", "AGENTS.md", "GEMINI.md"].iter().any(|name| project.root.join(name).exists());
    project.root != project.places.home && (has_document || places::root_of(&project.dir).is_some())
}

/// Most hosts have one file for a project. It is personal if nunchi makes it or git already ignores it.
fn audience(project: &Project, settings: &Settings) -> Audience {
    let location = &settings.location;
    let is_shared = match location.scope {
        Scope::User => false,
        Scope::Shared => true,
        Scope::Local if location.host.files().local.is_none() && settings.exists() => {
            git::is_visible(project, location)
        }
        Scope::Local => git::is_tracked(project, location),
    };
    if is_shared { Audience::Team } else { Audience::Person }
}

/// Then the local handler is spelt like the shared one, so that Claude Code runs it once.
fn has_shared_twin(project: &Project, host: Host) -> bool {
    let shared = Settings::open(project, Location::of(project, host, Scope::Shared));
    host == Host::CLAUDE && hooks::on_path().is_some() && shared.is_ok_and(|shared| Registration::of(&shared).is_some())
}

fn advise(project: &Project, settings: &Settings, audience: Audience) {
    let Location { host, scope, name, .. } = &settings.location;
    match audience {
        Audience::Team => {
            say(plain(format!("Commit it with nunchi.lock. Teammates without nunchi will not notice {name}.")))
        }
        Audience::Person => {
            let commit = if project.root.join(places::LOCKFILE).exists() { "Commit nunchi.lock. " } else { "" };
            say(format_args!("{commit}The registration is yours alone, and stays out of git."))
        }
    }
    let wider = match (scope, host.files().local) {
        (Scope::Shared, Some(_)) => Some("Plain `nunchi init`"),
        (Scope::Local | Scope::Shared, None) => Some("`--user`"),
        _ => None,
    };
    if let Some(wider) = wider.filter(|_| !host.looks_upwards()) {
        say(format_args!(
            "{} reads that file only when started in the root. {wider} covers subfolders too.",
            host.title()
        ));
    }
    let mut steps = settings.location.steps_left(project);
    let again = host.step_after_change().filter(|step| settings.is_changed() && !steps.contains(step));
    steps.extend(again);
    if !steps.is_empty() {
        say(format_args!("\n{} needs your consent first:", host.title()));
        steps.iter().for_each(|step| say(format_args!("  - {step}")));
    }
    let files = Settings::open_all(project, *host).unwrap_or_default();
    if let Some((file, key)) = hooks::switched_off(&files) {
        warn(format_args!("`{key}` in {file} keeps the hook from running"));
    }
    if let starters @ [_, _, ..] = &hooks::starters(&files)[..] {
        let starters = starters.join(" and ");
        warn(format_args!("{starters} each start the hook. Rules still arrive once; `nunchi doctor` has the fix"));
    }
}
