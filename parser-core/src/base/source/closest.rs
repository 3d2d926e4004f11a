//! The passage that a failed quote was most likely meant to be. Only ever a hint in a message.

use std::collections::HashSet;
use std::ops::Range;

use super::Source;
use super::cut::splits;
use super::words::Words;
use crate::base::text::one_line;

/// How many runs of a quote's words are looked up, and how many places of each are weighed.
const PROBES: usize = 8;
const PLACES: usize = 16;
/// The most words that are shown, and how many of them come before the first difference.
const SHOWN: usize = 70;
const LEAD: usize = 8;

impl Source {
    /// A passage that has at least half the words of `passage`. Of a long one it is the part where
    /// the two first differ.
    pub(crate) fn closest(&self, passage: &str) -> Option<String> {
        let (words, wanted) = (self.words(), Words::of(passage));
        let count = wanted.all.len();
        let lower = |words: &Words, at: usize| words.spelling(at).to_lowercase();
        let own: HashSet<String> = (0..count).map(|at| lower(&wanted, at)).collect();
        let shared =
            |range: Range<usize>| range.filter(|at| own.contains(&lower(words, *at))).count();
        let aligned = [3, 1].into_iter().map(|width| self.aligned(passage, &wanted, width));
        let near = aligned.into_iter().find(|found| !found.is_empty())?;
        let extent = |first: usize| {
            let reach = 3 + count.min(SHOWN) / 4;
            let nearest = |at: usize, word: usize| {
                let around = at.saturating_sub(reach)..(at + reach + 1).min(words.all.len());
                let same = around.filter(|it| lower(words, *it) == lower(&wanted, word));
                same.min_by_key(|it| it.abs_diff(at)).unwrap_or(at.min(words.all.len() - 1))
            };
            nearest(first, 0)..nearest(first + count - 1, count - 1) + 1
        };
        let best = near.into_iter().rev().map(extent).max_by_key(|range| shared(range.clone()))?;
        if best.is_empty() || shared(best.clone()) * 2 < count {
            return None;
        }
        // A quote that is only cut in the wrong place would otherwise be its own hint.
        let is_whole = |at: usize| !splits(self.text(), at);
        let start =
            (0..=best.start).rev().take(LEAD).find(|at| is_whole(words.all[*at].span.start));
        let end =
            (best.end..=words.all.len()).take(LEAD).find(|at| is_whole(words.all[at - 1].span.end));
        let best = start?..end?;
        let is_same = |(at, word): &(usize, usize)| words.spelling(*at) == wanted.spelling(*word);
        let same = best.clone().zip(0..count).take_while(is_same).count();
        let first = best.start + same.saturating_sub(LEAD).min(best.len().saturating_sub(SHOWN));
        let last = best.end.min(first + SHOWN) - 1;
        let shown = one_line(&self.text()[words.all[first].span.start..words.all[last].span.end]);
        let [before, after] =
            [first > best.start, last + 1 < best.end].map(|cut| if cut { "…" } else { "" });
        Some(format!("{before}{shown}{after}"))
    }

    /// Each word at which `wanted` would start, going by some runs of `width` of its words.
    fn aligned(&self, passage: &str, wanted: &Words, width: usize) -> Vec<usize> {
        let runs = wanted.all.windows(width).enumerate();
        let mut found = Vec::new();
        for (offset, run) in runs.step_by(wanted.all.len() / PROBES + 1) {
            let run = &passage[run[0].span.start..run[width - 1].span.end];
            let starts = self.starts(run, &Words::of(run)).take(PLACES);
            found.extend(starts.map(|at| at.saturating_sub(offset)));
        }
        found.sort_unstable();
        found.dedup();
        found
    }
}
