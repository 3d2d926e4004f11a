//! What a dialect lacks travels as JSON text in a string, and is checked on return.

use replyform::Dialect::{self, Anthropic, Gemini, LlamaCpp, OpenAi};
use replyform::{ErrorKind, LintRule, Parser, RepairKind, Structured};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::DIALECTS;
use crate::refusals::{record, repeated};
use crate::writer::round_trip;

#[track_caller]
fn carries(schema: &Value, values: Value) {
    let plain = Parser::from_schema(schema).unwrap();
    for value in values.as_array().unwrap() {
        for dialect in DIALECTS {
            assert_eq!(round_trip(&plain, dialect, value), *value, "{dialect}");
        }
    }
}

/// The parser for an object whose `x` is of `schema`.
fn holding(schema: Value, dialect: Dialect) -> Parser<Value> {
    Parser::from_schema(&record(json!({"x": schema}))).unwrap().dialect(dialect).unwrap()
}

fn sent(schema: Value, dialect: Dialect) -> Value {
    holding(schema, dialect).schema()["properties"]["x"].clone()
}

fn unenforced(schema: &Value, dialect: Dialect) -> Vec<String> {
    let warnings = Parser::from_schema(schema).unwrap().lint().dialect(dialect).warnings().unwrap();
    let own = warnings.iter().filter(|warning| warning.rule() == LintRule::UnenforcedByDialect);
    own.map(|warning| warning.path().to_owned()).collect()
}

#[test]
fn values_of_any_type_and_free_form_objects() {
    let schema = record(json!({"any": {}, "meta": {"type": "object"}, "list": {"type": "array"}}));
    let all = json!([null, true, 1.5, "1.5", "null", "", "a\n\"b\" \\frac", [[]], {"a": null}]);
    let each = all.as_array().unwrap().iter();
    carries(&schema, each.map(|it| json!({"any": it, "meta": {"k": it}, "list": [it]})).collect());
    assert_eq!(unenforced(&schema, OpenAi), ["any", "meta", "list[]"]);
    assert_eq!(unenforced(&schema, Gemini), ["any", "list[]"]);
    assert_eq!(unenforced(&schema, LlamaCpp), [""; 0]);
}

