//! Source text without its comments and strings, so that mentioning a banned name is no use of it.
//!
//! One rough lexer serves all languages. It only ever blanks, so a mistake hides a match and never makes one.

use crate::action::Action;

/// The code that a write adds, and the code that it takes away.
pub(crate) struct Change {
    pub added: Vec<u8>,
    pub removed: Vec<u8>,
}

impl Change {
    pub(crate) fn of(action: &Action, _path: &str) -> Self {
        Self { added: blank(&action.text), removed: blank(&action.removed) }
    }
}

/// `text` with comments and the insides of strings replaced by spaces, byte for byte.
pub(crate) fn blank(text: &str) -> Vec<u8> {
    let mut code = text.as_bytes().to_vec();
    let mut at = 0;
    let mut line_start = true;
    while at < code.len() {
        let rest = &text.as_bytes()[at..];
        let after_space = at == 0 || text.as_bytes()[at - 1].is_ascii_whitespace();
        let line = || memchr::memchr(b'\n', rest).unwrap_or(rest.len());
        let until = |from: usize, end: &[u8]| {
            memchr::memmem::find(&rest[from..], end).map_or(rest.len(), |found| from + found + end.len())
        };
        let (skipped, margin) = match rest {
            [b'/', b'/', ..] | [b'#', b' ' | b'#', ..] if after_space || rest[0] == b'/' => (line(), 0),
            [b'*', b' ', ..] | [b'-', b'-', b' ', ..] if line_start => (line(), 0),
            [b'/', b'*', ..] => (until(2, b"*/"), 0),
            [b'<', b'!', b'-', b'-', ..] => (until(4, b"-->"), 0),
            [b'"', b'"', b'"', ..] | [b'\'', b'\'', b'\'', ..] => (until(3, &rest[..3]), 1),
            [b'"' | b'\'' | b'`', ..] => (string_length(rest), 1),
            // An escaped quote opens no string, and a line of them is not searched again and again.
            [b'\\', b'"' | b'\'' | b'`', ..] => (2, 1),
            _ => (0, 0),
        };
        if skipped > 2 * margin {
            code[at + margin..at + skipped - margin].iter_mut().filter(|byte| **byte != b'\n').for_each(|b| *b = b' ');
        }
        line_start = rest[0] == b'\n' || (line_start && rest[0].is_ascii_whitespace());
        at += skipped.max(1);
    }
    code
}

/// Zero if the quote is not closed on its line, as with a Rust lifetime or an apostrophe.
fn string_length(text: &[u8]) -> usize {
    let mut at = 1;
    while let Some(&byte) = text.get(at) {
        match byte {
            b'\\' => at += 1,
            b'\n' => break,
            _ if byte == text[0] => return at + 1,
            _ => {}
        }
        at += 1;
    }
    0
}

#[test]
fn keeps_code_and_drops_what_is_only_said() {
    let text = "run(\"a\\\"b\"); // eval\n#[test] x # eval\n/* eval\n*/ y<'a>\n * eval";
    let expected = "run(\"    \");        \n#[test] x       \n       \n   y<'a>\n       ";
    assert_eq!(String::from_utf8(blank(text)).unwrap(), expected);
}
