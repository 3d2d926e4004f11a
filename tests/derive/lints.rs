//! The generated code passes strict lints, and finds the crate under another name.

#![deny(warnings, rust_2018_idioms, unused_qualifications, clippy::pedantic)]

use replyform as renamed;

#[derive(serde::Deserialize, renamed::Structured)]
#[structured(crate = "renamed")]
struct Everything<T> {
    /// Described.
    #[serde(alias = "n")]
    #[structured(missing = "Use 1", range(min = -1, max = u8::MAX), example = 2)]
    count: T,
    #[structured(length(max = 9), pattern = "^2", format = "date", example = ["2024-01-01"])]
    days: Vec<jiff::civil::Date>,
    #[serde(flatten)]
    choice: Choice,
}

#[derive(Debug, PartialEq, serde::Deserialize, renamed::Structured)]
#[serde(tag = "kind")]
#[structured(literal)]
enum Choice {
    #[structured(description = "The first")]
    First,
    /// No longer offered.
    #[deprecated]
    #[serde(other)]
    Rest,
}

#[test]
fn a_type_with_every_attribute_reads() {
    let read: Everything<i32> =
        renamed::parse(r#"{"n": -1, "days": [], "kind": "First"}"#).unwrap();
    assert_eq!((read.count, read.days.len(), read.choice), (-1, 0, Choice::First));
}
