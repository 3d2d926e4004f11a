//! Schemas that are known only at run time.

use replyform::ErrorKind::Invalid;
use replyform::Parser;
use serde_json::{Value, json};

use crate::limits::on_small_stack;
use crate::table::*;

const DRAFT_07: &str = "http://json-schema.org/draft-07/schema#";

/// Each row is a schema, a value that it allows and one that it does not, in either mode.
#[track_caller]
fn enforces(rows: Value) {
    for row in rows.as_array().unwrap() {
        let (schema, good, bad) = (&row[0], &row[1], &row[2]);
        let oracle = jsonschema::options().should_validate_formats(true).build(schema).unwrap();
        assert!(oracle.is_valid(good) && !oracle.is_valid(bad), "the row is wrong: {row}");
        for strict in [false, true] {
            let parser = parser(schema.clone()).strict(strict);
            assert_eq!(parser.parse(good.to_string()).as_ref(), Ok(good), "{row}");
            assert_eq!(parser.parse(bad.to_string()).map_err(|e| e.kind()), Err(Invalid), "{row}");
        }
    }
}

fn fault(schema: Value) -> String {
    Parser::from_schema(&schema).unwrap_err().to_string()
}

#[test]
fn keywords_of_scalars() {
    enforces(json!([
        [{"type": "integer"}, 1, 1.5],
        [{"type": ["null", "boolean"]}, null, 1],
        [{"const": {"a": [1]}}, {"a": [1]}, {"a": [2]}],
        [{"enum": [1, "a", null, [2]]}, [2], [1]],
        [{"enum": ["a", "bb"], "minLength": 2}, "bb", "a"],
        [{"type": "string", "enum": ["a", 1]}, "a", 1],
        [{"minimum": 1.5}, 1.5, 1],
        [{"maximum": 2}, 2, 2.5],
        [{"exclusiveMinimum": 1}, 1.5, 1],
        [{"type": "integer", "exclusiveMaximum": 2.5}, 2, 3],
        [{"type": "integer", "maximum": 9007199254740992_u64}, 9007199254740992_u64, 9007199254740993_u64],
        [{"multipleOf": 0.01}, 19.99, 0.001],
        [{"minLength": 2}, "éé", "é"],
        [{"maxLength": 1}, "😀", "ab"],
        [{"pattern": "^a+$"}, "aa", "ab"],
        [{"pattern": "^(?!0)\\d+(?<!5)$"}, "10", "01"],
        [{"format": "date"}, "2024-02-29", "2023-02-29"],
        [{"format": "date-time"}, "2024-01-01T10:00:00Z", "2024-01-01 10:00"],
        [{"format": "email"}, "a@example.com", "a"],
        [{"format": "uuid"}, "123e4567-e89b-12d3-a456-426614174000", "123"],
        [{"format": "ipv4"}, "192.0.2.1", "192.0.2"]
    ]));
}

#[test]
fn keywords_of_lists() {
    enforces(json!([
        [{"items": {"type": "integer"}}, [1], [[]]],
        [{"prefixItems": [{"const": 1}], "items": {"const": 2}}, [1, 2], [1, 1]],
        [{"prefixItems": [{}], "items": false}, [1], [1, 2]],
        [{"minItems": 1}, [1], []],
        [{"maxItems": 1}, [1], [1, 2]],
        [{"uniqueItems": true}, [1, 2], [1, 1.0]],
        [{"contains": {"const": 1}}, [2, 1], [2]],
        [{"contains": {"const": 1}, "minContains": 2}, [1, 1], [1, 2]],
        [{"contains": {"const": 1}, "maxContains": 1}, [1, 2], [1, 1]],
        [{"allOf": [{"prefixItems": [{}]}], "unevaluatedItems": false}, [1], [1, 2]]
    ]));
}

