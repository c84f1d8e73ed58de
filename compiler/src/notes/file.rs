//! Adds a note to a Markdown file or takes one out, and leaves every other byte as it is.

use crate::pipeline::sources::notebooks::{self, Noted};
use anyhow::{Context, Result, ensure};
use nunchi_runtime::document::{DIRECTIVE, Document, Shape};
use nunchi_runtime::notebook::BY_AGENT;
use nunchi_runtime::{files, limits};
use std::ops::Range;
use std::path::Path;

const HEADING: &str = "Notes";

/// One that is not there yet is a new file of notes.
pub fn read(path: &Path) -> Result<String> {
    if !path.exists() {
        return Ok(notebooks::opening());
    }
    let bytes =
        files::read_bytes(path, limits::DOCUMENT_BYTES).with_context(|| format!("cannot read {}", path.display()))?;
    String::from_utf8(bytes).ok().with_context(|| format!("{} is not UTF-8; save it as UTF-8", path.display()))
}

/// Under a heading of its own, since any other would narrow what the note is about. Gives the note's line too.
pub fn with_note(text: &str, note: &str, noted: Noted) -> Result<(String, usize)> {
    let end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let document = Document::new(text);
    let own = document.headings.iter().rfind(|heading| heading.path.last().is_some_and(|title| title == HEADING));
    let next = own.and_then(|own| document.headings.iter().find(|heading| heading.line > own.line));
    let section = &document.lines[..next.map_or(document.lines.len(), |next| next.line)];
    let last = section.iter().rposition(|line| line.shape != Shape::Blank);
    let lead = match (own, last.map(|last| section[last].shape)) {
        (None, _) => vec![String::new(), format!("## {HEADING}"), String::new()],
        (_, Some(Shape::Item)) => Vec::new(),
        _ => vec![String::new()],
    };
    let at = last.map_or(0, |last| last + 1);
    let mut lines = Vec::from_iter(text.split_inclusive('\n').map(str::to_owned));
    lines.last_mut().into_iter().filter(|last| !last.ends_with('\n')).for_each(|last| *last += end);
    let (line, at) = (at + lead.len(), at.min(lines.len()));
    lines.splice(at..at, lead.into_iter().chain([format!("- {note} {noted}")]).map(|line| line + end));
    let text = lines.concat();
    let is_seen =
        Document::new(&text).lines.get(line).is_some_and(|own| own.shape == Shape::Item && Noted::on(own).is_some());
    ensure!(is_seen, "the note would fall inside a comment or a code block that is never closed");
    Ok((text, line))
}

/// A directive on the line above goes too, or it would fall on the next note.
pub fn without(text: &str, lines: Range<usize>) -> String {
    let document = Document::new(text);
    let is_directive = |at: &usize| {
        document.lines.get(*at).is_some_and(|line| {
            line.shape == Shape::Hidden && line.comments.iter().any(|own| own.starts_with(DIRECTIVE))
        })
    };
    let gone = (0..lines.start).rev().take_while(is_directive).last().unwrap_or(lines.start)..lines.end;
    text.split_inclusive('\n').enumerate().filter(|(at, _)| !gone.contains(at)).map(|(_, line)| line).collect()
}

pub fn confirmed(text: &str, at: usize) -> String {
    let confirm = |(own, line): (usize, &str)| {
        if own == at { line.replace('\u{a0}', " ").replace(&format!(" {BY_AGENT} -->"), " -->") } else { line.into() }
    };
    text.split_inclusive('\n').enumerate().map(confirm).collect()
}
