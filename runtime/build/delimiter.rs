//! Reads a pattern of `data/syntax.toml` into the steps that `src/code/delimiter.rs` runs.

/// One bit for each ASCII character. Bit 0 stands for all the others.
type Characters = u128;

pub fn steps(source: &str) -> Result<Vec<String>, String> {
    let mut reader = Reader(source);
    let mut steps = Vec::new();
    while !reader.0.is_empty() {
        steps.push(reader.step(steps.is_empty()).ok_or(format!("cannot read the pattern {source}"))?);
    }
    Ok(steps)
}

fn behind(characters: Characters) -> String {
    format!("Step::Behind(Characters({characters:#x}))")
}

fn take(characters: Characters, times: &str) -> String {
    format!("Step::Take(Characters({characters:#x}), Times::{times})")
}

fn all_of(text: &str) -> Characters {
    text.bytes().fold(0, |all, byte| all | 1 << byte)
}

fn word() -> Characters {
    (0..128u8).filter(u8::is_ascii_alphanumeric).fold(all_of("_\0"), |all, byte| all | 1 << byte)
}

/// What is left of the pattern.
struct Reader<'a>(&'a str);

impl Reader<'_> {
    fn skip(&mut self, prefix: &str) -> bool {
        self.0.strip_prefix(prefix).map(|rest| self.0 = rest).is_some()
    }

    fn step(&mut self, is_first: bool) -> Option<String> {
        let fixed = [
            ("(?=", "Step::Ahead".to_owned()),
            (r"\1", "Step::Tag".to_owned()),
            (r"\~", "Step::ClosingTag".to_owned()),
            (r"\z", "Step::EndOfText".to_owned()),
            (r"\b", if is_first { behind(!word()) } else { format!("Step::Ahead, {}", take(!word(), "Once")) }),
            ("^", behind(all_of("\n"))),
            ("$", format!("Step::Ahead, {}", take(all_of("\r\n"), "Once"))),
            (")", "Step::GroupEnd".to_owned()),
        ];
        if let Some((_, step)) = fixed.into_iter().find(|(spelling, _)| self.skip(spelling)) {
            return Some(step);
        }
        if self.skip("(?<") {
            let is_negated = !self.skip("=") && self.skip("!");
            let characters = self.characters()?;
            return self.skip(")").then(|| behind(if is_negated { !characters } else { characters }));
        }
        if self.skip("(") {
            return Some("Step::GroupStart".to_owned());
        }
        let characters = self.characters()?;
        let times = [("?", "Maybe"), ("*", "Any"), ("+", "Many")].into_iter().find(|(sign, _)| self.skip(sign));
        Some(take(characters, times.map_or("Once", |(_, times)| times)))
    }

    fn characters(&mut self) -> Option<Characters> {
        if self.skip(".") {
            Some(Characters::MAX)
        } else if self.skip("[^") {
            self.class().map(|characters| !characters)
        } else if self.skip("[") {
            self.class()
        } else if self.0.starts_with(['|', '?', '*', '+']) {
            None
        } else {
            self.single()
        }
    }

    fn class(&mut self) -> Option<Characters> {
        let mut all = 0;
        while !self.skip("]") {
            let first = self.single()?;
            let last = if !self.0.starts_with("-]") && self.skip("-") { self.single()? } else { first };
            // For a range, these are the bits from the first to the last.
            all |= last.checked_sub(first)? | last;
        }
        Some(all)
    }

    fn single(&mut self) -> Option<Characters> {
        let is_escaped = self.skip("\\");
        let (letter, rest) = self.0.split_at_checked(1)?;
        self.0 = rest;
        Some(match (is_escaped, letter) {
            (true, "w") => word(),
            (true, "s") => all_of(" \t\r\n"),
            (true, "S") => !all_of(" \t\r\n"),
            (true, "n") => all_of("\n"),
            (true, "r") => all_of("\r"),
            (true, "t") => all_of("\t"),
            (true, _) if all_of(letter) & word() != 0 => return None,
            _ => all_of(letter),
        })
    }
}