#[test]
fn a_null_in_the_text_is_a_value_and_one_in_its_place_is_none() {
    let schema = json!({"type": "object", "properties": {"any": {}, "meta": {"type": "object"}}});
    let parser = Parser::from_schema(&schema).unwrap().dialect(OpenAi).unwrap();
    assert_eq!(parser.parse(r#"{"any": "null", "meta": null}"#), Ok(json!({"any": null})));
    assert_eq!(parser.parse(r#"{"any": null, "meta": "null"}"#), Ok(json!({})));
}

#[test]
fn a_tool_with_no_arguments_is_an_empty_object_and_a_free_form_root_is_a_map() {
    let none = json!({"type": "object", "properties": {}});
    carries(&none, json!([{}]));
    let parser = Parser::from_schema(&none).unwrap().dialect(OpenAi).unwrap();
    let closed =
        json!({"type": "object", "properties": {}, "required": [], "additionalProperties": false});
    assert_eq!(parser.schema(), &closed);

    carries(&json!({"type": "object"}), json!([{}, {"a": [1], "b": "c"}]));
    let parser = Parser::from_schema(&json!({"type": "object"})).unwrap().dialect(OpenAi).unwrap();
    assert_eq!(parser.parse(r#"{"value": [{"key": "a", "value": "[1]"}]}"#), Ok(json!({"a": [1]})));
}

#[test]
fn recursion_is_text_from_where_it_turns_back() {
    let children = json!({"type": "array", "items": {"$ref": "#"}});
    let at = json!({"type": "object", "additionalProperties": {"type": "integer", "maximum": 9}});
    let mut tree = record(json!({"at": at, "children": children}));
    tree["title"] = json!("Tree");
    let deep = (0..40).fold(json!([]), |inner, _| json!([{"at": {"a": 1}, "children": inner}]));
    carries(&tree, deep);
    assert_eq!(unenforced(&tree, Anthropic), ["children[]"]);

    let parser = Parser::from_schema(&tree).unwrap().dialect(Anthropic).unwrap();
    for told in [parser.instructions(), parser.schema()["description"].as_str().unwrap()] {
        assert!(told.contains("shape TreeJson is {\n\"at\": {\n\"<key>\": integer"), "{told}");
    }
    let child = json!({"at": {"a": 10}, "children": []}).to_string();
    let error = parser.parse(json!({"at": [], "children": [child]}).to_string()).unwrap_err();
    assert_eq!(error.issues()[0].path().to_string(), "children[0].at.a");
}

#[test]
fn the_other_things_that_a_dialect_lacks() {
    let text = json!({"type": "string"});
    for (schema, values) in [
        (
            json!({"type": "array", "prefixItems": [text], "items": {"type": "number"}}),
            json!([["a", 1, 2], []]),
        ),
        (
            json!({"properties": {"a": text}, "additionalProperties": {"type": "integer"}}),
            json!([{"a": "b", "c": 1}]),
        ),
        (
            json!({"type": ["array", "object"], "items": text, "additionalProperties": text}),
            json!([[], {}]),
        ),
        (json!({"type": ["string", "object", "null"]}), json!(["{}", {}, null])),
        (json!({"type": ["integer", "object"]}), json!([1, {"a": 1}])),
        (json!({"enum": [[1], {"a": 2}, "b"]}), json!([[1], {"a": 2}, "b"])),
    ] {
        let values = values.as_array().unwrap().iter().map(|value| json!({"x": value}));
        carries(&record(json!({"x": schema})), values.collect());
    }
}

#[test]
fn past_a_limit_only_the_widest_object_becomes_text() {
    let optional = |count| json!({"type": "object", "properties": repeated(count, &json!({"type": "integer"}))});
    let schema = record(json!({"wide": optional(30), "narrow": optional(9), "small": optional(2)}));
    carries(&schema, json!([{"wide": {"f29": 1}, "narrow": {"f0": 2}, "small": {}}]));
    assert_eq!(unenforced(&schema, Anthropic), ["wide"]);
    assert_eq!(unenforced(&schema, OpenAi), [""; 0]);
}

#[test]
fn text_that_is_not_one_whole_value_is_refused() {
    let parser = holding(json!({}), OpenAi);
    let read = |text: &str| parser.parse(json!({"x": text}).to_string()).map_err(|it| it.kind());
    for text in ["{\"a\": 1", "[1] [2]", "\"open", "True", "1,000", "Here: {\"a\": 1}", "[1, ...]"]
    {
        assert_eq!(read(text), Err(ErrorKind::Invalid), "{text}");
    }
    assert_eq!(read("{\"a\": 1, \"a\": 2}"), Err(ErrorKind::Ambiguous));
    assert_eq!(read(&format!("{}{}", "[".repeat(200), "]".repeat(200))), Err(ErrorKind::Limit));
    let object = holding(json!({"type": "object"}), OpenAi);
    assert_eq!(object.parse(r#"{"x": "[1]"}"#).unwrap_err().kind(), ErrorKind::Invalid);
}

#[test]
fn slips_with_one_reading_are_repaired_outside_strict_mode() {
    let parser = holding(json!({}), OpenAi);
    for (written, value, repair) in [
        (json!("two words"), json!("two words"), Some(RepairKind::BareValue)),
        (json!("{'a': 1,}"), json!({"a": 1}), Some(RepairKind::EmbeddedJson)),
        (json!({"a": 1}), json!({"a": 1}), None),
    ] {
        let reply = json!({"x": written}).to_string();
        let report = parser.report(&reply).unwrap();
        assert_eq!(
            (&report.value()["x"], report.repairs().first().map(|it| it.kind())),
            (&value, repair)
        );
        assert!(parser.clone().strict(true).parse(&reply).is_err(), "{reply}");
    }
}

#[test]
fn a_rust_type_gets_its_values_and_its_assessed_parts() {
    #[derive(Debug, PartialEq, Deserialize, Structured)]
    struct Call {
        body: Value,
        next: Option<Box<replyform::Assessed<Call>>>,
    }
    let last = json!({"reason": "r", "assessed": true, "value": {"body": [1], "next": null}});
    let value = json!({"reason": "r", "assessed": true, "value": {"body": {"a": 1}, "next": last}});
    for dialect in DIALECTS {
        let parsed = round_trip(&Parser::<replyform::Assessed<Call>>::new(), dialect, &value);
        assert_eq!(parsed, serde_json::from_value(value.clone()).unwrap(), "{dialect}");
    }
}

#[test]
fn examples_are_shown_in_the_dialects_form() {
    let pair = json!({"type": "array", "prefixItems": [{"type": "integer"}], "minItems": 1, "items": false});
    let fields = json!({"map": {"type": "object", "additionalProperties": pair}, "any": {}, "note": {"type": "string"}});
    let schema = json!({"properties": fields, "examples": [{"any": [1], "map": {"a": [2]}}]});
    let example = json!({"map": [{"key": "a", "value": {"item1": 2}}], "any": "[1]", "note": null});
    let parser = holding(schema, OpenAi);
    for told in
        [parser.instructions(), parser.schema()["properties"]["x"]["description"].as_str().unwrap()]
    {
        assert!(told.contains(&format!("e.g. {example}")), "{told}");
    }
    let parsed = parser.parse(json!({"x": example}).to_string());
    assert_eq!(parsed, Ok(json!({"x": {"map": {"a": [2]}, "any": [1]}})));
}

#[test]
fn labels_that_openai_refuses_are_described_and_checked_here() {
    for label in ["12\" pipe", "two\nlines"] {
        let schema = json!({"enum": [label, "x"]});
        let description = format!(
            "Must be one of {}, \"x\"\nor, for anything else, \"none of these\"",
            json!(label)
        );
        assert_eq!(
            sent(schema.clone(), OpenAi),
            json!({"description": description, "type": "string"})
        );
        assert_eq!(sent(schema.clone(), Anthropic)["enum"], json!([label, "x", "none of these"]));
        assert!(holding(schema.clone(), OpenAi).parse(r#"{"x": "y"}"#).is_err());
        assert_eq!(unenforced(&record(json!({"x": schema})), OpenAi), ["x"]);
    }
}

#[test]
fn gemini_is_told_the_most_items_in_words() {
    let list = json!({"type": "array", "items": {"type": "boolean"}, "maxItems": 1});
    let expected =
        json!({"description": "at most 1 item", "type": "array", "items": {"type": "boolean"}});
    assert_eq!(sent(list.clone(), Gemini), expected);
    assert!(holding(list, Gemini).parse(r#"{"x": [true, true]}"#).is_err());
}

#[test]
fn llamacpp_gets_no_pattern_that_its_converter_mishandles() {
    let is_sent = |pattern| {
        sent(json!({"type": "string", "pattern": pattern}), LlamaCpp)["anyOf"][0]["pattern"]
            == pattern
    };
    for pattern in ["^a]$", "^a}$", "^é+$", "^é{2}$", "^[ -~]+$", "^[A-z]$", "^[\t-\r]$", "^[!-/]$"]
    {
        assert!(!is_sent(pattern), "{pattern}");
    }
    for pattern in ["^[A-Z]{2}-[0-9]+$", "^é[a-zé_-]*$", "^(a|b)?c$"] {
        assert!(is_sent(pattern), "{pattern}");
    }
}
