//! What a dialect cannot take, and what only just fits.

use replyform::Dialect::{self, Anthropic, Gemini, LlamaCpp, OpenAi};
use replyform::{ErrorKind, Parser};
use serde_json::{Map, Value, json};

use crate::writer::round_trip;
use crate::{DIALECTS, rules};

/// Asserts that just these dialects refuse the schema, each with all of `words`.
#[track_caller]
fn refused_by(schema: &Value, refusing: &[Dialect], words: &[&str]) {
    let plain = Parser::from_schema(schema).unwrap();
    for dialect in DIALECTS {
        match plain.dialect(dialect).map_err(|error| error.to_string()) {
            Ok(parser) => {
                assert!(!refusing.contains(&dialect), "{dialect} took it");
                assert_eq!(rules::broken(parser.schema(), dialect), [""; 0], "{dialect}");
            }
            Err(error) => {
                assert!(refusing.contains(&dialect), "{error}");
                assert!(words.iter().all(|word| error.contains(word)), "{error}");
            }
        }
    }
}

pub(crate) fn record(fields: Value) -> Value {
    let required: Vec<&String> = fields.as_object().unwrap().keys().collect();
    json!({"type": "object", "properties": fields, "required": required})
}

pub(crate) fn repeated(count: usize, schema: &Value) -> Value {
    (0..count).map(|n| (format!("f{n}"), schema.clone())).collect()
}

/// `count` types, each of which holds the next under each of `keys`.
fn chain(count: usize, keys: &[&str]) -> Value {
    let level = |n: usize| {
        let next = json!({"$ref": format!("#/$defs/T{}", n + 1)});
        (format!("T{n}"), record(keys.iter().map(|key| (*key, next.clone())).collect()))
    };
    let mut levels: Map<String, Value> = (0..count).map(level).collect();
    levels.insert(format!("T{count}"), json!({"type": "boolean"}));
    json!({"$ref": "#/$defs/T0", "$defs": levels})
}

#[test]
fn the_whole_answer_is_never_one_string() {
    refused_by(&json!({}), &[OpenAi, Anthropic, Gemini], &["any type", "give it a type"]);
    let wide = json!({"type": "object", "properties": repeated(39, &json!({"type": "integer"}))});
    refused_by(&record(json!({"data": wide})), &[Anthropic], &["data.f", "at most 23 optional"]);
}

#[test]
fn a_map_beside_fields() {
    let mut schema = record(json!({"name": {"type": "string"}}));
    schema["additionalProperties"] = json!({"type": "integer"});
    refused_by(&schema, &[OpenAi, Anthropic], &["a field of its own"]);
    schema["additionalProperties"] = json!(true);
    refused_by(&schema, &[], &[]);
}

#[test]
fn a_tuple_whose_length_varies() {
    let schema = json!({"type": "array", "prefixItems": [{"type": "number"}]});
    refused_by(&schema, &[OpenAi, Anthropic, LlamaCpp], &["minItems"]);
}

#[test]
fn a_union_in_which_an_empty_list_could_be_a_map() {
    let text = json!({"type": "string"});
    let either = json!({"type": ["array", "object"], "items": text, "additionalProperties": text});
    refused_by(&either, &[OpenAi, Anthropic], &["a tag"]);
}

#[test]
fn the_limits_of_openai() {
    let flag = json!({"type": "boolean"});
    refused_by(&record(repeated(5000, &flag)), &[], &[]);
    refused_by(&record(repeated(5001, &flag)), &[OpenAi], &["f5000: ", "5000 properties"]);

    let labels = |count: usize, width: usize| {
        record(json!({"x": {"enum": (0..count).map(|n| format!("{n:width$}")).collect::<Value>()}}))
    };
    refused_by(&labels(1000, 4), &[], &[]);
    refused_by(&labels(1001, 4), &[OpenAi], &["1000 labels", "custom check"]);
    refused_by(&labels(250, 100), &[], &[]);
    refused_by(&labels(251, 100), &[OpenAi], &["x: ", "15000 characters"]);
    refused_by(&labels(200, 601), &[OpenAi], &["120000 characters"]);

    let nested = |levels| (0..levels).fold(flag.clone(), |inner, _| record(json!({"a": inner})));
    refused_by(&nested(10), &[], &[]);
    refused_by(&nested(11), &[OpenAi], &["a.a.a.a.a.a.a.a.a.a: ", "10 levels"]);
}

#[test]
fn anthropic_spends_both_of_its_allowances_before_it_refuses() {
    let optional = |count| json!({"type": "object", "properties": repeated(count, &json!({"type": ["integer", "null"]}))});
    let widest = Parser::from_schema(&optional(38)).unwrap();
    let parsed = round_trip(&widest, Anthropic, &json!({"f0": 1, "f37": 2}));
    assert_eq!((&parsed["f0"], &parsed["f37"]), (&json!(1), &json!(2)));
    assert!(widest.dialect(Anthropic).unwrap().instructions().contains("leave the key out"));
    refused_by(&optional(39), &[Anthropic], &["at most 23 optional"]);

    let mut before_a_required_one = optional(17);
    before_a_required_one["required"] = json!(["f16"]);
    refused_by(&before_a_required_one, &[Anthropic], &["f15: ", "after the required ones"]);
}

#[test]
fn a_limit_that_assessed_crosses_fails_each_parse() {
    let schema = record(repeated(15, &json!({"type": ["integer", "null"]})));
    let parser = Parser::from_schema(&schema).unwrap().dialect(Anthropic).unwrap().assessed();
    assert_eq!(parser.parse("{}").unwrap_err().kind(), ErrorKind::Schema);
}

#[test]
fn shared_and_deep_types_do_not_blow_up() {
    for (schema, most) in [(chain(60, &["a", "b"]), 20_000), (chain(2000, &["a"]), 400_000)] {
        let plain = Parser::from_schema(&schema).unwrap();
        for dialect in DIALECTS {
            let size = plain.dialect(dialect).unwrap().schema().to_string().len();
            assert!(size < most, "{dialect}: {size} bytes");
        }
    }
}

#[test]
fn a_named_type_is_inlined_while_that_is_small() {
    let plain = Parser::from_schema(&chain(3, &["a", "b"])).unwrap();
    for dialect in DIALECTS {
        assert!(!plain.dialect(dialect).unwrap().schema().to_string().contains("$ref"));
    }
}
