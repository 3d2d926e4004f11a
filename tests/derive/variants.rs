//! Untagged enums, in which serde takes the first variant that it can.

use replyform::{ErrorKind, parse};

use crate::support::{faults, read, types};

types! {
    #[serde(untagged)]
    enum Contact { Full { name: String, age: u8, city: String }, Name { name: String } }
}

#[test]
fn a_faulty_field_is_not_dropped_for_a_smaller_variant() {
    assert_eq!(faults::<Contact>(r#"{"name": "a", "age": "old", "city": "b"}"#), ["age"]);
    assert_eq!(faults::<Contact>(r#"{"name": "a", "Age": 300, "city": "b"}"#), ["age"]);
    assert_eq!(faults::<Contact>(r#"{"name": "a", "age": 3}"#), ["city"]);
    assert_eq!(faults::<Vec<Contact>>(r#"["{\"name\": \"a\", \"age\": 3}"]"#), ["[0].city"]);
}

#[test]
fn nor_is_one_further_down() {
    types! {
        struct Exact { x: u8, y: u8 }
        struct Rough { x: u8 }
        #[serde(untagged)]
        enum Route { Exact { stops: Vec<Exact> }, Rough { stops: Vec<Rough> } }
    }
    assert_eq!(faults::<Route>(r#"{"stops": [{"x": 1, "y": -1}]}"#), ["stops[0].y"]);
    let rough = Route::Rough { stops: vec![Rough { x: 1 }] };
    assert_eq!(read::<Route>(r#"{"stops": [{"x": 1, "z": -1}]}"#), rough);
}

#[test]
fn a_field_in_another_spelling_chooses_the_variant_that_keeps_it() {
    let full = Contact::Full { name: "a".into(), age: 3, city: "b".into() };
    assert_eq!(read::<Contact>(r#"{"name": "a", "age": "3", "city": "b"}"#), full);
}

#[test]
fn what_no_variant_declares_and_a_null_may_be_dropped() {
    for reply in [r#"{"name": "a", "hobby": "b"}"#, r#"{"name": "a", "age": null}"#] {
        assert_eq!(read::<Contact>(reply), Contact::Name { name: "a".into() });
    }
}

#[test]
fn nesting_that_serde_would_read_exponentially_often_is_refused() {
    types! {
        #[serde(untagged)]
        enum Tree { Left { next: Box<Tree>, left: u8 }, Right { next: Box<Tree>, right: u8 }, Leaf(u8) }
    }
    let nested = |levels: usize| {
        format!("{}0{}", r#"{"next": "#.repeat(levels), r#", "right": 1}"#.repeat(levels))
    };
    assert!(matches!(read::<Tree>(&nested(12)), Tree::Right { right: 1, .. }));
    for levels in [14, 100] {
        assert_eq!(parse::<Tree>(&nested(levels)).unwrap_err().kind(), ErrorKind::Limit);
    }
}
