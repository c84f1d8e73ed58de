//! `<!-- nunchi: ... -->`.

use super::{Correction, PATTERN_HELP, explain};
use crate::diagnostic::suggestion;
use crate::passages::{Form, Passage};
use crate::sources::Source;
use anyhow::Result;
use nunchi_runtime::document::{DIRECTIVE, Shape};
use nunchi_runtime::lockfile::Strength;
use std::ops::Range;
use toml::{Table, Value};

const SWITCHES: [&str; 4] = ["off", "always", "pin", "escalate"];
/// Keys that go into one trigger as they are.
const RAW: [&str; 10] =
    ["line", "prefix", "name", "code", "not_line", "not_prefix", "not_path", "not_name", "new", "at_least"];

pub struct Directive {
    pub line: usize,
    pub correction: Correction,
    /// It governs the passages that begin on these lines.
    reach: Range<usize>,
}

impl Directive {
    pub fn governs(&self, passage: &Passage) -> bool {
        passage.runs.iter().any(|run| self.reach.contains(&run.start))
    }
}

/// Those of a section come before those of its passages, so that the nearer one has the last word.
pub fn read(source: &Source, passages: &[Passage]) -> Result<Vec<Directive>> {
    let mut directives = Vec::new();
    for (line, comment) in source
        .document
        .lines
        .iter()
        .enumerate()
        .flat_map(|(index, line)| line.comments.iter().map(move |comment| (index, comment)))
    {
        let fail = |word: &str, message: &str, help: &str| source.file().error_on_line(line, word, message, help);
        let Some(words) = comment.strip_prefix(DIRECTIVE) else {
            let (name, rest) = comment.split_once([':', '：', ' ']).unwrap_or((comment, ""));
            let first = rest.trim_start_matches([' ', ':']).split([' ', '=']).next().unwrap_or_default();
            let is_keyword = SWITCHES.contains(&first) || Strength::named(first).is_some() || rest.contains('=');
            if strsim::damerau_levenshtein(&name.to_lowercase(), "nunchi") <= 1 && is_keyword {
                return Err(fail(
                    name,
                    "this looks like a directive, but is none",
                    "did you mean `<!-- nunchi: … -->`?",
                ));
            }
            continue;
        };
        let correction = parse(words).map_err(|(word, message, help)| fail(&word, &message, &help))?;
        let reach = reach(source, passages, line);
        let directive = Directive { line, correction, reach };
        if !passages.iter().any(|passage| directive.governs(passage)) {
            return Err(fail(
                "",
                "this directive governs no passage",
                "put it right above a passage, or at the end of a list item",
            ));
        }
        directives.push(directive);
    }
    directives.sort_by_key(|directive| std::cmp::Reverse(directive.reach.len()));
    Ok(directives)
}

fn reach(source: &Source, passages: &[Passage], line: usize) -> Range<usize> {
    let (lines, headings) = (&source.document.lines, &source.document.headings);
    let section = |heading: usize| {
        let own = headings.iter().find(|found| found.line == heading).map_or(0, |found| found.level);
        heading
            ..headings
                .iter()
                .find(|next| next.line > heading && next.level <= own)
                .map_or(lines.len(), |next| next.line)
    };
    let is_heading = |line: &usize| matches!(lines[*line].shape, Shape::Heading(_));
    let single = |passage: &Passage| passage.lines().start..passage.lines().start + 1;
    if is_heading(&line) {
        return section(line);
    }
    let whole = || passages.iter().filter(|passage| passage.form != Form::Comment);
    if lines[line].is_shown() {
        return whole().find(|passage| passage.lines().contains(&line)).map(single).unwrap_or_default();
    }
    let above = (0..line).rev().find(|above| lines[*above].is_shown() && lines[*above].shape != Shape::Rule);
    let next = (line..lines.len()).find(|below| lines[*below].shape != Shape::Hidden);
    let below = (line..lines.len()).find(|below| lines[*below].is_shown());
    let stands_alone = next.is_none_or(|next| lines[next].shape == Shape::Blank);
    let is_indented = source.text.lines().nth(line).is_some_and(|text| text.starts_with([' ', '\t']));
    let own_item = || whole().rfind(|passage| above.is_some_and(|above| passage.lines().contains(&above)));
    match (above, below) {
        (Some(above), _) if stands_alone && is_heading(&above) => section(above),
        (None, _) if stands_alone => 0..lines.len(),
        (Some(_), _)
            if is_indented
                && below.is_none_or(|below| lines[below].indent() == 0 || lines[below].shape != Shape::Item) =>
        {
            own_item().map(single).unwrap_or_default()
        }
        (_, Some(below)) if is_heading(&below) && !stands_alone => section(below),
        (_, Some(below)) if lines[below].shape == Shape::Row => below..below + 1,
        (_, below) => whole()
            .find(|passage| below.is_some_and(|below| passage.lines().contains(&below)))
            .map(single)
            .unwrap_or_default(),
    }
}

