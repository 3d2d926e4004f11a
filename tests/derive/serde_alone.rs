//! Types that derive only `JsonSchema`, whose schema leaves out some of what serde does.

use std::collections::BTreeMap;

use replyform::{ErrorKind, Parser, Structured, parse};
use serde::Deserialize;

use crate::support::{faults, read};

macro_rules! plain_types {
    ($($item:item)*) => {$(
        #[derive(Debug, PartialEq, Deserialize, replyform::schemars::JsonSchema)]
        #[schemars(crate = "replyform::schemars")]
        $item
    )*};
}

fn kind<T: Structured + std::fmt::Debug>(reply: &str) -> ErrorKind {
    parse::<T>(reply).expect_err(reply).kind()
}

plain_types! {
    struct Line { id: u8, #[serde(default, alias = "qty")] quantity: u32 }
}

#[test]
fn an_alias_never_gives_way_to_the_default() {
    plain_types! {
        #[serde(tag = "kind")]
        enum Tagged { Line(Line) }
        struct Flat { name: String, #[serde(flatten)] line: Line }
    }
    assert_eq!(faults::<Line>(r#"{"id": 1, "qty": 3}"#), ["qty"]);
    assert_eq!(faults::<Tagged>(r#"{"kind": "Line", "id": 1, "qty": 3}"#), ["qty"]);
    assert_eq!(faults::<Flat>(r#"{"name": "a", "id": 1, "qty": 3}"#), ["qty"]);
    let rows = r#"[{"id": 1, "x": 0}, {"id": 2, "y": 0, "qty": 3}, {"id": 3, "z": 0}]"#;
    let error = Parser::<Vec<Line>>::new().skip_stray_keys(true).parse(rows).unwrap_err();
    assert_eq!(Vec::from_iter(error.issues().iter().map(|it| it.path().to_string())), ["[1].qty"]);
    assert!(Parser::<Line>::new().strict(true).parse(r#"{"id": 1, "qty": 3}"#).is_err());
}

#[test]
fn a_key_that_is_no_alias_is_still_skipped() {
    plain_types! {
        struct Note { text: String, line: Line }
        #[serde(from = "BTreeMap<String, u8>")]
        #[schemars(!from)]
        struct Custom { id: u8 }
    }
    impl From<BTreeMap<String, u8>> for Custom {
        fn from(members: BTreeMap<String, u8>) -> Self {
            Self { id: members["id"] }
        }
    }
    let reply = r#"{"text": "a\nb", "qty": 3, "line": {"id": 1, "colour": "red"}}"#;
    let note = Parser::<Note>::new().skip_stray_keys(true).parse(reply).unwrap();
    assert_eq!(note, Note { text: "a\nb".into(), line: Line { id: 1, quantity: 0 } });
    assert_eq!(read::<Custom>(r#"{"id": 1, "colour": "red"}"#), Custom { id: 1 });
}

#[test]
fn an_alias_does_not_pass_its_range_as_a_key_of_a_flattened_map() {
    plain_types! {
        struct Open {
            id: u8,
            #[serde(default, alias = "qty")]
            #[schemars(range(max = 9))]
            quantity: u32,
            #[serde(flatten)]
            others: BTreeMap<String, u32>,
        }
    }
    assert_eq!(faults::<Open>(r#"{"id": 1, "qty": 30}"#), ["qty"]);
    assert_eq!(read::<Open>(r#"{"id": 1, "boxes": 30}"#).others["boxes"], 30);
}

#[test]
fn an_earlier_variant_does_not_take_a_value_by_its_alias() {
    plain_types! {
        #[serde(untagged)]
        enum Aliased {
            Short { #[serde(alias = "title")] name: String },
            Long { title: String, pages: u8 },
        }
        #[serde(untagged)]
        enum Distinct { Short { name: String }, Long { title: String, pages: u8 } }
    }
    let reply = r#"{"title": "x", "pages": 3}"#;
    assert_eq!(kind::<Aliased>(reply), ErrorKind::Ambiguous);
    assert_eq!(read::<Distinct>(reply), Distinct::Long { title: "x".into(), pages: 3 });
}

#[test]
fn a_unit_variant_does_not_take_a_map_of_its_name() {
    plain_types! {
        enum Colour { Red }
        #[serde(untagged)]
        enum Either { C(Colour), M(BTreeMap<String, Option<u8>>) }
    }
    assert_eq!(kind::<Either>(r#"{"Red": null}"#), ErrorKind::Ambiguous);
    assert_eq!(read::<Either>(r#"{"Red": 1}"#), Either::M([("Red".into(), Some(1))].into()));
    assert_eq!(read::<Either>(r#"{"Tan": null}"#), Either::M([("Tan".into(), None)].into()));
}

#[test]
fn a_flattened_option_is_whole_or_absent() {
    plain_types! {
        struct Pair { a: u8, b: u8 }
        struct Size { w: u8, h: u8 }
        struct Item {
            id: String,
            #[serde(default)]
            count: u8,
            #[serde(flatten)]
            pair: Option<Pair>,
            #[serde(flatten)]
            size: Option<Size>,
        }
    }
    assert_eq!(faults::<Item>(r#"{"id": "x", "a": 2}"#), ["a"]);
    assert_eq!(faults::<Item>(r#"{"id": "x", "a": 2, "b": 3, "h": 4}"#), ["h"]);
    let item = read::<Item>(r#"{"id": "x\n", "count": 1, "a": 2, "b": 3}"#);
    let pair = Some(Pair { a: 2, b: 3 });
    assert_eq!(item, Item { id: "x\n".into(), count: 1, pair, size: None });
}

#[test]
fn what_serdes_buffer_lacks_is_read_or_blamed_on_the_schema() {
    plain_types! {
        struct Counts { id: u8, #[serde(flatten)] by_size: BTreeMap<u32, u8> }
        #[serde(untagged)]
        enum Wide { I(u128), T(String) }
        #[serde(tag = "kind")]
        enum Tagged { Wide { n: i128 } }
    }
    assert_eq!(read::<Counts>(r#"{"id": 1, "2": 3}"#).by_size, [(2, 3)].into());
    assert_eq!(faults::<Counts>(r#"{"id": 1, "two": 3}"#), ["two"]);
    // These two rest on the wording of serde's own error.
    assert_eq!(kind::<Vec<Wide>>("[5]"), ErrorKind::Schema);
    assert_eq!(kind::<Tagged>(r#"{"kind": "Wide", "n": 5}"#), ErrorKind::Schema);
    assert_eq!(read::<Vec<Wide>>(r#"["a"]"#), [Wide::T("a".into())]);
}