#[test]
fn keywords_of_objects() {
    enforces(json!([
        [{"required": ["a"]}, {"a": null}, {}],
        [{"properties": {"a": false, "b": true}}, {"b": 1}, {"a": 1}],
        [{"additionalProperties": {"type": "integer"}}, {"a": 1}, {"a": []}],
        [{"patternProperties": {"^x": {"type": "integer"}}}, {"x1": 1, "y": []}, {"x1": []}],
        [{"patternProperties": {"^x": {}}, "additionalProperties": false}, {"x": 1}, {"y": 1}],
        [
            {"properties": {"a": {}}, "patternProperties": {"^x": {}}, "additionalProperties": false},
            {"x": 1}, {"a": 1, "y": 1}
        ],
        [{"propertyNames": {"maxLength": 1}}, {"a": 1}, {"ab": 1}],
        [{"minProperties": 1}, {"a": 1}, {}],
        [{"maxProperties": 1}, {"a": 1}, {"a": 1, "b": 2}],
        [{"dependentRequired": {"a": ["b"]}}, {"a": 1, "b": 2}, {"a": 1}],
        [{"dependentSchemas": {"a": {"required": ["b"]}}}, {"c": 1}, {"a": 1}],
        [{"allOf": [{"properties": {"a": {}}}], "unevaluatedProperties": false}, {"a": 1}, {"a": 1, "b": 2}]
    ]));
}

#[test]
fn keywords_that_combine() {
    enforces(json!([
        [{"allOf": [{"minimum": 1}, {"maximum": 2}]}, 2, 3],
        [{"anyOf": [{"maximum": 1}, {"minimum": 3}]}, 3, 2],
        [{"oneOf": [{"minimum": 1}, {"minimum": 3}]}, 2, 3],
        [{"oneOf": [{"required": ["a"]}, {"required": ["b"]}]}, {"a": 1}, {"a": 1, "b": 2}],
        [{"not": {"type": "null"}}, 1, null],
        [{"if": {"minimum": 5}, "then": {"multipleOf": 5}, "else": {"maximum": 1}}, 10, 6],
        [{"if": {"minimum": 5}, "then": {"multipleOf": 5}, "else": {"maximum": 1}}, 1, 2],
        [{"type": "object", "properties": {"a": {"anyOf": [{"type": "null"}, {"type": "integer"}], "not": {"const": null}}}, "required": ["a"]}, {"a": 1}, {"a": null}]
    ]));
}

#[test]
fn references() {
    enforces(json!([
        [{"$ref": "#/$defs/a", "maximum": 2, "$defs": {"a": {"minimum": 1}}}, 2, 3],
        [{"$ref": "#/$defs/a~1b%20c", "$defs": {"a/b c": {"minimum": 1}}}, 1, 0],
        [{"type": "array", "items": {"$ref": "#"}}, [[], [[]]], [[1]]],
        [{"$ref": "#low", "$defs": {"a": {"$anchor": "low", "maximum": 1}}}, 1, 2],
        [{"not": {"$ref": "#/$defs/a"}, "$defs": {"a": {"const": 1}}}, 2, 1],
        [
            {"$id": "https://example.com/a/root", "items": {"$ref": "inner"}, "$defs": {
                "n": {"const": 1},
                "inner": {"$id": "inner", "$ref": "#/$defs/n", "$defs": {"n": {"const": 2}}}
            }},
            [2], [1]
        ],
        [{"$dynamicAnchor": "node", "type": "array", "items": {"$dynamicRef": "#node"}}, [[]], [1]]
    ]));
}

#[test]
fn an_id_may_be_relative_or_hold_spaces() {
    for (root, id, reference) in [
        ("", "Line Item", "Line Item"),
        ("orders/Order", "Line", "../orders/Line"),
        ("https://example.com/a b/order", "línea", "/a%20b/línea"),
        ("urn:example:order", "line", "line"),
    ] {
        let line = json!({"$id": id, "const": 1});
        let schema = json!({"$id": root, "items": {"$ref": reference}, "$defs": {"line": line}});
        reads(&parser(schema.clone()), &[("[1]", "[1]")]);
        refuses(&parser(schema), Invalid, &["[2]"]);
    }
}

