//! The files that a command reads, writes and deletes.

use super::command::Invocation;
use super::program::Role;
use super::{Redirect, Setting, Shell};
use crate::action::{Action, Extent};
use crate::lockfile::Kind;
use crate::patch;
use std::path::Path;

impl Shell<'_> {
    /// Returns whether any file is changed.
    pub(super) fn effects(&mut self, call: &Invocation, setting: &Setting, printed: &str) -> bool {
        let first = self.actions.len();
        for redirect in &setting.redirects {
            match redirect {
                Redirect::From(file) => self.touch(Kind::Read, file, Extent::Part, ""),
                Redirect::Over(file) => self.touch(Kind::Write, file, Extent::Whole, printed),
                Redirect::Append(file) => self.touch(Kind::Write, file, Extent::Part, printed),
            }
        }
        let arguments = call.own_arguments();
        let has = |options: &[&str]| arguments.iter().any(|word| options.contains(&word.as_str()));
        let operands = call.program.operands_of(arguments);
        let piped = setting.prefix.iter().any(|word| word == "|") || !setting.redirects.is_empty();
        let mut each = |kind, extent, text| operands.iter().for_each(|file| self.touch(kind, file, extent, text));
        match call.program.role {
            Role::Read if !piped => each(Kind::Read, Extent::Whole, ""),
            Role::Read | Role::ReadPart => each(Kind::Read, Extent::Part, ""),
            Role::Tee if has(&["-a", "--append"]) => each(Kind::Write, Extent::Part, printed),
            Role::Tee => each(Kind::Write, Extent::Whole, printed),
            Role::Touch => each(Kind::Write, Extent::Part, ""),
            Role::Delete if !has(&["--cached"]) => each(Kind::Delete, Extent::Whole, ""),
            Role::Copy | Role::Move => self.transfer(&operands, call.program.role),
            Role::StreamEdit => self.stream_edit(call, &operands),
            Role::Patch => {
                let envelope = arguments.first().unwrap_or(&setting.input);
                self.actions.extend(patch::actions(envelope, &self.dir));
            }
            _ => {}
        }
        self.actions[first..].iter().any(|action| action.kind != Kind::Read)
    }

    fn touch(&mut self, kind: Kind, word: &str, extent: Extent, text: &str) {
        if let Some(path) = self.path(word) {
            self.actions.push(Action { text: text.to_owned(), ..Action::on_file(kind, &self.dir, &path, extent) });
        }
    }

    fn transfer(&mut self, operands: &[&str], role: Role) {
        let Some((target, sources)) = operands.split_last() else { return };
        for source in sources {
            if role == Role::Move {
                self.touch(Kind::Delete, source, Extent::Whole, "");
            }
            let name = Path::new(source).file_name().unwrap_or_default().to_string_lossy();
            let into_folder = sources.len() > 1 || target.ends_with(['/', '.']);
            let target = if into_folder { format!("{target}/{name}") } else { (*target).to_owned() };
            self.touch(Kind::Write, &target, Extent::Part, "");
        }
    }

    fn stream_edit(&mut self, call: &Invocation, operands: &[&str]) {
        let arguments = call.own_arguments();
        let in_place = arguments.iter().any(|word| {
            let letters = word.strip_prefix('-').unwrap_or_default().split(['.', '-']).next().unwrap_or_default();
            word.starts_with("--in-place") || (letters.len() <= 4 && letters.contains('i'))
        });
        let by_option = arguments.windows(2).filter(|pair| call.program.values.contains(&pair[0].as_str()));
        let mut scripts: Vec<&str> = by_option.map(|pair| pair[1].as_str()).collect();
        let mut files = operands.iter();
        if scripts.is_empty() {
            scripts.extend(files.next());
        }
        let added: Vec<&str> = scripts.iter().filter_map(|script| inserted_by(script)).collect();
        for file in files {
            match in_place {
                true => self.touch(Kind::Write, file, Extent::Part, &added.join("\n")),
                false => self.touch(Kind::Read, file, Extent::Part, ""),
            }
        }
    }
}

/// The replacement of `s/old/new/`, or the text of `3a text`.
fn inserted_by(script: &str) -> Option<&str> {
    let command = script.trim_start_matches(|c: char| c.is_ascii_digit() || ",$".contains(c));
    if let Some(text) = command.strip_prefix(['a', 'i', 'c']) {
        return Some(text.trim_start_matches(['\\', ' ']));
    }
    let rest = command.strip_prefix('s')?;
    rest.split(rest.chars().next()?).nth(2)
}
