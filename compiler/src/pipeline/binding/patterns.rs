//! Code spans as regular expressions. A document's text is always escaped, so it cannot change a pattern's meaning.

use crate::knowledge::Facts;
use nunchi_runtime::action::Action;
use nunchi_runtime::lockfile::{Kind, Trigger};
use nunchi_runtime::shell::{self, MASK};

/// Stands for `<file>`, `[args]` and `...` while a command is parsed.
const HOLE: &str = "%hole%";
/// More than this is prose or a whole program, and makes no pattern.
const LONGEST_SPAN: usize = 200;

/// Like `regex::escape`, without the backslashes that only matter inside a class.
pub fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars().take(LONGEST_SPAN) {
        escaped.extend(r"\.+*?()|[]{}^$".contains(c).then_some('\\'));
        escaped.push(c);
    }
    escaped
}

/// A command of a document, read by the hook's own parser.
pub struct Command {
    pub words: Vec<String>,
    pub prefix: String,
    pub only_looks: bool,
    /// Whether the document wrote more than the pattern can hold: a placeholder, a message, or a pipeline.
    pub is_partial: bool,
}

impl Command {
    /// Every command in the span, wrappers before what they wrap.
    pub fn all(span: &str) -> Vec<Self> {
        let is_hole = |word: &str| {
            (word.contains(['<', '…']) || word.starts_with('{')) && word != "<" && !word.starts_with("<<")
                || word.starts_with('[')
                || word == "..."
                || word == "*"
        };
        let mut inside = false;
        let mut words = Vec::new();
        for word in span.split_whitespace().take(40) {
            words.extend((!inside).then_some(if is_hole(word) { HOLE } else { word }));
            inside = (inside || word.starts_with(['<', '[']) && word.len() > 2 && !word.starts_with("<<"))
                && !word.contains(['>', ']']);
        }
        let actions = shell::actions(&words.join(" "), "/".as_ref(), None).unwrap_or_default();
        let is_compound = span.contains(['|', '&', ';']);
        let command = |action: Action| {
            let words =
                action.line.split(' ').filter(|word| ![HOLE, MASK, "--"].contains(word) && !word.starts_with('$'));
            let words: Vec<String> = words.map(str::to_owned).collect();
            let is_partial = is_compound
                || action.line.split(' ').nth(1) == Some(HOLE)
                || (words.len() < action.line.split(' ').count() && !words.iter().any(|word| word.starts_with('-')));
            Self { is_partial, words, prefix: action.prefix, only_looks: action.only_looks }
        };
        let commands = actions.into_iter().filter(|action| action.kind == Kind::Command).map(command);
        commands
            .filter(|command| command.words.first().is_some_and(|program| !["cd", ":", ""].contains(&program.as_str())))
            .collect()
    }

    /// What the span comes down to: `pytest` for `uv run pytest`.
    pub fn innermost(span: &str) -> Option<Self> {
        Self::all(span).pop()
    }

    pub fn program(&self) -> &str {
        &self.words[0]
    }

    pub fn options(&self) -> impl Iterator<Item = &String> {
        self.words.iter().filter(|word| word.starts_with('-'))
    }

    /// Its assignments and wrappers, without a folder or a pipe.
    pub fn wrapper(&self) -> Option<String> {
        let word = self.prefix.split(' ').find(|word| word.contains(char::is_alphabetic) && !word.ends_with('/'))?;
        Some(word.split_inclusive('=').next().unwrap_or(word).to_owned())
    }

    /// The program and its subcommands, without options or files.
    pub fn base(&self, facts: &Facts) -> Self {
        let is_subcommand =
            |word: &&String| word.starts_with(|c: char| c.is_ascii_alphabetic()) && !word.contains(['/', '.', '=']);
        let runs_script =
            facts.script_runners.contains(&self.words[0]) && self.words.get(1).is_some_and(|word| word == "run");
        let mut words = vec![self.words[0].clone()];
        words.extend(self.words[1..].iter().take_while(is_subcommand).take(2 + usize::from(runs_script)).cloned());
        words.extend(
            self.words
                .get(1)
                .filter(|script| {
                    words.len() == 1 && !script.starts_with('-') && script.contains('.') && script.len() > 3
                })
                .cloned(),
        );
        Self { words, prefix: String::new(), only_looks: self.only_looks, is_partial: false }
    }

    /// Subcommands in order; options in any order and any cluster.
    pub fn trigger(&self, facts: &Facts) -> Trigger {
        let spelled = |words: &[String]| match facts.aliases.get(&words.join(" ")) {
            Some(aliases) => format!("({}|{})", escape(&words[words.len() - 1]), aliases.join("|")),
            None => argument(&words[words.len() - 1]),
        };
        let mut head = format!("^{}", spelled(&self.words[..1]));
        let mut rest = self.words[1..].iter().peekable();
        if facts.script_runners.iter().any(|runner| runner == self.program())
            && self.words.len() > 1
            && !self.words[1].starts_with('-')
        {
            rest.next_if(|word| *word == "run" && self.words.len() > 2);
            head += if facts.builtin_subcommands.contains(&self.words[..2].join(" ")) { "" } else { "( run)?" };
        }
        while let Some(word) = rest.next_if(|word| !word.starts_with('-')) {
            head += &format!(" {}", spelled(&[self.words[0].clone(), word.clone()]));
        }
        let mut trigger = Trigger { line: (head + "( |$)").into(), ..Trigger::on(Kind::Command) };
        for word in rest {
            match word
                .strip_prefix('-')
                .filter(|letters| letters.len() < 4 && letters.bytes().all(|b| b.is_ascii_alphabetic()))
            {
                Some(letters) => {
                    letters.chars().for_each(|letter| trigger.line.add(format!(" -[a-zA-Z]*{letter}[a-zA-Z]*( |$)")))
                }
                None => trigger.line.add(option(word)),
            }
        }
        trigger
    }
}

