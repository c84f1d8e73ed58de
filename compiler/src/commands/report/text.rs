//! The report for a terminal: the top of each table. The page and the JSON have the rest.

use super::Report;
use super::advice::FOR_NEVER_FIRED;
use super::figures::{number, several};
pub use super::statements::{CALLS, Headline, Tone};
pub use super::tables::LEDGER;
use crate::terminal::{BAD, FAINT, GOOD, STRONG, WARNING, paint, plain};
use unicode_width::UnicodeWidthStr;

const WIDTH: usize = 100;
const MOST_NAMED: usize = 20;

pub fn overview(report: &Report) -> String {
    if report.conversations.is_empty() {
        return nothing_logged(report);
    }
    sections([
        title("nunchi report", &report.subtitle()),
        headlines(&report.headlines()),
        lines(report.facts().iter().map(|fact| wrap(fact, ""))),
        report.rule_table(15).for_terminal(),
        advice(report),
        report.document_table(5).for_terminal(),
        report.host_table(5).for_terminal(),
        report.day_table(7).for_terminal(),
        report.conversation_table(5).for_terminal(),
        savings(report),
    ])
}

pub fn conversation(report: &Report) -> String {
    sections([
        title(report.last_session().unwrap_or_default(), &report.subtitle()),
        report.timeline_table(usize::MAX).for_terminal(),
        lines(report.facts().iter().map(|fact| wrap(fact, ""))),
        savings(report),
    ])
}

fn nothing_logged(report: &Report) -> String {
    let transcripts = report.without_hook.as_ref().map_or(0, Vec::len) as u64;
    let next = match (report.log.lines, report.rules.len() as u64) {
        (1.., _) => "Nothing was logged in that time.".to_owned(),
        (_, 0) => "Nothing is logged yet. `nunchi init` sets up the hook; `nunchi replay` needs no set-up.".to_owned(),
        (_, rules) => format!("Nothing is logged yet: {} never fired.", several(rules, "rule has", "rules have")),
    };
    let missed = format!(
        "{} ran without the hook; if any began after `nunchi init`, run `nunchi doctor`.",
        several(transcripts, "conversation", "conversations")
    );
    lines(std::iter::once(next).chain((transcripts > 0).then_some(missed)))
}

fn advice(report: &Report) -> String {
    let (pressing, silent) = report.advice_by_urgency();
    let corrections = pressing.iter().take(MOST_NAMED).map(|advice| {
        format!("{} {}.\n{}", paint(WARNING, &advice.rule), advice.evidence, wrap(advice.correction, "  "))
    });
    let never = (!silent.is_empty()).then(|| {
        let mut names =
            silent.iter().take(MOST_NAMED).map(|advice| advice.rule.as_str()).collect::<Vec<_>>().join(", ");
        if silent.len() > MOST_NAMED {
            names += &format!(" and {} more", silent.len() - MOST_NAMED);
        }
        let heading = paint(STRONG, format_args!("{} never fired", several(silent.len() as u64, "rule", "rules")));
        format!("{heading}\n{}\n{}", wrap(&names, "  "), paint(FAINT, wrap(FOR_NEVER_FIRED, "  ")))
    });
    sections([lines(corrections), never.unwrap_or_default()])
}

fn savings(report: &Report) -> String {
    let (saved, words) = report.verdict();
    let verdict = paint(if saved { GOOD } else { WARNING }, wrap(&words, ""));
    sections([report.ledger_table().for_terminal(), report.measured_table().for_terminal(), verdict])
}

pub fn title(title: &str, subtitle: &str) -> String {
    format!("{} {}", paint(STRONG, title), paint(FAINT, format_args!("· {subtitle}")))
}

pub fn headlines(all: &[Headline]) -> String {
    let width = all.iter().map(|line| number(line.value).len()).max().unwrap_or(0) + 2;
    lines(all.iter().map(|line| {
        let style = match line.tone {
            _ if line.value == 0 => STRONG,
            Tone::Stopped => BAD,
            Tone::Good => GOOD.bold(),
            Tone::Doubtful => WARNING.bold(),
        };
        format!("{} {}", paint(style, format_args!("{:>width$}", number(line.value))), line.label)
    }))
}

pub fn lines(lines: impl IntoIterator<Item = String>) -> String {
    Vec::from_iter(lines).join("\n")
}

pub fn sections(sections: impl IntoIterator<Item = String>) -> String {
    sections.into_iter().filter(|section| !section.is_empty()).collect::<Vec<_>>().join("\n\n")
}

/// Never breaks between backticks, so that a command or a directive can be copied.
pub fn wrap(text: &str, indent: &str) -> String {
    let mut in_code = false;
    let ends_word = |c: char| {
        in_code ^= c == '`';
        c == ' ' && !in_code
    };
    let mut wrapped: Vec<String> = Vec::new();
    for word in plain(text).replace('\n', " ").split(ends_word) {
        match wrapped.last_mut() {
            Some(line) if line.width() + word.width() < WIDTH => line.extend([" ", word]),
            _ => wrapped.push([indent, word].concat()),
        }
    }
    lines(wrapped)
}
