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

    pub(crate) fn places(&self) -> impl Iterator<Item = (&Path, impl Iterator<Item = Place>)> {
        let place = |range| self.source.place(range);
        self.all.iter().map(move |quote| (&quote.path, self.source.find(&quote.text).map(place)))
    }
}
