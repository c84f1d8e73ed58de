//! What a name under a rule's `about` stands for. Such a match never denies, so a lockfile need not spell it out.

use super::{Kind, Trigger};

/// One `name<TAB>pattern` a line. The compiler's tests write it from the catalogue.
pub(crate) const PATTERNS: &str = include_str!("../../data/topics.tsv");

pub fn pattern(name: &str) -> Option<&'static str> {
    PATTERNS.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix('\t'))
}

/// Whether `about` can hold this path as it is: it is told from a topic by a dot or a slash, and is no glob.
pub fn is_plain_path(path: &str) -> bool {
    let is_plain = |c: char| c.is_alphanumeric() || "._-/".contains(c);
    path.contains(['.', '/']) && path.chars().all(is_plain) && !path.starts_with('/') && !path.contains("./")
}

/// How a topic shows in a call: in a file's path, in the words of a source file, or in a command.
pub fn triggers(topic: &str, is_named: impl Fn(&str) -> bool) -> Vec<Trigger> {
    let write = || Trigger::on(Kind::Write);
    if is_plain_path(topic) {
        let end = if topic.ends_with('/') { "" } else { "(/|$)" };
        return vec![Trigger { path: format!("(^|/){}{end}", topic.replace('.', r"\.")).into(), ..write() }];
    }
    let named = |ending: &str| is_named(&format!("{topic}{ending}")).then(|| format!("{{{topic}{ending}}}").into());
    let in_path = named("").map(|path| Trigger { path, ..write() });
    let in_words = named("-words").map(|text| Trigger { path: "{source}".into(), text, ..write() });
    let in_command = named("-command").map(|line| Trigger { line, ..Trigger::on(Kind::Command) });
    [in_path, in_words, in_command].into_iter().flatten().collect()
}
