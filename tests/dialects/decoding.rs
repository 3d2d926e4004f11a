//! A parser in a dialect checks all that the plain one does.

use std::collections::BTreeMap;

use replyform::{Assessed, Dialect, ErrorKind, Event, Fallible, IssueCode, Parser, Structured};
use serde_json::{Value, json};

use crate::DIALECTS;

fn openai<T: Structured>() -> Parser<T> {
    Parser::new().dialect(Dialect::OpenAi).unwrap()
}

fn with_field(schema: Value) -> Parser<Value> {
    Parser::from_schema(&json!({"type": "object", "properties": {"x": schema}})).unwrap()
}

#[test]
fn what_a_provider_does_not_enforce_is_still_checked() {
    let cases = [
        (json!({"type": "number", "maximum": 1}), json!(1.5), IssueCode::Range),
        (json!({"type": "string", "maxLength": 1}), json!("ab"), IssueCode::Length),
        (json!({"type": "string", "pattern": "^(?!a)"}), json!("ab"), IssueCode::Pattern),
        (
            json!({"items": {"type": "integer"}, "uniqueItems": true}),
            json!([1, 1]),
            IssueCode::Constraint,
        ),
        (json!({"type": "integer", "not": {"const": 3}}), json!(3), IssueCode::Constraint),
    ];
    for (schema, value, code) in cases {
        for dialect in DIALECTS {
            let parser = with_field(schema.clone()).dialect(dialect).unwrap();
            let error = parser.parse(json!({"x": value}).to_string()).unwrap_err();
            assert_eq!(error.issues()[0].code(), code, "{dialect}: {schema}");
        }
    }
}

#[test]
fn the_rules_of_a_map_hold_for_its_pairs() {
    let map = json!({"additionalProperties": {"type": "integer"}, "minProperties": 2, "propertyNames": {"maxLength": 1}});
    let parser = with_field(map).dialect(Dialect::OpenAi).unwrap();
    let parse = |pairs: [(&str, u8); 2]| {
        let pairs = pairs.map(|(key, value)| json!({"value": value, "key": key}));
        parser.parse(json!({"x": pairs}).to_string()).map_err(|error| error.kind())
    };
    assert_eq!(parse([("a", 1), ("b", 2)]), Ok(json!({"x": {"a": 1, "b": 2}})));
    assert_eq!(parse([("a", 1), ("a", 2)]), Err(ErrorKind::Ambiguous));
    assert_eq!(parse([("a", 1), ("a", 1)]), Err(ErrorKind::Invalid));
    assert_eq!(parse([("a", 1), ("bb", 2)]), Err(ErrorKind::Invalid));
}

#[test]
fn a_fault_is_placed_as_the_model_wrote_it() {
    let reply = r#"{"value": [{"key": 1, "value": {"item1": true, "item2": 2.5}}]}"#;
    let error = openai::<BTreeMap<u8, (bool, u8)>>().parse(reply).unwrap_err();
    assert_eq!(error.issues()[0].path().to_string(), "value[0].value.item2");
    assert_eq!(&reply[error.issues()[0].span().unwrap()], "2.5");

    let reply = r#"{"value": [{"key": 300, "value": true}]}"#;
    let error = openai::<BTreeMap<u8, bool>>().parse(reply).unwrap_err();
    assert_eq!(&reply[error.issues()[0].span().unwrap()], "300");
}

#[test]
fn a_stand_in_loses_nothing_and_invents_nothing() {
    let parser = openai::<(u8, u8)>();
    for reply in [r#"{"item1": 1}"#, r#"{"item1": 1, "item2": 2, "item3": 3}"#] {
        assert_eq!(parser.parse(reply).unwrap_err().kind(), ErrorKind::Invalid, "{reply}");
    }
    assert_eq!(parser.parse(r#"{"item2": 2, "item1": 1}"#), Ok((1, 2)));
}

#[test]
fn null_in_any_spelling_leaves_an_optional_field_out() {
    let parser = with_field(json!({"type": "integer"})).dialect(Dialect::OpenAi).unwrap();
    for reply in [r#"{"x": null}"#, r#"{"x": "null"}"#, r#"{"x": None}"#, "{}"] {
        assert_eq!(parser.parse(reply), Ok(json!({})), "{reply}");
    }
    assert!(parser.parse(r#"{"x": null, "x": 1}"#).is_err());
}

#[test]
fn an_open_object_stays_open_to_the_reader() {
    let parser = with_field(json!({"type": "integer"})).dialect(Dialect::OpenAi).unwrap();
    assert_eq!(parser.schema()["additionalProperties"], false);
    assert_eq!(parser.parse(r#"{"x": 1, "y": 2}"#), Ok(json!({"x": 1, "y": 2})));
}

#[test]
fn the_instructions_show_the_stand_ins() {
    let parser = openai::<BTreeMap<String, (bool, bool)>>();
    for key in ["\"value\": [{", "\"key\": string", "\"item2\": boolean"] {
        assert!(parser.instructions().contains(key), "{}", parser.instructions());
    }
}

#[test]
fn options_and_checks_are_kept() {
    let plain = Parser::<Vec<u8>>::new().strict(true).check(|sizes, findings| {
        if sizes.contains(&0) {
            findings.error("[0]", "no size is zero");
        }
    });
    let parser = plain.dialect(Dialect::Gemini).unwrap();
    assert_eq!(parser.parse("{value: [1]}").unwrap_err().kind(), ErrorKind::Malformed);
    let error = parser.parse(r#"{"value": [0]}"#).unwrap_err();
    assert_eq!(
        (error.issues()[0].code(), error.issues()[0].span()),
        (IssueCode::Check, Some(11..12))
    );
}

#[test]
fn a_second_dialect_replaces_the_first() {
    type Ages = BTreeMap<String, u8>;
    let twice = openai::<Ages>().dialect(Dialect::OpenAi).unwrap();
    assert_eq!(twice.schema(), openai::<Ages>().schema());
    let gemini = twice.dialect(Dialect::Gemini).unwrap();
    assert_eq!(gemini.parse(r#"{"Ada": 36}"#).unwrap()["Ada"], 36);
}

#[test]
fn assessed_and_dialect_go_in_either_order() {
    let plain = Parser::from_schema(&replyform::schema::<BTreeMap<String, u8>>()).unwrap();
    let after = plain.dialect(Dialect::OpenAi).unwrap().assessed();
    assert_eq!(after.schema(), plain.assessed().dialect(Dialect::OpenAi).unwrap().schema());
    let reply = r#"{"reason": "r", "assessed": true, "value": [{"key": "a", "value": 1}]}"#;
    let expected = Assessed::Answered { value: json!({"a": 1}), reason: "r".to_owned() };
    assert_eq!(after.parse(reply), Ok(expected));
}

#[test]
fn items_are_decoded_one_by_one() {
    let reply = r#"{"value": [{"item1": 1, "item2": 2}, {"item1": 1}]}"#;
    let pairs = openai::<Vec<Fallible<(u8, u8)>>>().parse(reply).unwrap();
    assert_eq!((pairs[0].as_result(), pairs[1].raw()), (Ok(&(1, 2)), Some(r#"{"item1": 1}"#)));

    let mut stream = openai::<Vec<(u8, u8)>>().stream().items::<(u8, u8)>("").unwrap();
    assert!(stream.push(reply).contains(&Event::Item { index: 0, result: Ok((1, 2)) }));
}
