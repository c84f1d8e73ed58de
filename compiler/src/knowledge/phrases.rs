//! Finds a lexicon's words in a text.
//!
//! An automaton would take longer to build than a whole document takes to search, so words are kept in order and looked
//! up by their first bytes.

use super::cue::Sense;
use super::letters::Letters;
use std::cmp::Reverse;
use std::ops::Range;

#[derive(Clone, Copy, PartialEq)]
enum Edge {
    Word,
    /// `*`: the rest of the word goes with it.
    Open,
    Clause,
}

struct Phrase {
    literal: Box<str>,
    sense: Sense,
    edges: [Edge; 2],
}

pub(super) struct Phrases {
    all: Vec<Phrase>,
    /// Where the phrases with each first byte begin.
    starts: [usize; 257],
    /// Those that may begin inside a word.
    endings: Vec<Phrase>,
    word_letters: Letters,
}

impl Phrases {
    pub(super) fn new<'a>(words: impl IntoIterator<Item = (&'a str, Sense)>, word_letters: &Letters) -> Self {
        let edge = |c: Option<char>| match c {
            Some('*') => Edge::Open,
            Some('^' | '$') => Edge::Clause,
            _ => Edge::Word,
        };
        let phrases = words.into_iter().map(|(word, sense)| Phrase {
            literal: word.trim_start_matches(['^', '*']).trim_end_matches(['$', '*']).into(),
            sense,
            edges: [edge(word.chars().next()), edge(word.chars().next_back())],
        });
        let (endings, mut all): (Vec<_>, Vec<_>) =
            phrases.filter(|phrase| !phrase.literal.is_empty()).partition(|phrase| phrase.edges[0] == Edge::Open);
        all.sort_by(|a, b| a.literal.cmp(&b.literal));
        let starts =
            std::array::from_fn(|byte| all.partition_point(|phrase| usize::from(phrase.literal.as_bytes()[0]) < byte));
        Self { all, starts, endings, word_letters: word_letters.clone() }
    }

    pub(super) fn find(&self, text: &str) -> Vec<(Range<usize>, Sense)> {
        let mut found = Vec::new();
        let mut take = |start: usize, Phrase { literal, sense, edges: [left, right] }: &Phrase| {
            let end = start + literal.len();
            let before = self.margin(*left, literal.chars().next()?, text[..start].chars().rev())?;
            let after = self.margin(*right, literal.chars().next_back()?, text[end..].chars())?;
            found.push((start - before..end + after, *sense));
            Some(())
        };
        let mut in_word = false;
        for (start, c) in text.char_indices() {
            let is_inside = std::mem::replace(&mut in_word, self.word_letters.is_in_word(c)) && in_word;
            let first = usize::from(text.as_bytes()[start]);
            let mut candidates = &self.all[self.starts[first]..self.starts[first + 1]];
            if is_inside || candidates.is_empty() {
                continue;
            }
            for (depth, byte) in text[start..].bytes().enumerate() {
                let byte_of = |phrase: &Phrase| phrase.literal.as_bytes()[depth];
                if depth > 0 {
                    candidates = &candidates[candidates.partition_point(|phrase| byte_of(phrase) < byte)..];
                    candidates = &candidates[..candidates.partition_point(|phrase| byte_of(phrase) == byte)];
                }
                while let Some((whole, longer)) = candidates.split_first().filter(|(p, _)| p.literal.len() == depth + 1)
                {
                    take(start, whole);
                    candidates = longer;
                }
                if candidates.is_empty() {
                    break;
                }
            }
        }
        for phrase in self.endings.iter().filter(|phrase| text.contains(&*phrase.literal)) {
            for (start, _) in text.match_indices(&*phrase.literal) {
                take(start, phrase);
            }
        }
        found
    }

    /// How many more bytes belong to a match on one side, if it may end there at all.
    fn margin(&self, edge: Edge, own: char, beyond: impl Iterator<Item = char> + Clone) -> Option<usize> {
        let in_word = |c| self.word_letters.is_in_word(c);
        let mut next = beyond.clone();
        let (first, second) = (next.next(), next.next());
        let joined = first.is_some_and(in_word) || (matches!(first, Some('\'' | '’')) && second == Some('t'));
        match edge {
            Edge::Open => Some(beyond.take_while(|c| in_word(*c)).map(char::len_utf8).sum()),
            _ if in_word(own) && joined => None,
            Edge::Word => Some(0),
            Edge::Clause => {
                let ends_clause =
                    |c: &char| ".,;:!?()—–→。、，；：！？（）،؛؟۔।".contains(*c) || (*c == '-' && first == Some(' '));
                let mut rest = beyond.take_while(|c| !ends_clause(c));
                (!rest.any(|c| c.is_alphanumeric() || c == '`')).then_some(0)
            }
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
