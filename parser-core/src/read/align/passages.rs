//! Where in a source a passage could stand, for a source that is searched many times.

use std::hash::{DefaultHasher, Hash, Hasher};

use unicode_normalization::char::is_combining_mark;

use super::source::is_in_word;

/// The digest and the place of each word, and of each two words in a row, sorted.
#[derive(Debug)]
pub(super) struct Passages(Vec<(u64, usize)>);

impl Passages {
    pub(super) fn of(text: &str) -> Self {
        let mut all = runs(text);
        all.sort_unstable();
        Self(all)
    }

    /// In order, the places where `passage` would start if its rarest words are its own.
    pub(super) fn starts(&self, passage: &str) -> impl Iterator<Item = usize> {
        let places = |(digest, offset): (u64, usize)| {
            let from = self.0.partition_point(|(other, _)| *other < digest);
            (&self.0[from..self.0.partition_point(|(other, _)| *other <= digest)], offset)
        };
        let rarest = runs(passage).into_iter().map(places).min_by_key(|(found, _)| found.len());
        let (found, offset) = rarest.unwrap_or_default();
        found.iter().filter_map(move |(_, place)| place.checked_sub(offset))
    }
}

/// A sign counts as a word, and so does each character of a script that has no spaces.
fn runs(text: &str) -> Vec<(u64, usize)> {
    let mut bases = text.char_indices().filter(|(_, c)| !is_combining_mark(*c)).peekable();
    let (mut runs, mut previous) = (Vec::new(), None);
    while let Some((start, first)) = bases.next() {
        while bases.next_if(|(_, next)| is_in_word(first) && is_in_word(*next)).is_some() {}
        let end = bases.peek().map_or(text.len(), |(next, _)| *next);
        if first != ' ' {
            let froms = [previous.replace(start), Some(start)].into_iter().flatten();
            runs.extend(froms.map(|from| (digest(&text[from..end]), from)));
        }
    }
    runs
}

fn digest(text: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    text.hash(&mut hasher);
    hasher.finish()
}
