//! Patterns for commands.

use super::{globs, text::escape};
use crate::knowledge::{Facts, Knowledge, Topic, Trait};
use crate::pipeline::binding::Command;
use nunchi_runtime::lockfile::{Kind, Trigger};

const ANY_ARGUMENTS: &str = "( .*)?";

pub(super) fn on_line(pattern: impl Into<String>) -> Trigger {
    Trigger { line: pattern.into().into(), ..Trigger::on(Kind::Command) }
}

/// Subcommands in order; options in any order and any cluster.
pub fn trigger(command: &Command, facts: &Facts) -> Trigger {
    let spelled = |name: &str, word: &str| match facts.aliases.get(name) {
        Some(aliases) => format!("({}|{})", escape(word), aliases.join("|")),
        None => argument(word),
    };
    let (program, words) = (command.program(), &command.words);
    let mut head = format!("^{}", spelled(program, program));
    let mut rest = words[1..].iter().peekable();
    if facts.script_runners.contains(&words[0]) && rest.peek().is_some_and(|word| !word.starts_with('-')) {
        rest.next_if(|word| *word == "run" && words.len() > 2);
        head += if facts.builtin_subcommands.contains(&words[..2].join(" ")) { "" } else { "( run)?" };
    }
    while let Some(word) = rest.next_if(|word| !word.starts_with('-')) {
        head += &format!(" {}", spelled(&format!("{program} {word}"), word));
    }
    let mut trigger = on_line(head + "( |$)");
    let has_clusters = !facts.single_dash.contains(&words[0]);
    let has_switches = facts.everyday.contains(&words[0]) || facts.script_runners.contains(&words[0]);
    while let Some(word) = rest.next() {
        let letters = word.strip_prefix('-').filter(|letters| letters.bytes().all(|byte| byte.is_ascii_alphabetic()));
        let may_take_value = !has_switches && word != "--" && (word.starts_with("--") || word.len() == "-n".len());
        match (rest.next_if(|next| may_take_value && word.starts_with('-') && !next.starts_with('-')), letters) {
            (Some(value), _) => trigger.line.add(format!(" {}[ =]?{}( |$)", escape(word), argument(value))),
            _ if word == "--" && rest.peek().is_some() => {}
            (None, Some(letters)) if has_clusters && letters.len() < 4 => {
                letters.chars().for_each(|letter| trigger.line.add(format!(" -[a-zA-Z]*{letter}[a-zA-Z]*( |$)")));
            }
            _ => trigger.line.add(option(word)),
        }
    }
    if command.wrapper().is_some() {
        trigger.prefix.add(prefix(&command.prefix));
    }
    trigger
}

pub(super) fn programs(names: &[String]) -> Trigger {
    on_line(format!("^({})( |$)", Vec::from_iter(names.iter().map(|name| escape(name))).join("|")))
}

pub(super) fn staging(path: &str, knowledge: &Knowledge) -> Trigger {
    let file = argument(path.trim_start_matches("./").trim_end_matches(['*', '/']));
    let is_ending = path.starts_with('.') && path.matches('.').count() > 1 || path.starts_with('*');
    let start = if is_ending { r"\S*" } else { r"(\S*/)?" };
    let end = if path.ends_with(['*', '/']) { "" } else { "(/| |$)" };
    let templates = knowledge.with(Trait::Template).filter_map(Topic::files).map(|files| files.replace('$', "( |$)"));
    Trigger { not_line: super::any_of(templates), ..on_line(format!("^git add{ANY_ARGUMENTS} {start}{file}{end}")) }
}

fn argument(word: &str) -> String {
    let unbraced = word.replace("${HOME}", "$HOME");
    let below_home = ["~", "$HOME"].iter().find_map(|home| unbraced.strip_prefix(home));
    match below_home.filter(|rest| rest.is_empty() || rest.starts_with('/')) {
        Some("" | "/") => r"(~|\$\{?HOME\}?)/?".into(),
        Some(rest) => format!(r"(~|\$\{{?HOME\}}?){}", argument(rest)),
        // `/*` is typed as it stands, while `*.log` is any such file.
        None if !word.contains(char::is_alphanumeric) => escape(word),
        None => escape(word).replace(r"\*", r"\S*"),
    }
}

pub(super) fn option(written: &str) -> String {
    format!("[ =]{}( |=|$)", argument(written.split(' ').next().unwrap_or(written)).replace('=', "[ =]"))
}

pub(super) fn prefix(words: &[String]) -> String {
    let word = |word: &String| if word.starts_with('-') { argument(word).replace('=', "[ =]") } else { argument(word) };
    let gap = |word: &String| if word.starts_with('-') && !word.contains('=') { "[ =]" } else { " " };
    let joined: String = words.iter().map(|own| word(own) + gap(own)).collect();
    format!("(^| ){}( |$)", joined.strip_suffix("[ =]").unwrap_or(joined.trim_end()))
}

/// An option, a command or a glob. A lone word may be a program or a folder, and counts as both.
pub(super) fn except(trigger: &mut Trigger, exception: &str, under: &str) {
    let first_word = exception.split(' ').next().unwrap_or_default();
    let is_glob = !exception.starts_with('-') && (first_word.contains(['/', '*', '\\']) || first_word == exception);
    let is_command = exception.contains(' ') || !exception.contains(['/', '*', '\\']);
    if is_glob {
        trigger.not_path.add(globs::setting(exception, under));
    }
    if trigger.on != Kind::Command {
        return;
    }
    if exception.starts_with('-') {
        trigger.not_line.add(in_order(exception.split_whitespace()).trim_start_matches(ANY_ARGUMENTS));
    } else if let Some(command) = Command::innermost(exception).filter(|_| is_command) {
        // In `CI=1 npm publish`, what makes the exception is in front.
        if command.wrapper().is_some() {
            trigger.not_prefix.add(prefix(&command.prefix));
        } else {
            let rest = in_order(command.words[1..].iter().map(String::as_str));
            trigger.not_line.add(format!("^{}{rest}", escape(command.program())));
        }
    }
}

/// These words in this order, with anything before an option.
fn in_order<'a>(words: impl Iterator<Item = &'a str>) -> String {
    let word = |word: &str| {
        let gap = if word.starts_with('-') { format!("{ANY_ARGUMENTS} ") } else { "[ =]".into() };
        format!("{gap}{}", argument(word).replace('=', "[ =]"))
    };
    words.map(word).collect::<String>() + "( |=|$)"
}
