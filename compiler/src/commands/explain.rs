//! `nunchi explain`.

use super::Exit;
use crate::explain::{call, passage};
use crate::project::Project;
use crate::terminal;
use anyhow::Result;
use nunchi_runtime::action::{Action, Extent};
use nunchi_runtime::event::Body;
use nunchi_runtime::lockfile::Kind;

/// Show what a command or path would trigger, what became of a line, or why a rule is as it is
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  nunchi explain 'git push -f'                       A command
  nunchi explain src/app.ts --text 'console.log(x)'  A write, with the ranking of broad matches
  nunchi explain CLAUDE.md:12                        A line of a document
  nunchi explain git/force-push                      A rule")]
pub struct Args {
    /// A command, a path, FILE:LINE or a rule id
    #[arg(required = true, value_name = "WHAT")]
    words: Vec<String>,
    /// The text being written to the path
    #[arg(long, allow_hyphen_values = true)]
    text: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(project: &Project, args: &Args) -> Result<Exit> {
    let what = args.words.join(" ");
    let (lockfile, _) = project.lockfile()?;
    let is_path = |word: &str| project.dir.join(word).exists();
    let line = what.rsplit_once(':').and_then(|(file, line)| Some((file, line.parse::<usize>().ok()?)));
    let explanation = if let Some((file, line)) = line.filter(|(file, _)| is_path(file) || !file.contains(' ')) {
        passage::of_line(project, file, line)?
    } else if let Some(explanation) = passage::of_rule(project, &lockfile, &what, is_path(&what))? {
        explanation
    } else {
        let is_script = what.starts_with("./") && args.text.is_none();
        let names_file =
            args.text.is_some() || is_path(&what) || (!what.contains(' ') && what.contains(['/', '\\', '.']));
        let mut bodies = Vec::new();
        if names_file {
            let write = Action::edit(&project.dir, &what, "", args.text.as_deref().unwrap_or_default());
            bodies.push((Kind::Write, Body::Actions(vec![write])));
            let read = Action::on_file(Kind::Read, &project.dir, &what, Extent::Whole);
            bodies.extend(args.text.is_none().then(|| (Kind::Read, Body::Actions(vec![read]))));
        }
        if !names_file || is_script || (args.text.is_none() && !what.contains(['/', '.'])) {
            bodies.push((
                Kind::Command,
                Body::Script { text: what.clone(), dir: project.dir.clone(), background: false },
            ));
        }
        call::of_calls(project, &what, bodies)
    };
    if args.json {
        terminal::say_json(&explanation)?
    } else {
        explanation.print()
    }
    Ok(Exit::Fine)
}
