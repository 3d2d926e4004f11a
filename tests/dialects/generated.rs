//! Generated schemas, each with a value that fits it.

use std::cell::Cell;

use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use replyform::{Dialect, Parser};
use serde_json::{Map, Value, json};

use crate::DIALECTS;
use crate::writer::round_trip;

const CASES: u32 = 400;

/// A schema, and the values that fit it.
type Type = (Value, BoxedStrategy<Value>);

fn of<V: Into<Value> + 'static>(schema: Value, values: impl Strategy<Value = V> + 'static) -> Type {
    (schema, values.prop_map(Into::into).boxed())
}

fn leaf() -> impl Strategy<Value = Type> {
    let one_of = |values: Value| select(values.as_array().unwrap().clone());
    select(vec![
        of(json!({"type": "boolean"}), any::<bool>()),
        of(json!({"type": "string", "description": "Any text"}), any::<String>()),
        of(json!({"type": "string", "minLength": 2, "maxLength": 4}), "[a-zé]{2,4}"),
        of(json!({"type": "string", "pattern": "^[A-Z]{2}$"}), "[A-Z]{2}"),
        of(json!({"type": "string", "pattern": r"^(?!0)\d+\b"}), "[1-9]{3}"),
        of(json!({"type": "string", "format": "date"}), "20[0-9]{2}-0[1-9]-1[0-9]"),
        of(json!({"type": "string", "format": "uri"}), "urn:x:[a-z]{3}"),
        of(json!({"type": "integer", "format": "int64"}), any::<i64>()),
        of(json!({"type": "integer", "exclusiveMinimum": 0, "maximum": 5}), 1..=5),
        of(json!({"type": "integer", "multipleOf": 5}), one_of(json!([-5, 0, 35]))),
        of(
            json!({"type": "number", "minimum": 0, "exclusiveMaximum": 1}),
            one_of(json!([0.25, 0.5])),
        ),
        of(
            json!({}),
            one_of(json!([null, "", "null", "a \"b\"\n", 1.5, [[]], {"a": {"b": null}}])),
        ),
        of(json!({"type": "object"}), one_of(json!([{}, {"a": [1, "\\"]}]))),
        of(json!({"enum": ["a", 2, true, null]}), one_of(json!(["a", 2, true, null]))),
        of(
            json!({"oneOf": [{"const": "on", "description": "Lit"}, {"const": "off"}]}),
            one_of(json!(["on", "off"])),
        ),
    ])
}

/// Each field has a type, and is required or not.
fn object(fields: Vec<(Type, bool)>, tag: Option<usize>) -> Type {
    let (mut properties, mut required, mut members) = (Map::new(), Vec::new(), Vec::new());
    let fields = fields.into_iter().enumerate().map(|(index, it)| (format!("field{index}"), it));
    let tag = tag.map(|n| of(json!({"const": format!("v{n}")}), Just(format!("v{n}"))));
    for (name, ((schema, values), is_required)) in
        fields.chain(tag.map(|tag| ("kind".to_owned(), (tag, true))))
    {
        properties.insert(name.clone(), schema);
        required.extend(is_required.then(|| name.clone()));
        members.push((values, any::<bool>()).prop_map(move |(value, is_given)| {
            (is_required || is_given).then(|| (name.clone(), value))
        }));
    }
    let schema = json!({"type": "object", "properties": properties, "required": required});
    of(schema, members.prop_map(|given| given.into_iter().flatten().collect::<Map<_, _>>()))
}

fn union(keyword: &str, branches: Vec<Type>) -> Type {
    let (schemas, values): (Vec<_>, Vec<_>) = branches.into_iter().unzip();
    of(json!({keyword: schemas}), any::<Index>().prop_flat_map(move |at| at.get(&values).clone()))
}

fn map(schema: Value, keys: &'static str, values: BoxedStrategy<Value>) -> Type {
    of(schema, btree_map(keys, values, 0..3).prop_map(Map::from_iter))
}

fn types() -> impl Strategy<Value = Type> {
    leaf().prop_recursive(4, 24, 4, |inner| {
        let fields = || vec((inner.clone(), any::<bool>()), 1..5);
        prop_oneof![
            3 => fields().prop_map(|fields| object(fields, None)),
            1 => vec(fields(), 2..4).prop_map(|variants| {
                let variants = variants.into_iter().enumerate();
                union("oneOf", variants.map(|(n, fields)| object(fields, Some(n))).collect())
            }),
            1 => inner.clone().prop_map(|it| {
                union("anyOf", vec![it, of(json!({"type": "null"}), Just(Value::Null))])
            }),
            1 => (inner.clone(), 0..3usize).prop_map(|((item, values), min)| {
                let schema = json!({"type": "array", "items": item, "minItems": min, "maxItems": 3});
                of(schema, vec(values, min..=3))
            }),
            1 => vec(inner.clone(), 1..4).prop_map(|positions| {
                let (schemas, values): (Vec<_>, Vec<_>) = positions.into_iter().unzip();
                let count = schemas.len();
                of(json!({"type": "array", "prefixItems": schemas, "minItems": count, "items": false}), values)
            }),
            1 => inner.clone().prop_map(|(schema, values)| {
                map(json!({"type": "object", "additionalProperties": schema}), "[a-c \"é]{0,3}", values)
            }),
            1 => inner.clone().prop_map(|(schema, values)| {
                let keyed = json!({r"^-?\d+$": schema});
                let schema = json!({"type": "object", "patternProperties": keyed, "additionalProperties": false});
                map(schema, "-?[1-9][0-9]?", values)
            }),
        ]
    })
}

/// A field that is null is the same answer as one left out, where the schema allows both.
fn without_null_fields(value: &Value) -> Value {
    match value {
        Value::Array(items) => items.iter().map(without_null_fields).collect(),
        Value::Object(members) => members
            .iter()
            .filter(|(key, value)| !(key.starts_with("field") && value.is_null()))
            .map(|(key, value)| (key.clone(), without_null_fields(value)))
            .collect(),
        scalar => scalar.clone(),
    }
}

#[test]
fn a_value_written_in_each_dialect_parses_back_equal() {
    let config = Config { cases: CASES, failure_persistence: None, ..Config::default() };
    let mut runner =
        TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let too_wide = Cell::new(0);
    let cases = types().prop_flat_map(|(schema, values)| (Just(schema), values));
    let result = runner.run(&cases, |(schema, value)| {
        let plain = Parser::from_schema(&schema).unwrap();
        prop_assert_eq!(plain.diff(&plain).unwrap(), []);
        for dialect in DIALECTS {
            let is_untyped = |schema: &Value| *schema == json!({});
            if std::iter::successors(Some(&schema), |it| it["anyOf"].get(0)).any(is_untyped) {
                continue;
            }
            if let (Dialect::Anthropic, Err(error)) = (dialect, plain.dialect(dialect)) {
                prop_assert!(error.to_string().contains("allows at most"), "{}", error);
                too_wide.set(too_wide.get() + 1);
                continue;
            }
            let parsed = round_trip(&plain, dialect, &value);
            prop_assert!(jsonschema::is_valid(&schema, &parsed), "{}: {}", dialect, parsed);
            prop_assert_eq!(without_null_fields(&parsed), without_null_fields(&value));
        }
        Ok(())
    });
    result.unwrap_or_else(|failure| panic!("{failure}"));
    assert!(too_wide.get() < CASES / 4, "{} cases were beyond Anthropic's limits", too_wide.get());
}
