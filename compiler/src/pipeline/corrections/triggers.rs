//! The triggers that a correction names, and how it narrows others.

use super::Correction;
use crate::knowledge::Facts;
use crate::pipeline::binding::patterns::{self, Command};
use nunchi_runtime::lockfile::{Kind, Need, Patterns, Trigger};

const ANY_ARGUMENTS: &str = "( .*)?";

impl Correction {
    /// They take the place of the inferred ones.
    pub fn own_triggers(&self, facts: &Facts, under: &str) -> Vec<Trigger> {
        let commands = self.command.0.iter().filter_map(|written| Command::all(written).into_iter().next());
        let mut own: Vec<Trigger> = commands
            .map(|command| Trigger { prefix: prefix_of(&command).unwrap_or_default(), ..command.trigger(facts) })
            .collect();
        if !self.tool.is_empty() {
            let name = any(&self.tool, |name| format!("^{}$", patterns::escape(name).replace(r"\*", ".*")));
            own.push(Trigger { name, ..Trigger::on(Kind::Tool) });
        }
        if !self.read.is_empty() {
            own.push(Trigger { path: globs(&self.read, under), ..Trigger::on(Kind::Read) });
        }
        own.extend((self.calls > 0).then(|| Trigger { at_least: self.calls, ..Trigger::on(Kind::Calls) }));

        let mut text = any(&self.text, patterns::code);
        text.0.extend(self.matching.0.iter().cloned());
        let is_bare_text = !text.is_empty() && own.is_empty() && self.triggers.is_empty();
        let has_line = !self.line.is_empty() || !self.prefix.is_empty();
        let implied = [
            (Kind::Command, has_line),
            (Kind::Tool, !self.name.is_empty()),
            (Kind::Write, !self.path.is_empty() || !self.code.is_empty()),
            (Kind::Write, is_bare_text && !has_line && self.name.is_empty()),
        ];
        let implied = implied.into_iter().filter(|(_, is_meant)| *is_meant && self.on.is_none()).map(|(kind, _)| kind);
        for kind in self.on.into_iter().chain(implied) {
            // A second trigger of a kind that is already named would match every action of that kind.
            if own.iter().all(|trigger| trigger.on != kind) {
                own.push(Trigger::on(kind));
            }
        }
        own.iter_mut().for_each(|trigger| self.fill(trigger, &text, under));
        [self.triggers.clone(), own].concat()
    }

    /// Gives a trigger those of the named conditions that its kind of action has a field for.
    fn fill(&self, trigger: &mut Trigger, text: &Patterns, under: &str) {
        let kind = trigger.on;
        add(&mut trigger.line, &self.line, kind == Kind::Command);
        add(&mut trigger.prefix, &self.prefix, matches!(kind, Kind::Command | Kind::Brief));
        add(&mut trigger.name, &self.name, matches!(kind, Kind::Tool | Kind::Brief));
        add(&mut trigger.code, &self.code, kind == Kind::Write);
        add(&mut trigger.text, text, !matches!(kind, Kind::Read | Kind::Delete | Kind::Calls));
        add(&mut trigger.path, &globs(&self.path, under), kind == self.on.unwrap_or(Kind::Write));
        // Prose that mentions a banned word, such as the rule itself, is no use of it.
        if kind == Kind::Write && trigger.path.is_empty() && (self.on.is_none() || !self.code.is_empty()) {
            trigger.path = "{source}".into();
        }
    }

    pub(super) fn narrow(&self, trigger: &mut Trigger, under: &str) {
        add(&mut trigger.not_line, &self.not_line, trigger.on == Kind::Command);
        add(&mut trigger.not_prefix, &self.not_prefix, matches!(trigger.on, Kind::Command | Kind::Brief));
        add(&mut trigger.not_name, &self.not_name, matches!(trigger.on, Kind::Tool | Kind::Brief));
        add(&mut trigger.not_path, &self.not_path, true);
        add(&mut trigger.not_text, &self.lacking, true);
        trigger.new = self.new.filter(|_| trigger.on == Kind::Write).or(trigger.new);
        if self.at_least > 0 && matches!(trigger.on, Kind::Read | Kind::Calls) {
            trigger.at_least = self.at_least;
        }
        self.except.0.iter().for_each(|exception| except(trigger, exception, under));
    }
}

/// An option, a command or a glob. A lone word may be a program or a folder, and counts as both.
fn except(trigger: &mut Trigger, exception: &str, under: &str) {
    let first_word = exception.split(' ').next().unwrap_or_default();
    let is_glob = !exception.starts_with('-') && (first_word.contains(['/', '*', '\\']) || first_word == exception);
    let is_command = exception.contains(' ') || !exception.contains(['/', '*', '\\']);
    if is_glob {
        trigger.not_path.add(patterns::glob(exception, under));
    }
    if trigger.on != Kind::Command {
        return;
    }
    if exception.starts_with('-') {
        trigger.not_line.add(arguments(exception.split_whitespace()).trim_start_matches(ANY_ARGUMENTS));
    } else if let Some(command) = Command::innermost(exception).filter(|_| is_command) {
        match prefix_of(&command) {
            // In `CI=1 npm publish`, what makes the exception is in front.
            Some(prefix) => add(&mut trigger.not_prefix, &prefix, true),
            None => {
                let rest = arguments(command.words[1..].iter().map(String::as_str));
                trigger.not_line.add(format!("^{}{rest}", patterns::escape(command.program())));
            }
        }
    }
}

/// These words in this order, with anything before an option.
fn arguments<'a>(words: impl Iterator<Item = &'a str>) -> String {
    let word = |word: &str| {
        let gap = if word.starts_with('-') { format!("{ANY_ARGUMENTS} ") } else { "[ =]".into() };
        format!("{gap}{}", patterns::escape(word).replace(r"\*", r"\S*").replace('=', "[ =]"))
    };
    words.map(word).collect::<String>() + "( |=|$)"
}

/// The assignments and wrappers in front of a command, if it has any.
fn prefix_of(command: &Command) -> Option<Patterns> {
    let words: Vec<&str> = command.prefix.split_whitespace().filter(|word| !word.ends_with('/')).collect();
    command.wrapper().map(|_| format!("(^| ){}( |$)", patterns::escape(&words.join(" "))).into())
}

fn add(field: &mut Patterns, patterns: &Patterns, applies: bool) {
    patterns.0.iter().filter(|_| applies).for_each(|pattern| field.add(pattern));
}

/// One pattern that matches if any of the items does.
fn any(items: &Patterns, pattern: impl Fn(&str) -> String) -> Patterns {
    let branches: Vec<String> = items.0.iter().map(|item| pattern(item)).collect();
    Patterns((!branches.is_empty()).then(|| branches.join("|")).into_iter().collect())
}

pub(super) fn globs(written: &Patterns, under: &str) -> Patterns {
    any(written, |glob| patterns::glob(glob, under))
}

pub(super) fn is_command(need: &str) -> bool {
    !need.starts_with("read ") && !need.starts_with('^')
}

pub(super) fn need(written: &str, facts: &Facts) -> Need {
    let (name, by) = match written.strip_prefix("read ") {
        Some("it") => ("this file".to_owned(), None),
        Some(path) => {
            (format!("`{path}`"), Some(Trigger { path: patterns::path(path).into(), ..Trigger::on(Kind::Read) }))
        }
        None if is_command(written) => {
            (format!("`{written}`"), Command::innermost(written).map(|command| command.trigger(facts)))
        }
        None => ("a check".to_owned(), Some(Trigger { line: written.into(), ..Trigger::on(Kind::Command) })),
    };
    Need { name, by }
}
