//! Where a passage could stand, in a source that is searched many times.

use super::gap::is_invisible;
use super::words::Words;

const WIDTH: usize = 16;

/// The first bytes from each word on, with the place of that word in the solid text, sorted.
pub(super) struct Index(Vec<([u64; 2], usize)>);

impl Index {
    pub(super) fn of(words: &Words) -> Self {
        let entry = |solid| (key(&words.solid[solid..], 0), solid);
        let mut all = Vec::from_iter(words.all.iter().map(|word| entry(word.solid)));
        all.sort_unstable();
        Self(all)
    }

    /// In order, each of `words` from which the solid text is that of `wanted`. There is no answer
    /// for a passage so common that reading on from the start finds it sooner.
    pub(super) fn starts(
        &self,
        words: &Words,
        passage: &str,
        wanted: &Words,
    ) -> Option<Vec<usize>> {
        // The source may have no new word after a soft hyphen, or inside a syllable of Hangul.
        let is_surely_a_word = |at: &usize| {
            let gap = &passage[wanted.gap_before(*at, passage)];
            let is_syllable =
                !wanted.spelling(*at).starts_with(|c| ('\u{1160}'..='\u{11ff}').contains(&c));
            if gap.is_empty() { is_syllable } else { !gap.chars().all(is_invisible) }
        };
        let entries = |at: usize| {
            let offset = wanted.solid_start(at);
            let [low, high] = [0, u8::MAX].map(|fill| key(&wanted.solid[offset..], fill));
            let from = &self.0[self.0.partition_point(|(key, _)| *key < low)..];
            (&from[..from.partition_point(|(key, _)| *key <= high)], offset)
        };
        let mut rarest = entries(0);
        for at in (1..wanted.all.len()).filter(is_surely_a_word) {
            if rarest.0.len() <= 1 {
                break;
            }
            rarest = std::cmp::min_by_key(rarest, entries(at), |(found, _)| found.len());
        }
        let (found, offset) = rarest;
        if found.len() > words.all.len().isqrt() {
            return None;
        }
        let starts = found.iter().filter_map(|(_, solid)| solid.checked_sub(offset));
        let is_match =
            |at: &usize| words.solid.as_bytes()[*at..].starts_with(wanted.solid.as_bytes());
        let mut starts =
            Vec::from_iter(starts.filter(is_match).filter_map(|at| words.starting_at(at)));
        starts.sort_unstable();
        Some(starts)
    }
}

fn key(solid: &str, fill: u8) -> [u64; 2] {
    let (mut bytes, length) = ([fill; WIDTH], solid.len().min(WIDTH));
    bytes[..length].copy_from_slice(&solid.as_bytes()[..length]);
    let key = u128::from_be_bytes(bytes);
    // Two halves, since a `u128` would pad each entry by a third.
    [(key >> 64) as u64, key as u64]
}
