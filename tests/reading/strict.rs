//! Strict mode finds, repairs and renames nothing.

use replyform::ErrorKind::{Ambiguous, Invalid, Limit, Malformed, NoJson, Truncated};
use serde_json::json;

use crate::table::*;

#[test]
fn plain_json_reads_as_serde_json_reads_it() {
    for reply in [
        " {\"city\": \"Oslo\"}\n",
        r#"{"city": "\frac{1}{2}"}"#,
        r#"{"city": "Oslo", "City": "Rome", "Days": "many"}"#,
        r#"{"city": "Oslo", "city": "Oslo"}"#,
    ] {
        reads(&trip().strict(true), &[(reply, reply)]);
    }
    reads(&integers().strict(true), &[("[3.0]", "[3]")]);
    let optional = parser(json!({"properties": {"a": {"type": "integer"}}})).strict(true);
    reads(&optional, &[(r#"{"b": 1}"#, r#"{"b": 1}"#), ("7", "7")]);
}

#[test]
fn nothing_else_is_read() {
    let strict = trip().strict(true);
    refuses(
        &strict,
        Malformed,
        &[
            "```json\n{\"city\": \"Oslo\"}\n```",
            r#"{"city": "Oslo"} Done."#,
            r#"{"city": "Oslo",}"#,
            "{city: 'Oslo'}",
            "{\"city\": \"a\nb\"}",
            r#"{"city": "\ud83d"}"#,
        ],
    );
    refuses(
        &strict,
        Invalid,
        &[
            r#"{"City": "Oslo"}"#,
            r#"{"city": 7}"#,
            r#"{"city": "Oslo", "days": "2"}"#,
            r#"{"city": "Oslo", "days": 1e30}"#,
            r#"{"Trip": {"city": "Oslo"}}"#,
            r#""{\"city\": \"Oslo\"}""#,
        ],
    );
    refuses(&strict, Ambiguous, &[r#"{"city": "Oslo", "city": "Rome"}"#]);
    refuses(&strict, Truncated, &[r#"{"city": "Oslo""#]);
    refuses(&strict, NoJson, &[" "]);
    refuses(&anything().strict(true).max_depth(2), Limit, &["[[[]]]"]);
    refuses(&parser(json!({"enum": ["EUR"]})).strict(true), Invalid, &[r#""eur""#]);
}
