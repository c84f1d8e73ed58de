//! The words of one language, and how they are found in a text.

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use anyhow::Result;
use serde::Deserialize;
use std::cell::OnceCell;
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
#[rustfmt::skip]
pub enum Meaning {
    Prohibition, Discouragement, Contrast, Obligation, Advice, Only, Permission, Neutral, Exception, Consent, Without,
    Condition, Before, After, Within, Outside, Reason, Break,
    Use, Run, Edit, Create, Read, Delete,
    Manual, Bare, Generated,
    Imperative,
    Filler,
    Bans, Cautions, Good, Rules, Reference, Procedure,
}

impl Meaning {
    pub fn is_verb(self) -> bool {
        self.layer() == 1
    }

    fn layer(self) -> u8 {
        use Meaning::*;
        match self {
            Use | Run | Edit | Create | Read | Delete => 1,
            Manual | Bare | Generated => 2,
            Imperative => 3,
            Filler => 4,
            Bans | Cautions | Good | Rules | Reference | Procedure => 5,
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
    text.chars()
        .map(|c| c.to_lowercase().next().filter(|small| small.len_utf8() == c.len_utf8()).unwrap_or(c))
        .collect()
}

#[derive(Deserialize)]
struct Head {
    script: Script,
    #[serde(default)]
    markers: HashSet<String>,
}

#[derive(Deserialize)]
pub(super) struct Body {
    #[serde(default)]
    pub cue: Vec<Entry>,
    #[serde(default)]
    pub topic: BTreeMap<String, Entry>,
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

/// Its words are read only once a text needs them, which keeps `compile` quick.
pub(super) struct Lexicon {
    head: Head,
    body: &'static str,
    phrases: OnceCell<Option<Phrases>>,
}

impl Lexicon {
    pub(super) fn new(text: &'static str) -> Result<Self> {
        let (head, body) = text.split_at(text.find("\n[").unwrap_or(text.len()));
        Ok(Self { head: toml::from_str(head)?, body, phrases: OnceCell::new() })
    }

    pub(super) fn has_marker(&self, word: &str) -> bool {
        self.head.markers.contains(word)
    }

    pub(super) fn has_cues(&self) -> bool {
        !self.body.is_empty()
    }

    pub(super) fn suits(&self, text: &str, japanese: bool) -> bool {
        let has = |script| !text.is_ascii() && text.chars().any(|c| Script::of(c) == Some(script));
        match self.head.script {
            Script::Latin => self.has_cues(),
            Script::Hangul => has(Script::Hangul),
            Script::Kana => japanese && !text.is_ascii(),
            Script::Han => !japanese && has(Script::Han),
        }
    }

    pub(super) fn body(&self) -> Result<Body> {
        Ok(toml::from_str(self.body)?)
    }

    /// None only for a broken data file, which the tests rule out.
    pub(super) fn phrases(&self, topics: &HashMap<String, usize>) -> Option<&Phrases> {
        let build = || {
            let body = self.body().ok()?;
            let cues = body
                .cue
                .iter()
                .filter_map(|entry| Some((entry, Sense::Cue(Cue { means: entry.means?, reach: entry.reach }))));
            let topics = body.topic.iter().map(|(id, entry)| (entry, Sense::Topic(topics.get(id).copied())));
            Phrases::new(
                cues.chain(topics)
                    .flat_map(|(entry, sense)| entry.words.iter().map(move |word| (word.as_str(), sense))),
            )
            .ok()
        };
        self.phrases.get_or_init(build).as_ref()
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Edge {
    Word,
    /// `*`: the rest of the word goes with it.
    Open,
    Clause,
}

pub(super) struct Phrases {
    automaton: AhoCorasick,
    senses: Vec<(Sense, [Edge; 2])>,
}

fn is_latin_word(c: char) -> bool {
    c.is_ascii_digit() || c == '_' || Script::of(c) == Some(Script::Latin)
}

impl Phrases {
    pub(super) fn new<'a>(words: impl Iterator<Item = (&'a str, Sense)>) -> Result<Self> {
        let (mut literals, mut senses) = (Vec::new(), Vec::new());
        for (word, sense) in words {
            let edge = |c: Option<char>| match c {
                Some('*') => Edge::Open,
                Some('^' | '$') => Edge::Clause,
                _ => Edge::Word,
            };
            let literal = word.trim_start_matches(['^', '*']).trim_end_matches(['$', '*']);
            if !literal.is_empty() {
                literals.push(literal);
                senses.push((sense, [edge(word.chars().next()), edge(word.chars().next_back())]));
            }
        }
        let automaton = AhoCorasick::builder()
            .kind(Some(AhoCorasickKind::NoncontiguousNFA))
            .prefilter(false)
            .dense_depth(1)
            .build(literals)?;
        Ok(Self { automaton, senses })
    }

    pub(super) fn find(&self, text: &str) -> Vec<(Range<usize>, Sense)> {
        let found = self.automaton.find_overlapping_iter(text).filter_map(|found| {
            let (sense, [left, right]) = self.senses[found.pattern()];
            let phrase = &text[found.range()];
            let before = margin(left, phrase.chars().next()?, text[..found.start()].chars().rev())?;
            let after = margin(right, phrase.chars().next_back()?, text[found.end()..].chars())?;
            Some((found.start() - before..found.end() + after, sense))
        });
        found.collect()
    }
}

/// How many more bytes belong to a match on one side, if it may end there at all.
fn margin(edge: Edge, own: char, beyond: impl Iterator<Item = char> + Clone) -> Option<usize> {
    let mut next = beyond.clone();
    let (first, second) = (next.next(), next.next());
    let joined = first.is_some_and(is_latin_word) || (matches!(first, Some('\'' | '’')) && second == Some('t'));
    match edge {
        Edge::Open => Some(beyond.take_while(|c| is_latin_word(*c)).map(char::len_utf8).sum()),
        _ if is_latin_word(own) && joined => None,
        Edge::Word => Some(0),
        Edge::Clause => {
            let ends_clause =
                |c: &char| ".,;:!?()—–→。、，；：！？（）".contains(*c) || (*c == '-' && first == Some(' '));
            let mut rest = beyond.take_while(|c| !ends_clause(c));
            (!rest.any(|c| c.is_alphanumeric() || c == '`')).then_some(0)
        }
    }
}

/// Within each layer, keeps the matches that no earlier or longer one overlaps. One phrase may have several topics.
pub(super) fn leftmost_longest(mut found: Vec<(Range<usize>, Sense)>) -> Vec<(Range<usize>, Sense)> {
    found.sort_by_key(|(at, _)| (at.start, Reverse(at.end)));
    found.dedup();
    let mut taken: [Range<usize>; 7] = Default::default();
    found.retain(|(at, sense)| {
        let layer = match sense {
            Sense::Cue(cue) => usize::from(cue.means.layer()),
            Sense::Topic(_) => 6,
        };
        let free = at.start >= taken[layer].end || (layer > 0 && *at == taken[layer]);
        if free {
            taken[layer] = at.clone();
        }
        free
    });
    found
}
