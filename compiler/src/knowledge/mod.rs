//! What nunchi knows of languages and tools. All of it is data; `docs/extending.md` describes the files.

mod catalogue;
#[cfg(test)]
mod examples;
mod lexicon;
mod phrases;

pub use catalogue::{Class, Concept, Facts, Topic};
pub use lexicon::{Cue, Meaning, Reach, Sense, lower};

use anyhow::{Context, Result};
use catalogue::Catalogue;
use lexicon::{Lexicon, Script};
use phrases::Phrases;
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
    signs: std::cell::OnceCell<Phrases>,
    lexicons: Vec<Lexicon>,
    by_spelling: HashMap<String, usize>,
    /// The lexicon that each marker belongs to.
    markers: HashMap<&'static str, usize>,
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
        let names = Phrases::new(names);
        let lexicons = data::LEXICONS
            .iter()
            .map(|(code, text)| serde_json::from_str(text).with_context(|| format!("in the lexicon {code}")));
        let lexicons: Vec<Lexicon> = lexicons.collect::<Result<_>>()?;
        let markers = lexicons
            .iter()
            .enumerate()
            .flat_map(|(index, lexicon)| lexicon.markers.iter().map(move |word| (*word, index)));
        let spellings = topics.iter().enumerate().flat_map(|(index, topic)| {
            topic.activity().into_iter().flat_map(|activity| &activity.spellings).map(move |span| (span.clone(), index))
        });
        let (markers, by_spelling) = (markers.collect(), spellings.collect());
        Ok(Self { facts, by_id, by_program, by_spelling, names, signs: Default::default(), markers, lexicons, topics })
    }

    pub fn topics(&self) -> &[Topic] {
        &self.topics
    }

    pub fn topic(&self, id: &str) -> Option<&Topic> {
        self.by_id.get(id).map(|index| &self.topics[*index])
    }

    /// The activity that a code span spells out whole.
    pub fn spelled(&self, span: &str) -> Option<&Topic> {
        self.by_spelling.get(span).map(|index| &self.topics[*index])
    }

    pub fn is_program(&self, name: &str) -> bool {
        self.by_program.contains_key(name)
    }

    /// The concepts that have one of their plain signs in this code.
    pub fn concepts_in(&self, code: &str) -> Vec<&Topic> {
        let signs = self.signs.get_or_init(|| {
            let signs = self.topics.iter().enumerate().flat_map(|(index, topic)| {
                let text = if let Class::Concept(concept) = &topic.class { concept.text.as_str() } else { "" };
                let plain = text
                    .split('|')
                    .filter(|sign| sign.len() > 4)
                    .map(|sign| sign.trim_end_matches(r"\(").trim_start_matches(r"\."));
                plain.map(move |sign| (sign, Sense::Topic(Some(index))))
            });
            Phrases::new(signs)
        });
        let topic = |(_, sense)| if let Sense::Topic(index) = sense { Some(&self.topics[index?]) } else { None };
        signs.find(code).into_iter().filter_map(topic).collect()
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
        phrases::leftmost_longest(candidates).into_iter().filter_map(found).collect()
    }

    /// Whether a text is in a language that has no lexicon, so that an exception in it would go unseen.
    pub fn is_foreign(&self, text: &str) -> bool {
        let letters = text.chars().filter(|c| c.is_alphabetic());
        let unknown = letters.clone().filter(|c| Script::of(*c).is_none()).count();
        let unknown_script = unknown > 3 && unknown * 5 > letters.count();
        let mut counts = vec![0; self.lexicons.len()];
        for lexicon in text.split(|c: char| !c.is_alphabetic()).filter_map(|word| self.markers.get(word)) {
            counts[*lexicon] += 1;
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
