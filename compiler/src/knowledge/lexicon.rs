//! The words of one language, and how they are found in a text.

use super::cue::{Cue, Meaning, Reach, Sense};
use super::letters::Letters;
use super::phrases::Phrases;
use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::value::RawValue;
use std::cell::OnceCell;
use std::collections::{BTreeMap, HashMap};

/// Lower case that keeps every offset.
pub fn lower(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let small = |c: char| c.to_lowercase().next().filter(|small| small.len_utf8() == c.len_utf8());
    text.chars().map(|c| small(c).unwrap_or(c)).collect()
}

/// Its words are read only once a text needs them, which keeps `compile` quick.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Lexicon {
    pub letters: Letters,
    /// Whether its words stand apart, so that none is found inside another.
    spaced: bool,
    /// The lexicon whose letters it writes beside its own.
    borrows_from: Option<String>,
    #[serde(borrow)]
    pub markers: Vec<&'static str>,
    #[serde(borrow)]
    cue: Option<&'static RawValue>,
    #[serde(borrow)]
    topic: Option<&'static RawValue>,
    /// The letters of `borrows_from`.
    #[serde(skip)]
    pub borrowed: Option<Letters>,
    #[serde(skip)]
    lends: bool,
    /// The letters of all spaced lexicons, since a word in one script may stand in a text in another.
    #[serde(skip)]
    word_letters: Letters,
    #[serde(skip)]
    phrases: OnceCell<Option<Phrases>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(not(test), expect(dead_code, reason = "only the tests run the examples"))]
pub(super) struct Entry {
    pub means: Option<Meaning>,
    #[serde(default)]
    pub reach: Reach,
    pub words: Vec<String>,
    pub catches: Vec<String>,
    pub leaves: Vec<String>,
}

/// Reads the lexicons from their codes and JSON texts. Also returns the letters of those that are spaced.
pub(super) fn load(files: &[(&str, &'static str)]) -> Result<(Vec<Lexicon>, Letters)> {
    let all = files.iter().map(|(code, text)| serde_json::from_str(text).context(format!("in the lexicon {code}")));
    let mut all: Vec<Lexicon> = all.collect::<Result<_>>()?;
    let word_letters = Letters(all.iter().filter(|one| one.spaced).flat_map(|one| one.letters.0.clone()).collect());
    for index in 0..all.len() {
        all[index].word_letters = word_letters.clone();
        if let Some(name) = &all[index].borrows_from {
            let lender = files.iter().position(|(code, _)| code == name).context(format!("no lexicon {name}"))?;
            all[index].borrowed = Some(all[lender].letters.clone());
            all[lender].lends = true;
        }
    }
    Ok((all, word_letters))
}

impl Lexicon {
    pub(super) fn has_cues(&self) -> bool {
        self.cue.is_some()
    }

    pub(super) fn suits(&self, text: &str, is_borrowing: bool) -> bool {
        match self.borrowed {
            Some(_) => is_borrowing && !text.is_ascii(),
            None if self.lends && is_borrowing => false,
            // Latin words, and the signs such as ❌ that are listed with them, turn up in every language.
            None if self.letters.has('a') => self.has_cues(),
            None => self.letters.count_in(text) > 0,
        }
    }

    /// Its cues, and its topics by id.
    pub(super) fn entries(&self) -> Result<(Vec<Entry>, BTreeMap<String, Entry>)> {
        let cues = serde_json::from_str(self.cue.map_or("[]", RawValue::get))?;
        Ok((cues, serde_json::from_str(self.topic.map_or("{}", RawValue::get))?))
    }

    /// None only for a broken data file, which the tests rule out.
    pub(super) fn phrases(&self, ids: &HashMap<String, usize>) -> Option<&Phrases> {
        let build = || {
            let (cues, topics) = self.entries().ok()?;
            let cue = |entry: &Entry| Some(Sense::Cue(Cue { means: entry.means?, reach: entry.reach }));
            let cues = cues.iter().filter_map(|entry| Some((&entry.words, cue(entry)?)));
            let topics = topics.iter().map(|(id, entry)| (&entry.words, Sense::Topic(ids.get(id).copied())));
            let words = cues.chain(topics).flat_map(|(all, sense)| all.iter().map(move |word| (word.as_str(), sense)));
            Some(Phrases::new(words, &self.word_letters))
        };
        self.phrases.get_or_init(build).as_ref()
    }
}
