//! Other spellings of the right value, and what would need a loss or an invention.

use replyform::ErrorKind::{Ambiguous, Invalid};
use serde_json::json;

use crate::table::*;

#[test]
fn numbers() {
    reads(
        &integers(),
        &[
            (
                r#"["42", " 42 ", 3.0, "3.00", 1e3, "-7", "−7", +5]"#,
                "[42, 42, 3, 3, 1000, -7, -7, 5]",
            ),
            (
                r#"["1,234,567", 1_000, 18446744073709551615]"#,
                "[1234567, 1000, 18446744073709551615]",
            ),
            ("[9007199254740993.0]", "[9007199254740993]"),
        ],
    );
    refuses(
        &integers(),
        Invalid,
        &[
            "[3.7]",
            "[1.0000000000000000001]",
            "[1e-400]",
            "[18446744073709551616]",
            "[true]",
            "[null]",
            r#"["three"]"#,
            r#"[""]"#,
            "[1 2]",
            "[2 + 2]",
        ],
    );
    let numbers = list_of(json!({"type": "number"}));
    reads(&numbers, &[(r#"["1,234.50", .5, "1.234", "2e-1"]"#, "[1234.5, 0.5, 1.234, 0.2]")]);
    for written in [
        "12,50", "0,125", "1,234", "1.234,5", "1,23,456", "1 000", "5%", "$5", "5 kg", "1/2",
        "0x10", "NaN",
    ] {
        refuses(&numbers, Invalid, &[&json!([written]).to_string()]);
    }
}

#[test]
fn bounds_apply_to_every_spelling() {
    let bounded = list_of(json!({"type": "number", "minimum": 0, "exclusiveMaximum": 1000}));
    reads(&bounded, &[(r#"[0, "999.5"]"#, "[0, 999.5]")]);
    refuses(&bounded, Invalid, &["[-1]", r#"["-0.1"]"#, "[1e3]", r#"["1,000"]"#, "[+1000.0]"]);
}

#[test]
fn booleans_text_and_null() {
    let booleans = list_of(json!({"type": "boolean"}));
    reads(&booleans, &[(r#"["true", "Yes", no, "FALSE"]"#, "[true, true, false, false]")]);
    refuses(&booleans, Invalid, &["[1]", r#"["y"]"#, r#"["yes, mostly"]"#, "[null]"]);
    reads(&texts(), &[("[1.50, 1e3, 007, -0]", r#"["1.50", "1e3", "007", "-0"]"#)]);
    refuses(&texts(), Invalid, &["[null]", "[None]", "[true]", r#"[["a"]]"#, r#"["a", string]"#]);
    let optional = |name| list_of(json!({"type": [name, "null"]}));
    reads(&optional("integer"), &[(r#"["null", None]"#, "[null, null]")]);
    reads(&optional("string"), &[(r#"["null", "", "N/A"]"#, r#"["null", "", "N/A"]"#)]);
    refuses(&optional("integer"), Invalid, &[r#"["N/A"]"#, r#"[""]"#, "[2.5]"]);
}

#[test]
fn labels() {
    let labels = list_of(json!({"enum": ["IN_STOCK", "Café", "A+", "A", "mW", "MW", "1-2"]}));
    reads(
        &labels,
        &[
            (r#"["in stock", "In-Stock", inStock]"#, r#"["IN_STOCK", "IN_STOCK", "IN_STOCK"]"#),
            (r#"["cafe", " a+ ", "a", "mW", "MW"]"#, r#"["Café", "A+", "A", "mW", "MW"]"#),
        ],
    );
    refuses(&labels, Ambiguous, &[r#"["mw"]"#]);
    for near in ["not IN_STOCK", "IN_STOCKS", "STOCK", "IN_STOK", "A-", "12", "A or A+", ""] {
        refuses(&labels, Invalid, &[&json!([near]).to_string()]);
    }
    reads(&list_of(json!({"enum": [1, 2]})), &[(r#"["2", 1.0]"#, "[2, 1]")]);
    refuses(&list_of(json!({"enum": ["null", "some"]})), Invalid, &["[null]"]);
}

#[test]
fn keys() {
    let text = json!({"type": "string"});
    let dated = parser(json!({"type": "object", "properties": {"due_date": text}}));
    all_read_as(
        &dated,
        json!({"due_date": "May"}),
        &[
            r#"{"dueDate": "May"}"#,
            r#"{"Due Date": "May"}"#,
            "{DUE-DATE: May}",
            r#"{"due\u005fdate": "May"}"#,
            r#"{"due_date": "May", "dueDate": "May"}"#,
        ],
    );
    refuses(
        &dated,
        Ambiguous,
        &[
            r#"{"due_date": "May", "due_date": "June"}"#,
            r#"{"dueDate": "May", "due_date": "June"}"#,
        ],
    );
    refuses(&dated, Invalid, &[r#"{"due": "May"}"#, r#"{"due_dates": "May"}"#]);
    let alike = parser(json!({"type": "object", "properties": {"id": text, "ID": text}}));
    reads(&alike, &[(r#"{"ID": "a", "id": "b"}"#, r#"{"ID": "a", "id": "b"}"#)]);
    refuses(&alike, Ambiguous, &[r#"{"Id": "a"}"#]);
    refuses(&anything(), Ambiguous, &[r#"{"a": 1, "a": 2}"#, r#"[{"a": {"b": 1, "b": "1"}}]"#]);
}

#[test]
fn undeclared_keys_follow_the_schema() {
    let reply = r#"{"city": "Oslo", "pets": 2}"#;
    reads(&trip(), &[(reply, reply)]);
    let mut closed = trip_schema();
    closed["additionalProperties"] = json!(false);
    refuses(&parser(closed), Invalid, &[reply]);
}

#[test]
fn nothing_is_dropped_or_made_up() {
    refuses(
        &trip(),
        Invalid,
        &["{}", r#"{"days": 2}"#, r#"{"city": null}"#, r#"{"city": "Oslo", "days": "a few"}"#],
    );
    refuses(&integers(), Invalid, &[r#"[1, "two", 3]"#, "[1, null]", r#"{"0": 1}"#]);
    refuses(&list_of(json!({"type": "array"})), Invalid, &["[1]", r#"["a, b"]"#]);
}

#[test]
fn json_inside_a_string() {
    let lists = list_of(json!({"type": "array", "items": {"type": "integer"}}));
    reads(&lists, &[(r#"["[1, 2]", " ['3',] "]"#, "[[1, 2], [3]]")]);
    refuses(&lists, Invalid, &[r#"["[1, 2"]"#, r#"["[1] or [2]"]"#, r#"["[1.5]"]"#]);
    reads(&texts(), &[(r#"["[1, 2]"]"#, r#"["[1, 2]"]"#)]);
    refuses(&list_of(texts().schema().clone()), Invalid, &[r#"["[not given]"]"#]);
}

#[test]
fn unions() {
    let either = |a, b| list_of(json!({"anyOf": [a, b]}));
    let of = |name| json!({"type": name});
    reads(&either(of("integer"), of("string")), &[(r#"["42", 42]"#, r#"["42", 42]"#)]);
    reads(&either(of("string"), of("integer")), &[(r#"["42", 42]"#, r#"["42", 42]"#)]);
    reads(&either(of("integer"), of("number")), &[(r#"["42", 2.5]"#, "[42, 2.5]")]);
    refuses(&either(of("boolean"), json!({"const": "YES"})), Ambiguous, &[r#"["yes"]"#]);
    let with = |name| json!({"type": "object", "properties": {"n": of(name)}, "required": ["n"]});
    reads(&either(with("integer"), with("string")), &[(r#"[{"n": "1"}]"#, r#"[{"n": "1"}]"#)]);
    refuses(&either(with("integer"), with("string")), Ambiguous, &[r#"[{"N": "1"}]"#]);
}

#[test]
fn an_underscore_may_be_escaped_as_in_markdown() {
    let fields = json!({"stock_level": {"enum": ["IN_STOCK", "SOLD_OUT"]}});
    let stock = parser(json!({"type": "object", "properties": fields}));
    reads(&stock, &[(r#"{"stock\_level": "IN\_STOCK"}"#, r#"{"stock_level": "IN_STOCK"}"#)]);
}
