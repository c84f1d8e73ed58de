//! The files that `git add .` or a commit takes in, which only git knows.

use super::disk::git_folder;
use super::process::output_within;
use crate::action::{Action, Certainty, Extent};
use crate::files;
use crate::lockfile::Kind;
use crate::shell::Form;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

/// A slower answer is done without.
const PATIENCE: Duration = Duration::from_secs(1);
const MOST_QUESTIONS: usize = 3;
const MOST_FILES: usize = 2_000;
/// After one of these in the same call, what git says now may no longer hold.
const UNSETTLING: [&str; 7] = ["reset", "restore", "rm", "stash", "checkout", "switch", "clean"];

/// Git is started only where `is_watched` holds for the command's folder.
pub(super) fn taken_in(actions: &[Action], mut is_watched: impl FnMut(&Path) -> bool) -> Vec<Action> {
    let commands = || actions.iter().filter_map(|action| Some((action, subcommand(action)?)));
    let changes_ignored = |action: &Action| action.file.as_ref().is_some_and(|file| file.ends_with(".gitignore"));
    if commands().any(|(_, (name, _))| UNSETTLING.contains(&name)) || actions.iter().any(changes_ignored) {
        return Vec::new();
    }
    let is_deleted = |staged: &Action| {
        let holds = |gone: &Action| staged.file.iter().zip(&gone.file).any(|(file, gone)| file.starts_with(gone));
        actions.iter().any(|action| action.kind == Kind::Delete && holds(action))
    };
    let commits = commands().any(|(_, (name, _))| name == "commit");
    let mut staged = Vec::new();
    for (action, (name, form)) in
        commands().filter(|(_, (name, _))| matches!(*name, "add" | "commit")).take(MOST_QUESTIONS)
    {
        // What a merge brings along is not the agent's doing.
        if !is_watched(&action.dir) || git_folder(&action.dir).is_none_or(|git| git.join("MERGE_HEAD").exists()) {
            continue;
        }
        // What has only been added can still be taken out again.
        let certainty = if commits { Certainty::Spelled } else { Certainty::Guessed };
        let files = if name == "add" { added(form, &action.dir) } else { committed(form, &action.dir) };
        let on = |file: &String| Action { certainty, ..Action::on_file(Kind::Stage, &action.dir, file, Extent::Whole) };
        staged.extend(files.iter().map(on).filter(|own| !is_deleted(own)));
    }
    staged
}

fn subcommand(action: &Action) -> Option<(&str, &Form)> {
    let form = action.form.as_deref().filter(|_| !action.only_looks)?;
    let mut names = form.names();
    (names.next()? == "git").then_some((names.next()?, form))
}

fn added(form: &Form, dir: &Path) -> Vec<String> {
    let mut question = vec!["ls-files", "-z", "--modified"];
    if !form.has_option("--update") {
        question.push("--others");
    }
    if !form.has_option("--force") {
        question.push("--exclude-standard");
    }
    question.extend(["--"].into_iter().chain(form.arguments()));
    if form.arguments().next().is_none() {
        question.push(":/");
    }
    // A file that is gone counts as modified, and its removal is welcome.
    ask_git(&question, dir).into_iter().filter(|file| dir.join(file).exists()).collect()
}

fn committed(form: &Form, dir: &Path) -> Vec<String> {
    let takes_unstaged = form.has_option("--all") || form.arguments().next().is_some();
    let against = if takes_unstaged { "HEAD" } else { "--cached" };
    let mut question =
        vec!["diff", against, "-z", "--name-only", "--no-renames", "--no-relative", "--diff-filter=d", "--"];
    question.extend(form.arguments());
    let root = files::upwards(dir).find(|above| above.join(".git").exists()).unwrap_or(dir);
    ask_git(&question, dir).iter().map(|file| root.join(file).to_string_lossy().into_owned()).collect()
}

/// Without the two settings, git could start a program that the repository names, or take the index's lock.
fn ask_git(question: &[&str], dir: &Path) -> Vec<String> {
    let mut git = Command::new("git");
    git.args(["--no-optional-locks", "-c", "core.fsmonitor=false"]).args(question).current_dir(dir);
    let answer = output_within(&mut git, PATIENCE).unwrap_or_default();
    answer.split_terminator('\0').take(MOST_FILES).map(str::to_owned).collect()
}
