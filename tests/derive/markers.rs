//! What the derive writes into a schema. Saved schemas hold these forms, so they are pinned.

// These types are only described, never read.
#![allow(dead_code)]

use std::collections::{BTreeMap, BTreeSet};

use replyform::Structured;
use replyform::schemars::{self, JsonSchema, schema_for};
use serde::Deserialize;
use serde_json::{Value, json};

fn schema<T: JsonSchema>() -> Value {
    schema_for!(T).to_value()
}

#[test]
fn without_our_attributes_the_schema_is_that_of_schemars() {
    macro_rules! define {
        ($module:ident, $derive:path) => {
            mod $module {
                use super::*;

                /// A tree.
                #[derive(Deserialize, $derive, Default)]
                #[serde(default, rename_all = "camelCase", deny_unknown_fields)]
                #[schemars(crate = "schemars")]
                pub(super) struct Tree<T: Default> {
                    /// What it holds.
                    #[schemars(title = "Payload")]
                    node_value: T,
                    children: Vec<Self>,
                    #[cfg(any())]
                    absent: Unknown,
                    #[cfg_attr(test, serde(rename = "shade"))]
                    colour: Option<Colour>,
                }

                #[derive(Deserialize, $derive)]
                #[schemars(crate = "schemars")]
                enum Colour {
                    Red,
                    Green,
                }
            }
        };
    }
    define!(ours, Structured);
    define!(theirs, JsonSchema);
    assert_eq!(schema::<ours::Tree<u8>>().to_string(), schema::<theirs::Tree<u8>>().to_string());
}

#[test]
fn markers_merge_on_every_kind_of_property() {
    #[derive(Deserialize, Structured)]
    struct Outer {
        #[serde(flatten)]
        inner: Inner,
    }
    #[derive(Deserialize, Structured)]
    struct Inner {
        #[serde(alias = "n", alias = "count")]
        #[structured(missing = "Use 1", range(min = 1), example = 2, example = 3)]
        quantity: u32,
        #[serde(alias = "extra")]
        #[structured(missing = "Use null")]
        anything: Value,
    }
    let expected = json!({
        "quantity": {
            "type": "integer", "format": "uint32", "minimum": 1, "examples": [2, 3],
            "x-replyform": {"aliases": ["count", "n"], "missing": "Use 1", "declared": true},
        },
        "anything": {"x-replyform": {"aliases": ["extra"], "missing": "Use null"}},
    });
    assert_eq!(schema::<Outer>()["properties"], expected);
}

#[test]
fn variants_keep_their_order_and_their_markers() {
    #[derive(Deserialize, Structured)]
    enum External {
        /// Described.
        First,
        #[serde(alias = "2nd")]
        Second(u8),
        #[serde(skip_deserializing)]
        Hidden(std::time::Instant),
        Third,
        #[serde(other, alias = "Rest")]
        Last,
    }
    let branches = &schema::<External>()["oneOf"];
    assert_eq!(
        branches[0],
        json!({"type": "string", "const": "First", "description": "Described."})
    );
    assert_eq!(branches[1]["properties"]["Second"]["x-replyform"], json!({"aliases": ["2nd"]}));
    assert_eq!(branches[2], json!({"type": "string", "const": "Third"}));
    assert_eq!(branches[3]["x-replyform"], json!({"label_aliases": ["Rest"], "other": true}));

    #[derive(Deserialize, Structured)]
    #[serde(tag = "kind", content = "data")]
    enum Adjacent {
        #[serde(alias = "n")]
        Number(u8),
        #[serde(other)]
        Unknown,
    }
    let markers = |index: usize| {
        schema::<Adjacent>()["oneOf"][index]["properties"]["kind"]["x-replyform"].clone()
    };
    assert_eq!([markers(0), markers(1)], [json!({"label_aliases": ["n"]}), json!({"other": true})]);
}

