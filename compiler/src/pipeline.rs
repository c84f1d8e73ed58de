//! Runs the passes in order: sources, passages, statements, bindings, rules.

use crate::binding::patterns::Command;
use crate::binding::{self, Rest};
use crate::corrections::config::Config;
use crate::corrections::{directive, legacy};
use crate::diagnostic::suggestion;
use crate::knowledge::{Facts, Knowledge, data};
use crate::passages::{self, Form};
use crate::project::Project;
use crate::rules::conflicts::{self, Recommendation};
use crate::rules::{self, Placed};
use crate::sources::{self, Audience, Entry, Loading, Selection, Source, Sources};
use crate::statements;
use anyhow::{Result, bail};
use nunchi_runtime::lockfile::{Lockfile, PACK, Preamble};
use nunchi_runtime::{files, limits};
use std::collections::HashSet;
use std::ops::Range;
use std::path::{Path, PathBuf};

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

/// What became of one passage.
pub struct Fate {
    pub source: String,
    pub lines: Range<usize>,
    pub text: String,
    /// Why it is no rule, if it is none.
    pub rest: Option<Rest>,
    /// The cue of a ban or an obligation that got no trigger of its own.
    pub unbound: Option<String>,
    /// The document in which the same passage came first.
    pub repeats: Option<String>,
}

