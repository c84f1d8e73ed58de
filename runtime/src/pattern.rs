//! Regular expressions, and the cheaper tests that stand in for them.
//!
//! Building a regex costs more than the rest of a hook's run, so each pattern is analysed once, into the cache.

use crate::limits;
use memchr::memmem;
use regex_automata::meta::{self, Regex};
use regex_automata::nfa::thompson::WhichCaptures;
use regex_syntax::ParserBuilder;
use regex_syntax::hir::{Class, Hir, HirKind, Look};
use serde::{Deserialize, Serialize};

const MOST_NEEDLES: usize = 160;

/// Classes are ASCII, so that `\b` holds between a Latin word and a Korean particle. Only a pattern
/// that cannot be read that way, such as `[가-힣]`, is read as Unicode.
pub fn parse(source: &str) -> Result<Hir, String> {
    if source.len() > limits::PATTERN_BYTES {
        return Err(format!("the pattern is longer than the limit of {} bytes", limits::PATTERN_BYTES));
    }
    let parse = |unicode| ParserBuilder::new().unicode(unicode).utf8(false).build().parse(source).map_err(Box::new);
    parse(false).or_else(|_| parse(true)).map_err(|error| match *error {
        regex_syntax::Error::Parse(error) => error.kind().to_string(),
        regex_syntax::Error::Translate(error) => error.kind().to_string(),
        error => error.to_string(),
    })
}

pub fn build(source: &str) -> Result<Regex, String> {
    build_for(source, usize::MAX)
}

/// A lazy DFA repays its set-up only on a long text.
pub(crate) fn build_for(source: &str, text_length: usize) -> Result<Regex, String> {
    let config = meta::Config::new()
        .utf8_empty(false)
        .auto_prefilter(false)
        .onepass(false)
        .dfa(false)
        .hybrid(text_length > 512)
        .pool_capacity(1)
        .which_captures(WhichCaptures::Implicit)
        .nfa_size_limit(Some(limits::COMPILED_PATTERN_BYTES));
    let built = meta::Builder::new().configure(config).build_from_hir(&parse(source)?);
    built.map_err(|_| "the pattern compiles to more than the limit of 1 MiB".to_owned())
}

/// Literals of which a match must hold at least one.
pub(crate) type AnyOf = Vec<Vec<u8>>;

/// Every match holds one literal of each set.
pub(crate) fn required_literals(hir: &Hir) -> Vec<AnyOf> {
    match hir.kind() {
        HirKind::Literal(literal) => vec![vec![literal.0.to_vec()]],
        HirKind::Capture(group) => required_literals(&group.sub),
        HirKind::Repetition(repeated) if repeated.min > 0 => required_literals(&repeated.sub),
        HirKind::Concat(parts) => parts.iter().flat_map(required_literals).collect(),
        HirKind::Alternation(branches) => {
            let best = |branch| required_literals(branch).into_iter().max_by_key(shortest);
            branches.iter().map(best).collect::<Option<Vec<AnyOf>>>().map(|sets| sets.concat()).into_iter().collect()
        }
        _ => Vec::new(),
    }
}

/// Whether every match is sure to hold this text.
pub fn always_holds(hir: &Hir, text: &str) -> bool {
    let holds = |literal: &Vec<u8>| memmem::find(literal, text.as_bytes()).is_some();
    required_literals(hir).iter().any(|set| set.iter().all(holds))
}

pub(crate) fn shortest(set: &AnyOf) -> usize {
    set.iter().map(Vec::len).min().unwrap_or(0)
}

/// One of the finitely many strings that a simple pattern matches, with its assertions by offset.
#[derive(Clone, Default)]
struct Needle {
    bytes: Vec<u8>,
    edges: Vec<[u8; 2]>,
}

const START: u8 = 0;
const END: u8 = 1;
const WORD: u8 = 2;

