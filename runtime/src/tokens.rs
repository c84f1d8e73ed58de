//! An estimate of what text costs a model.

/// Four ASCII characters make a token, two of another alphabet, and each CJK character or emoji one.
pub fn estimate(text: &str) -> u64 {
    let quarters: u64 = match text.is_ascii() {
        true => text.len() as u64,
        false => text.chars().map(|c| [1, 2, 4, 4][c.len_utf8() - 1]).sum(),
    };
    quarters.div_ceil(4)
}

#[test]
fn cjk_text_costs_more_than_its_length_in_english() {
    assert_eq!(estimate("run the tests"), 4);
    assert_eq!(estimate("테스트를 실행"), 7);
}
