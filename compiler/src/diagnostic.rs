//! A mistake in a person's file: where it is, what is wrong, and how to fix it.

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use anyhow::anyhow;
use std::ops::Range;

/// A file's name and text, to point into.
#[derive(Clone, Copy)]
pub struct File<'a> {
    pub name: &'a str,
    pub text: &'a str,
}

impl File<'_> {
    pub fn error(self, span: Range<usize>, message: &str, help: &str) -> anyhow::Error {
        let snippet = Snippet::source(self.text).path(self.name).annotation(AnnotationKind::Primary.span(span));
        let report = Level::ERROR.no_name().primary_title(message).element(snippet);
        let report = report.elements((!help.is_empty()).then(|| Level::HELP.message(help)));
        anyhow!("{}", Renderer::plain().render(&[report]))
    }

    /// Points at `word` on a line that is counted from zero, or else at all of the line.
    pub fn error_on_line(self, line: usize, word: &str, message: &str, help: &str) -> anyhow::Error {
        let start: usize = self.text.split_inclusive('\n').take(line).map(str::len).sum();
        let text = self.text[start..].lines().next().unwrap_or_default();
        let found = text.rfind(word).filter(|_| !word.is_empty()).map_or(0..text.len(), |at| at..at + word.len());
        self.error(start + found.start..start + found.end, message, help)
    }
}

/// "did you mean …?" if one of the choices is close.
pub fn suggestion<'a>(word: &str, choices: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let scored = choices.into_iter().map(|choice| (strsim::jaro_winkler(word, choice), choice));
    let (_, best) = scored.filter(|(score, _)| *score > 0.75).max_by(|a, b| a.0.total_cmp(&b.0))?;
    Some(format!("did you mean `{best}`?"))
}
