//! Arbitrary mixes of keywords, and values from a domain small enough that many fit them.

use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use serde_json::{Value, json};

const KEYS: [&str; 3] = ["a", "b", "A"];
const TYPES: [&str; 7] = ["null", "boolean", "integer", "number", "string", "array", "object"];

pub(crate) fn values() -> BoxedStrategy<Value> {
    let leaves =
        json!([null, true, false, -1, 0, 1, 2, 1.5, "", "a", "A", "ab", "1", "yes", "null", "[1]"]);
    select(leaves.as_array().unwrap().clone())
        .prop_recursive(2, 6, 3, |inner| {
            prop_oneof![
                vec(inner.clone(), 0..3).prop_map_into(),
                btree_map(select(&KEYS), inner, 0..3).prop_map(Value::from_iter),
            ]
        })
        .boxed()
}

type Keyword = (&'static str, Value);

fn named<T: Into<Value> + std::fmt::Debug>(
    names: &'static [&'static str],
    value: impl Strategy<Value = T> + 'static,
) -> BoxedStrategy<Keyword> {
    (select(names), value.prop_map_into()).boxed()
}

fn plain_keywords() -> BoxedStrategy<Keyword> {
    prop_oneof![
        named(&["type"], select(&TYPES)),
        named(&["type"], subsequence(&TYPES, 1..5)),
        named(&["enum"], vec(values(), 1..4)),
        named(&["const"], values()),
        named(
            &["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"],
            select(&[0.5, 1.0, 2.0])
        ),
        named(
            &[
                "minLength",
                "maxLength",
                "minItems",
                "maxItems",
                "minProperties",
                "maxProperties",
                "minContains",
                "maxContains"
            ],
            0..3
        ),
        named(&["required"], subsequence(&KEYS, 0..3)),
        select(vec![
            ("uniqueItems", json!(true)),
            ("pattern", json!("^a")),
            ("dependentRequired", json!({"a": ["b"]})),
            ("items", json!({"$ref": "#"})),
            ("properties", json!({"b": {"$ref": "#"}})),
        ]),
    ]
    .boxed()
}

pub(crate) fn schemas() -> impl Strategy<Value = Value> {
    let of = |keywords: BoxedStrategy<Keyword>| vec(keywords, 0..4).prop_map(Value::from_iter);
    let leaf = prop_oneof![9 => of(plain_keywords()), 1 => any::<bool>().prop_map_into()];
    leaf.prop_recursive(3, 16, 3, move |inner| {
        let members = btree_map(select(&KEYS), inner.clone(), 1..3).prop_map(Value::from_iter);
        let keyword = prop_oneof![
            plain_keywords(),
            named(&["allOf", "anyOf", "oneOf", "prefixItems"], vec(inner.clone(), 1..4)),
            named(&["properties", "properties", "patternProperties", "dependentSchemas"], members),
            named(
                &[
                    "items",
                    "additionalProperties",
                    "contains",
                    "propertyNames",
                    "not",
                    "if",
                    "then",
                    "else",
                    "unevaluatedItems",
                    "unevaluatedProperties"
                ],
                inner
            ),
        ];
        of(keyword.boxed())
    })
}
