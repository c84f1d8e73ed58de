//! The words of one language, and how they are found in a text.

use super::phrases::Phrases;
use anyhow::Result;
use serde::Deserialize;
use serde_json::value::RawValue;
use std::cell::OnceCell;
use std::collections::{BTreeMap, HashMap};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
#[rustfmt::skip]
pub enum Meaning {
    Prohibition, Discouragement, Contrast, Obligation, Advice, Only, Permission, Neutral, Exception, Consent, Without,
    Condition, Before, After, Within, Outside, Reason, Break,
    Use, Run, Edit, Create, Read, Delete,
    Manual, Bare, Generated, Pronoun,
    Imperative,
    Filler,
    Bans, Cautions, Good, Rules, Reference, Procedure, Scene,
}

impl Meaning {
    pub fn is_verb(self) -> bool {
        self.layer() == 1
    }

    pub(super) fn layer(self) -> u8 {
        use Meaning::*;
        match self {
            Use | Run | Edit | Create | Read | Delete => 1,
            Manual | Bare | Generated | Pronoun => 2,
            Imperative => 3,
            Filler => 4,
            Bans | Cautions | Good | Rules | Reference | Procedure | Scene => 5,
            _ => 0,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Reach {
    #[default]
    After,
    Before,
    Either,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cue {
    pub means: Meaning,
    pub reach: Reach,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sense {
    Cue(Cue),
    /// An index into the catalogue; none for a false friend.
    Topic(Option<usize>),
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Script {
    Latin,
    Hangul,
    Kana,
    Han,
}

impl Script {
    pub(super) fn of(c: char) -> Option<Self> {
        match c {
            'A'..='Z' | 'a'..='z' | 'À'..='Ö' | 'Ø'..='ö' | 'ø'..='ɏ' => Some(Self::Latin),
            'ㄱ'..='ㆎ' | '가'..='힣' => Some(Self::Hangul),
            'ぁ'..='ヿ' | '々' | 'ｦ'..='ﾟ' => Some(Self::Kana),
            '㐀'..='鿿' => Some(Self::Han),
            _ => None,
        }
    }
}

pub(super) fn is_kana(c: char) -> bool {
    Script::of(c) == Some(Script::Kana) && c != '・'
}

/// Lower case that keeps every offset.
pub fn lower(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    text.chars()
        .map(|c| c.to_lowercase().next().filter(|small| small.len_utf8() == c.len_utf8()).unwrap_or(c))
        .collect()
}

/// Its words are read only once a text needs them, which keeps `compile` quick.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Lexicon {
    script: Script,
    #[serde(borrow)]
    pub markers: Vec<&'static str>,
    #[serde(borrow)]
    cue: Option<&'static RawValue>,
    #[serde(borrow)]
    topic: Option<&'static RawValue>,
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

impl Lexicon {
    pub(super) fn has_cues(&self) -> bool {
        self.cue.is_some()
    }

    pub(super) fn suits(&self, text: &str, japanese: bool) -> bool {
        let has = |script| !text.is_ascii() && text.chars().any(|c| Script::of(c) == Some(script));
        match self.script {
            Script::Latin => self.has_cues(),
            Script::Hangul => has(Script::Hangul),
            Script::Kana => japanese && !text.is_ascii(),
            Script::Han => !japanese && has(Script::Han),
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
            let cues = cues
                .iter()
                .filter_map(|entry| Some((entry, Sense::Cue(Cue { means: entry.means?, reach: entry.reach }))));
            let topics = topics.iter().map(|(id, entry)| (entry, Sense::Topic(ids.get(id).copied())));
            let words = cues
                .chain(topics)
                .flat_map(|(entry, sense)| entry.words.iter().map(move |word| (word.as_str(), sense)));
            Some(Phrases::new(words))
        };
        self.phrases.get_or_init(build).as_ref()
    }
}
