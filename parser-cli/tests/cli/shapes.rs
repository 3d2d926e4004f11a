//! `schema` and `prompt`.

use replyform::Parser;
use serde_json::json;

use crate::support::{Folder, INVOICE, assert_has, run};

#[test]
fn print_what_the_library_gives() {
    let fields = replyform::__internal::parse_document(INVOICE).unwrap();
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
