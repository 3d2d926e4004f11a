//! Lists whose `starts` are all in the part, and would still count an item twice or lose it.

use std::collections::{BTreeSet, HashMap};

use super::list::Entry;
use super::{Reading, issue};
use crate::Source;
use crate::documents::stated::{Item, Stated};

const TWICE: &str = "it is listed more often than the input has it; list it once for each time \
    that it stands there, each with its own words in `starts`";
const SHARED: &str = "it has the same `starts` as the item beside it; give each item the line or \
    sentence at which it begins";
const SUBTOTAL: &str = "that amount is not in the input; do not add up, but list each amount that \
    stands there";

impl Reading<'_> {
    /// Equal items need a place each, unless their words have the value as often.
    pub(super) fn note_repeats(&mut self, entries: &[Entry<'_>], items: &[Item]) {
        let mut counts = HashMap::new();
        for (entry, item) in entries.iter().zip(items).filter(|(it, _)| !it.is_plain) {
            let Some(words) = &entry.words else { continue };
            let count = counts.entry((words, entry.json)).or_insert(0);
            *count += 1;
            let places = self.places(words).len();
            if *count > places && *count > places * mentions(words, &item.value).max(1) {
                // It goes first, since it also leaves the places of the others in doubt.
                return self.faults.insert(0, issue(&entry.path, TWICE));
            }
        }
    }

    /// An item that is given its neighbour's `starts` changes hands if a border lies between the two.
    pub(super) fn note_shared(&mut self, entries: &[Entry<'_>], items: &[Item]) {
        let placed = items.iter().zip(entries).filter(|(it, _)| !it.is_plain);
        let placed =
            Vec::from_iter(placed.filter_map(|(it, entry)| Some((it.start.as_ref()?, it, entry))));
        let borders = [self.stretch.owned.start, self.stretch.owned.end];
        let inner = |at: &usize| self.stretch.seen.start < *at && *at < self.stretch.seen.end;
        let beside = borders.into_iter().filter(inner).flat_map(|border| {
            let starts = placed.iter().map(|(start, ..)| start.start);
            [
                starts.clone().filter(|it| *it < border).max(),
                starts.filter(|it| *it >= border).min(),
            ]
        });
        for place in BTreeSet::from_iter(beside.flatten()) {
            let there = Vec::from_iter(placed.iter().filter(|(start, ..)| start.start == place));
            for (start, item, entry) in there.iter().filter(|_| there.len() > 1) {
                let words = entry.words.clone().unwrap_or_default();
                if mentions(&words, &item.value) > 0 {
                    continue;
                }
                let offset = self.stretch.seen.start;
                let found = item.value.leaves().into_iter().map(|leaf| leaf.places_in(&self.part));
                let is_across = found.filter(|places| !places.is_empty()).any(|places| {
                    let mut places =
                        places.into_iter().map(|it| it.start + offset..it.end + offset);
                    places.all(|it| self.side(&it) > self.side(start))
                });
                // A part that is asked for the rest of an item owns only its start.
                if is_across && self.only.is_none() {
                    self.fault(&entry.path, SHARED);
                } else {
                    self.surprises.push(words);
                    self.surprising.push(issue(&entry.path, SHARED));
                }
            }
        }
    }

    /// A part's only amount, if the part does not have that figure, may be the total of all that it
    /// sees. It may also be one line's product, so it counts once the model has given it twice;
    /// unless it starts before the text that the part owns, where all of that would be lost with it.
    pub(super) fn note_subtotal(&mut self, entries: &[Entry<'_>], amounts: &[Item]) {
        let ([entry], [Item { value, start: Some(start), .. }]) = (entries, amounts) else {
            return;
        };
        let digits = |text: &str| text.replace(|c: char| !c.is_ascii_digit(), "");
        let words = entry.words.clone().unwrap_or_default();
        // Cents for euros have the same digits, and a count of one needs none.
        let is_respelt = digits(&words).contains(digits(&entry.json.to_string()).trim_matches('0'));
        let after = &self.document.text()[start.end..self.stretch.seen.end];
        let has_more = after.contains(char::is_numeric);
        if !has_more || is_respelt || *entry.json == 1 || !value.places_in(&self.part).is_empty() {
            return;
        }
        if self.side(start).is_lt() && !digits(&words).is_empty() {
            return self.fault(&entry.path, SUBTOTAL);
        }
        self.surprises.push(words);
        self.surprising.push(issue(&entry.path, SUBTOTAL));
    }
}

/// How often `words` have the item: as often as the rarest of the values that they have at all.
fn mentions(words: &str, item: &Stated) -> usize {
    let words = Source::new(words);
    let counts = item.leaves().into_iter().map(|leaf| leaf.places_in(&words).len());
    counts.filter(|count| *count > 0).min().unwrap_or_default()
}
