//! A model copies an example, so one that would be refused is an error in the type.

use replyform::{ErrorKind, Parser, Structured};
use rust_decimal::Decimal;
use serde_json::json;

use crate::support::types;

types! {
    struct Stars(#[structured(range(max = 5))] u8);
    enum Tone { #[structured(example = "Would buy again")] Warm, Cold }
}

#[test]
fn an_example_that_does_not_fit_is_a_schema_error() {
    fn why<T: Structured>() -> String {
        let error = Parser::<T>::try_new().err().unwrap();
        assert_eq!(error.kind(), ErrorKind::Schema);
        error.to_string()
    }
    types! {
        struct Byte { #[structured(example = 300)] count: u8 }
        struct Bounded { #[structured(example = 2, example = 9, range(max = 8))] seats: u8 }
        struct Garded { #[structured(example = 3)] #[garde(range(min = 18))] age: Option<u8> }
        struct Nested { #[structured(example = [4, 6])] stars: Vec<Stars> }
        struct Narrowed { #[structured(example = 4, range(max = 3))] stars: Stars }
        struct Label { #[structured(example = "Tepid")] tone: Tone }
        struct Patterned { #[structured(example = "1042", pattern = "^ord_")] id: String }
        #[structured(example = json!({"town": "Lima"}))]
        struct Whole { city: String }
    }
    let bounded = why::<Vec<Bounded>>();
    assert!(bounded.contains("`Bounded.seats` cannot hold its `example` 9: "), "{bounded}");
    assert!(why::<Byte>().contains("`Byte.count` cannot hold"));
    assert!(why::<Garded>().contains("`Garded.age` cannot hold"));
    assert!(why::<Nested>().contains("`Nested.stars` cannot hold"));
    assert!(why::<Narrowed>().contains("`Narrowed.stars` cannot hold"));
    assert!(why::<Label>().contains("`Label.tone` cannot hold"));
    assert!(why::<Patterned>().contains("`Patterned.id` cannot hold"));
    assert!(why::<Whole>().contains("`Whole` cannot hold"));
}

#[test]
fn examples_that_fit_are_shown() {
    types! {
        #[structured(example = json!({"city": "Lima"}))]
        struct Place { city: String }
        struct Tree {
            #[structured(example = Tone::Warm, example = "Cold")]
            tone: Option<Tone>,
            #[structured(example = "12.50", example = 3, range(min = 1))]
            price: Decimal,
            #[structured(example = "2024-02-29")]
            day: jiff::civil::Date,
            #[structured(example = json!([]), length(max = 2))]
            children: Vec<Tree>,
            #[serde(flatten)]
            place: Place,
        }
    }
    let parser = Parser::<Tree>::try_new().unwrap();
    assert!(parser.instructions().contains(r#"e.g. "Warm", "Cold""#));
}
