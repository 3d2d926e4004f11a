//! Schemas as other tools write them: drafts, OpenAPI documents, tool definitions.

use replyform::{Assessed, ErrorKind, Parser};
use serde_json::{Value, json};

const DRAFT_04: &str = "http://json-schema.org/draft-04/schema#";
const DRAFT_07: &str = "http://json-schema.org/draft-07/schema#";

#[track_caller]
fn holds(parser: &Parser<Value>, good: Value, bad: Value) {
    for strict in [false, true] {
        let parser = parser.clone().strict(strict);
        assert_eq!(parser.parse(good.to_string()).as_ref(), Ok(&good));
        assert_eq!(parser.parse(bad.to_string()).map_err(|it| it.kind()), Err(ErrorKind::Invalid));
    }
}

#[track_caller]
fn enforces(schema: Value, good: Value, bad: Value) {
    holds(&Parser::from_schema(&schema).unwrap(), good, bad);
}

/// The same for the items of a list, once as they are aligned and once under a keyword that is not.
#[track_caller]
fn enforces_anywhere(mut root: Value, item: Value, good: Value, bad: Value) {
    root["type"] = json!("array");
    for keyword in ["items", "contains"] {
        let mut schema = root.clone();
        schema[keyword] = item.clone();
        enforces(schema, json!([good]), json!([bad]));
    }
}

fn load(files: &[(&str, Value)], path: &str) -> Result<Parser<Value>, String> {
    let folder = tempfile::tempdir().unwrap();
    for (name, content) in files {
        std::fs::write(folder.path().join(name), content.to_string()).unwrap();
    }
    Parser::from_file(folder.path().join(path)).map_err(|error| error.to_string())
}

#[test]
fn draft_04_has_its_ids_anchors_and_exclusive_flags() {
    let positive = json!({"id": "#positive", "minimum": 0, "exclusiveMinimum": true});
    let part = json!({"id": "part.json", "allOf": [{"$ref": "#/definitions/n"}], "definitions": {"n": {"maximum": 5}}});
    let loose = json!({"id": "loose", "allOf": [{"$ref": "#/definitions/n"}]});
    let definitions = json!({"a": positive, "b": part, "c": loose, "n": {"maximum": 2}});
    let root = json!({"$schema": DRAFT_04, "id": "http://example.com/root.json", "definitions": definitions});
    for (reference, good, bad) in [
        ("#positive", 1, 0),
        ("part.json", 5, 6),
        ("loose", 2, 3),
        ("root.json#/definitions/n", 2, 3),
    ] {
        enforces_anywhere(root.clone(), json!({"$ref": reference}), json!(good), json!(bad));
    }
}

#[test]
fn up_to_draft_07_an_id_beside_a_reference_does_not_move_it() {
    let definitions =
        json!({"near": {"$id": "n.json", "const": 1}, "far": {"$id": "/n.json", "const": 2}});
    let root =
        json!({"$schema": DRAFT_07, "$id": "http://example.com/a/", "definitions": definitions});
    enforces_anywhere(root, json!({"$id": "/", "$ref": "n.json"}), json!(1), json!(2));
}

#[test]
fn a_dynamic_reference_means_what_the_way_to_it_says() {
    let list = json!({"$id": "list", "type": "array", "items": {"$dynamicRef": "#item"}, "$defs": {"any": {"$dynamicAnchor": "item"}}});
    let of = |id: &str, kind: &str| json!({"$id": id, "$ref": "list", "$defs": {"own": {"$dynamicAnchor": "item", "type": kind}}});
    let schema = json!({
        "properties": {"flags": {"$ref": "flags"}, "maps": {"$ref": "maps"}, "all": {"$ref": "list"}},
        "$defs": {"list": list, "flags": of("flags", "boolean"), "maps": of("maps", "object")},
    });
    let good = json!({"flags": [true], "maps": [{}], "all": [1, {}]});
    enforces(schema.clone(), good.clone(), json!({"flags": [{}]}));
    enforces(schema, good, json!({"maps": [true]}));

    let tree = json!({"$id": "tree", "$recursiveAnchor": true, "type": "array", "items": {"$recursiveRef": "#"}});
    let narrow =
        json!({"$recursiveAnchor": true, "$ref": "tree", "maxItems": 1, "$defs": {"tree": tree}});
    enforces(narrow, json!([[[]]]), json!([[[], []]]));
}

