//! Spellings that look like a value of the schema, and mean another.

use replyform::ErrorKind::{Ambiguous, Invalid};
use serde_json::{Value, json};

use crate::table::*;

fn field(schema: Value) -> replyform::Parser<Value> {
    parser(json!({"type": "object", "properties": {"v": schema}, "required": ["v"]}))
}

fn yaml(value: &str) -> String {
    format!("```yaml\nv: {value}\n```")
}

#[test]
fn the_case_of_a_unit_is_not_folded() {
    let units = list_of(json!({"enum": ["mW", "kW", "MB", "Gbps", "Male", "NO"]}));
    refuses(&units, Invalid, &[r#"["MW"]"#, r#"["Mb"]"#, r#"["GBps"]"#]);
    let respelt = r#"["KW", "mw", "mb", "male", "No"]"#;
    reads(&units, &[(respelt, r#"["kW", "mW", "MB", "Male", "NO"]"#)]);
}

#[test]
fn a_number_that_breaks_the_bound_of_its_branch_is_no_text() {
    let price = field(json!({"anyOf": [{"type": "number", "minimum": 0}, {"type": "string"}]}));
    refuses(&price, Invalid, &[r#"{"v": -1}"#, r#"{"v": -0.5}"#, &yaml("-1"), "<v>-1</v>"]);
    reads(&price, &[(r#"{"v": "-1"}"#, r#"{"v": "-1"}"#), (&yaml("free"), r#"{"v": "free"}"#)]);
    let version = field(json!({"type": ["integer", "string"]}));
    reads(&version, &[(r#"{"v": 1.10}"#, r#"{"v": "1.10"}"#)]);
}

#[test]
fn a_number_is_not_read_at_another_scale() {
    let number = field(json!({"type": "number"}));
    refuses(&number, Invalid, &[r#"{"v": "1.250"}"#]);
    refuses(&number, Ambiguous, &["{\"v\": 4.2 // in millions\n}", "{\"v\": 4.2, // Mio.\n}"]);
    reads(
        &number,
        &[(r#"{"v": 1.250}"#, r#"{"v": 1.25}"#), (r#"{"v": "3.142"}"#, r#"{"v": 3.142}"#)],
    );
    let parcel = parser(json!({"properties": {"weight_kg": {"type": "number"}}}));
    reads(&parcel, &[(r#"{"weight_kg": "12 kg"}"#, r#"{"weight_kg": 12}"#)]);
    refuses(&parcel, Invalid, &[r#"{"weight_kg": "12 lb"}"#, r#"{"weight_kg": "12 g"}"#]);
}

#[test]
fn yaml_whose_punctuation_may_be_part_of_the_value_is_refused() {
    let any = field(json!({}));
    for value in [
        "[1,000, 2,500]",
        "[1,200, 300]",
        "#ff0000",
        "\n- #fff\n- red",
        "&Co Ltd",
        "Apt # 4",
        "0x1F",
        ".inf",
    ] {
        refuses(&any, Ambiguous, &[&yaml(value)]);
    }
    for (value, json) in [
        ("[100,200,300]", json!([100, 200, 300])),
        ("4  # 2nd page", json!(4)),
        ("# not given", json!(null)),
        ("[&a Co, *a]", json!(["Co", "Co"])),
    ] {
        all_read_as(&any, json!({"v": json}), &[&yaml(value)]);
    }
}

#[test]
fn a_number_of_yaml_or_python_is_one_where_any_value_is_allowed() {
    let any = field(json!({}));
    all_read_as(&any, json!({"v": 0.5}), &[&yaml(".5"), "F(v=.5)"]);
    all_read_as(&any, json!({"v": 1000}), &[&yaml("+1000"), "F(v=1_000)"]);
    for text in ["007", "+4712345678", "2024_01"] {
        all_read_as(&any, json!({"v": text}), &[&yaml(text)]);
    }
}

#[test]
fn xml_text_is_decoded_as_xml_decodes_it() {
    for (content, text) in [
        ("It&#39;s &#x27; &amp;#39;", "It's ' &#39;"),
        ("R&D &#xD800; &#0;", "R&D &#xD800; &#0;"),
        ("a <![CDATA[<b>]]> c", "a <b> c"),
        ("<![CDATA[a]]><![CDATA[&lt;]]>", "a&lt;"),
        ("<![CDATA[<v></v>]]>", "<v></v>"),
        ("a<!-- c -->b", "ab"),
        ("<p>a<!-- c --></p>", "<p>a<!-- c --></p>"),
    ] {
        let reply = format!("<v>{content}</v>");
        all_read_as(&field(json!({"type": "string"})), json!({"v": text}), &[&reply]);
    }
    let tags = field(json!({"type": "array", "items": {"type": "string"}}));
    refuses(&tags, Invalid, &[r#"<v><tag name="a"/><tag name="b"/></v>"#]);
}
