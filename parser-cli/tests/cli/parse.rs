//! `parse` on one reply.

use serde_json::json;

use crate::support::{Folder, REPLY, assert_has, invoice, run};

const PARSE: &str = "parse --schema invoice.yaml";

#[test]
fn reads_a_file_or_standard_input() {
    let messy = "Sure:\n```json\n{vendor: 'Acme', total: \"12\",}\n```";
    let folder = Folder::new().with("reply.txt", messy);
    assert_eq!(folder.run(&format!("{PARSE} reply.txt"), "").json(), invoice());
    assert_eq!(folder.run(PARSE, messy).json(), invoice());
    assert_eq!(folder.run(&format!("{PARSE} -"), messy).json(), invoice());
}

#[test]
fn a_failed_reply_names_its_kind_and_exits_1() {
    for (reply, kind) in [
        (r#"{"vendor": "Acme", "total": 3.7}"#, "invalid"),
        (r#"{"vendor": "Acme", "total": 1, "total": 2}"#, "ambiguous"),
        (r#"{"vendor": "\u12", "total": 1}"#, "malformed"),
        (r#"{"vendor": "Ac"#, "truncated"),
        ("I cannot tell.", "no_json"),
        ("", "no_json"),
    ] {
        run(PARSE, reply).failure(1, kind);
    }
}

#[test]
fn an_unusable_schema_or_file_exits_2() {
    let folder = Folder::new().with("bad.json", r#"{"type": "strnig"}"#);
    assert_has(folder.run("parse --schema bad.json", REPLY).failure(2, "schema"), "bad.json");
    assert_has(folder.run("parse --schema gone.json", REPLY).failure(2, "schema"), "gone.json");
    assert_has(folder.run(&format!("{PARSE} gone.txt"), "").failure(2, "input"), "gone.txt");
    assert_has(folder.run(&format!("{PARSE} ."), "").failure(2, "input"), "cannot be read");
}

#[test]
fn strict_repairs_nothing() {
    let strict = format!("{PARSE} --strict");
    assert_eq!(run(&strict, REPLY).json(), invoice());
    run(&strict, r#"{"vendor": "Acme", "total": "12"}"#).failure(1, "invalid");
}

#[test]
fn assessed_gives_the_wire_form_and_hides_a_placeholder() {
    let assessed = format!("{PARSE} --assessed");
    let answered = json!({"reason": "Stated", "assessed": true, "value": invoice()});
    assert_eq!(run(&assessed, answered.to_string()).json(), answered);
    let unable = json!({"reason": "Blank page", "assessed": false, "value": invoice()});
    assert_eq!(
        run(&assessed, unable.to_string()).json(),
        json!({"reason": "Blank page", "assessed": false, "value": null})
    );
    run(&assessed, REPLY).failure(1, "invalid");
    run(&assessed, r#"{"reason": " ", "assessed": false}"#).failure(1, "invalid");
    run(&assessed, r#"{"reason": "x", "assessed": true, "value": null}"#).failure(1, "invalid");
}

#[test]
fn quotes_are_checked_against_the_source() {
    let folder = Folder::new().with("lease.txt", "The rent is due monthly.");
    let command = "parse --schema evidence.yaml --source lease.txt";
    let quoted = r#"{"evidence": "rent is due"}"#;
    assert_has(folder.run(command, quoted).text(), "rent is due");
    folder.run(command, r#"{"evidence": "rent is not due"}"#).failure(1, "invalid");
    assert_has(folder.run("parse --schema evidence.yaml", quoted).failure(2, "input"), "source");
    folder.run("parse --schema evidence.yaml --source gone.txt", quoted).failure(2, "input");
}

#[test]
fn reads_each_providers_body() {
    let text = json!({"type": "output_text", "text": REPLY});
    for (envelope, body) in [
        (
            "openai-chat",
            json!({"choices": [{"message": {"content": REPLY}, "finish_reason": "stop"}]}),
        ),
        (
            "openai-responses",
            json!({"status": "completed", "output": [{"type": "message", "content": [text]}]}),
        ),
        (
            "anthropic",
            json!({"type": "message", "content": [{"type": "text", "text": REPLY}], "stop_reason": "end_turn"}),
        ),
        (
            "gemini",
            json!({"candidates": [{"content": {"parts": [{"text": REPLY}]}, "finishReason": "STOP"}]}),
        ),
        ("ollama", json!({"message": {"content": REPLY}, "done": true, "done_reason": "stop"})),
    ] {
        assert_eq!(
            run(&format!("{PARSE} --envelope {envelope}"), body.to_string()).json(),
            invoice()
        );
    }
}

#[test]
fn a_body_can_fail_a_reply_that_fits() {
    let command = format!("{PARSE} --envelope openai-chat");
    let ending = |reason| {
        json!({"choices": [{"message": {"content": REPLY}, "finish_reason": reason}]}).to_string()
    };
    run(&command, ending("length")).failure(1, "truncated");
    run(&command, ending("content_filter")).failure(1, "refused");
    let overloaded = run(&command, r#"{"error": {"message": "Overloaded"}}"#);
    assert_has(overloaded.failure(1, "provider"), "Overloaded");
    run(&command, REPLY).failure(2, "input");
}

#[test]
fn limits_are_flags() {
    let sized = |bytes: usize| run(&format!("{PARSE} --max-bytes {bytes}"), REPLY);
    assert_eq!(sized(REPLY.len()).json(), invoice());
    sized(REPLY.len() - 1).failure(1, "limit");

    assert_eq!(run("parse --schema any.json --max-depth 3", "[[[1]]]").json(), json!([[[1]]]));
    run("parse --schema any.json --max-depth 2", "[[[1]]]").failure(1, "limit");

    let faults = run("parse --schema numbers.json --max-issues 2", "[1.5, 2.5, 3.5, 4.5, 5.5]");
    assert_eq!(faults.failure(1, "invalid").matches("error[").count(), 2);
    assert!(faults.stderr.ends_with("note: and 3 more\n"), "{faults:?}");

    run(&format!("{PARSE} --envelope ollama --max-input-bytes 9"), REPLY).failure(1, "limit");
}
