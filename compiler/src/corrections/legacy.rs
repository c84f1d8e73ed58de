//! The rule files of the Python plugin: one rule a file, with its trigger in the front matter.

use crate::diagnostic::suggestion;
use crate::sources::Source;
use anyhow::Result;
use nunchi_runtime::lockfile::{Kind, Patterns, Rule, Strength, Trigger};
use nunchi_runtime::pattern;

const KEYS: [&str; 9] = [
    "name",
    "trigger",
    "trigger.tool",
    "trigger.pattern",
    "trigger.field",
    "trigger.path",
    "source",
    "strength",
    "enabled",
];

pub fn is_legacy(source: &Source) -> bool {
    source.front_matter.fields().iter().any(|field| field.key.starts_with("trigger."))
}

/// None if the rule is switched off. A pattern that cannot be carried over exactly costs the rule its block, with a warning.
pub fn rule(
    source: &Source,
    knowledge: &crate::knowledge::Knowledge,
    warnings: &mut Vec<String>,
) -> Result<Option<Rule>> {
    let field = |key| source.front_matter.get(key);
    let value = |key| field(key).map_or("", |field| field.value.as_str());
    let fail = |key, message: &str, help: &str| {
        source.file().error_on_line(field(key).map_or(0, |field| field.line), value(key), message, help)
    };
    for unknown in source.front_matter.fields().iter().filter(|field| !KEYS.contains(&field.key.as_str())) {
        if let Some(close) = KEYS.iter().find(|key| strsim::damerau_levenshtein(key, &unknown.key) <= 2) {
            return Err(source.file().error_on_line(
                unknown.line,
                "",
                &format!("unknown key `{}`", unknown.key),
                &format!("did you mean `{close}`?"),
            ));
        }
    }
    if matches!(value("enabled").to_lowercase().as_str(), "false" | "no" | "off") {
        return Ok(None);
    }
    let mut strength = match value("strength") {
        "" => Strength::RequireRead,
        name => Strength::named(name).ok_or_else(|| {
            let help = suggestion(name, Strength::STRONGEST_FIRST.map(Strength::name))
                .unwrap_or_else(|| "use block, require-read or inject".into());
            fail("strength", &format!("unknown strength `{name}`"), &help)
        })?,
    };
    if value("trigger.tool").is_empty() {
        return Err(fail("trigger", "this trigger names no tool", "add `tool: Bash` or another tool"));
    }
    let mut translate = |key| -> Result<Translation> {
        let translation = translate(value(key))
            .map_err(|cause| fail(key, &format!("bad pattern: {cause}"), "patterns use Rust's regex syntax"))?;
        if !translation.is_exact {
            warnings.push(format!(
                "{}: its look-around or back-reference is only approximated, so the rule reminds and does not block",
                source.name
            ));
            strength = strength.min(Strength::RequireRead);
        }
        Ok(translation)
    };
    let (main, path) = (translate("trigger.pattern")?, translate("trigger.path")?);
    let triggers = value("trigger.tool").split(['|', ',']).flat_map(|tool| {
        triggers(tool.trim(), value("trigger.field"), &main, &path, &|word| knowledge.is_program(word))
    });
    let mut triggers: Vec<Trigger> = triggers.collect();
    triggers.dedup();
    let stem = source.name.rsplit('/').next().unwrap_or_default().trim_end_matches(".md");
    Ok(Some(Rule {
        id: Some(value("name")).filter(|name| !name.is_empty()).unwrap_or(stem).replace(' ', "-"),
        source: Some(value("source").trim_start_matches("./"))
            .filter(|name| !name.is_empty())
            .unwrap_or(&source.name)
            .to_owned(),
        strength,
        why: format!("the trigger in {}", source.name),
        under: source.under.clone(),
        slimmed: Some(strength.min(Strength::RequireRead)),
        triggers,
        ..Rule::default()
    }))
}

