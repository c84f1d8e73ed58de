//! What the hook asks at the start of a conversation: does the lockfile lack a rule? Writes nothing.

use crate::commands::Exit;
use crate::pipeline;
use crate::project::Project;
use crate::terminal::{count, plain, say};
use anyhow::Result;
use nunchi_runtime::lockfile::{self, Role, Rule, VERSION};
use nunchi_runtime::places::LOCKFILE;
use std::collections::{HashMap, HashSet};

pub fn run(project: &Project) -> Result<Exit> {
    let (locked, _) = project.lockfile()?;
    let Ok(compilation) = pipeline::compile(project) else {
        say(format_args!("the documents do not compile, so {LOCKFILE} may lack rules; `nunchi compile` says why."));
        return Ok(Exit::Finding);
    };
    let by_id = HashMap::<_, _>::from_iter(locked.rules.iter().map(|rule| (&rule.id, rule)));
    let lines = HashSet::<_>::from_iter(locked.rules.iter().flat_map(|rule| &rule.text).flat_map(|run| run.lines()));
    // An earlier release bound passages otherwise, so only a ban or a duty that it has never seen is news.
    let is_lacking = |rule: &Rule| match locked.preamble.version < VERSION {
        true => {
            let own_line = rule.text.last().and_then(|run| run.lines().next());
            rule.role == Role::Violation && rule.has_document() && own_line.is_some_and(|line| !lines.contains(line))
        }
        false => by_id.get(&rule.id) != Some(&rule),
    };
    let lacking = Vec::from_iter(lockfile::read(&compilation.text).0.rules.into_iter().filter(is_lacking));
    if let Some(Rule { id, source, .. }) = lacking.iter().rev().max_by_key(|rule| rule.strength) {
        let (rules, such_as) = (count(lacking.len(), "rule"), if lacking.len() > 1 { " such as" } else { "" });
        say(plain(format!("{LOCKFILE} is out of date for {rules},{such_as} {id} in {source}; run `nunchi compile`.")));
    }
    Ok(Exit::finding_if(!lacking.is_empty()))
}