/// The repository's lockfile: a function of its documents and `nunchi.toml` alone.
pub fn compile(project: &Project) -> Result<Compilation> {
    let config = Config::load(&project.root)?;
    let mut sources = sources::of_repository(&project.root, &config.selection()?)?;
    let names: Vec<&str> = sources.all.iter().map(|source| source.name.as_str()).collect();
    let idle: Vec<String> = config
        .idle_includes(&names)
        .map(|glob| format!("nunchi.toml includes `{glob}`, which matches no document"))
        .collect();
    sources.warnings.extend(idle);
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
pub fn compile_personal(project: &Project) -> Result<Vec<(PathBuf, Option<Compilation>)>> {
    let Project { root, places, .. } = project;
    let mut user = vec![".claude/CLAUDE.md".to_owned()];
    let folder = ignore::WalkBuilder::new(places.home.join(".claude/rules"))
        .standard_filters(false)
        .sort_by_file_name(Ord::cmp)
        .build();
    let in_folder =
        folder.flatten().filter_map(|entry| Some(files::slashes(entry.path().strip_prefix(&places.home).ok()?)));
    user.extend(in_folder.filter(|name| name.ends_with(".md")));
    let compile = |base: &Path, names: Vec<String>, audience| {
        let entry = |name| Entry { name, under: String::new(), loading: Loading::AtStart, hops: 4 };
        let entries: Vec<Entry> = names.into_iter().filter(|name| base.join(name).exists()).map(entry).collect();
        (!entries.is_empty())
            .then(|| run(sources::read(base, entries, audience, &Selection::default())?, &Config::default()))
            .transpose()
    };
    Ok(vec![
        (places.local_lockfile(root), compile(root, vec!["CLAUDE.local.md".into()], Audience::Local)?),
        (places.user_lockfile(), compile(&places.home, user, Audience::User)?),
    ])
}

fn knowledge(config: &Config) -> Result<Knowledge> {
    let line = |command: &str, facts: &Facts| {
        Command::innermost(command).map_or("^$".into(), |command| command.trigger(facts).line.0.swap_remove(0))
    };
    let knowledge = Knowledge::load(&config.catalogue, line)?;
    let is_activity = |id: &str| knowledge.topic(id).is_some_and(|topic| topic.activity().is_some());
    let unknown_word = config.catalogue.words.keys().find(|id| knowledge.topic(id).is_none());
    if let Some(id) = unknown_word.or(config.catalogue.commands.keys().find(|id| !is_activity(id))) {
        let help = suggestion(id, knowledge.topics().iter().map(|topic| topic.id.as_str()))
            .unwrap_or_else(|| "see docs/extending.md".into());
        return Err(config.error_at(0..0, id, &format!("the catalogue has no such entry as `{id}`"), &help));
    }
    Ok(knowledge)
}

fn run(sources: Sources, config: &Config) -> Result<Compilation> {
    let knowledge = knowledge(config)?;
    let packs = data::PACKS.iter().filter(|(name, _)| config.packs.iter().any(|pack| pack.get_ref() == name));
    let packs: Vec<Source> =
        packs.map(|(name, text)| Source::new(&format!("{PACK}{name}"), (*text).to_owned())).collect();
    let mut run = Run {
        knowledge: &knowledge,
        warnings: sources.warnings,
        rules: Vec::new(),
        fates: Vec::new(),
        recommended: Vec::new(),
        seen: Default::default(),
    };
    for source in sources.all.iter().chain(&packs) {
        run.document(source)?;
    }
    let Run { mut rules, fates, recommended, mut warnings, .. } = run;
    if rules.len() > limits::RULES {
        bail!("the documents make more than the limit of {} rules; `exclude` some in nunchi.toml", limits::RULES);
    }
    rules::name_uniquely(&mut rules);
    let own = rules::own_rules(config, &knowledge)?;
    // A hand-written rule takes the place of an inferred one with its id.
    rules.retain(|placed| !own.iter().any(|own| own.rule.id == placed.rule.id));
    rules.extend(own);
    rules::apply_corrections(&mut rules, config, &knowledge)?;
    warnings.extend(conflicts::resolve(&mut rules, &recommended, knowledge.named_patterns())?);
    if let Some(ceiling) = config.max_strength {
        for Placed { rule, .. } in &mut rules {
            if rule.strength > ceiling {
                rule.why += "; capped by max_strength in nunchi.toml";
            }
            (rule.strength, rule.slimmed) =
                (rule.strength.min(ceiling), rule.slimmed.filter(|strength| *strength <= ceiling));
        }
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

struct Run<'k> {
    knowledge: &'k Knowledge,
    rules: Vec<Placed>,
    fates: Vec<Fate>,
    recommended: Vec<Recommendation>,
    warnings: Vec<String>,
    /// Each passage so far, by its folder, heading and text, with its document.
    seen: std::collections::HashMap<(String, String, String), String>,
}

impl Run<'_> {
    fn document(&mut self, source: &Source) -> Result<()> {
        if legacy::is_legacy(source) {
            let rule = legacy::rule(source, self.knowledge, &mut self.warnings)?;
            self.rules.extend(rule.map(|rule| Placed { rule, is_corrected: true, ..Placed::default() }));
            return Ok(());
        }
        let passages = passages::cut(&source.document);
        let directives = directive::read(source, &passages)?;
        let first_rule = self.rules.len();
        let mut governed: Vec<HashSet<usize>> = vec![HashSet::new(); directives.len()];
        for (passage, said) in passages.iter().zip(statements::read(source, &passages, self.knowledge)) {
            let mut binding = binding::bind(&said, source, self.knowledge);
            let line = passage.lines().start;
            let recommend =
                |command| Recommendation { command, source: source.name.clone(), line, under: source.under.clone() };
            self.recommended.extend(std::mem::take(&mut binding.recommended).into_iter().map(recommend));
            let own: Vec<_> =
                directives.iter().zip(&mut governed).filter(|(directive, _)| directive.governs(passage)).collect();
            let own: Vec<_> = own.into_iter().map(|(directive, lines)| (lines.insert(line), directive).1).collect();
            let is_vague =
                binding.exact.is_empty() && binding.evidence.iter().all(|evidence| evidence == binding::ANY_EDIT);
            let unbound = binding.demand.clone().filter(|_| {
                is_vague && own.is_empty() && binding.rest != Rest::Conduct && passage.form != Form::LeadIn
            });
            let made = rules::of_passage(source, passage, binding, &own, &self.knowledge.facts)?;
            let text = source.document.text(passage.lines());
            let whole: String = passage.runs.iter().map(|run| source.document.text(run.clone())).collect();
            let subjects = made.iter().flatten().map(|placed| format!("{:?}", placed.rule.triggers)).collect();
            let repeats = match self.seen.entry((source.under.clone(), subjects, whole)) {
                std::collections::hash_map::Entry::Occupied(first) => {
                    Some(first.get().clone()).filter(|_| made.is_ok())
                }
                std::collections::hash_map::Entry::Vacant(place) => {
                    place.insert(source.name.clone());
                    None
                }
            };
            if passage.form != Form::Comment || made.is_ok() {
                self.fates.push(Fate {
                    source: source.name.clone(),
                    lines: passage.lines(),
                    text,
                    rest: made.as_ref().err().copied(),
                    unbound,
                    repeats: repeats.clone(),
                });
            }
            self.rules.extend(made.into_iter().flatten().filter(|_| repeats.is_none()));
        }
        for (directive, lines) in directives.iter().zip(governed) {
            let rules: Vec<_> = self.rules[first_rule..]
                .iter()
                .filter(|placed| lines.contains(&placed.line))
                .map(|placed| &placed.rule)
                .collect();
            let fail = |word: &str, message: &str, help: &str| {
                source.file().error_on_line(directive.line, word, message, help)
            };
            rules::check_examples(&directive.correction, &rules, self.knowledge, fail)?;
        }
        Ok(())
    }
}
