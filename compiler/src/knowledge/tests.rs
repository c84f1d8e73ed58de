//! A script is data.

use super::{Additions, Knowledge, Word, data, lower};

const RUSSIAN: &str = r#"
letters = [["А", "я"], ["Ё", "Ё"], ["ё", "ё"]]
spaced = true
markers = ["не", "это"]
cue = [{ means = "prohibition", words = ["не", "запрещ*"], catches = [], leaves = [] }]
"#;

fn knowledge(more: &[(&str, &'static str)]) -> Knowledge {
    let files = [data::LEXICONS, more].concat();
    Knowledge::with_lexicons(&files, &Additions::default(), |command, _| command.to_owned()).unwrap()
}

fn cues<'t>(knowledge: &Knowledge, text: &'t str, is_borrowing: bool) -> Vec<&'t str> {
    let found = knowledge.scan(&lower(text), is_borrowing).into_iter();
    found.filter(|found| matches!(found.what, Word::Cue(_))).map(|found| &text[found.at]).collect()
}

#[test]
fn a_language_in_a_new_script_needs_only_its_file() {
    let json = serde_json::to_string(&RUSSIAN.parse::<toml::Table>().unwrap()).unwrap();
    let russian = knowledge(&[("ru", json.leak())]);
    assert_eq!(cues(&russian, "НЕ трогай: это Запрещено.", false), ["НЕ", "Запрещено"]);
    assert_eq!(cues(&russian, "Мне нужен несложный тест, вполне.", false), [""; 0]);
    assert!(knowledge(&[]).is_foreign("не трогай это"));
    assert!(!russian.is_foreign("не трогай это"));
    assert!(russian.is_foreign("μην το αγγίζεις"));
}

#[test]
fn shared_letters_are_read_in_the_language_of_their_document() {
    let knowledge = knowledge(&[]);
    assert_eq!(["変更を禁止する", "不要修改・删除"].map(|text| knowledge.is_borrowing(text)), [true, false]);
    let finds = |text, cue| [true, false].map(|is_borrowing| cues(&knowledge, text, is_borrowing).contains(&cue));
    assert_eq!(finds("厳禁", "厳禁"), [true, false]);
    assert_eq!(finds("切勿", "切勿"), [false, true]);
    assert_eq!(finds("それは厳禁", "厳禁"), [true, true]);
}
