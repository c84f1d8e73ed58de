//! Runs the passes in order: sources, passages, statements, bindings, rules.

pub mod binding;
pub mod corrections;
mod documents;
mod markdown;
mod passages;
pub mod rules;
pub mod sources;
mod statements;

pub use documents::Fate;

use crate::knowledge::{Facts, Knowledge, data};
use crate::pipeline::binding::patterns::Command;
use crate::pipeline::corrections::config::Config;
use crate::pipeline::rules::{Placed, conflicts};
use crate::pipeline::sources::{Source, Sources, personal};
use crate::project::Project;
use anyhow::{Result, bail};
use documents::Harvest;
use nunchi_runtime::lockfile::{Lockfile, PACK, Preamble};
use nunchi_runtime::{files, limits};
use std::path::PathBuf;

const MOST_PINS: usize = 12;

#[derive(Default)]
pub struct Compilation {
    pub lockfile: Lockfile,
    /// The lockfile as it is written.
    pub text: String,
    pub sources: Vec<Source>,
    /// One for each of the lockfile's rules, which these no longer hold.
    pub places: Vec<Placed>,
    pub fates: Vec<Fate>,
    pub warnings: Vec<String>,
}

/// The repository's lockfile: a function of its documents and `nunchi.toml` alone.
pub fn compile(project: &Project) -> Result<Compilation> {
    let config = Config::load(&project.root)?;
    let mut sources = sources::of_repository(&project.root, &config.selection()?)?;
    sources.warnings.extend(config.idle_includes(&sources.found));
    let mut compilation = run(sources, &config)?;
    // A whole document that a rule sends must be the repository's, and must be there.
    for rule in compilation.lockfile.rules.iter().filter(|rule| rule.text.is_empty()) {
        if let Err(error) =
            files::inside(&project.root, &rule.source).and_then(|path| files::read_text(&path, limits::DOCUMENT_BYTES))
        {
            compilation.warnings.push(format!("the rule {} cannot send {}: {error}", rule.id, rule.source));
        }
    }
    Ok(compilation)
}

/// This person's own documents, each with the place of its private lockfile. None where there is no such document.
pub fn compile_personal(project: &Project, shared: &Compilation) -> Result<[(PathBuf, Option<Compilation>); 2]> {
    let Project { root, places, .. } = project;
    let compile = |sources: Option<Sources>| sources.map(|sources| run(sources, &Config::default())).transpose();
    Ok([
        (places.local_lockfile(root), compile(personal::of_checkout(root, &shared.sources)?)?),
        (places.user_lockfile(), compile(personal::of_user(&places.home)?)?),
    ])
}

fn knowledge(config: &Config) -> Result<Knowledge> {
    let line = |command: &str, facts: &Facts| {
        Command::innermost(command).map_or("^$".into(), |command| command.trigger(facts).line.0.swap_remove(0))
    };
    let knowledge = Knowledge::load(&config.catalogue, line)?;
    config.check(&knowledge)?;
    Ok(knowledge)
}

fn run(sources: Sources, config: &Config) -> Result<Compilation> {
    let knowledge = knowledge(config)?;
    let packs = data::PACKS.iter().filter(|(name, _)| config.packs.iter().any(|pack| pack.get_ref() == name));
    let packs: Vec<Source> =
        packs.map(|(name, text)| Source::new(&format!("{PACK}{name}"), (*text).to_owned())).collect();
    let mut harvest = Harvest::default();
    for source in sources.all.iter().chain(&sources.again).chain(&packs) {
        harvest.add(source, &knowledge)?;
    }
    let Harvest { mut rules, fates, recommended, warnings, .. } = harvest;
    let mut warnings = [sources.warnings, warnings].concat();
    if rules.len() > limits::RULES {
        bail!("the documents make more than the limit of {} rules; `exclude` some in nunchi.toml", limits::RULES);
    }
    rules::disambiguate(&mut rules);
    rules::configure(&mut rules, config, &knowledge)?;
    warnings.extend(conflicts::resolve(&mut rules, &recommended, knowledge.named_patterns())?);
    if let Some(ceiling) = config.max_strength {
        rules.iter_mut().for_each(|placed| rules::cap(&mut placed.rule, ceiling));
    }
    let pins = rules.iter().filter(|placed| placed.rule.pin).count();
    warnings.extend(
        (pins > MOST_PINS).then(|| format!("{pins} passages are pinned; past {MOST_PINS}, each one counts for less")),
    );
    let preamble = Preamble { delivery: config.delivery.clone(), patterns: knowledge.named_patterns() };
    let lockfile =
        Lockfile { preamble, rules: rules.iter_mut().map(|placed| std::mem::take(&mut placed.rule)).collect() };
    Ok(Compilation { text: rules::render(&lockfile), lockfile, sources: sources.all, places: rules, fates, warnings })
}
