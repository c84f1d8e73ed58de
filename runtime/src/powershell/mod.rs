//! A PowerShell script as the POSIX script that makes the same calls, so that one set of rules serves both.

mod cmdlet;
mod words;

use cmdlet::Facts;
use words::{Token, Word};

/// A pipeline that is being read.
#[derive(Default)]
struct Statement {
    /// What is written of it so far.
    text: String,
    /// The command that is being read, and its redirections.
    words: Vec<Word>,
    redirections: String,
    /// Whether that follows `&`, so that even a string names a program.
    is_called: bool,
    /// Whether it is in a hash table, where nothing is a command.
    is_data: bool,
}

struct Script {
    facts: Facts,
    text: String,
    statement: Statement,
}

/// What is in a block or in brackets comes before the statement around it, as a statement of its own.
pub(crate) fn as_posix(source: &str) -> String {
    let mut script = Script { facts: Facts::new(), text: String::new(), statement: Statement::default() };
    let mut outer: Vec<Statement> = Vec::new();
    let mut tokens = words::tokens(source);
    while let Some(token) = tokens.next() {
        let statement = &mut script.statement;
        match token {
            Token::Word(word) => statement.words.push(word),
            Token::Call => statement.is_called = true,
            Token::Assignment => statement.words.clear(),
            Token::Redirection(operator) => {
                if let Some(Token::Word(target)) = tokens.next().filter(|target| *target != Token::Word(Word::null())) {
                    statement.redirections += &format!(" {operator} {}", target.posix());
                }
            }
            Token::Joint(operator) => script.end_command(operator),
            Token::End => script.end_statement(),
            Token::Open { is_data } => {
                statement.words.push(Word::unknown());
                let inner = Statement { is_data: is_data || statement.is_data, ..Statement::default() };
                outer.push(std::mem::replace(statement, inner));
            }
            Token::Close => {
                script.end_statement();
                script.statement = outer.pop().unwrap_or_default();
            }
        }
    }
    script.end_statement();
    script.text.trim_end().to_owned()
}

impl Script {
    /// `operator` joins it to the next command, and is empty after the last.
    fn end_command(&mut self, operator: &str) {
        let Statement { text, words, redirections, is_called, is_data } = &mut self.statement;
        let (words, redirections) = (std::mem::take(words), std::mem::take(redirections));
        let is_called = std::mem::take(is_called);
        let command = match words.split_first().filter(|_| !*is_data) {
            Some((name, rest)) if name.is_bare() || is_called => match self.facts.translate(&name.text, rest) {
                Some(command) => {
                    // A rule may name the cmdlet itself.
                    if name.text.contains('-') && !command.is_empty() {
                        self.text.extend([&native(name, rest), "\n"]);
                    }
                    command
                }
                None => native(name, rest),
            },
            Some((value, _)) if operator == "|" || !redirections.is_empty() => format!("echo {}", value.posix()),
            _ => String::new(),
        };
        if !(command.is_empty() && operator.is_empty() && text.is_empty()) {
            text.extend([if command.is_empty() { ":" } else { &command }, &redirections]);
            text.extend((!operator.is_empty()).then(|| format!(" {operator} ")));
        }
    }

    fn end_statement(&mut self) {
        // After a pipe or an `&&`, a line break ends nothing.
        if self.statement.words.is_empty() && !self.statement.text.is_empty() {
            return;
        }
        self.end_command("");
        let text = std::mem::take(&mut self.statement.text);
        self.text.extend((!text.is_empty()).then(|| text + "\n"));
    }
}

/// Windows finds `Git.EXE` as it finds `git`.
fn native(name: &Word, rest: &[Word]) -> String {
    let is_cmdlet = name.text.contains('-') && !name.text.contains('.');
    let program = if is_cmdlet { name.posix() } else { name.posix().to_lowercase() };
    let words = match rest {
        [option, rest @ ..] if matches!(&*program, "cmd" | "cmd.exe") && option.text.eq_ignore_ascii_case("/c") => {
            Vec::from_iter(["eval".to_owned()].into_iter().chain(rest.iter().map(Word::posix)))
        }
        _ => Vec::from_iter([program].into_iter().chain(rest.iter().map(Word::posix))),
    };
    words.join(" ")
}

#[test]
fn the_syntax_of_powershell_is_not_taken_for_that_of_a_posix_shell() {
    for (script, posix) in [
        ("& 'C:\\Program Files\\Git\\Git.EXE' push `\r\n -f", "'c:\\program files\\git\\git.exe' push -f"),
        ("$env:KEY=\"secret\"; $out = git push -f 2>&1", "git push -f"),
        ("$env:KEY = 'secret'", ""),
        ("if(Test-Path x){ make } else { git push -f }", "Test-Path x\nmake\ngit push -f"),
        ("git commit -m 'it''s; rm x' # git push -f", "git commit -m 'it'\\''s; rm x'"),
        ("git commit -m \"a `\"b`\" `$c; $d\"", "git commit -m 'a \"b\" $c; '\"${d}\""),
        ("git commit -m @'\ngit push -f\n'@", "git commit -m 'git push -f'"),
        ("<# git push -f #> make 2>$null |\n  sort >> out\\log", "make | sort >> out/log"),
        ("\"text\" > a.txt", "echo 'text' > a.txt"),
        ("$table = @{ git = 'push'; rm = 1 }", ""),
        ("npm test && git push", "npm test && git push"),
        ("Remove-Item -WhatIf x", ""),
        ("Remove-Item (Join-Path a b)", "Join-Path a b\nRemove-Item \"${_}\"\nrm \"${_}\""),
        ("rm -rf x", "rm -rf x"),
        ("cmd /c \"git push -f\"", "eval 'git push -f'"),
    ] {
        assert_eq!(as_posix(script), posix, "{script}");
    }
}
