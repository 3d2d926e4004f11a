//! The generated code passes strict lints, and finds the crate under another name.

#![deny(warnings, rust_2018_idioms, unused_qualifications, clippy::pedantic)]

use replyform as renamed;

#[derive(serde::Deserialize, renamed::Structured, renamed::Partial)]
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

#[derive(Debug, PartialEq, serde::Deserialize, renamed::Structured, renamed::Partial)]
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

#[test]
fn its_twin_holds_a_snapshot() {
    let mut stream = renamed::Parser::<Everything<i32>>::new().stream();
    stream.push(r#"{"kind": "First", "n": -1, "days": ["2024-0"#);
    let so_far: PartialEverything<i32> = stream.snapshot().unwrap();
    assert_eq!((so_far.count, so_far.choice), (Some(-1), Some(PartialChoice::First)));
    assert_eq!(so_far.days, Some(vec![Some("2024-0".to_owned())]));
}