fn triggers(
    tool: &str,
    field: &str,
    main: &Translation,
    path: &Translation,
    is_program: &dyn Fn(&str) -> bool,
) -> Vec<Trigger> {
    let (kind, name) = match tool {
        "Bash" => (Kind::Command, ""),
        "Edit" | "Write" | "MultiEdit" | "NotebookEdit" => (Kind::Write, ""),
        "Read" => (Kind::Read, ""),
        "Agent" | "Task" => (Kind::Brief, ""),
        "Grep" | "Glob" => (Kind::Tool, "search"),
        "WebSearch" => (Kind::Tool, "web-search"),
        "WebFetch" => (Kind::Tool, "web-fetch"),
        "Skill" => (Kind::Tool, "skill"),
        other => (Kind::Tool, other),
    };
    let mut base = Trigger { path: path.as_path().must, not_path: path.as_path().must_not, ..Trigger::on(kind) };
    base.name.0.extend((!name.is_empty()).then(|| format!("^{}$", regex_syntax::escape(name))));
    let in_text = Trigger { text: main.must.clone(), not_text: main.must_not.clone(), ..base.clone() };
    match (kind, field) {
        // The plugin searched the raw command, so its pattern may be about the command, its wrappers or its message.
        (Kind::Command, _) => {
            let command = Trigger { not_line: main.must_not.clone(), ..Trigger::on(kind) };
            let in_line = Trigger { line: main.must.clone(), ..command.clone() };
            let in_prefix = Trigger { prefix: main.must.clone(), ..command.clone() };
            let in_message =
                Trigger { line: "^(git (commit|tag)|gh|glab) ".into(), text: main.must.clone(), ..command };
            match main
                .must
                .0
                .iter()
                .flat_map(|pattern| pattern.split(|c: char| !c.is_alphanumeric()))
                .any(|word| is_program(word.trim_start_matches('b')) || is_program(word))
            {
                true => vec![in_line],
                false => vec![in_line, in_prefix, in_message],
            }
        }
        (Kind::Write | Kind::Read, "" | "file_path" | "notebook_path") => {
            base.path.0.extend(main.as_path().must.0);
            base.not_path.0.extend(main.as_path().must_not.0);
            vec![base]
        }
        (Kind::Brief, "subagent_type") => {
            vec![Trigger { name: main.must.clone(), not_name: main.must_not.clone(), ..base }]
        }
        _ => vec![in_text],
    }
}

struct Translation {
    must: Patterns,
    must_not: Patterns,
    is_exact: bool,
}

impl Translation {
    /// The plugin saw absolute paths, so a leading slash meant the start of any folder.
    fn as_path(&self) -> Self {
        let relative = |patterns: &Patterns| {
            let starts = |pattern: &String| {
                ["/", r"\/", ".*/", "^.*/"]
                    .iter()
                    .find_map(|start| pattern.strip_prefix(start))
                    .map_or(pattern.clone(), |rest| format!("(^|/){rest}"))
            };
            Patterns(patterns.0.iter().map(starts).collect())
        };
        Self { must: relative(&self.must), must_not: relative(&self.must_not), is_exact: self.is_exact }
    }
}

/// Look-around becomes an exclusion: `a(?!b)c` is `ac` except where there is `ab`.
fn translate(python: &str) -> Result<Translation, String> {
    let mut rest = python.replace(r"\Z", r"\z");
    let mut translation = Translation { must: Patterns::default(), must_not: Patterns::default(), is_exact: true };
    while let Some((start, opener)) =
        ["(?!", "(?<!", "(?=", "(?<="].into_iter().filter_map(|opener| Some((rest.find(opener)?, opener))).min()
    {
        let end = group_end(&rest, start).ok_or("unclosed group")?;
        let (before, inner, after) = (&rest[..start], &rest[start + opener.len()..end], &rest[end + 1..]);
        let in_place =
            if opener.contains('<') { format!("(?:{inner}){after}") } else { format!("{before}(?:{inner})") };
        let remainder =
            if opener == "(?<=" { format!("{before}(?:{inner}){after}") } else { format!("{before}{after}") };
        match (pattern::parse(&in_place).is_ok(), opener) {
            (_, "(?<=") => {}
            (true, "(?=") => translation.must.add(in_place),
            (true, _) => translation.must_not.add(in_place),
            (false, _) => translation.is_exact = false,
        }
        rest = remainder;
    }
    for reference in (1..=9).map(|number| format!(r"\{number}")) {
        translation.is_exact &= !rest.contains(&reference);
        rest = rest.replace(&reference, ".*");
    }
    // Python takes a brace that opens no repetition literally.
    if pattern::parse(&rest).is_err() {
        rest = rest.replace(r"\{", "{").replace('{', r"\{");
    }
    pattern::build(&rest)?;
    translation.must.0.extend((!rest.is_empty()).then_some(rest));
    Ok(translation)
}

fn group_end(pattern: &str, start: usize) -> Option<usize> {
    let (mut depth, mut escaped, mut in_class) = (0, false, false);
    let closes = |(_, c): &(usize, char)| {
        match c {
            _ if std::mem::take(&mut escaped) => {}
            '\\' => escaped = true,
            '[' | ']' => in_class = *c == '[',
            '(' if !in_class => depth += 1,
            ')' if !in_class => depth -= 1,
            _ => {}
        }
        depth == 0
    };
    pattern[start..].char_indices().find(closes).map(|(at, _)| start + at)
}
