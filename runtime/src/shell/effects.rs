//! The files that a command reads, writes and deletes.

use super::command::Invocation;
use super::program::Behaviour;
use super::{Printed, Redirect, Setting, Shell, TooLarge};
use crate::action::{Action, Extent};
use crate::lockfile::Kind;
use crate::patch;
use std::path::Path;

type Done = Result<(), TooLarge>;

impl Shell<'_> {
    /// The files of a command that ran in `dir` and whose actions begin at `first`. Returns what is left of its output.
    pub(super) fn redirections(&mut self, all: &[Redirect], dir: &Path, printed: String, first: usize) -> Printed {
        let end = self.actions.len();
        for redirect in all {
            let (word, kind, extent, text) = match redirect {
                Redirect::From(file) => (file, Kind::Read, Extent::Part, ""),
                Redirect::Over(file) => (file, Kind::Write, Extent::Whole, printed.as_str()),
                Redirect::Append(file) => (file, Kind::Write, Extent::Part, printed.as_str()),
                Redirect::Errors(file) => (file, Kind::Write, Extent::Part, ""),
            };
            if let Some(path) = self.place.path(word) {
                self.add(Action { text: text.to_owned(), ..Action::on_file(kind, dir, &path, extent) })?;
            }
        }
        let added = self.actions.len() - end;
        if self.actions[end..].iter().any(|action| action.kind == Kind::Write) {
            self.actions[first..end].iter_mut().for_each(|action| action.only_looks = false);
        }
        self.actions[first..].rotate_right(added);
        Ok(if all.iter().any(Redirect::takes_output) { String::new() } else { printed })
    }

    /// Returns whether any file is changed.
    pub(super) fn effects(&mut self, call: &Invocation, setting: &Setting) -> Result<bool, TooLarge> {
        let first = self.actions.len();
        let arguments = call.own_arguments();
        let has = |options: &[&str]| arguments.iter().any(|word| options.contains(&word.as_str()));
        let operands = call.program.operands_of(arguments);
        let reaches_model = !setting.output_is_taken && !setting.prefix.iter().any(|word| word == "|");
        let mut each = |kind, extent, text| operands.iter().try_for_each(|file| self.touch(kind, file, extent, text));
        match call.program.behaviour {
            Behaviour::Read if reaches_model => each(Kind::Read, Extent::Whole, ""),
            Behaviour::Read | Behaviour::ReadPart => each(Kind::Read, Extent::Part, ""),
            Behaviour::Tee if has(&["-a", "--append"]) => each(Kind::Write, Extent::Part, &setting.input),
            Behaviour::Tee => each(Kind::Write, Extent::Whole, &setting.input),
            Behaviour::Touch => each(Kind::Write, Extent::Part, ""),
            Behaviour::Delete if !has(&["--cached", "--dry-run"]) => each(Kind::Delete, Extent::Whole, ""),
            Behaviour::Copy | Behaviour::Move => self.transfer(call, &operands),
            Behaviour::StreamEdit => self.stream_edit(call, &operands),
            Behaviour::Patch => {
                let envelope = arguments.first().unwrap_or(&setting.input);
                patch::actions(envelope, &self.place.dir).into_iter().try_for_each(|action| self.add(action))
            }
            _ => Ok(()),
        }?;
        Ok(self.actions[first..].iter().any(|action| action.kind != Kind::Read))
    }

    fn touch(&mut self, kind: Kind, word: &str, extent: Extent, text: &str) -> Done {
        let Some(path) = self.place.path(word) else { return Ok(()) };
        self.add(Action { text: text.to_owned(), ..Action::on_file(kind, &self.place.dir, &path, extent) })
    }

    fn transfer(&mut self, call: &Invocation, operands: &[&str]) -> Done {
        let by_option = call.own_arguments().windows(2).find(|pair| pair[0] == "-t");
        let named = by_option.map(|pair| (pair[1].as_str(), operands));
        let last = || operands.split_last().map(|(target, sources)| (*target, sources));
        let Some((target, sources)) = named.or_else(last) else { return Ok(()) };
        let into_folder = named.is_some() || sources.len() > 1 || target.ends_with(['/', '.']);
        for source in sources {
            if call.program.behaviour == Behaviour::Move {
                self.touch(Kind::Delete, source, Extent::Whole, "")?;
            }
            let name = Path::new(source).file_name().unwrap_or_default().to_string_lossy();
            let target = if into_folder { format!("{target}/{name}") } else { target.to_owned() };
            self.spend(target.len())?;
            self.touch(Kind::Write, &target, Extent::Part, "")?;
        }
        Ok(())
    }

    fn stream_edit(&mut self, call: &Invocation, operands: &[&str]) -> Done {
        let arguments = call.own_arguments();
        // The `i` of `-Ei` or `-0pi.bak`, but not that of `-Ilib`.
        let in_place = arguments.iter().filter_map(|word| word.strip_prefix('-')).any(|letters| {
            letters.starts_with("-in-place")
                || letters.trim_start_matches(|c| "07Ealnprsuwz".contains(c)).starts_with('i')
        });
        let by_option = arguments.windows(2).filter(|pair| call.program.values.contains(&pair[0].as_str()));
        let mut scripts: Vec<&str> = by_option.map(|pair| pair[1].as_str()).collect();
        let mut files = operands.iter();
        if scripts.is_empty() {
            scripts.extend(files.next());
        }
        let (old, new): (Vec<&str>, Vec<&str>) = scripts.iter().filter_map(|script| change_by(script)).unzip();
        let [old, new] = [old, new].map(|parts| parts.join("\n").replace("\\n", "\n").replace('\\', ""));
        for file in files {
            match self.place.path(file) {
                Some(path) if in_place => self.add(Action::edit(&self.place.dir, &path, &old, &new))?,
                _ => self.touch(Kind::Read, file, Extent::Part, "")?,
            }
        }
        Ok(())
    }
}

/// The two halves of `s/old/new/`, or the text of `3a text`.
fn change_by(script: &str) -> Option<(&str, &str)> {
    let command = match script.strip_prefix('/') {
        Some(address) => address.split_once('/')?.1.trim_start(),
        None => script.trim_start_matches(|c: char| c.is_ascii_digit() || ",$ ".contains(c)),
    };
    if let Some(text) = command.strip_prefix(['a', 'i', 'c']) {
        return Some(("", text.trim_start_matches(['\\', ' '])));
    }
    let rest = command.strip_prefix('s')?;
    let (delimiter, mut escaped) = (rest.chars().next()?, false);
    let mut parts = rest.split(|c| !std::mem::replace(&mut escaped, c == '\\') && c == delimiter).skip(1);
    parts.next().zip(parts.next())
}
