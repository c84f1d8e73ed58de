//! The facts of `data/programs.toml`.

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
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
    pub role: Role,
    pub global: bool,
    pub values: &'static [&'static str],
    pub chdir: &'static [&'static str],
    pub text: &'static [&'static str],
    pub selector: &'static str,
    pub operands: usize,
}

pub(super) const UNKNOWN: Program =
    Program { role: Role::Other, global: false, values: &[], chdir: &[], text: &[], selector: "", operands: 0 };

impl Program {
    pub(super) fn named(name: &str) -> Option<&'static Self> {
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

#[test]
fn every_entry_holds_for_its_example() {
    let table: toml::Table = include_str!("../../data/programs.toml").parse().unwrap();
    for program in table["program"].as_array().unwrap() {
        let [command, line] = [0, 1].map(|index| program["example"][index].as_str().unwrap());
        let actions = super::actions(command, "/repo".as_ref(), None).unwrap();
        assert_eq!(actions.last().unwrap().line, line, "{command}");
    }
}