fn needles(hir: &Hir) -> Option<Vec<Needle>> {
    let text = |bytes: &[u8]| Needle { bytes: bytes.to_vec(), edges: Vec::new() };
    let edge = |edge| vec![Needle { bytes: Vec::new(), edges: vec![[0, edge]] }];
    let all = match hir.kind() {
        HirKind::Empty => vec![Needle::default()],
        HirKind::Literal(literal) => vec![text(&literal.0)],
        HirKind::Look(Look::Start) => edge(START),
        HirKind::Look(Look::End) => edge(END),
        HirKind::Look(Look::WordAscii) => edge(WORD),
        HirKind::Class(Class::Bytes(class)) if class.iter().map(|range| range.len()).sum::<usize>() <= 5 => {
            class.iter().flat_map(|range| range.start()..=range.end()).map(|byte| text(&[byte])).collect()
        }
        HirKind::Capture(group) => needles(&group.sub)?,
        HirKind::Repetition(repeated) if (repeated.min, repeated.max) == (0, Some(1)) => {
            [vec![Needle::default()], needles(&repeated.sub)?].concat()
        }
        HirKind::Alternation(branches) => branches.iter().map(needles).collect::<Option<Vec<_>>>()?.concat(),
        HirKind::Concat(parts) => parts.iter().try_fold(vec![Needle::default()], |heads, part| {
            let tails = needles(part).filter(|tails| heads.len() * tails.len() <= MOST_NEEDLES)?;
            heads
                .iter()
                .flat_map(|head| tails.iter().map(move |tail| head.followed_by(tail)))
                .collect::<Option<Vec<_>>>()
        })?,
        _ => return None,
    };
    (all.len() <= MOST_NEEDLES).then_some(all)
}

impl Needle {
    fn followed_by(&self, tail: &Self) -> Option<Self> {
        let mut joined = self.clone();
        for [offset, edge] in &tail.edges {
            joined.edges.push([offset.checked_add(self.bytes.len().try_into().ok()?)?, *edge]);
        }
        joined.bytes.extend(&tail.bytes);
        Some(joined)
    }
}

/// A pattern as the cache holds it.
#[derive(Serialize, Deserialize)]
pub(crate) enum Strategy<'a> {
    /// The pattern matches these strings and no others, so no regex is needed.
    Needles(#[serde(borrow)] Vec<(&'a [u8], &'a [u8])>),
    /// The regex is worth building only if each set has a literal in the text.
    Regex(#[serde(borrow)] Vec<Vec<&'a [u8]>>),
}

impl Strategy<'_> {
    pub(crate) fn analyse<T>(hir: &Hir, take: impl FnOnce(Strategy) -> T) -> T {
        match needles(hir) {
            Some(all) => take(Strategy::Needles(all.iter().map(|n| (&n.bytes[..], n.edges.as_flattened())).collect())),
            None => take(Strategy::Regex(
                required_literals(hir).iter().map(|set| set.iter().map(Vec::as_slice).collect()).collect(),
            )),
        }
    }

    /// The answer, where it can be had without the regex.
    pub(crate) fn decides(&self, text: &[u8]) -> Option<bool> {
        match self {
            Self::Needles(all) => Some(all.iter().any(|(bytes, edges)| occurs(bytes, edges, text))),
            Self::Regex(sets) => {
                let present = |set: &Vec<&[u8]>| set.iter().any(|literal| memmem::find(text, literal).is_some());
                (!sets.iter().all(present)).then_some(false)
            }
        }
    }
}

fn occurs(needle: &[u8], edges: &[u8], text: &[u8]) -> bool {
    let edges = edges.as_chunks::<2>().0;
    let is_word = |at: usize| text.get(at).is_some_and(|byte| byte.is_ascii_alphanumeric() || *byte == b'_');
    let fits = |start: usize| {
        edges.iter().all(|[offset, edge]| {
            let at = start + usize::from(*offset);
            match *edge {
                START => at == 0,
                END => at == text.len(),
                _ => is_word(at.wrapping_sub(1)) != is_word(at),
            }
        })
    };
    if edges.iter().any(|[_, edge]| *edge == START) {
        return text.starts_with(needle) && fits(0);
    }
    if edges.iter().any(|[_, edge]| *edge == END) {
        return text.ends_with(needle) && fits(text.len() - needle.len());
    }
    // Occurrences may overlap, which `find_iter` would miss.
    let mut from = 0;
    while let Some(found) = text.get(from..).and_then(|rest| memmem::find(rest, needle)) {
        if fits(from + found) {
            return true;
        }
        from += found + 1;
    }
    false
}