/// A call of any of these programs.
pub fn programs<'a>(names: impl IntoIterator<Item = &'a String>) -> Trigger {
    let names: Vec<String> = names.into_iter().map(|name| escape(name)).collect();
    Trigger { line: format!("^({})( |$)", names.join("|")).into(), ..Trigger::on(Kind::Command) }
}

pub fn tool(name: &str) -> Trigger {
    Trigger { name: format!("^{}", escape(name).replace(r"\*", ".*")).into(), ..Trigger::on(Kind::Tool) }
}

/// A command that adds the package, with any package manager.
pub fn installation(package: &str) -> String {
    format!(r"^(npm|pnpm|yarn|bun|pip3?|uv|uv pip|poetry|cargo) (add|install|i)( .*)? {}([ @=]|$)", escape(package))
}

fn argument(word: &str) -> String {
    escape(word).replace(r"\*", r"\S*")
}

pub fn option(word: &str) -> String {
    let word = word.split(' ').next().unwrap_or(word);
    format!("[ =]{}( |=|$)", argument(word).replace('=', "[ =]"))
}

/// A path as prose names it: anywhere in the tree, with all that is below it.
pub fn path(written: &str) -> String {
    match written.strip_prefix("~/") {
        Some(rest) => format!("^/.*/{}", glob_body(rest)),
        None if written.starts_with('/') => format!("^/?{}", glob_body(&written[1..])),
        None => format!(
            "(^|/){}",
            glob_body(written.trim_start_matches("../").trim_start_matches("./").trim_start_matches("**/"))
        ),
    }
}

/// A glob as a setting names it: from `under`, unless it has no folder at all.
pub fn glob(written: &str, under: &str) -> String {
    let written = written.replace('\\', "/");
    match written.trim_end_matches('/').contains('/') && !written.starts_with(['~', '*']) {
        true if written.starts_with('/') => path(&written),
        true => format!("^{}{}", escape(under), glob_body(written.trim_start_matches("./"))),
        false => path(&written),
    }
}

fn glob_body(glob: &str) -> String {
    let glob = glob.replace('\\', "/");
    let mut rest = glob.trim_end_matches("/...").trim_end_matches("**/*").trim_end_matches("**");
    let is_folder = rest.ends_with('/');
    let mut pattern = String::new();
    while let Some(c) = rest.chars().next().filter(|_| pattern.len() < 2 * LONGEST_SPAN) {
        let closed = |close| rest.find(close).filter(|end| !rest[..*end].contains('/') || close == '}');
        let (piece, length) = match (c, closed('}'), closed('>')) {
            _ if rest.starts_with("**/") => ("(.*/)?".to_owned(), 3),
            _ if rest.starts_with("**") => (".*".to_owned(), 2),
            ('*', ..) => ("[^/]*".to_owned(), 1),
            ('?', ..) => ("[^/]".to_owned(), 1),
            ('{', Some(end), _) if rest[..end].contains(',') => (
                format!(
                    "({})",
                    rest[1..end]
                        .split(',')
                        .map(|part| escape(part.trim()).replace(r"\*", "[^/]*"))
                        .collect::<Vec<_>>()
                        .join("|")
                ),
                end + 1,
            ),
            ('{', Some(end), _) | ('<', _, Some(end)) => ("[^/]+".to_owned(), end + 1),
            _ => (escape(&c.to_string()), c.len_utf8()),
        };
        pattern += &piece;
        rest = &rest[length..];
    }
    let is_file = glob.rsplit('/').next().is_some_and(|name| name.contains('.') && !name.starts_with('.'));
    pattern
        + if is_folder {
            ""
        } else if is_file {
            "$"
        } else {
            "(/|$)"
        }
}

/// An identifier or a piece of code, wherever it is used.
pub fn code(written: &str) -> String {
    let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let written = written.trim().trim_end_matches(';');
    // `print()` and `print(...)` mean any call, and `Optional[T]` any type.
    let call = ["()", "(...)", "(…)"].iter().find_map(|ending| written.strip_suffix(ending));
    let generic = ["T]", "X]", "...]", "T>"].iter().find_map(|ending| written.strip_suffix(ending));
    let name = call.or(generic.filter(|rest| rest.ends_with(['[', '<']))).unwrap_or(written);
    let body =
        escape(name).replace(r"\.\.\.", ".*").replace('…', ".*").replace(r"\.\*", r"\.\w+").replace(r"_\*", r"_\w+");
    let body = body.replace("from x ", r"from \S+ ").replace(' ', r"\s+");
    let start = if name.starts_with(is_word) { r"\b" } else { "" };
    let end = if call.is_some() {
        r"\("
    } else if name.ends_with(is_word) {
        r"\b"
    } else {
        ""
    };
    format!("{start}{body}{end}")
}

/// A keyword or a built-in function, and not a method or a key of the same name.
pub fn builtin(written: &str) -> String {
    match written.split_once('(') {
        Some((name, _)) => format!(r"(^|[^.\w]){}\(", escape(name)),
        None => format!(r"(?m)(^|[^.\w]){}([ ({{;]|:?$)", escape(written)),
    }
}

/// A line that imports the module, in any common language.
pub fn import(module: &str) -> String {
    format!(r#"(?m)(^\s*(import|from|use|using|require) +|(from|import|require)[ (]["']){}["'./:; \n]"#, escape(module))
}