/// On error: the word to point at, the message and the help.
fn parse(text: &str) -> Result<Correction, (String, String, String)> {
    let (mut table, mut raw) = (Table::new(), Table::new());
    let mut rest = text.trim();
    if rest.is_empty() {
        return Err((
            String::new(),
            "this directive is empty".into(),
            "write `off`, a strength, or `key=value`".into(),
        ));
    }
    while !rest.is_empty() {
        let (key, after) =
            rest.split_at(rest.find(|c: char| c == '=' || c == ',' || c.is_whitespace()).unwrap_or(rest.len()));
        let Some(after) = after.trim_start().strip_prefix('=').map(str::trim_start) else {
            let word = key.to_lowercase();
            match word.trim_end_matches("-on") {
                "on" if table.contains_key("always") => {}
                switch if SWITCHES.contains(&switch) => drop(table.insert(switch.into(), true.into())),
                strength if Strength::named(strength).is_some() => {
                    drop(table.insert("strength".into(), strength.into()))
                }
                _ => {
                    let words = SWITCHES.into_iter().chain(Strength::STRONGEST_FIRST.map(Strength::name));
                    let help = suggestion(&word, words.clone()).unwrap_or_else(|| {
                        format!("expected `key=value` or one of: {}", words.collect::<Vec<_>>().join(", "))
                    });
                    return Err((key.into(), format!("unknown directive `{key}`"), help));
                }
            }
            rest = after.trim_start_matches([',', ' ']);
            continue;
        };
        let quote = [('"', '"'), ('\'', '\''), ('`', '`'), ('“', '”'), ('‘', '’')]
            .into_iter()
            .find(|(open, _)| after.starts_with(*open));
        let (value, after) = match quote {
            Some((open, close)) => after[open.len_utf8()..].split_once(close).ok_or_else(|| {
                (key.to_owned(), format!("the value of `{key}` has no closing quote"), format!("add {close}"))
            })?,
            None => after.split_once(' ').unwrap_or((after, "")),
        };
        let key = key.replace('-', "_");
        let target = if RAW.contains(&key.as_str()) { &mut raw } else { &mut table };
        let typed = match key.as_str() {
            "calls" | "at_least" | "new" => value.parse().unwrap_or_else(|_| value.into()),
            _ => Value::from(value),
        };
        let merged = match target.remove(&key) {
            Some(Value::Array(earlier)) => [earlier, vec![typed]].concat().into(),
            Some(earlier) => vec![earlier, typed].into(),
            None => typed,
        };
        target.insert(key, merged);
        rest = after.trim_start_matches([',', ' ']);
    }
    if !raw.is_empty() {
        raw.insert(
            "on".into(),
            table.remove("on").unwrap_or_else(|| if raw.contains_key("code") { "write" } else { "command" }.into()),
        );
        raw.extend(
            [("matching", "text"), ("lacking", "not_text")]
                .into_iter()
                .filter_map(|(from, to)| Some((to.to_owned(), table.remove(from)?))),
        );
        raw.extend(raw.contains_key("code").then(|| ("path".to_owned(), "{source}".into())));
        table.insert("triggers".into(), vec![raw].into());
    }
    let correction: Correction = table.try_into().map_err(|error: toml::de::Error| {
        let (message, help) = explain(error.message());
        (message.split('`').nth(1).unwrap_or_default().to_owned(), message, help)
    })?;
    match correction.bad_pattern() {
        Some((pattern, cause)) => Err((pattern.into(), format!("bad pattern: {cause}"), PATTERN_HELP.into())),
        None => Ok(correction),
    }
}
