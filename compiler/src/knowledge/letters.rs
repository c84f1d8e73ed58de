//! The letters of a script.

/// Ranges, each as its first and last letter.
#[derive(Clone, Default, serde::Deserialize)]
pub(super) struct Letters(pub Vec<(char, char)>);

impl Letters {
    pub(super) fn has(&self, c: char) -> bool {
        self.0.iter().any(|(first, last)| (*first..=*last).contains(&c))
    }

    pub(super) fn count_in(&self, text: &str) -> usize {
        text.chars().filter(|c| self.has(*c)).count()
    }

    /// Digits and underscores join a word as they join an identifier.
    pub(super) fn is_in_word(&self, c: char) -> bool {
        if c.is_ascii() { c.is_ascii_alphanumeric() || c == '_' } else { self.has(c) }
    }
}
