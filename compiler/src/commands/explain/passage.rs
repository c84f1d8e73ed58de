//! What became of a line of a document, and why a rule is as it is.

use super::{Explained, Explanation};
use crate::pipeline::binding::Rest;
use crate::pipeline::{self, Compilation};
use crate::project::Project;
use crate::terminal::count;
use anyhow::{Context, Result, bail};
use nunchi_runtime::document::Shape;
use nunchi_runtime::files;
use nunchi_runtime::lockfile::{self, Lockfile};

/// None if `id` is no rule's and is not a slip for one either.
pub fn of_rule(project: &Project, lockfile: &Lockfile, id: &str, is_file: bool) -> Result<Option<Explanation>> {
    let private = [project.places.local_lockfile(&project.root), project.places.user_lockfile()];
    let private = private
        .iter()
        .filter_map(|path| std::fs::read_to_string(path).ok())
        .flat_map(|text| lockfile::read(&text).0.rules);
    let rules: Vec<_> = lockfile.rules.iter().cloned().chain(private).collect();
    if let Some(rule) = rules.iter().find(|rule| rule.id == id) {
        let summary = format!("{id} is a rule from {}.", rule.source);
        return Ok(Some(Explanation {
            summary,
            rules: vec![Explained::of(rule)],
            shows_triggers: true,
            ..Explanation::default()
        }));
    }
    let looks_like_id = !is_file && id.trim_end_matches('/').contains('/') && !id.contains(['.', ' ']);
    match rules.iter().find(|rule| looks_like_id && strsim::damerau_levenshtein(&rule.id, id) <= 2) {
        Some(close) => bail!("there is no rule `{id}`; did you mean `{}`?", close.id),
        None => Ok(None),
    }
}

pub fn of_line(project: &Project, file: &str, number: usize) -> Result<Explanation> {
    let path = files::resolve(&project.dir, file).canonicalize().with_context(|| format!("cannot read {file}"))?;
    let names = [(&project.root, ""), (&project.places.home, "~/")].map(|(base, start)| {
        base.canonicalize()
            .ok()
            .and_then(|base| Some(start.to_owned() + &files::slashes(path.strip_prefix(base).ok()?)))
    });
    let shared = pipeline::compile(project)?;
    let personal = pipeline::compile_personal(project, &shared)?.into_iter().filter_map(|(_, private)| private);
    let is_stale = project.lockfile()?.0 != shared.lockfile;
    for compilation in std::iter::once(shared).chain(personal) {
        if let Some(source) = compilation.sources.iter().find(|source| names.contains(&Some(source.name.clone()))) {
            let Some(line) = number.checked_sub(1).filter(|line| *line < source.document.lines.len()) else {
                bail!("{file} has {}", count(source.document.lines.len(), "line"));
            };
            let mut explanation = describe(&compilation, &source.name, line, source.document.lines[line].shape);
            let note = if is_stale {
                "\nThe lockfile is out of date; this is what `nunchi compile` would make of it."
            } else {
                ""
            };
            explanation.summary = format!("{}:{number} {}{note}", source.name, explanation.summary);
            return Ok(explanation);
        }
    }
    bail!("{file} is not among the compiled documents; import it with @, or name it under `include` in nunchi.toml")
}

fn describe(compilation: &Compilation, source: &str, line: usize, shape: Shape) -> Explanation {
    let fates: Vec<_> =
        compilation.fates.iter().filter(|fate| fate.source == source && fate.lines.contains(&line)).collect();
    let is_whole_file = compilation.fates.iter().all(|fate| fate.source != source);
    let is_here = |start: usize| is_whole_file || fates.iter().any(|fate| fate.lines.start == start);
    let made = compilation.rules().filter(|(rule, placed)| {
        (rule.source == source || (is_whole_file && rule.why.contains(source))) && is_here(placed.line)
    });
    let rules: Vec<Explained> = made.map(|(rule, _)| Explained::of(rule)).collect();
    let summary = match (fates.first(), shape) {
        _ if !rules.is_empty() => format!("is in a passage that became {}.", count(rules.len(), "rule")),
        (Some(fate), _) => match (fate.rest, &fate.repeats) {
            (_, Some(first)) => format!("repeats a passage of {first}, which is the one that counts."),
            (Some(Rest::Description), _) => {
                "is always-on guidance: it describes or lists, and has no cue of a rule.".into()
            }
            (Some(Rest::Conduct), _) => {
                "is always-on guidance: it is about how to talk to the person, which no call shows.".into()
            }
            (Some(Rest::NoAction), _) => {
                "is always-on guidance: it reads as a rule, but names no action. A directive can name one.".into()
            }
            (Some(Rest::Procedure), _) => {
                "is a step of a procedure, and a candidate for a skill. It stays always-on.".into()
            }
            (Some(Rest::KeptOn), _) => "is always-on guidance, by a directive.".into(),
            (Some(Rest::SwitchedOff), _) => "is switched off by a directive. It stays always-on.".into(),
            (None, None) => "became a rule that nunchi.toml switches off. It stays always-on.".into(),
        },
        (None, Shape::Heading(_)) => {
            "is a heading: it scopes the passages under it, and is named when they are sent.".into()
        }
        (None, Shape::Row) => "is a table's header, which is sent with each of its rows.".into(),
        (None, Shape::Hidden) => "is a comment or front matter, which is never sent.".into(),
        (None, _) => "holds no text of a passage.".into(),
    };
    Explanation { summary, rules, shows_triggers: true, ..Explanation::default() }
}
