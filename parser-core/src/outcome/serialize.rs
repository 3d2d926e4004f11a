//! The JSON form of a report, which the command line prints too.

use serde::{Serialize, Serializer};

use super::quotes::Quotes;
use crate::{Issue, Repair, Report};

/// A value that was read.
#[derive(Serialize)]
struct Read<'a, T> {
    value: &'a T,
    repairs: &'a [Repair],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    warnings: &'a [Issue],
    #[serde(skip_serializing_if = "Quotes::are_none")]
    quotes: Option<&'a Quotes>,
}

/// As `{"value", "repairs"}`, with `"warnings"` and `"quotes"` if there are any. A quote is
/// `{"path", "places"}`, and past 100 places it has `"more": true`.
impl<T: Serialize> Serialize for Report<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (warnings, quotes) = (self.warnings(), self.quoted());
        Read { value: self.value(), repairs: self.repairs(), warnings, quotes }
            .serialize(serializer)
    }
}