#[test]
fn a_reference_may_lead_into_the_components_of_openapi() {
    let pet =
        json!({"required": ["age"], "properties": {"age": {"$ref": "#/components/schemas/Age"}}});
    let components = json!({"schemas": {"Pet": pet, "Age": {"type": "integer"}, "Unused": {"$ref": "other.json"}}});
    let (root, item) =
        (json!({"components": components}), json!({"$ref": "#/components/schemas/Pet"}));
    enforces_anywhere(root.clone(), item.clone(), json!({"age": 1}), json!({"age": []}));

    let schema = json!({"$ref": item["$ref"], "components": components});
    let assessed = Parser::from_schema(&schema).unwrap().assessed();
    let parsed = assessed.parse(r#"{"reason": "r", "assessed": true, "value": {"age": "1"}}"#);
    assert_eq!(parsed.map(Assessed::into_value), Ok(Some(json!({"age": 1}))));
}

#[test]
fn nullable_allows_null_and_nothing_more() {
    let root = json!({"$defs": {"flag": {"type": "boolean"}}});
    for item in [
        json!({"type": "boolean", "nullable": true}),
        json!({"enum": [true], "nullable": true}),
        json!({"$ref": "#/$defs/flag", "nullable": true}),
        json!({"allOf": [{"$ref": "#/$defs/flag"}], "nullable": true}),
        json!({"oneOf": [{"type": "boolean"}, {"type": "string"}], "nullable": true}),
    ] {
        enforces_anywhere(root.clone(), item.clone(), Value::Null, json!([]));
        enforces_anywhere(root.clone(), item, json!(true), json!({}));
    }
    for item in [
        json!({"type": "boolean", "nullable": false}),
        json!({"allOf": [{"type": "boolean", "nullable": true}, {"$ref": "#/$defs/flag"}]}),
    ] {
        enforces_anywhere(root.clone(), item, json!(true), Value::Null);
    }
}

#[test]
fn a_known_format_is_checked_under_every_draft() {
    for draft in [DRAFT_04, DRAFT_07] {
        for (format, good) in
            [("uuid", "123e4567-e89b-12d3-a456-426614174000"), ("duration", "P1D")]
        {
            enforces_anywhere(
                json!({"$schema": draft}),
                json!({"format": format}),
                json!(good),
                json!("x"),
            );
        }
    }
}

#[test]
fn a_fault_behind_a_reference_is_placed_at_the_keyword_that_leads_there() {
    let not = |name: &str| json!({"not": {"$ref": format!("#/$defs/{name}")}});
    let definitions = json!({"good": {"pattern": "a"}, "bad": {"pattern": "("}});
    let schema = json!({"properties": {"a": not("good"), "b": not("bad"), "c": not("good")}, "$defs": definitions});
    let message = Parser::from_schema(&schema).unwrap_err().to_string();
    assert!(message.starts_with("#/properties/b: "), "{message}");
}

#[test]
fn a_tool_definition_is_read_as_the_schema_inside_it() {
    let inner = json!({"type": "object", "properties": {"city": {"$ref": "#/$defs/c"}}, "required": ["city"], "$defs": {"c": {"type": "string"}}});
    let under = |key: &str| json!({"name": "weather", "description": "Looks it up", key: inner});
    for definition in [
        under("parameters"),
        under("input_schema"),
        under("inputSchema"),
        under("schema"),
        json!({"type": "function", "function": under("parameters")}),
        json!({"type": "function", "name": "weather", "description": "Looks it up", "parameters": inner}),
        json!({"type": "json_schema", "json_schema": under("schema")}),
    ] {
        let from_file = load(&[("tool.json", definition.clone())], "tool.json").unwrap();
        for parser in [Parser::from_schema(&definition).unwrap(), from_file] {
            holds(&parser, json!({"city": "Oslo"}), json!({"town": "Oslo"}));
            assert_eq!(parser.name(), Some("weather"));
            assert!(parser.instructions().starts_with("Looks it up\n"));
        }
    }
    enforces(json!({"type": "function", "function": {"name": "now"}}), json!({}), json!([1]));
}

#[test]
fn a_key_named_as_in_a_tool_changes_neither_a_schema_nor_a_field_list() {
    enforces(
        json!({"type": "integer", "name": "n", "schema": {"type": "object"}}),
        json!(1),
        json!({}),
    );
    let list = json!({"parser": {"name": "N", "fields": [{"name": "n", "type": "int"}]}, "parameters": {"seed": 1}});
    holds(&load(&[("a.json", list)], "a.json").unwrap(), json!({"n": 1}), json!({}));
}

#[test]
fn a_file_of_definitions_lists_them_and_a_fragment_picks_one() {
    let order = json!({"type": "object", "properties": {"n": {"$ref": "#/$defs/Count"}, "next": {"$ref": "#/$defs/Order"}}});
    let definitions =
        json!({"Order": order, "Count": {"type": "integer"}, "Far": {"$ref": "far.json"}});
    let files =
        [("a.json", json!({"$defs": definitions})), ("far.json", json!({"type": "boolean"}))];
    for path in ["a.json", "a.json#/$defs/Ordre"] {
        let message = load(&files, path).unwrap_err();
        assert!(message.contains("#/$defs/Order, #/$defs/Count, #/$defs/Far"), "{message}");
    }
    let parser = load(&files, "a.json#/$defs/Order").unwrap();
    assert_eq!(parser.name(), Some("Order"));
    holds(&parser, json!({"n": 1, "next": {"n": 2}}), json!({"next": {"n": []}}));
    holds(&load(&files, "a.json#/$defs/Far").unwrap(), json!(true), json!(7));
}

#[test]
fn a_picked_part_may_refer_to_the_root_and_a_file_may_have_a_hash_in_its_name() {
    let schema =
        json!({"type": "integer", "$defs": {"Many": {"type": "array", "items": {"$ref": "#"}}}});
    let files = [("c#.json", schema)];
    holds(&load(&files, "c#.json").unwrap(), json!(1), json!(1.5));
    holds(&load(&files, "c#.json#/$defs/Many").unwrap(), json!([1]), json!([[1]]));
}

#[test]
fn missing_fields_beyond_those_listed_are_counted() {
    let names = Vec::from_iter((0..70).map(|n| format!("f{n}")));
    let parser = Parser::from_schema(&json!({"type": "array", "items": {"required": names}}));
    let error = parser.unwrap().max_issues(3).parse(r#"[{"f0": 1, "f9": 1}, {"f69": 1}]"#);
    let message = error.unwrap_err().to_string();
    assert!(message.contains(&format!("{} more", 68 + 69 - 3)), "{message}");
}

#[test]
fn a_pattern_is_read_as_javascript_and_python_read_it() {
    for (pattern, good, bad) in [
        (r"^[\w-.]+$", "a-b.c", "a,b"),
        (r"^[.-\d]+$", "1-2", "/"),
        (r"^\${.*}$", "${a}", "$a"),
        (r"^{[a-c]{2}}{}$", "{ab}{}", "{a}{}"),
        (r"^\<\p{L}{1,}\>$", "<é>", "é"),
    ] {
        enforces(json!({"type": "string", "pattern": pattern}), json!(good), json!(bad));
        let keyed = json!({"patternProperties": {pattern: {}}, "additionalProperties": false});
        enforces(keyed, json!({good: 1}), json!({bad: 1}));
    }
}
