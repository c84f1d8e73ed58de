//! One simple command: its `line`, `prefix` and `text`, and the commands that it runs in turn.

use super::program::{Behaviour, Program, UNKNOWN};
use super::{MASK, Printed, Setting, Shell, TooLarge};
use crate::action::Action;
use crate::lockfile::Kind;

/// A command with its folder, assignments and global options set aside.
pub(super) struct Invocation {
    pub name: String,
    pub arguments: Vec<String>,
    pub program: &'static Program,
    /// One if `program` describes a subcommand, which is then the first argument.
    subcommands: usize,
}

impl Invocation {
    pub(super) fn own_arguments(&self) -> &[String] {
        &self.arguments[self.subcommands..]
    }
}

impl Shell<'_> {
    pub(super) fn command(&mut self, mut words: Vec<String>, mut setting: Setting) -> Printed {
        self.spend(words.iter().map(|word| size_of::<String>() + word.len()).sum())?;
        // The grammar leaves these in a command after `time`, and around a syntax error.
        let is_keyword = |word: &&String| matches!(word.as_str(), "{" | "}" | "!" | "do" | "done" | "then" | "else");
        words.drain(..words.iter().take_while(is_keyword).count());
        let assignments = words.iter().take_while(|word| is_assignment(word)).count();
        setting.prefix.extend(words.drain(..assignments));
        if words.is_empty() {
            return Ok(String::new());
        }
        let start = self.place.clone();
        let call = self.invocation(words, &mut setting)?;
        let printed = self.run(&call, setting)?;
        if !matches!(call.name.as_str(), "eval" | "builtin" | "command") {
            self.place = start;
            self.place.follow(&call.name, &call.arguments);
        }
        Ok(printed)
    }

    fn invocation(&mut self, mut arguments: Vec<String>, setting: &mut Setting) -> Result<Invocation, TooLarge> {
        let written = arguments.remove(0);
        let (folder, file) = written.split_at(written.rfind(['/', '\\']).map_or(0, |slash| slash + 1));
        if !folder.is_empty() {
            setting.prefix.push(folder.to_owned());
        }
        let name = [".exe", ".cmd", ".bat"].iter().find_map(|ending| file.strip_suffix(ending)).unwrap_or(file);
        let program = Program::named(name).unwrap_or(&UNKNOWN);
        let options = if program.global { program.leading_options(&arguments) } else { 0 };
        // With no subcommand, as in `npm --version`, the options are all that there is.
        if options < arguments.len() {
            let options: Vec<String> = arguments.drain(..options).collect();
            self.follow_options(program, &options)?;
            setting.prefix.extend(options);
        }
        let subcommand = arguments.first().and_then(|first| Program::named(&format!("{name} {first}")));
        let subcommands = usize::from(subcommand.is_some());
        Ok(Invocation { name: name.to_owned(), arguments, program: subcommand.unwrap_or(program), subcommands })
    }

    /// Moves to the folder that an option such as `-C` names.
    fn follow_options(&mut self, program: &Program, options: &[String]) -> Result<(), TooLarge> {
        for (index, option) in options.iter().enumerate() {
            let (key, value) = option.split_once('=').unwrap_or((option, options.get(index + 1).map_or("", |v| v)));
            if program.chdir.contains(&key) {
                self.place.enter(value);
                self.spend(self.place.dir.as_os_str().len())?;
            }
        }
        Ok(())
    }

    fn run(&mut self, call: &Invocation, mut setting: Setting) -> Printed {
        let behaviour = call.program.behaviour;
        let (line, text) = mask(call);
        let printed = match behaviour {
            Behaviour::Print => print(call, &text),
            Behaviour::Read | Behaviour::Tee => setting.input.clone(),
            _ => String::new(),
        };
        let changes_files = self.effects(call, &setting)?;
        let script = if behaviour == Behaviour::Shell { script_of(call, &setting) } else { None };
        // What a wrapper or a shell changes is up to the commands that it runs.
        let harmless = matches!(
            behaviour,
            Behaviour::Look
                | Behaviour::Print
                | Behaviour::Read
                | Behaviour::ReadPart
                | Behaviour::StreamEdit
                | Behaviour::Wrapper
                | Behaviour::Eval
        );
        self.add(Action {
            line,
            prefix: setting.prefix.join(" "),
            text: [text.as_str(), setting.input.as_str()].join("\n").trim().to_owned(),
            only_looks: !changes_files && (harmless || script.is_some()),
            flow: setting.flow,
            ..Action::new(Kind::Command, &self.place.dir)
        })?;
        let arguments = call.own_arguments();
        match behaviour {
            Behaviour::Wrapper => {
                let options = call.program.leading_options(arguments);
                self.follow_options(call.program, &arguments[..options])?;
                let own = call.subcommands + options + call.program.operands;
                let (own, wrapped) = call.arguments.split_at(own.min(call.arguments.len()));
                setting.prefix.push(call.name.clone());
                setting.prefix.extend_from_slice(own);
                let wrapped = wrapped.iter().skip_while(|word| *word == "--").cloned().collect();
                self.deeper(|shell| shell.command(wrapped, setting))
            }
            Behaviour::Shell => {
                let (options, operands) = arguments.split_at(call.program.leading_options(arguments));
                match script {
                    _ if options.iter().any(|option| option == "-n") => Ok(printed),
                    Some(script) => self.deeper(|shell| shell.script(script, setting.inner())),
                    None => {
                        setting.prefix.push(call.name.clone());
                        self.deeper(|shell| shell.command(operands.to_vec(), setting.inner()))
                    }
                }
            }
            Behaviour::Eval => self.deeper(|shell| shell.script(&arguments.join(" "), setting.inner())),
            Behaviour::Look if call.name == "find" => {
                let run = arguments.iter().skip_while(|word| !matches!(word.as_str(), "-exec" | "-execdir")).skip(1);
                let run = run.take_while(|word| !matches!(word.as_str(), ";" | "+")).cloned().collect();
                self.deeper(|shell| shell.command(run, setting.inner().hiding_status()))
            }
            _ => Ok(printed),
        }
    }
}

