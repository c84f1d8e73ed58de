//! Broad matches compete for a budget: by their triggers' weights, and by the words that they share with the call.

use super::words::{self, Word};
use super::{Effect, Match, PassageProfile, RuleRef, Rulebook};
use crate::fingerprint::Fingerprint;
use std::collections::BTreeMap;

#[derive(Clone, Copy, Debug)]
pub struct Ranked {
    pub rule: RuleRef,
    pub weight: u32,
    pub shared_words: f32,
    pub score: f32,
    pub within_budget: bool,
}

/// What shared words count for beside a trigger's weight.
const WORD_WORTH: f32 = 2.0;
/// Rules that stand together bear on the same things, so each gains this share of the best one's score.
const NEIGHBOUR_WORTH: f32 = 0.4;
/// A weight of one is no evidence by itself: the call must also share this much with the passage.
const FEWEST_WORDS: f32 = 2.0;
/// That of a topic which the passage itself names.
const NAMED_WEIGHT: u32 = 4;
const AT_STAKE: f32 = 2.0 * FEWEST_WORDS;

impl Ranked {
    /// Whether the call is about the passage's very words, and not only in a file that it governs.
    pub(crate) fn is_at_stake(&self) -> bool {
        self.within_budget && self.weight >= NAMED_WEIGHT && self.shared_words >= AT_STAKE
    }
}

/// A longer set of rules has more to say about one edit, though not in proportion.
pub(super) fn budget(characters: u32) -> u32 {
    (900 + characters / 12).min(4_000)
}

pub(super) fn rarities(passages_with: &BTreeMap<Word, u32>) -> Vec<u8> {
    let shared = passages_with.iter().filter(|(_, count)| **count > 1);
    shared.flat_map(|(word, count)| word.to_le_bytes().into_iter().chain([(*count).min(255) as u8])).collect()
}

fn word_of(row: &[u8; 5]) -> Word {
    Word::from_le_bytes([row[0], row[1], row[2], row[3]])
}

impl Rulebook {
    /// Best first. Nothing here depends on what was sent before, so the same call always ranks the same.
    pub fn rank<'a>(&self, matches: &[Match], call: impl Iterator<Item = &'a str>) -> Vec<Ranked> {
        let firing = || matches.iter().filter(|found| found.effect == Effect::Fires);
        let profile = |found: &Match| self.image.get::<PassageProfile>(found.profile);
        let mut broad = Vec::from_iter(firing().filter(|found| found.weight > 0));
        if broad.is_empty() {
            return Vec::new();
        }
        broad.sort_by_key(|found| found.rule);
        // Each word of the call, with how common it is once a passage has shared it.
        let mut said = foldhash::HashMap::<Word, Option<f32>>::default();
        call.for_each(|text| words::each(text, |word| _ = said.insert(word, None)));
        let rarities = self.image.bytes(self.header.rarity).unwrap_or_default().as_chunks::<5>().0;
        let mut worth = |row: &[u8; 5]| {
            let passages = || rarities.binary_search_by_key(&word_of(row), word_of).map_or(1, |at| rarities[at][4]);
            let commonness = said.get_mut(&word_of(row))?.get_or_insert_with(|| f32::from(passages()).sqrt());
            Some(f32::from(row[4]) / *commonness)
        };
        let mut ranked: Vec<(Ranked, PassageProfile)> = Vec::new();
        for own in broad.chunk_by(|a, b| a.rule == b.rule) {
            let Some(profile) = profile(own[0]) else { continue };
            let (rule, weight) = (own[0].rule, own.iter().map(|found| u32::from(found.weight)).sum::<u32>());
            let shared = profile.words.as_chunks::<5>().0.iter().filter_map(&mut worth);
            let shared_words = shared.fold(0.0, |sum, worth| sum + worth);

            let score = weight as f32 + WORD_WORTH * shared_words;
            if weight > 1 || shared_words >= FEWEST_WORDS {
                ranked.push((Ranked { rule, weight, shared_words, score, within_budget: false }, profile));
            }
        }
        let mut best = foldhash::HashMap::<Fingerprint, f32>::default();
        for (ranked, profile) in &ranked {
            best.entry(profile.frame).and_modify(|best| *best = best.max(ranked.score)).or_insert(ranked.score);
        }
        for (ranked, profile) in &mut ranked {
            // A long passage shares words by chance, and takes the room of several short ones.
            let length = (profile.characters + profile.frame_characters / 2) as f32 / 100.0 + 1.0;
            ranked.score = (ranked.score + NEIGHBOUR_WORTH * best[&profile.frame]) / libm::powf(length, 0.8);
        }
        ranked.sort_by(|a, b| b.0.score.total_cmp(&a.0.score));
        let exact = firing().filter(|found| found.weight == 0).filter_map(profile);
        let exact: BTreeMap<Fingerprint, u32> = exact.map(|profile| (profile.passage, profile.characters)).collect();
        // Exact matches always go out, and leave less room for the rest.
        let mut room = self.header.budget.saturating_sub(exact.values().sum::<u32>() / 2);
        let mut sent: foldhash::HashSet<Fingerprint> = exact.into_keys().collect();
        for (place, (ranked, profile)) in ranked.iter_mut().enumerate() {
            let frame = if sent.contains(&profile.frame) { 0 } else { profile.frame_characters };
            let cost = if sent.contains(&profile.passage) { 0 } else { profile.characters + frame };
            ranked.within_budget = cost <= room || place == 0;
            if ranked.within_budget {
                room = room.saturating_sub(cost);
                sent.extend([profile.passage, profile.frame]);
            }
        }
        ranked.into_iter().map(|(ranked, _)| ranked).collect()
    }
}
