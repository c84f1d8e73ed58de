//! JavaScript cuts strings between the halves of a surrogate pair and writes each half as an escape, which is no text.

use std::borrow::Cow;

/// The JSON with U+FFFD in place of each lone half.
pub fn without_lone_surrogates(json: &str) -> Cow<'_, str> {
    let unit = |at: usize| u16::from_str_radix(json.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let (mut mended, mut next) = (Cow::Borrowed(json), 0);
    for at in memchr::memchr_iter(b'\\', json.as_bytes()) {
        if at < next {
            continue;
        }
        next = match unit(at) {
            Some(0xd800..0xdc00) if matches!(unit(at + 6), Some(0xdc00..0xe000)) => at + 12,
            Some(0xd800..0xe000) => {
                mended.to_mut().replace_range(at..at + 6, "\\ufffd");
                at + 6
            }
            _ => at + 2,
        };
    }
    mended
}

#[test]
fn only_lone_halves_are_replaced() {
    for (json, text) in [
        (r#""\ud83d""#, "\u{fffd}"),
        (r#""\uDE00\ud83d\ude00\ud83d\ud83d\ude00\u0041""#, "\u{fffd}😀\u{fffd}😀A"),
        (r#""\\ud83d\\\ud83d\n한""#, "\\ud83d\\\u{fffd}\n한"),
    ] {
        assert_eq!(serde_json::from_str::<String>(&without_lone_surrogates(json)).unwrap(), text);
    }
}
