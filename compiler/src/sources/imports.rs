//! `@path` imports, as Claude Code reads them.

use crate::passages::Markdown;
use nunchi_runtime::document::Document;
use nunchi_runtime::files;
use pulldown_cmark::{Event, Tag, TagEnd, TextMergeWithOffset};
use std::path::{Path, PathBuf};

pub struct Import {
    /// Counted from zero.
    pub line: usize,
    /// With its `@`.
    pub written: String,
    pub target: String,
}

/// Every `@word` that starts a run of text or follows white space, outside code.
pub(super) fn find(document: &Document) -> Vec<(usize, String)> {
    if !document.lines.iter().any(|line| line.text.contains('@')) {
        return Vec::new();
    }
    let markdown = Markdown::of(document);
    let mut found = Vec::new();
    let mut inert = 0;
    for (event, range) in TextMergeWithOffset::new(markdown.events()) {
        match event {
            Event::Start(Tag::CodeBlock(_) | Tag::Strikethrough) => inert += 1,
            Event::End(TagEnd::CodeBlock | TagEnd::Strikethrough) => inert -= 1,
            Event::Text(_) if inert == 0 && !markdown.text[..range.start].ends_with('\\') => {
                let text = markdown.text[range.clone()].replace("\\ ", "\0");
                let words = text.split_whitespace().filter(|word| is_import(word));
                let path = |word: &str| {
                    word.split('#')
                        .next()
                        .unwrap_or(word)
                        .trim_end_matches(['.', ',', ':', ';', '!', '?', ')', ']', '}', '/'])
                        .replace('\0', "\\ ")
                };
                found.extend(words.map(|word| (markdown.line_at(range.start), path(word))));
            }
            _ => {}
        }
    }
    found
}

fn is_import(word: &str) -> bool {
    word.strip_prefix('@')
        .is_some_and(|path| path.starts_with(|c: char| c.is_ascii_alphanumeric() || "._-~/".contains(c)))
}

/// Without a `home`, `~/` leads to a place that is sure to be outside.
pub(super) fn target(written: &str, folder: &Path, home: Option<&PathBuf>) -> PathBuf {
    let path = written[1..].replace("\\ ", " ");
    match path.strip_prefix("~/") {
        Some(rest) => files::resolve(home.map_or(Path::new("/~"), PathBuf::as_path), rest),
        None => files::resolve(folder, &path),
    }
}

/// The host also loads JSON and source files, but those hold no rules. `@scope/package` is a document only if it exists.
pub(super) fn is_document(written: &str, target: &Path) -> bool {
    match Path::new(written).extension().map(|extension| extension.to_string_lossy().to_lowercase()) {
        Some(extension) => matches!(extension.as_str(), "md" | "markdown" | "txt") && !target.is_dir(),
        None => target.is_file() && !written.ends_with("file") && !written.ends_with(".env"),
    }
}

pub(super) fn introduction(document: &Document, line: usize) -> String {
    let own: Vec<&str> = document.lines[line].text.split(' ').filter(|word| !word.contains('@')).collect();
    let heading = document.headings.iter().rfind(|heading| heading.line < line).and_then(|heading| heading.path.last());
    format!("{}: {}", heading.map_or("", String::as_str), own.join(" "))
}
