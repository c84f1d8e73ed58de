//! A mistake in a person's file: where it is, what is wrong, and how to fix it.

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use anyhow::anyhow;
use std::fmt;
use std::ops::Range;

/// What is wrong, before it is known where.
pub struct Mistake {
    /// What to point at, if it can be found.
    pub word: String,
    pub message: String,
    help: String,
}

impl Mistake {
    pub fn new(word: &str, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { word: word.to_owned(), message: message.into(), help: help.into() }
    }
}

impl fmt::Display for Mistake {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}; {}", self.message, self.help)
    }
}

/// A file's name and text, to point into.
#[derive(Clone, Copy)]
pub struct File<'a> {
    pub name: &'a str,
    pub text: &'a str,
}

impl File<'_> {
    pub fn error(self, span: Range<usize>, mistake: Mistake) -> anyhow::Error {
        let snippet = Snippet::source(self.text).path(self.name).annotation(AnnotationKind::Primary.span(span));
        let report = Level::ERROR.no_name().primary_title(&mistake.message).element(snippet);
        anyhow!("{}", Renderer::plain().render(&[report.element(Level::HELP.message(&mistake.help))]))
    }

    /// Points at the mistake's word on a line that is counted from zero, or else at all of the line.
    pub fn error_on_line(self, line: usize, mistake: Mistake) -> anyhow::Error {
        let start: usize = self.text.split_inclusive('\n').take(line).map(str::len).sum();
        let text = self.text[start..].lines().next().unwrap_or_default();
        self.error_at_word(text.rfind(&mistake.word), start..start + text.len(), mistake)
    }

    /// Points at the mistake's word where it first stands from the start of `span`, or else at the span.
    pub fn error_from(self, span: Range<usize>, mistake: Mistake) -> anyhow::Error {
        self.error_at_word(self.text[span.start..].find(&mistake.word), span, mistake)
    }

    fn error_at_word(self, offset: Option<usize>, span: Range<usize>, mistake: Mistake) -> anyhow::Error {
        match (offset, mistake.word.len()) {
            (Some(at), length @ 1..) => self.error(span.start + at..span.start + at + length, mistake),
            _ => self.error(span, mistake),
        }
    }
}

/// "did you mean …?" if one of the choices is close.
pub fn suggestion<'a>(word: &str, choices: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let word = word.to_lowercase();
    let scored = choices.into_iter().map(|choice| (strsim::jaro_winkler(&word, choice), choice));
    let (_, best) = scored.filter(|(score, _)| *score > 0.75).max_by(|a, b| a.0.total_cmp(&b.0))?;
    Some(format!("did you mean `{best}`?"))
}
