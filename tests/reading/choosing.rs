//! Several values, withdrawn values, and parts of values.

use replyform::ErrorKind::{Ambiguous, Invalid, Malformed, Refused, Truncated};
use replyform::{Finish, Reply};
use serde_json::json;

use crate::table::*;

#[test]
fn the_same_value_twice_is_one() {
    all_read_as(
        &trip(),
        json!({"city": "Oslo", "days": 2}),
        &[
            r#"{"city": "Oslo", "days": 2} In short: {"city": "Oslo", "days": 2}"#,
            r#"{"city": "Oslo", "days": 2} {days: "2", city: 'Oslo'}"#,
            r#"{"city": "Oslo", "days": 2} Note that {"days": 2} is a guess."#,
            r#"{"city": "Oslo", "days": 2} Sent as {"body": {"city": "Oslo", "days": 2}}"#,
            r#"{"city": "Oslo", "days": 2} Usage: {"tokens": 31}"#,
        ],
    );
}

#[test]
fn two_different_values() {
    refuses(
        &trip(),
        Ambiguous,
        &[
            r#"{"city": "Oslo"} {"city": "Rome"}"#,
            "For example:\n```json\n{\"city\": \"Rome\"}\n```\nMine:\n```json\n{\"city\": \"Oslo\"}\n```",
            r#"{"city": "Oslo"} or {"city": "Oslo", "days": 2}"#,
        ],
    );
    refuses(
        &integers(),
        Ambiguous,
        &["[1, 2] or [2, 1]", "[1, 2]\n[3, 4]", "[1, 2], no, [3] then"],
    );
    refuses(&texts(), Ambiguous, &[r#"["a"], or rather [b, c] it seems"#]);
    let apart = r#"First {"city": "Oslo"} and then {"city": "Rome"}"#;
    refuses(&list_of(trip_schema()), Ambiguous, &[apart]);
}

#[test]
fn a_later_value_can_withdraw_the_first() {
    refuses(
        &trip(),
        Ambiguous,
        &[
            r#"{"city": "Oslo", "days": 2} Correction: {"days": 3}"#,
            r#"{"city": "Oslo", "days": 2} Correction: {"city": "Oslo", "days": 2.5}"#,
            r#"{"city": "Oslo"} Correction: {"City": null}"#,
            r#"{"city": "Oslo"} Correction: {"city": "Rome" "Milan"}"#,
            r#"Like {"city": "Oslo"}. My answer: {"result": {"city": "Rome"}}"#,
            r#"Like {"city": "Oslo"}. My answer: [{"city": "Rome"}]"#,
        ],
    );
    refuses(&trip(), Truncated, &[r#"{"city": "Oslo"} Correction: {"city": "Ro"#]);
    refuses(
        &integers(),
        Ambiguous,
        &["[1, 2] Correction: [1, 2.5]", r#"Like [1, 2]. My answer: {"sizes": [3, 4]}"#],
    );
}

#[test]
fn a_faulty_value_can_be_corrected_but_not_by_a_passing_mention() {
    all_read_as(
        &integers(),
        json!([1, 3]),
        &["[1, 2.5]\nSorry, whole numbers: [1, 3]", "[1, 2.5]\nRounded, that gives\n[1, 3]"],
    );
    refuses(
        &integers(),
        Invalid,
        &[
            "[1, 2.5]\nAll lie within [0, 10] as asked.",
            "```json\n{\"sizes\": [1, 2]}\n```\nAll lie within [0, 10] as asked.",
        ],
    );
    let faulty = "{\"city\": \"Oslo\", \"days\": 2.5}\nA bare {\"city\": \"Rome\"} would also do.";
    refuses(&trip(), Invalid, &[faulty]);
}

#[test]
fn a_cut_off_reply_gives_nothing() {
    refuses(
        &trip(),
        Truncated,
        &[
            "{",
            r#"{"city"#,
            r#"{"city": "Os"#,
            r#"{"city": "Oslo""#,
            r#"{"city": "Oslo","#,
            r#"{"city": "Oslo", "days": 1"#,
            r#"{"city": "Oslo", "note": "a\"#,
            r#"{"city": "Oslo" /* then"#,
            "{city: Oslo",
            "```json\n{\"city\": \"Oslo\"\n```",
            r#"{"options": [{"city": "Oslo"}, "#,
            r#"[{"city": "Oslo"}"#,
        ],
    );
    refuses(&integers(), Truncated, &["[1, 2", "[[1, 2], [3", r#"{"a": [1, 2], "b"#]);
}

#[test]
fn the_finish_reason_overrules_a_value_that_fits() {
    let kind = |finish| {
        trip().parse(Reply::new(r#"{"city": "Oslo"}"#).finish(finish)).err().map(|e| e.kind())
    };
    assert_eq!(kind(Finish::Complete), None);
    assert_eq!(kind(Finish::Truncated), Some(Truncated));
    assert_eq!(kind(Finish::Refused), Some(Refused));
}

#[test]
fn a_fragment_of_a_broken_value_is_no_answer() {
    refuses(
        &trip(),
        Malformed,
        &[
            r#"{"old": {"city": "Oslo"}, "new" = 5}"#,
            r#"{"new" = 5, "old": {"city": "Oslo"}}"#,
            r#"{"city": "Oslo"}, "days": 2}"#,
            r#"{"city": "Oslo"}, days: 2}"#,
            "{city: \"Oslo\"}\n  days: 2\n}",
            r#""city": "Rome", "note": {"city": "Oslo"}}"#,
            r#"{"city": "Oslo", "note": "write "} to close it"}"#,
        ],
    );
    refuses(&integers(), Malformed, &["[1, 2], 3]", "[1, 2]], 3]"]);
}

#[test]
fn a_member_of_an_object_with_no_opening_brace_is_no_answer() {
    let replies = [r#""from": {"city": "Oslo"}}"#, r#""days": 2, "from": {"city": "Oslo"}"#];
    refuses(&trip(), Malformed, &replies);
}

#[test]
fn a_false_start_whose_fault_lies_beyond_a_later_value() {
    refuses(&trip(), Malformed, &["<tool_call>\n[a /* see [1] here */ <b>"]);
}
