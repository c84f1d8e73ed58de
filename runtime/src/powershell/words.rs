//! Cuts a PowerShell script into words and operators, and spells each word for a POSIX shell.

#[derive(PartialEq)]
pub(super) enum Token {
    Word(Word),
    /// `&` before a program.
    Call,
    /// The `=` after a variable.
    Assignment,
    Redirection(&'static str),
    /// `|`, `&&` or `||`.
    Joint(&'static str),
    End,
    Open {
        is_data: bool,
    },
    Close,
}

#[derive(Default, PartialEq)]
pub(super) struct Word {
    /// Without its quotes and variables.
    pub text: String,
    /// What commas part, each as a POSIX shell needs it.
    pub items: Vec<String>,
}

impl Word {
    /// A value that is known only when the script runs.
    pub fn unknown() -> Self {
        Self { items: vec![variable("_")], ..Self::default() }
    }

    pub fn null() -> Self {
        Self { items: vec![variable("null")], ..Self::default() }
    }

    /// Whether it begins with neither a quote nor a variable.
    pub fn is_bare(&self) -> bool {
        self.items.first().is_some_and(|item| !item.starts_with(['\'', '"']))
    }

    pub fn posix(&self) -> String {
        self.items.join(",")
    }
}

fn variable(name: &str) -> String {
    format!("\"${{{name}}}\"")
}

fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

struct Reader<'a> {
    rest: &'a str,
    /// Whether the last token was a variable, which an `=` would assign to.
    after_variable: bool,
}

pub(super) fn tokens(source: &str) -> impl Iterator<Item = Token> {
    let mut reader = Reader { rest: source, after_variable: false };
    std::iter::from_fn(move || reader.token())
}

impl<'a> Reader<'a> {
    fn take(&mut self, opening: &str) -> bool {
        self.rest.strip_prefix(opening).map(|rest| self.rest = rest).is_some()
    }

    fn take_any(&mut self, openings: &[&'static str]) -> Option<&'static str> {
        openings.iter().copied().find(|opening| self.take(opening))
    }

    fn take_while(&mut self, is_part: impl Fn(char) -> bool) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(self.rest.find(|c| !is_part(c)).unwrap_or(self.rest.len()));
        taken
    }

    /// Takes `end` too.
    fn take_until(&mut self, end: &str) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_once(end).unwrap_or((self.rest, ""));
        taken
    }

    fn character(&mut self) -> Option<char> {
        let first = self.rest.chars().next()?;
        self.rest = &self.rest[first.len_utf8()..];
        Some(first)
    }

    /// Spaces, comments, continued lines, and streams that are only merged.
    fn skip(&mut self) {
        loop {
            self.take_while(|c| c.is_whitespace() && c != '\n');
            match self.take_any(&["<#", "#", "`\n", "`\r\n", "2>&1", "*>&1"]) {
                Some("<#") => drop(self.take_until("#>")),
                Some("#") => drop(self.take_while(|c| c != '\n')),
                Some(_) => {}
                None => return,
            }
        }
    }

    fn token(&mut self) -> Option<Token> {
        self.skip();
        if std::mem::take(&mut self.after_variable) && self.take_any(&["=", "+="]).is_some() {
            return Some(Token::Assignment);
        }
        let operators = [
            "&&", "||", "|", "&", ";", "\n", "@{", "$(", "@(", "(", "{", ")", "}", ">>", "2>>", "*>>", ">", "2>", "*>",
        ];
        Some(match self.take_any(&operators) {
            Some(joint @ ("&&" | "||" | "|")) => Token::Joint(joint),
            Some("&") => Token::Call,
            Some(";" | "\n") => Token::End,
            Some(")" | "}") => Token::Close,
            Some(open) if open.ends_with(['(', '{']) => Token::Open { is_data: open == "@{" },
            Some(redirection) => Token::Redirection(redirection.trim_start_matches('*')),
            None if self.rest.is_empty() => return None,
            None => Token::Word(self.word()),
        })
    }

    fn word(&mut self) -> Word {
        let (mut word, mut item) = (Word::default(), String::new());
        while let Some(next) = self.rest.chars().next().filter(|c| !c.is_whitespace() && !"|&;(){}".contains(*c)) {
            if self.after_variable && (next == '=' || self.rest.starts_with("+=")) {
                break;
            }
            self.after_variable = next == '$' && item.is_empty();
            match self.take_any(&["@'", "@\"", "'", "\"", "$", "`", ","]) {
                Some(",") => {
                    word.items.push(std::mem::take(&mut item));
                    self.take_while(char::is_whitespace);
                }
                Some("$") => item += &self.variable(),
                Some("`") => item += &quoted(&String::from_iter(self.character())),
                Some(quote) => item += &self.string(quote, &mut word.text),
                None => {
                    let plain = self.character().map_or('/', |c| if c == '\\' { '/' } else { c });
                    word.text.push(plain);
                    item.extend("<>#![]".contains(plain).then_some('\\').into_iter().chain([plain]));
                }
            }
        }
        word.items.push(item);
        word
    }

    /// After its `$`.
    fn variable(&mut self) -> String {
        let is_part = |c: char| c.is_ascii_alphanumeric() || c == '_';
        let name = if self.take("{") { self.take_until("}") } else { self.take_while(|c| is_part(c) || c == ':') };
        match name.rsplit(':').next().unwrap_or_default() {
            "USERPROFILE" => variable("HOME"),
            name if name.starts_with(char::is_alphabetic) && name.chars().all(is_part) => variable(name),
            _ => variable("_"),
        }
    }

    /// After its opening `quote`. What is literal in it is added to `text`.
    fn string(&mut self, quote: &str, text: &mut String) -> String {
        if let Some(mark) = quote.strip_prefix('@') {
            let lines = self.take_until(&format!("\n{mark}@")).trim_matches(['\r', '\n']);
            text.push_str(lines);
            return quoted(lines);
        }
        let (mut posix, mut literal) = (String::new(), String::new());
        // A doubled quote stands for one.
        while !self.take(quote) || self.rest.starts_with(quote) {
            match self.character() {
                None => break,
                Some('`') if quote == "\"" => literal.extend(self.character().map(|c| if c == 'n' { '\n' } else { c })),
                Some('$')
                    if quote == "\"" && self.rest.starts_with(|c: char| c.is_alphabetic() || "{_(".contains(c)) =>
                {
                    text.push_str(&literal);
                    posix.extend([quoted(&std::mem::take(&mut literal)), self.variable()]);
                }
                Some(other) => literal.push(other),
            }
        }
        text.push_str(&literal);
        if literal.is_empty() && !posix.is_empty() { posix } else { posix + &quoted(&literal) }
    }
}