#[test]
fn bounds_keep_their_exact_value_and_never_loosen_the_type() {
    const TENTH: f32 = 0.1;
    #[derive(Deserialize, Structured)]
    struct Bounds {
        #[structured(range(min = 18446744073709551614, max = u64::MAX))]
        large: u64,
        #[structured(range(min = -0.1, max = TENTH), example = TENTH)]
        small: f32,
        #[structured(range(min = -5, max = 1000))]
        byte: u8,
    }
    let schema = schema::<Bounds>();
    let bounds = |key: &str| {
        json!([schema["properties"][key]["minimum"], schema["properties"][key]["maximum"]])
    };
    assert_eq!(bounds("large"), json!([u64::MAX - 1, u64::MAX]));
    assert_eq!(bounds("small"), json!([-0.1, 0.1]));
    assert_eq!(bounds("byte"), json!([0, 255]));
    assert_eq!(schema["properties"]["small"]["examples"], json!([0.1]));
}

#[test]
fn a_constraint_takes_the_keyword_of_the_type_behind_a_reference() {
    #[derive(Deserialize, Structured)]
    struct Tags(BTreeSet<String>);
    #[derive(Deserialize, Structured)]
    struct Post {
        #[structured(length(max = 3), pattern = "^#")]
        tags: Tags,
        #[structured(length(min = 1))]
        replies: Thread,
    }
    #[derive(Deserialize, Structured)]
    struct Thread(BTreeMap<String, Post>);

    let declared = json!({"declared": true});
    let expected = json!({
        "tags": {
            "$ref": "#/$defs/Tags", "maxItems": 3, "x-replyform": declared,
            "items": {"pattern": "^#", "x-replyform": declared},
        },
        "replies": {"$ref": "#/$defs/Thread", "minProperties": 1, "x-replyform": declared},
    });
    assert_eq!(schema::<Post>()["properties"], expected);
}

#[test]
fn descriptions_come_from_docs_or_from_the_attribute() {
    const WORDS: &str = "From a constant";
    #[derive(Deserialize, Structured)]
    struct Notes {
        /// # of items
        /// in the box
        count: u8,
        /// For programmers.
        #[structured(description = WORDS)]
        replaced: u8,
    }
    let properties = &schema::<Notes>()["properties"];
    assert_eq!(properties["count"]["description"], "# of items\nin the box");
    assert_eq!(properties["replaced"]["description"], WORDS);
}

#[test]
fn jiff_types_get_a_schema_and_their_namesakes_keep_their_own() {
    #[derive(Deserialize, Structured)]
    struct Span(u8);
    #[derive(Deserialize, Structured)]
    struct Booking<Time> {
        #[structured(length(max = 2))]
        days: Option<Vec<jiff::civil::Date>>,
        span: Span,
        time: Time,
    }
    let schema = schema::<Booking<bool>>();
    assert_eq!(schema["properties"]["days"]["items"], json!({"type": "string", "format": "date"}));
    assert_eq!(schema["properties"]["span"], json!({"$ref": "#/$defs/Span"}));
    assert_eq!(schema["properties"]["time"], json!({"type": "boolean"}));
    assert_eq!(schema["required"], json!(["span", "time"]));
}

#[test]
fn borrowed_fields_and_schemars_own_wire_types_take_constraints() {
    #[derive(Deserialize, Structured)]
    struct Mixed<'a> {
        #[serde(borrow)]
        #[structured(length(max = 1))]
        borrowed: std::borrow::Cow<'a, str>,
        #[schemars(with = "Vec<u8>")]
        #[structured(length(max = 2))]
        by_type: String,
        #[schemars(schema_with = "String::json_schema")]
        #[structured(length(max = 3))]
        by_function: u8,
    }
    let properties = &schema::<Mixed<'_>>()["properties"];
    assert_eq!(properties["borrowed"]["maxLength"], 1);
    assert_eq!(properties["by_type"]["maxItems"], 2);
    assert_eq!(properties["by_function"]["maxLength"], 3);
}

#[derive(Deserialize, Structured)]
struct Time(u8);

#[test]
fn a_macro_may_supply_types_and_values() {
    macro_rules! define {
        ($ty:ty, $most:expr, $words:literal) => {
            #[derive(Deserialize, Structured)]
            struct Made {
                #[structured(range(max = $most), description = $words)]
                given: $ty,
                own: $crate::markers::Time,
            }
        };
    }
    define!(Option<u8>, 5, "Few");
    let properties = &schema::<Made>()["properties"];
    assert_eq!(properties["given"]["maximum"], 5);
    assert_eq!(properties["given"]["description"], "Few");
    assert_eq!(properties["own"]["$ref"], "#/$defs/Time");
}
