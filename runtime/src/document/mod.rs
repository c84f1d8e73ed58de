//! A document as the hook sees it: lines and headings, with no Markdown parser.
//!
//! The compiler cuts passages from these same lines, so the two always agree on text and sections.

mod line;
mod remainder;

pub use line::{DIRECTIVE, Line, Shape};

use crate::lockfile::Rule;
use serde::{Deserialize, Serialize};
use std::ops::Range;

#[derive(Debug)]
pub struct Document {
    pub lines: Vec<Line>,
    pub headings: Vec<Heading>,
}

#[derive(Debug)]
pub struct Heading {
    pub line: usize,
    pub level: usize,
    /// This heading's title, after those of the headings above it. A lone top title is left out: it names the document.
    pub path: Vec<String>,
    pub title: String,
}

/// How a rule's span compares with its document now.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Freshness {
    #[default]
    Intact,
    /// The lines have changed, and their section stands in for them.
    Changed,
    /// Only the locked text is left.
    Gone,
}

impl Document {
    pub fn new(text: &str) -> Self {
        let lines = line::split(text);
        let levels = |line: &Line| if let Shape::Heading(level) = line.shape { Some(level) } else { None };
        let mut all = lines.iter().filter_map(levels);
        let titled = all.next() == Some(1) && all.all(|level| level > 1);
        let mut headings: Vec<Heading> = Vec::new();
        for (index, line) in lines.iter().enumerate() {
            let Some(level) = levels(line) else { continue };
            let title = line.text.trim_matches(['#', ' ']).to_owned();
            let parent = headings.iter().rev().find(|heading| heading.level < level);
            let mut path = parent.map(|parent| parent.path.clone()).unwrap_or_default();
            path.extend((level > 1 || !titled).then(|| title.clone()));
            headings.push(Heading { line: index, level, path, title });
        }
        Self { lines, headings }
    }

    /// The lines directly under each heading that has this path.
    fn bodies<'a>(&'a self, section: &'a [String]) -> impl Iterator<Item = Range<usize>> + 'a {
        let end = |next: usize| self.headings.get(next).map_or(self.lines.len(), |heading| heading.line);
        let headed = self.headings.iter().enumerate().filter(move |(_, heading)| heading.path == section);
        let headed = headed.map(move |(index, heading)| heading.line + 1..end(index + 1));
        section.is_empty().then(|| 0..end(0)).into_iter().chain(headed)
    }

    /// The lines as they are delivered.
    pub fn text(&self, lines: Range<usize>) -> String {
        join(self.lines[lines].iter())
    }

    /// Where each of the rule's runs stands, if all still do and the last has not been continued.
    pub fn locate(&self, rule: &Rule) -> Option<Vec<Range<usize>>> {
        if rule.text.is_empty() {
            return Some(std::iter::once(0..self.lines.len()).collect());
        }
        self.bodies(&rule.section).find_map(|body| {
            let shown: Vec<usize> = body.filter(|index| self.lines[*index].is_shown()).collect();
            let mut from = 0;
            let locate = |(number, run): (usize, &String)| {
                let wanted: Vec<&str> = run.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
                let start = (from..(shown.len() + 1).checked_sub(wanted.len().max(1))?).find(|&start| {
                    let found = &shown[start..start + wanted.len()];
                    found.iter().map(|index| self.lines[*index].text.trim()).eq(wanted.iter().copied())
                        && (number + 1 < rule.text.len() || !self.is_continued(found))
                })?;
                from = start + wanted.len().max(1);
                Some(shown[start]..shown[from - 1] + 1)
            };
            rule.text.iter().enumerate().map(locate).collect()
        })
    }

    /// A wrapped line or a new child below a rule can hold its exception.
    fn is_continued(&self, run: &[usize]) -> bool {
        let (Some(&first), Some(&last)) = (run.first(), run.last()) else { return false };
        let (first, last, Some(next)) = (&self.lines[first], &self.lines[last], self.lines.get(last + 1)) else {
            return false;
        };
        match (first.shape, last.shape, next.shape) {
            (_, Shape::Prose | Shape::Item, Shape::Prose) => !next.text.trim_start().starts_with(['>', '<']),
            (Shape::Item, Shape::Prose | Shape::Item, Shape::Item) => next.indent() >= first.indent() + 2,
            _ => false,
        }
    }

    /// The runs to send for a rule.
    pub fn passage(&self, rule: &Rule) -> (Vec<String>, Freshness) {
        if let Some(runs) = self.locate(rule) {
            return (runs.into_iter().map(|run| self.text(run)).collect(), Freshness::Intact);
        }
        let bodies: Vec<String> = self.bodies(&rule.section).map(|body| self.text(body)).collect();
        match bodies.iter().all(String::is_empty) {
            true => (rule.text.clone(), Freshness::Gone),
            false => (bodies, Freshness::Changed),
        }
    }
}

/// Without what is hidden, and with no more than one blank line in a row.
fn join<'a>(lines: impl Iterator<Item = &'a Line>) -> String {
    let mut text = String::new();
    for line in lines.filter(|line| line.shape != Shape::Hidden) {
        if line.shape != Shape::Blank || !(text.is_empty() || text.ends_with("\n\n")) {
            text.extend([&line.text, "\n"]);
        }
    }
    text.truncate(text.trim_end().len());
    text
}
