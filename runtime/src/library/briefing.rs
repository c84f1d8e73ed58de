//! What the agent is given at start-up in place of the slimmed documents.

use super::{Checkout, Owner};
use crate::document::Document;
use crate::lockfile::Rule;
use crate::{files, limits, tokens};
use std::collections::BTreeSet;
use std::path::Path;

const INDEX: &str = "More rules arrive with the calls that they govern. They are in: ";
const FILE_HEADER: &str = "<!-- Written by `nunchi slim`. Edit the documents, not this file. -->";
const STALE: &str = "The loaded copy of these documents is out of date. Where it differs, they are right: ";
const SECTIONS_NAMED: usize = 10;
const LONGEST_SECTION_NAMED: usize = 30;

#[derive(Debug, Default)]
pub struct Briefing {
    /// What exists and where to read it.
    pub index: String,
    /// Each document's name and the part of it that no trigger would bring.
    pub remainders: Vec<(String, String)>,
    /// The estimated cost of the documents whole.
    pub avoided_tokens: u64,
    /// Whether the host loads it from a file that no longer agrees with the documents.
    pub is_file_stale: bool,
}

impl Briefing {
    /// Takes in one document. `rules` are the whole lockfile's.
    pub fn add(&mut self, source: &str, document: &Document, rules: &[Rule]) {
        let own = || rules.iter().filter(|rule| rule.source == source);
        let remainder = document.remainder(own());
        self.avoided_tokens += tokens::estimate(&document.text(0..document.lines.len()));
        self.remainders.extend((!remainder.is_empty()).then(|| (source.to_owned(), remainder)));

        let mut sections: Vec<&str> = Vec::new();
        for title in own().filter(|rule| rule.slim).filter_map(|rule| rule.section.first()) {
            if title.chars().count() <= LONGEST_SECTION_NAMED && !sections.contains(&title.as_str()) {
                sections.push(title);
            }
        }
        if sections.len() > SECTIONS_NAMED {
            sections.splice(SECTIONS_NAMED.., ["…"]);
        }
        self.index.extend([if self.index.is_empty() { INDEX } else { "; " }, source]);
        if !sections.is_empty() {
            self.index += &format!(" ({})", sections.join(", "));
        }
    }

    /// As a rule file, for when it is too long for a reply.
    pub fn as_file(&self) -> String {
        let documents = self.remainders.iter().map(|(source, text)| format!("\n\n[{source}]\n\n{text}"));
        format!("{FILE_HEADER}\n\n{}{}\n", self.index, documents.collect::<String>())
    }

    /// Keeps only the paragraphs that the host does not load from that file.
    pub(super) fn without_file(&mut self, file: &str) {
        let now = self.as_file();
        let names = Vec::from_iter(self.remainders.iter().map(|(source, _)| source.as_str())).join(", ");
        let [loaded, current] = [file, &now].map(|text| BTreeSet::from_iter(text.trim_end().split("\n\n")));
        for (_, text) in &mut self.remainders {
            *text = Vec::from_iter(text.split("\n\n").filter(|paragraph| !loaded.contains(paragraph))).join("\n\n");
        }
        self.remainders.retain(|(_, text)| !text.is_empty());
        self.avoided_tokens = self.avoided_tokens.saturating_sub(tokens::estimate(file));
        self.is_file_stale = loaded != current;
        self.index = if self.is_file_stale { [STALE, &names].concat() } else { String::new() };
    }
}

/// With no lockfile, or a broken one, the remainders are simply the whole documents.
pub fn briefing(checkout: &Checkout, slimmed: &[String]) -> Option<Briefing> {
    if slimmed.is_empty() {
        return None;
    }
    let own = checkout.lockfiles.iter();
    let own = own.filter(|lockfile| lockfile.owner == Owner::Repository && lockfile.placement.home == checkout.root);
    let rules: Vec<Rule> = own.flat_map(|lockfile| lockfile.rulebook.rules()).map(|(_, rule)| rule).collect();
    let mut briefing = Briefing::default();
    let mut sources = slimmed.to_vec();
    for next in 0..limits::DOCUMENTS {
        let Some(source) = sources.get(next).cloned() else { break };
        let path = files::inside(&checkout.root, &source);
        let Ok(text) = path.and_then(|path| files::read_text(&path, limits::DOCUMENT_BYTES)) else { continue };
        let document = Document::new(&text);
        // A document that was imported since the slimming is given whole, since the host will not follow the import.
        briefing.add(&source, &document, if next < slimmed.len() { &rules } else { &[] });
        for import in document.mentions().filter_map(|written| prose_named(&checkout.root, &source, &written)) {
            if !sources.contains(&import) {
                sources.push(import);
            }
        }
    }
    Some(briefing).filter(|briefing| !briefing.index.is_empty())
}

fn prose_named(root: &Path, importer: &str, written: &str) -> Option<String> {
    let path = files::inside(root, Path::new(importer).parent()?.join(written)).ok()?;
    let name = files::slashes(path.strip_prefix(root.canonicalize().ok()?).ok()?);
    [".md", ".txt"].iter().any(|ending| name.ends_with(ending)).then_some(name)
}
