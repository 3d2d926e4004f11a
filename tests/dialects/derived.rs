//! Rust types in each dialect.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;

use replyform::{Assessed, Dialect, Parser, Structured};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::DIALECTS;
use crate::writer::round_trip;

fn survives_in<T: Structured + PartialEq + Debug>(dialects: &[Dialect], value: Value) {
    let expected: T = serde_json::from_value(value.clone()).unwrap();
    for dialect in dialects {
        assert_eq!(round_trip(&Parser::<T>::new(), *dialect, &value), expected, "{dialect}");
    }
}

fn survives<T: Structured + PartialEq + Debug>(value: Value) {
    survives_in::<T>(&DIALECTS, value);
}

fn schema<T: Structured>(dialect: Dialect) -> Value {
    Parser::<T>::new().dialect(dialect).unwrap().schema().clone()
}

fn order(schema: &Value) -> Vec<&String> {
    schema["properties"].as_object().unwrap().keys().collect()
}

/// An order.
#[derive(Debug, PartialEq, Deserialize, Structured)]
struct Order {
    /// Who placed it.
    #[structured(missing = "Use null", example = "Ada", length(max = 20))]
    customer: Option<String>,
    #[serde(default = "one")]
    #[structured(range(min = 1, max = 9))]
    boxes: u8,
    /// How soon.
    speed: Speed,
    stock: BTreeMap<u16, (String, f64)>,
    tags: BTreeSet<String>,
    #[serde(flatten)]
    payment: Payment,
}

fn one() -> u8 {
    1
}

#[derive(Debug, PartialEq, Serialize, Deserialize, Structured)]
enum Speed {
    /// Within a day.
    Fast,
    /// Within a month.
    Slow,
}

#[derive(Debug, PartialEq, Deserialize, Structured)]
#[serde(tag = "method")]
enum Payment {
    Card { digits: [u8; 2], fees: BTreeMap<i8, bool> },
    Cash,
}

#[derive(Debug, PartialEq, Deserialize, Structured)]
enum Outer {
    Unit,
    Pair(u8, bool),
    Named { at: Option<char> },
}

#[derive(Debug, PartialEq, Deserialize, Structured)]
#[serde(untagged)]
enum Loose {
    Pair(u8, u8),
    Counts(BTreeMap<String, u8>),
    Name(String),
}

#[derive(Debug, PartialEq, Deserialize, Structured)]
struct Tree {
    name: String,
    #[serde(default)]
    children: Vec<Tree>,
    /// What it stands for.
    links: Option<Box<Tree>>,
}

#[test]
fn a_struct_with_every_stand_in_survives() {
    survives::<Order>(json!({
        "customer": null, "speed": "Slow", "stock": {"7": ["nails", 0.5]}, "tags": ["a"],
        "method": "Card", "digits": [4, 2], "fees": {},
    }));
    survives::<Order>(json!({
        "customer": "Ada", "boxes": 3, "speed": "Fast", "stock": {}, "tags": [], "method": "Cash",
    }));
}

#[test]
fn roots_of_every_kind_survive() {
    survives::<bool>(json!(true));
    survives::<Speed>(json!("Fast"));
    survives::<Option<String>>(json!(null));
    survives::<(u8, (bool, String))>(json!([1, [true, "x"]]));
    survives::<BTreeMap<String, BTreeMap<i64, u8>>>(json!({"a": {"-1": 2}, "": {}}));
    survives::<Vec<Outer>>(json!(["Unit", {"Pair": [1, true]}, {"Named": {"at": "x"}}]));
}

#[test]
fn an_untagged_enum_keeps_the_variants_after_a_stand_in() {
    for value in [json!([1, 2]), json!({"a": 1}), json!("x")] {
        survives_in::<Loose>(&DIALECTS[..3], value);
    }
}

#[test]
fn assessed_values_survive() {
    let answered = |value: Value| json!({"reason": "Seen", "assessed": true, "value": value});
    survives::<Assessed<BTreeMap<String, (u8, u8)>>>(answered(json!({"a": [1, 2]})));
    survives::<Assessed<Option<(u8, u8)>>>(answered(json!([1, 2])));
    survives::<Vec<Assessed<Payment>>>(json!([
        answered(json!({"method": "Cash"})),
        {"reason": "Blank", "assessed": false, "value": null},
    ]));
}

#[test]
fn a_recursive_type_survives() {
    let tree = json!({"name": "a", "children": [{"name": "b", "links": {"name": "c"}}]});
    survives::<Tree>(tree);
}

#[test]
fn fields_keep_their_order_after_the_tag() {
    for dialect in DIALECTS {
        let schema = schema::<Order>(dialect);
        let card = &schema["properties"]["value"]["anyOf"][0];
        let expected = ["method", "customer", "boxes", "speed", "stock", "tags", "digits", "fees"];
        assert_eq!(order(card), expected, "{dialect}");
        assert_eq!(
            (&schema["title"], &schema["description"]),
            (&json!("Order"), &json!("An order."))
        );
    }
}

#[test]
fn what_has_no_keyword_is_described() {
    let schema = schema::<Order>(Dialect::Anthropic);
    let fields = &schema["properties"]["value"]["anyOf"][1]["properties"];
    assert_eq!(
        fields["speed"],
        json!({
            "description": "How soon.\nFast: Within a day.\nSlow: Within a month.\n\
                            or, for anything else, \"none of these\"",
            "type": "string",
            "enum": ["Fast", "Slow", "none of these"],
        })
    );
    assert_eq!(
        fields["customer"]["description"],
        "Who placed it.\ne.g. \"Ada\"\nIf absent: Use null\nat most 20 characters"
    );
    assert_eq!(fields["boxes"]["description"], "If absent: null\n1 to 9");
    assert_eq!(fields["tags"]["description"], "no item twice");
}

#[test]
fn names_are_read_and_written() {
    for (dialect, name) in DIALECTS.into_iter().zip(["openai", "anthropic", "gemini", "llamacpp"]) {
        assert_eq!((name.parse(), dialect.to_string()), (Ok(dialect), name.to_owned()));
        assert_eq!(json!(dialect), name);
    }
    let error = "gpt".parse::<Dialect>().unwrap_err().to_string();
    assert!(error.contains("\"gpt\"") && error.contains("llamacpp"), "{error}");
}
