//! `schema` and `prompt`.

use replyform::Parser;
use serde_json::json;

use crate::support::{Folder, INVOICE, assert_has, run};

#[test]
fn print_what_the_library_gives() {
    let fields = replyform::load::parse_document(INVOICE).unwrap();
    let plain = Parser::from_fields(&fields).unwrap();
    let assessed = plain.clone().assessed();
    for (flag, schema, instructions) in [
        ("", plain.schema(), plain.instructions()),
        ("--assessed", assessed.schema(), assessed.instructions()),
    ] {
        assert_eq!(&run(&format!("schema --schema invoice.yaml {flag}"), "").json(), schema);
        let prompt = run(&format!("prompt --schema invoice.yaml {flag}"), "");
        assert_eq!(prompt.text(), format!("{instructions}\n"));
    }
}

#[test]
fn a_printed_schema_reads_as_its_source_does() {
    let saved = run("schema --schema invoice.yaml --assessed", "");
    let folder = Folder::new().with("saved.json", saved.text());
    let ran = folder.run("parse --schema saved.json", r#"{"reason": "Blank", "assessed": false}"#);
    assert_eq!(ran.json(), json!({"reason": "Blank", "assessed": false, "value": null}));
}

#[test]
fn a_faulty_field_list_is_named() {
    let list = "name: A\nfields: [{name: verdict, type: literal, values: [SAME, DIFFERENT]}]";
    let folder = Folder::new().with("list.yaml", list);
    for command in ["schema", "prompt"] {
        let ran = folder.run(&format!("{command} --schema list.yaml"), "");
        assert_has(ran.failure(2, "schema"), "verdict");
    }
}

#[test]
fn a_dialect_encodes_the_schema_and_decodes_the_reply() {
    for dialect in ["openai", "anthropic", "gemini", "llamacpp"] {
        let flags = format!("--schema numbers.json --dialect {dialect}");
        let schema = run(&format!("schema {flags}"), "").json();
        assert_eq!(schema["properties"]["value"]["type"], "array");
        assert_has(run(&format!("prompt {flags}"), "").text(), "\"value\"");
        assert_eq!(run(&format!("parse {flags}"), r#"{"value": [1]}"#).json(), json!([1]));
    }
}

#[test]
fn a_dialect_combines_with_assessed_and_with_lines() {
    let ages = json!({"type": "object", "additionalProperties": {"type": "integer"}});
    let reply =
        json!({"reason": "Stated", "assessed": true, "value": [{"key": "Ada", "value": 36}]});
    let line = json!({"schema": ages, "reply": reply.to_string()});
    let ran = run("parse --jsonl --assessed --dialect openai", line.to_string());
    assert_eq!(ran.lines()[0]["value"]["value"], json!({"Ada": 36}));
}

#[test]
fn what_a_dialect_cannot_express_exits_2() {
    run("schema --schema any.json --dialect openai", "").failure(2, "schema");
}
