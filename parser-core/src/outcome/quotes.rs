//! The quotes of one answer, with the source that they stand in.

use std::ops::Range;

use serde::{Serialize, Serializer};
use serde_json::json;

use crate::{Path, Place, Source};

/// Many quotes of a common word would otherwise make JSON far larger than the reply and the source.
const LISTED_PLACES: usize = 100;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Quotes {
    pub source: Source,
    pub all: Vec<Quoted>,
}

/// A quote at its path in the answer's clean JSON.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Quoted {
    pub path: Path,
    pub text: String,
    pub range: Range<usize>,
}

impl Serialize for Quotes {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.places().map(|(path, mut places)| {
            let listed = Vec::from_iter(places.by_ref().take(LISTED_PLACES));
            match places.next() {
                Some(_) => json!({"path": path, "places": listed, "more": true}),
                None => json!({"path": path, "places": listed}),
            }
        }))
    }
}

impl Quotes {
    pub(super) fn are_none(quotes: &Option<&Self>) -> bool {
        quotes.is_none_or(|quotes| quotes.all.is_empty())
    }

    /// Each quote's own place comes first.
    pub(crate) fn places(&self) -> impl Iterator<Item = (&Path, impl Iterator<Item = Place>)> {
        self.all.iter().map(|Quoted { path, text, range }| {
            // Lazy, so that only a caller who wants more than the first pays for the search.
            let found = std::iter::once_with(|| self.source.find(text)).flatten();
            let all = std::iter::once(range.clone()).chain(found.filter(move |it| it != range));
            (path, all.map(|range| self.source.place(range)))
        })
    }
}
