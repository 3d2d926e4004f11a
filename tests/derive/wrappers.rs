//! `Assessed` and `Decimal` work where serde buffers its input, and so hides our deserializer.

use replyform::Assessed;
use rust_decimal::Decimal;

use crate::support::{faults, read, round_trip, types};

types! {
    struct Inner<T> { item: T }
    #[serde(tag = "kind")]
    enum Tagged<T> { One { item: T }, None }
    struct Flattened<T> { #[serde(flatten)] inner: Inner<T> }
    struct Places<T> { list: Vec<T>, tagged: Tagged<T>, flattened: Flattened<T> }
}

const PATHS: [&str; 3] = ["list[0]", "tagged.item", "flattened.item"];

fn everywhere<T>(item: impl Fn() -> T) -> Places<T> {
    let flattened = Flattened { inner: Inner { item: item() } };
    Places { list: vec![item()], tagged: Tagged::One { item: item() }, flattened }
}

fn reply(item: &str) -> String {
    format!(
        r#"{{"list": [{item}], "tagged": {{"item": {item}, "kind": "One"}}, "flattened": {{"item": {item}}}}}"#
    )
}

#[test]
fn a_decimal_keeps_its_digits() {
    let exact = || "1234567890.1234567891".parse::<Decimal>().unwrap();
    round_trip([everywhere(exact)]);
    for spelling in ["1234567890.1234567891", r#""1,234,567,890.1234567891""#] {
        assert_eq!(read::<Places<Decimal>>(&reply(spelling)), everywhere(exact));
    }
    assert_eq!(faults::<Places<Decimal>>(&reply(r#""12,50""#)), PATHS);
}

#[test]
fn an_answer_is_delivered_with_its_reason() {
    let answered = || Assessed::Answered {
        value: Inner { item: Decimal::new(150, 2) },
        reason: "seen".into(),
    };
    round_trip([
        everywhere(answered),
        everywhere(|| Assessed::Unable { reason: "blurred".into() }),
    ]);
    let beside_the_flag = reply(r#"{"reason": "seen", "assessed": true, "item": 1.50}"#);
    assert_eq!(read::<Places<Assessed<Inner<Decimal>>>>(&beside_the_flag), everywhere(answered));
}

#[test]
fn a_placeholder_is_never_exposed() {
    let placeholder = reply(r#"{"reason": "blurred", "assessed": false, "value": "n/a"}"#);
    let unable = everywhere(|| Assessed::<u8>::Unable { reason: "blurred".into() });
    assert_eq!(read::<Places<Assessed<u8>>>(&placeholder), unable);
}

#[test]
fn an_answer_must_be_whole() {
    let hollow = reply(r#"{"reason": "seen", "assessed": true, "value": null}"#);
    assert_eq!(faults::<Places<Assessed<u8>>>(&hollow), PATHS.map(|path| format!("{path}.value")));
}
