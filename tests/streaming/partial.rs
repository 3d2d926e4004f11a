//! The twins that `#[derive(Partial)]` writes.
#![deny(warnings, unused_qualifications, clippy::pedantic)]
#![allow(dead_code)]

use std::collections::HashMap;
use std::net::Ipv4Addr;

use replyform::{Assessed, Fallible, Parser, Partial, Quote, Structured};
use serde::Deserialize;
use serde_json::{Value, json};

macro_rules! types {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug, PartialEq, Deserialize, Structured, Partial)]
        $item
    )*};
}

types! {
    #[serde(rename_all = "camelCase", deny_unknown_fields)]
    struct Order {
        #[serde(alias = "who")]
        buyer_name: Name,
        #[serde(rename = "type")]
        r#type: Option<Size>,
        lines: Vec<Line>,
        #[serde(skip)]
        cached: Opaque,
    }

    struct Name(String);

    #[serde(rename_all = "UPPERCASE")]
    enum Size { Small, #[serde(skip)] Hidden(Opaque), #[serde(other)] Unknown }

    struct Line { qty: u8, note: Option<String> }

    #[serde(tag = "kind", rename_all = "snake_case", rename_all_fields = "UPPERCASE")]
    enum Inside { Say { text: String }, Add(Line), Stop }

    #[serde(tag = "t", content = "c")]
    enum Beside { Text(String), Pair(u8, String), Named { text: String } }

    enum Around { Stop, Say { text: String } }

    struct Page<T> { items: Vec<T>, next: Option<Box<Self>> }

    struct Point(u8, String);

    #[serde(untagged)]
    #[partial(with = "Value")]
    enum Either { Count(u8), Line(Line) }

    struct Flat { #[serde(flatten)] line: Line, #[serde(flatten)] rest: HashMap<String, u8> }

    struct Everything {
        order: Order,
        inside: Vec<Inside>,
        beside: Vec<Beside>,
        around: Vec<Around>,
        page: Page<Line>,
        point: Point,
        pair: (bool, [f64; 2]),
        by_id: HashMap<u8, String>,
        either: Either,
        checked: Assessed<Line>,
        quote: Quote,
        tries: Vec<Fallible<u8>>,
        price: rust_decimal::Decimal,
        day: chrono::NaiveDate,
        #[partial(with = "String")]
        foreign: Foreign,
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Opaque;

#[derive(Clone, Debug, PartialEq, Deserialize, Structured)]
struct Foreign(String);

fn so_far<T: Structured + Partial>(text: &str) -> Option<T::Partial> {
    let mut stream = Parser::<T>::new().stream();
    stream.push(text);
    T::partial(stream.snapshot().unwrap())
}

fn line(qty: Option<u8>, note: Option<&str>) -> PartialLine {
    PartialLine { qty, note: note.map(Into::into) }
}

#[test]
fn a_struct_fills_in_under_its_serde_names() {
    let mut stream = Parser::<Order>::new().stream();
    assert_eq!(stream.snapshot(), Ok(PartialOrder::default()));
    stream.push(
        r#"{"who": "Ada", "type": "small", "lines": [{"qty": 1, "note": null}, 5, {"note": "Fra"#,
    );
    let expected = PartialOrder {
        buyer_name: Some("Ada".into()),
        r#type: Some(PartialSize::Small),
        lines: Some(vec![Some(line(Some(1), None)), None, Some(line(None, Some("Fra")))]),
    };
    assert_eq!(stream.snapshot().as_ref(), Ok(&expected));
    assert_eq!(json!(expected)["buyerName"], "Ada");
    assert_eq!(so_far::<Order>(r#"{"type": "huge","#).unwrap().r#type, Some(PartialSize::Unknown));
}

#[test]
fn an_enum_appears_with_its_tag() {
    let text = || Some("He".to_owned());
    assert_eq!(so_far::<Inside>(r#"{"TEXT": "He"#), None);
    assert_eq!(
        so_far::<Inside>(r#"{"kind": "say", "TEXT": "He"#),
        Some(PartialInside::Say { text: text() })
    );
    let added = so_far::<Inside>(r#"{"kind": "add", "qty": 2,"#);
    assert_eq!(added, Some(PartialInside::Add(Some(line(Some(2), None)))));
    assert_eq!(json!(added), json!({"kind": "add", "qty": 2, "note": null}));
    assert_eq!(so_far::<Beside>(r#"{"t": "Text","#), Some(PartialBeside::Text(None)));
    assert_eq!(
        so_far::<Beside>(r#"{"t": "Pair", "c": [1,"#),
        Some(PartialBeside::Pair(Some(1), None))
    );
    assert_eq!(so_far::<Around>("{"), None);
    assert_eq!(
        so_far::<Around>(r#"{"Say": {"text": "He"#),
        Some(PartialAround::Say { text: text() })
    );
}

#[test]
fn no_value_is_shown_that_the_model_did_not_state() {
    assert_eq!(so_far::<(Ipv4Addr, u8)>(r#"["10.0.0.1"#), Some((Some("10.0.0.1".into()), None)));
    assert_eq!(
        so_far::<Vec<u128>>("[18446744073709551616, 7, 1"),
        Some(vec![Some(1 << 64), Some(7)])
    );
    let unable = so_far::<Assessed<u8>>(r#"{"reason": "Blank", "assessed": false, "value": 0,"#);
    assert_eq!(unable.map(|it| (it.assessed, it.value)), Some((Some(false), None)));
}

#[test]
fn a_flattened_map_gets_only_the_other_keys() {
    let flat = so_far::<Flat>(r#"{"qty": 1, "extra": 2,"#).unwrap();
    assert_eq!(flat.line, Some(line(Some(1), None)));
    assert_eq!(flat.rest, Some([("extra".to_owned(), Some(2))].into()));
}

fn holds(twin: &Value, part: &Value) -> bool {
    match part {
        Value::Object(members) => members.iter().all(|(key, part)| holds(&twin[key], part)),
        Value::Array(items) => items.iter().enumerate().all(|(at, part)| holds(&twin[at], part)),
        _ => twin == part,
    }
}

#[test]
fn the_twin_holds_every_snapshot_of_a_reply_that_comes_byte_by_byte() {
    let reply = json!({
        "order": {"buyerName": "Zoë", "type": null, "lines": [{"qty": 1, "note": "Oak"}]},
        "inside": [{"kind": "say", "TEXT": "Hello"}, {"kind": "add", "qty": 2}, {"kind": "stop"}],
        "beside": [{"t": "Text", "c": "Hello"}],
        "around": ["Stop", {"Say": {"text": "Hello"}}],
        "page": {"items": [{"qty": 3}], "next": {"items": [{"qty": 4}]}},
        "point": [5, "North"],
        "pair": [true, [0.5, 1.5]],
        "by_id": {"7": "Seven"},
        "either": {"qty": 6},
        "checked": {"reason": "Seen", "assessed": true, "value": {"qty": 8}},
        "quote": "Pets",
        "tries": [9, "many"],
        "price": "1.10",
        "day": "2024-01-15",
        "foreign": "Abroad",
    });
    let mut stream = Parser::<Everything>::new().stream().source("No Pets");
    for byte in reply.to_string().bytes() {
        stream.push([byte]);
        let twin = json!(stream.snapshot::<PartialEverything>().unwrap());
        let snapshot = stream.snapshot().unwrap();
        assert!(holds(&twin, &snapshot), "{twin}\nlacks a part of\n{snapshot}");
    }
    assert_eq!(stream.snapshot::<PartialEverything>().unwrap().foreign.unwrap(), "Abroad");
    stream.finish().unwrap();
}
