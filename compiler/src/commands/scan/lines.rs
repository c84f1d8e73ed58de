//! The lines that a change adds, and which of them make a rule fire.

use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};
use std::borrow::Cow;
use std::collections::HashMap;
use std::time::{Duration, Instant};

/// Past this the hunks get coarser. Which lines count as added does not depend on it.
const DIFF_TIME: Duration = Duration::from_secs(2);

/// What one edit would have been to the hook.
pub struct Hunk<'a> {
    /// Counted from zero.
    pub start: usize,
    /// A line that was only moved or indented is blank here.
    pub added: Vec<&'a str>,
    pub removed: String,
}

/// Nothing for a binary file.
pub fn text(bytes: &[u8]) -> Cow<'_, str> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    if text.contains('\0') { Cow::default() } else { text }
}

pub fn hunks<'a>(old: &'a str, new: &'a str) -> Vec<Hunk<'a>> {
    let [old, new]: [Vec<&str>; 2] = [old, new].map(|text| text.lines().collect());
    let [before, after]: [Vec<&str>; 2] = [&old, &new].map(|lines| lines.iter().map(|line| line.trim()).collect());
    let mut gained: HashMap<&str, isize> = HashMap::new();
    for (lines, step) in [(&before, -1), (&after, 1)] {
        lines.iter().for_each(|line| *gained.entry(line).or_default() += step);
    }
    let changed = |lines: &[&'a str], sign: isize| -> Vec<&'a str> {
        lines.iter().map(|line| if gained[line.trim()].signum() == sign { *line } else { "" }).collect()
    };
    capture_diff_slices_deadline(Algorithm::Myers, &before, &after, Some(Instant::now() + DIFF_TIME))
        .into_iter()
        .filter(|step| matches!(step.tag(), DiffTag::Insert | DiffTag::Replace))
        .map(|step| Hunk {
            start: step.new_range().start,
            added: changed(&new[step.new_range()], 1),
            removed: changed(&old[step.old_range()], -1).join("\n"),
        })
        .collect()
}

impl Hunk<'_> {
    /// The lines at which `fires(added, removed)` becomes true, by their place in `added`.
    ///
    /// The matcher says only whether, so where is found by asking it about ever longer runs of lines.
    pub fn culprits(&self, fires: impl Fn(&str, &str) -> bool) -> impl Iterator<Item = usize> {
        let mut from = 0;
        std::iter::from_fn(move || {
            let (rest, removed) = (&self.added[from..], if from == 0 { self.removed.as_str() } else { "" });
            let fires_within = |length: usize| fires(&rest[..length].join("\n"), removed);
            let (mut clean, mut guilty) = (0, rest.len().min(1));
            while guilty == 0 || !fires_within(guilty) {
                (clean, guilty) = (guilty < rest.len()).then(|| (guilty, rest.len().min(guilty * 2)))?;
            }
            while guilty - clean > 1 {
                let middle = clean.midpoint(guilty);
                *(if fires_within(middle) { &mut guilty } else { &mut clean }) = middle;
            }
            from += guilty;
            Some(from - 1)
        })
    }
}
