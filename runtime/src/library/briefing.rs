//! What the agent is given at start-up in place of the slimmed documents.

use super::{Owner, Shelf};
use crate::document::Document;
use crate::lockfile::Rule;
use crate::{files, limits, tokens};

#[derive(Debug, Default)]
pub struct Briefing {
    /// What exists and where to read it.
    pub index: String,
    /// Each document's name and the part of it that no trigger would bring.
    pub remainders: Vec<(String, String)>,
    /// The estimated cost of the documents whole.
    pub avoided_tokens: u64,
}

/// With no lockfile, or a broken one, the remainders are simply the whole documents.
pub fn briefing(shelf: &Shelf, slimmed: &[String]) -> Option<Briefing> {
    if slimmed.is_empty() {
        return None;
    }
    let own = shelf.books.iter().filter(|book| book.owner == Owner::Repository);
    let rules: Vec<Rule> = own.flat_map(|book| book.rulebook.rules()).map(|(_, rule)| rule).collect();
    let mut briefing = Briefing::default();
    let mut names = Vec::new();
    for source in slimmed {
        let path = files::inside(&shelf.root, source);
        let Ok(text) = path.and_then(|path| files::read_text(&path, limits::DOCUMENT_BYTES)) else { continue };
        let document = Document::new(&text);
        let remainder = document.remainder(rules.iter().filter(|rule| rule.source == *source));
        briefing.avoided_tokens += tokens::estimate(&document.text(0..document.lines.len()));
        briefing.remainders.extend((!remainder.is_empty()).then(|| (source.clone(), remainder)));
        names.push(source.as_str());
    }
    briefing.index =
        format!("More rules arrive with the calls that they govern. To see them now, read: {}", names.join(", "));
    Some(briefing)
}
