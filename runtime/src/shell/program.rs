//! The facts of `data/programs.toml`.

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Behaviour {
    Other,
    Wrapper,
    Shell,
    Eval,
    Print,
    Look,
    Read,
    ReadPart,
    Tee,
    StreamEdit,
    Touch,
    Copy,
    Move,
    Delete,
    Patch,
}

pub(super) struct Program {
    pub behaviour: Behaviour,
    pub global: bool,
    pub values: &'static [&'static str],
    pub chdir: &'static [&'static str],
    pub text: &'static [&'static str],
    pub selector: &'static str,
    pub operands: usize,
}

pub(super) const UNKNOWN: Program = Program {
    behaviour: Behaviour::Other,
    global: false,
    values: &[],
    chdir: &[],
    text: &[],
    selector: "",
    operands: 0,
};

impl Program {
    pub(super) fn named(name: &str) -> Option<&'static Self> {
        #[cfg(test)]
        if tests::HIDDEN.with_borrow(|hidden| hidden.iter().any(|hidden| hidden == name)) {
            return None;
        }
        include!(concat!(env!("OUT_DIR"), "/programs.rs"))
    }

    /// The arguments that are neither options nor their values.
    pub(super) fn operands_of<'a>(&self, arguments: &'a [String]) -> Vec<&'a str> {
        let mut operands = Vec::new();
        let mut words = arguments.iter().map(String::as_str);
        while let Some(word) = words.next() {
            match word {
                "--" => operands.extend(&mut words),
                _ if self.values.contains(&word) => drop(words.next()),
                _ if word.starts_with('-') || word.is_empty() => {}
                _ => operands.push(word),
            }
        }
        operands
    }

    /// How many of the first arguments are options and their values.
    pub(super) fn leading_options(&self, arguments: &[String]) -> usize {
        let mut count = 0;
        while let Some(word) = arguments.get(count).map(String::as_str) {
            if self.values.contains(&word) || (!word.is_empty() && word == self.selector) {
                count += 2;
            } else if word.starts_with(['-', '+']) {
                count += 1;
            } else {
                break;
            }
        }
        count.min(arguments.len())
    }
}

#[cfg(test)]
mod tests {
    use crate::action::{Action, Extent};
    use crate::lockfile::Kind;
    use std::cell::RefCell;

    thread_local! {
        /// The names that the table seems not to have.
        pub(super) static HIDDEN: RefCell<Vec<String>> = RefCell::default();
    }

    /// In the words that the head of `programs.toml` explains.
    fn describe(action: &Action) -> String {
        let verb = match (action.kind, action.extent) {
            (Kind::Command, _) if action.only_looks => "look",
            (Kind::Command, _) => "run",
            (Kind::Read, Extent::Whole) => "read",
            (Kind::Read, Extent::Part) => "read-part",
            (Kind::Write, Extent::Whole) => "write",
            (Kind::Write, Extent::Part) => "edit",
            (Kind::Delete, _) => "delete",
            _ => panic!("{action:?}"),
        };
        let dir = action.dir.strip_prefix("/repo").unwrap();
        let mut words = match &action.file {
            Some(file) => format!("{verb} {}", file.strip_prefix("/repo").unwrap().display()),
            None if dir.as_os_str().is_empty() => format!("{verb} {}", action.line),
            None => format!("{verb} {} in {}", action.line, dir.display()),
        };
        if !action.text.is_empty() {
            words.extend([" :: ", action.text.trim()]);
        }
        words
    }

    #[test]
    fn every_example_holds_with_its_entry_and_fails_without() {
        let table: toml::Table = include_str!("../../data/programs.toml").parse().unwrap();
        for program in table["program"].as_array().unwrap() {
            let [names, example] =
                ["names", "example"].map(|key| program[key].clone().try_into::<Vec<String>>().unwrap());
            let (command, wanted) = example.split_first().unwrap();
            let [with, without] = [Vec::new(), names].map(|hidden| {
                HIDDEN.set(hidden);
                let actions = crate::shell::actions(command, "/repo".as_ref(), None).unwrap();
                actions.iter().map(describe).collect::<Vec<_>>()
            });
            assert_eq!(with, wanted, "{command}");
            assert_ne!(without, wanted, "{command} does not need its entry");
        }
    }
}