fn is_assignment(word: &str) -> bool {
    word.split_once('=').is_some_and(|(name, _)| {
        !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
    })
}

/// What a shell is told to run: the operand of `-c`, or else its input.
fn script_of<'a>(call: &'a Invocation, setting: &'a Setting) -> Option<&'a str> {
    let is_c = |word: &String| {
        word.eq_ignore_ascii_case("-command")
            || (word.starts_with('-') && !word.starts_with("--") && word.contains('c'))
    };
    let options = &call.arguments[..call.program.leading_options(&call.arguments)];
    match call.arguments.get(options.len()) {
        Some(script) if options.iter().any(is_c) => Some(script),
        Some(_) if !options.iter().any(|option| option == "-s") => None,
        _ => (!setting.input.is_empty()).then_some(&setting.input),
    }
}

/// What `echo` or `printf` prints, near enough: a format's `%s` takes all the values, one a line.
fn print(call: &Invocation, text: &str) -> String {
    let printed = match call.arguments.split_first() {
        Some((format, values)) if call.name == "printf" => format.replacen("%s", &values.join("\n"), 1),
        _ => format!("{text}\n"),
    };
    printed.replace("\\n", "\n")
}

/// The `line` with free text masked, and that text.
fn mask(call: &Invocation) -> (String, String) {
    let mut line = vec![call.name.as_str()];
    let mut text = Vec::new();
    let mut words = call.arguments.iter().map(String::as_str);
    if call.program.behaviour == Behaviour::Print && !call.arguments.is_empty() {
        let words: Vec<&str> = words.skip_while(|word| matches!(*word, "-n" | "-e")).collect();
        return (format!("{} {MASK}", call.name), words.join(" "));
    }
    while let Some(word) = words.next() {
        if let Some((option, attached)) = text_option(word, call.program) {
            line.extend([option, MASK]);
            text.extend(attached.or_else(|| words.next()));
        } else if word.contains(char::is_whitespace) {
            line.push(MASK);
            text.push(word);
        } else {
            line.push(word);
        }
    }
    (line.join(" "), text.join("\n"))
}

/// Splits `--message=x`, `-mx` and `-am` into the option and any value attached to it.
fn text_option<'a>(word: &'a str, program: &Program) -> Option<(&'a str, Option<&'a str>)> {
    if word.starts_with("--") {
        let (option, value) = word.split_once('=').map_or((word, None), |(option, value)| (option, Some(value)));
        return program.text.contains(&option).then_some((option, value));
    }
    let letters = word.strip_prefix('-')?.bytes().take_while(u8::is_ascii_alphabetic);
    let mut takes_text = letters.map(|letter| program.text.iter().any(|option| option.as_bytes() == [b'-', letter]));
    let (option, value) = word.split_at(takes_text.position(|takes| takes)? + 2);
    Some((option, Some(value).filter(|value| !value.is_empty())))
}