#[test]
fn draft_07() {
    enforces(json!([
        [{"$schema": DRAFT_07, "items": [{"const": 1}], "additionalItems": false}, [1], [1, 2]],
        [{"$schema": DRAFT_07, "dependencies": {"a": ["b"]}}, {"a": 1, "b": 2}, {"a": 1}],
        [{"$schema": DRAFT_07, "dependencies": {"a": {"maxProperties": 1}}}, {"a": 1}, {"a": 1, "b": 2}],
        [
            {"$schema": DRAFT_07, "items": {"$ref": "#/definitions/a", "maximum": 1}, "definitions": {"a": {"minimum": 1}}},
            [5], [0]
        ],
        [{"$schema": DRAFT_07, "items": {"$ref": "#low"}, "definitions": {"a": {"$id": "#low", "maximum": 1}}}, [1], [2]]
    ]));
}

#[test]
fn keywords_see_the_converted_value() {
    let unique =
        parser(json!({"type": "array", "items": {"type": "integer"}, "uniqueItems": true}));
    refuses(&unique, Invalid, &[r#"[1, "1"]"#]);
    refuses(&list_of(json!({"type": "integer", "multipleOf": 2})), Invalid, &[r#"["3"]"#]);
}

#[test]
fn an_unusable_schema_is_named_with_its_place() {
    for (schema, words) in [
        (json!({"$ref": "#"}), "cycle"),
        (json!({"$defs": {"a": {"anyOf": [{"$ref": "#/$defs/a"}]}}}), "cycle"),
        (json!({"items": {"$ref": "#/$defs/gone"}}), "#/items: `#/$defs/gone` points to nothing"),
        (json!({"$ref": "#gone"}), "names no anchor"),
        (json!({"$ref": "https://example.invalid/a.json"}), "nothing is ever fetched"),
        (json!({"not": {"$ref": "other.json"}}), "nothing is ever fetched"),
        (json!({"properties": {"a": {"type": "text"}}}), "#/properties/a: `type` must be"),
        (json!({"minimum": "1"}), "`minimum` must be a number"),
        (json!({"required": "a"}), "`required` must be"),
        (json!({"items": {"pattern": "("}}), "#/items"),
        (json!(7), "an object or a boolean"),
    ] {
        let message = fault(schema);
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn a_schema_that_multiplies_is_refused() {
    let choice = |n: i32| json!({"anyOf": [{"minimum": n}, {"maximum": -n}, {"const": n}]});
    let message = fault(json!({"allOf": (1..=12).map(choice).collect::<Vec<_>>()}));
    assert!(message.contains("expands to more than"), "{message}");
}

#[test]
fn references_that_double_at_each_step_are_shared() {
    let step = |n: usize| {
        let next = json!({"$ref": format!("#/$defs/{}", n + 1)});
        (n.to_string(), json!({"type": "object", "properties": {"a": next, "b": next}}))
    };
    let definitions: Value = (0..60).map(step).chain([("60".to_owned(), json!({}))]).collect();
    let parser = parser(json!({"$ref": "#/$defs/0", "$defs": definitions}));
    assert!(parser.instructions().len() < 20_000);
    reads(&parser, &[("{a: {b: {}}}", r#"{"a": {"b": {}}}"#)]);
}

#[test]
fn a_deep_schema_fits_a_small_stack_or_is_refused() {
    let deep = |levels| (0..levels).fold(json!({}), |inner, _| json!({"items": inner}));
    on_small_stack(move || {
        assert!(parser(deep(250)).instructions().contains("[["));
        assert!(fault(deep(300)).contains("nests deeper"));
    });
}

#[test]
fn a_huge_enum_is_read_and_its_error_is_short() {
    let labels: Vec<String> = (0..10_000).map(|n| format!("CODE_{n}")).collect();
    let parser = parser(json!({"enum": labels}));
    reads(&parser, &[("\"code 9999\"", "\"CODE_9999\"")]);
    assert!(parser.parse("CODE_X").unwrap_err().feedback().len() < 1000);
}

#[test]
fn a_pattern_that_backtracks_without_end_is_an_error() {
    let reply = json!("a".repeat(200) + "!").to_string();
    for pattern in ["^(a+)+$", "^(?=a)(a+(?<=a))+$"] {
        refuses(&parser(json!({"type": "string", "pattern": pattern})), Invalid, &[&reply]);
    }
}
