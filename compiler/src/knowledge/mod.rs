//! What nunchi knows of languages and tools. All of it is data; `docs/extending.md` describes the files.

mod catalogue;
#[cfg(test)]
mod examples;
mod lexicon;

pub use catalogue::{Class, Concept, Facts, Topic};
pub use lexicon::{Cue, Meaning, Reach, Sense, lower};

use anyhow::{Context, Result};
use catalogue::Catalogue;
use lexicon::{Lexicon, Phrases, Script};
use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

pub(crate) mod data {
    include!(concat!(env!("OUT_DIR"), "/data.rs"));
}

/// A project's own additions, from `nunchi.toml`.
#[derive(Default, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Additions {
    pub programs: Vec<String>,
    /// More words for a topic, by its id.
    pub words: BTreeMap<String, Vec<String>>,
    /// More commands for an activity, by its id.
    pub commands: BTreeMap<String, Vec<String>>,
}

pub struct Knowledge {
    pub facts: Facts,
    topics: Vec<Topic>,
    by_id: HashMap<String, usize>,
    by_program: HashMap<String, Option<usize>>,
    /// The words that are the same in every language.
    names: Phrases,
    lexicons: Vec<Lexicon>,
}

/// A cue or topic, and where in a text its words stand.
pub struct Found<'k> {
    pub at: Range<usize>,
    pub what: Word<'k>,
}

#[derive(Clone, Copy)]
pub enum Word<'k> {
    Cue(Cue),
    Topic(&'k Topic),
}

impl Knowledge {
    pub fn load(additions: &Additions, command_pattern: impl Fn(&str, &Facts) -> String) -> Result<Self> {
        let Catalogue { mut topics, facts } = catalogue::load()?;
        let by_id: HashMap<_, _> = topics.iter().enumerate().map(|(index, topic)| (topic.id.clone(), index)).collect();
        let listed = facts.programs.iter().chain(&additions.programs).map(|name| (name.clone(), None));
        let mut by_program: HashMap<String, Option<usize>> = listed.collect();
        for (index, topic) in topics.iter_mut().enumerate() {
            topic.names.extend(additions.words.get(&topic.id).into_iter().flatten().map(|word| lower(word)));
            match &mut topic.class {
                Class::Tool(tool) => by_program.extend(tool.programs.iter().map(|name| (name.clone(), Some(index)))),
                Class::Activity(activity) => {
                    let own = additions.commands.get(&topic.id).into_iter().flatten();
                    activity.add_commands(own.map(|command| command_pattern(command, &facts)));
                    activity.name_commands(&topic.id);
                }
                _ => {}
            }
        }
        let names = topics
            .iter()
            .enumerate()
            .flat_map(|(index, topic)| topic.names.iter().map(move |name| (name.as_str(), Sense::Topic(Some(index)))));
        let names = Phrases::new(names)?;
        let lexicons = data::LEXICONS
            .iter()
            .map(|(code, text)| Lexicon::new(text).with_context(|| format!("in the lexicon {code}")));
        Ok(Self { facts, by_id, by_program, names, lexicons: lexicons.collect::<Result<_>>()?, topics })
    }

    pub fn topics(&self) -> &[Topic] {
        &self.topics
    }

    pub fn topic(&self, id: &str) -> Option<&Topic> {
        self.by_id.get(id).map(|index| &self.topics[*index])
    }

    pub fn is_program(&self, name: &str) -> bool {
        self.by_program.contains_key(name)
    }

    /// The concepts that have one of their plain signs in this code.
    pub fn concepts_in(&self, code: &str) -> Vec<&Topic> {
        let shows =
            |sign: &str| sign.len() > 4 && code.contains(sign.trim_end_matches(r"\(").trim_start_matches(r"\."));
        let is_shown =
            |topic: &&Topic| matches!(&topic.class, Class::Concept(concept) if concept.text.split('|').any(shows));
        if code.is_empty() { Vec::new() } else { self.topics.iter().filter(is_shown).collect() }
    }

    pub fn tool_run_by(&self, program: &str) -> Option<&Topic> {
        Some(&self.topics[(*self.by_program.get(program)?)?])
    }

    /// The named patterns of a lockfile. The set is fixed, so that two branches never both add one.
    pub fn named_patterns(&self) -> BTreeMap<String, String> {
        let named = |topic: &Topic| match &topic.class {
            Class::Kind(kind) if kind.named => Some((topic.id.clone(), kind.path.clone())),
            Class::Activity(activity) => Some((format!("{}-command", topic.id), activity.pattern.clone()?)),
            _ => None,
        };
        self.topics.iter().filter_map(named).collect()
    }

    /// The cues and topics in lower-case text. Japanese and Chinese share characters, so `japanese` says which Han text is.
    pub fn scan(&self, text: &str, japanese: bool) -> Vec<Found<'_>> {
        let japanese = japanese || text.chars().any(lexicon::is_kana);
        let mut candidates = self.names.find(text);
        for lexicon in self.lexicons.iter().filter(|lexicon| lexicon.suits(text, japanese)) {
            candidates.extend(lexicon.phrases(&self.by_id).map(|phrases| phrases.find(text)).unwrap_or_default());
        }
        let found = |(at, sense)| match sense {
            Sense::Cue(cue) => Some(Found { at, what: Word::Cue(cue) }),
            Sense::Topic(index) => Some(Found { at, what: Word::Topic(&self.topics[index?]) }),
        };
        lexicon::leftmost_longest(candidates).into_iter().filter_map(found).collect()
    }

    /// Whether a text is in a language that has no lexicon, so that an exception in it would go unseen.
    pub fn is_foreign(&self, text: &str) -> bool {
        let letters = text.chars().filter(|c| c.is_alphabetic());
        let unknown_script = letters.filter(|c| Script::of(*c).is_none()).count() > 3;
        let mut counts = vec![0; self.lexicons.len()];
        for word in text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()) {
            self.lexicons
                .iter()
                .zip(&mut counts)
                .for_each(|(lexicon, count)| *count += usize::from(lexicon.has_marker(word)));
        }
        let most = |known: bool| {
            self.lexicons.iter().zip(&counts).filter(|(l, _)| l.has_cues() == known).map(|(_, n)| *n).max()
        };
        unknown_script || most(false) > most(true).max(Some(1))
    }

    pub fn is_japanese(text: &str) -> bool {
        text.chars().filter(|c| lexicon::is_kana(*c)).count() * 5
            > text.chars().filter(|c| Script::of(*c) == Some(Script::Han)).count()
    }
}
