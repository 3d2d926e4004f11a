//! Answers that are one label, number, boolean or text.

use replyform::ErrorKind::{Ambiguous, Invalid, NoJson, Truncated};
use serde_json::json;

use crate::table::*;

#[test]
fn a_label_alone_or_in_a_plain_sentence() {
    let verdict = parser(json!({"enum": ["KEEP", "DROP"]}));
    all_read_as(
        &verdict,
        json!("KEEP"),
        &[
            "KEEP",
            " keep.\n",
            "\"KEEP\"",
            "'Keep'",
            "`KEEP`",
            "**KEEP**",
            "The answer is KEEP.",
            "The answer is **\"KEEP\"**",
            "KEEP is the answer.",
            "One could DROP it, but no.\nAnswer: KEEP",
            "It is in use.\n\n**Final answer:** KEEP",
            "<think>DROP</think>KEEP",
            "<answer>KEEP</answer>",
            "```\nKEEP\n```",
        ],
    );
    refuses(&verdict, NoJson, &["not KEEP", "I would never KEEP it.", "KEEP or DROP"]);
    refuses(&verdict, Invalid, &["KEEPS", "KEEP?", "~~KEEP~~", "The answer is not KEEP"]);
    refuses(
        &verdict,
        Ambiguous,
        &["Answer: DROP\nAnswer: KEEP", "Answer: KEEP\nOn reflection, no."],
    );
}

#[test]
fn a_number_or_a_boolean() {
    let integer = parser(json!({"type": "integer"}));
    reads(
        &integer,
        &[
            ("42", "42"),
            ("42.", "42"),
            ("-7", "-7"),
            ("\"42\"", "42"),
            ("The answer is 1,200.", "1200"),
            ("6 times 7 [1].\nAnswer: **42**", "42"),
            ("Here it is:\n```json\n42\n```", "42"),
            ("Here it is:\n```json\n42\n```\nHope that helps!", "42"),
        ],
    );
    refuses(&integer, Invalid, &["4.2", "1/2", "42%", "$42", "3-4"]);
    refuses(&integer, Ambiguous, &["Answer: 42 or 43"]);
    refuses(
        &integer,
        NoJson,
        &[
            "about 42",
            "1 2",
            "- 5",
            "There are 3 cats and 4 dogs.",
            "The loop prints\n```output\n42\n```\nso with the last one there are 43.",
        ],
    );
    let boolean = parser(json!({"type": "boolean"}));
    reads(
        &boolean,
        &[("true", "true"), ("False", "false"), ("Yes.", "true"), ("Answer: no", "false")],
    );
    refuses(&boolean, NoJson, &["No idea.", "not true", "Yes and no"]);
    refuses(&boolean, Invalid, &["1", "maybe"]);
}

#[test]
fn free_text() {
    let text = parser(json!({"type": "string"}));
    reads(
        &text,
        &[
            (r#""a \"b\"\n""#, r#""a \"b\"\n""#),
            ("  It's [fine] {really}.\n", r#""It's [fine] {really}.""#),
            ("'quoted'", r#""quoted""#),
            ("007", r#""007""#),
            ("1.50", r#""1.50""#),
            ("true", r#""true""#),
            ("<think>hm</think> Hello", r#""Hello""#),
        ],
    );
    refuses(&text, Truncated, &["\"cut of"]);
    refuses(&text, Ambiguous, &[r#""a" or "b""#, r#"The title is "Dune"."#, r#"{"text": "a"}"#]);
    refuses(&text, NoJson, &["", "<think>hm</think>"]);
}

#[test]
fn an_untyped_integer_keeps_its_digits_or_is_refused() {
    let read = |reply| replyform::parse::<serde_json::Value>(reply).map_err(|error| error.kind());
    assert_eq!(read("[18446744073709551615]"), Ok(serde_json::json!([u64::MAX])));
    assert_eq!(read("[100000000000000000000]"), Ok(serde_json::json!([1e20])));
    assert_eq!(read("[123456789012345678901234567890]"), Err(Invalid));
}

#[test]
fn a_fenced_scalar_is_no_answer_when_the_prose_goes_on_to_another() {
    let integer = parser(json!({"type": "integer"}));
    refuses(&integer, Ambiguous, &["```\n12\n```\nDoubling that gives 24."]);
    all_read_as(&integer, json!(12), &["From 3 and 4:\n```\n12\n```\nSo there are 12."]);
}

#[test]
fn a_fence_is_not_a_quote_around_text() {
    let text = parser(json!({"type": "string"}));
    refuses(&text, Ambiguous, &["```python\nprint(\"hi\")\n```"]);
}

#[test]
fn a_schema_with_no_type_takes_a_whole_list_or_object_as_it_stands() {
    let rows = [
        ("[]", "[]"),
        (r#" {"a": "<think>"} "#, r#"{"a": "<think>"}"#),
        ("[see] it", r#""[see] it""#),
    ];
    reads(&parser(json!({"minLength": 1})), &rows);
    reads(&parser(json!({"type": "string"})), &[("[]", r#""[]""#)]);
}
