//! The schema agrees with serde, for every form of type.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::marker::PhantomData;

use serde_json::{Value, json};

use crate::support::{faults, read, round_trip, types};

#[test]
fn scalars_at_their_limits() {
    types! {
        struct Scalars(bool, char, u8, i16, u64, i64, f32, f64, String, ());
        struct Wide { signed: i128, unsigned: u128 }
    }
    round_trip([
        Scalars(
            true,
            'é',
            255,
            i16::MIN,
            u64::MAX,
            i64::MIN,
            f32::MAX,
            f64::MAX,
            "\"\\\n😀".into(),
            (),
        ),
        Scalars(false, ' ', 0, 0, 0, i64::MAX, 0.1, 5e-324, String::new(), ()),
    ]);
    round_trip([Wide { signed: i128::MIN, unsigned: u128::MAX }]);
}

#[test]
fn structs_of_every_form() {
    types! {
        struct Unit;
        struct Empty {}
        struct Newtype(u8);
        #[serde(transparent)]
        struct Transparent { inner: Option<String> }
        struct Named { unit: Unit, empty: Empty, newtype: Newtype, transparent: Transparent, r#type: Box<u8> }
    }
    round_trip([None, Some("x".to_owned())].map(|inner| Named {
        unit: Unit,
        empty: Empty {},
        newtype: Newtype(1),
        transparent: Transparent { inner },
        r#type: Box::new(2),
    }));
}

#[test]
fn collections() {
    types! {
        #[derive(Eq, PartialOrd, Ord)]
        enum Side { Left, Right }
        struct Collections {
            list: Vec<Option<u8>>,
            set: BTreeSet<String>,
            array: [u8; 2],
            pairs: Vec<(String, f64)>,
            by_text: HashMap<String, Vec<bool>>,
            by_number: BTreeMap<i32, String>,
            by_label: BTreeMap<Side, u8>,
            anything: Value,
        }
    }
    round_trip([Collections {
        list: vec![Some(1), None],
        set: ["a".into(), "b".into()].into(),
        array: [1, 2],
        pairs: vec![("x".into(), 0.5)],
        by_text: [("k".into(), vec![true])].into(),
        by_number: [(-3, "minus three".into())].into(),
        by_label: [(Side::Right, 1)].into(),
        anything: json!({"a": [1, null, "2"]}),
    }]);
}

#[test]
fn enums_in_all_four_representations() {
    macro_rules! check {
        ($($representation:tt)*) => {{
            types! {
                struct Point { x: i8 }
                #[serde(rename_all = "snake_case", rename_all_fields = "camelCase", $($representation)*)]
                enum Shape {
                    /// Nothing at all.
                    NotDrawn,
                    Dot(Point),
                    Circle { centre_point: Point, radius: f64 },
                    #[serde(rename = "many")]
                    Group { members: Vec<Shape> },
                }
            }
            let circle = || Shape::Circle { centre_point: Point { x: 1 }, radius: 2.5 };
            let group = Shape::Group { members: vec![Shape::NotDrawn, circle()] };
            round_trip([Shape::NotDrawn, Shape::Dot(Point { x: -1 }), circle(), group]);
        }};
    }
    check!();
    check!(tag = "kind");
    check!(tag = "kind", content = "data");
    check!(untagged);
    check!(deny_unknown_fields, tag = "kind");
}

#[test]
fn tuple_variants_and_partly_untagged_enums() {
    types! {
        enum Amount { Unknown, Between(u8, u8), #[serde(untagged)] Exact(u8) }
    }
    round_trip([Amount::Unknown, Amount::Between(1, 2), Amount::Exact(3)]);
}

#[test]
fn generics() {
    trait Unit {
        type Amount;
    }
    #[derive(Debug, PartialEq)]
    struct Metres;
    impl Unit for Metres {
        type Amount = f64;
    }
    types! {
        struct Page<T, const N: usize> where T: Clone { items: Vec<T> }
        struct Tagged<U> { value: u8, #[serde(skip)] unit: PhantomData<U> }
        #[schemars(bound = "U::Amount: replyform::Structured")]
        struct Measured<U: Unit<Amount = f64>> { amount: U::Amount }
        struct All(Page<u8, 1>, Page<String, 1>, Tagged<Metres>, Measured<Metres>);
    }
    let tagged = Tagged { value: 1, unit: PhantomData };
    round_trip([All(
        Page { items: vec![1] },
        Page { items: vec!["1".into()] },
        tagged,
        Measured { amount: 1.5 },
    )]);
}

#[test]
fn recursion() {
    types! {
        struct Chain<T> { value: T, next: Option<Box<Self>> }
        struct Folder { entries: Vec<Entry> }
        enum Entry { File(String), Folder(Folder) }
    }
    round_trip([Chain { value: 1, next: Some(Box::new(Chain { value: 2, next: None })) }]);
    let inner = Folder { entries: vec![Entry::File("a".into())] };
    round_trip([Folder { entries: vec![Entry::Folder(inner)] }]);
}

#[test]
fn flattened_structs_maps_and_enums() {
    types! {
        struct Base { id: u8 }
        #[serde(tag = "kind")]
        enum Kind { Plain, Sized { size: u8 } }
        enum State {
            /// Nobody has looked yet.
            #[serde(alias = "New")]
            Open,
            Closed { by: String },
        }
        struct Record { #[serde(flatten)] base: Base, #[serde(flatten)] kind: Kind, #[serde(flatten)] state: State }
        struct Open { name: String, #[serde(flatten)] rest: BTreeMap<String, u8> }
    }
    let open = || Record { base: Base { id: 1 }, kind: Kind::Plain, state: State::Open };
    let closed = State::Closed { by: "me".into() };
    round_trip([
        open(),
        Record { base: Base { id: 2 }, kind: Kind::Sized { size: 3 }, state: closed },
    ]);
    assert_eq!(read::<Record>(r#"{"id": 1, "kind": "Plain", "New": null}"#), open());
    round_trip([Open { name: "a".into(), rest: [("b".into(), 1)].into() }]);
}

#[test]
fn defaults_and_closed_objects() {
    types! {
        #[serde(deny_unknown_fields)]
        struct Settings { name: String, #[serde(default)] tags: Vec<u8>, #[serde(default = "Settings::three")] tries: u8 }
        #[derive(Default)]
        #[serde(default)]
        struct Loose { a: u8, b: String }
    }
    impl Settings {
        fn three() -> u8 {
            3
        }
    }
    assert_eq!(
        read::<Settings>(r#"{"name": "a"}"#),
        Settings { name: "a".into(), tags: vec![], tries: 3 }
    );
    assert_eq!(faults::<Settings>(r#"{"name": "a", "colour": 1}"#), ["colour"]);
    assert_eq!(read::<Loose>(r#"{"a": 1}"#), Loose { a: 1, b: String::new() });
}

#[test]
fn types_of_other_crates() {
    types! {
        struct Foreign {
            day: chrono::NaiveDate,
            local: chrono::NaiveDateTime,
            instant: chrono::DateTime<chrono::Utc>,
            days: Vec<jiff::civil::Date>,
            time: jiff::civil::Time,
            stamp: Option<jiff::Timestamp>,
            wait: jiff::SignedDuration,
            id: uuid::Uuid,
            link: url::Url,
            price: rust_decimal::Decimal,
        }
    }
    let reply = r#"{
        "day": "2024-02-29", "local": "2024-02-29T10:00:00", "instant": "2024-02-29T10:00:00Z",
        "days": ["2024-03-01"], "time": "10:30:00", "stamp": "2024-02-29T10:00:00Z", "wait": "PT2H30M",
        "id": "67e55044-10b1-426f-9247-bb680e5fe0c8", "link": "https://example.com/a", "price": "12.50"
    }"#;
    round_trip([serde_json::from_str::<Foreign>(reply).unwrap()]);
    assert_eq!(faults::<Foreign>(&reply.replace("2024-03-01", "2023-02-29")), ["days[0]"]);
}

#[test]
fn plain_schemars_types_nest_both_ways() {
    #[derive(
        Debug, PartialEq, serde::Serialize, serde::Deserialize, replyform::schemars::JsonSchema,
    )]
    #[schemars(crate = "replyform::schemars")]
    struct Theirs {
        ours: Option<Box<Ours>>,
    }
    types! {
        struct Ours { theirs: Theirs }
    }
    round_trip([Ours {
        theirs: Theirs { ours: Some(Box::new(Ours { theirs: Theirs { ours: None } })) },
    }]);
}
