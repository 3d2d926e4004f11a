//! `parse --stream`.

use serde_json::{Value, json};

use crate::support::{Dialogue, Folder, REPLY, assert_has, invoice, run};

const STREAM: &str = "parse --stream --schema invoice.yaml";

fn chunk(delta: Value, finish: Option<&str>) -> String {
    format!("data: {}\n\n", json!({"choices": [{"delta": delta, "finish_reason": finish}]}))
}

#[test]
fn events_come_while_the_input_is_open_and_the_result_comes_last() {
    let folder = Folder::new();
    let mut dialogue = Dialogue::start(&folder, STREAM);
    dialogue.say(r#"{"total": 12, "vendor": "Ac"#);
    assert_eq!(dialogue.hear(), json!({"event": "value", "path": "total", "value": 12}));
    assert_eq!(dialogue.hear(), json!({"event": "text", "path": "vendor", "text": "Ac"}));
    dialogue.say(r#"me"}"#);
    let (code, rest) = dialogue.end();
    let result = json!({"event": "result", "value": invoice(), "repairs": []});
    assert_eq!((code, rest.last()), (0, Some(&result)));
}

#[test]
fn a_draft_is_withdrawn_by_a_reset() {
    let lines =
        run(STREAM, format!("{{\"vendor\": \"Draft\", \"total\": 1}}</think>{REPLY}")).lines();
    let after = lines.rsplit(|line| line["event"] == "reset").next().unwrap();
    assert_eq!(lines[0]["text"], "Draft");
    assert_eq!((&after[0]["text"], &after[after.len() - 1]["value"]), (&json!("Acme"), &invoice()));
}

#[test]
fn every_failure_is_the_last_line_too() {
    for (flags, reply, code, kind) in [
        ("", &b"{\"vendor\": \"Ac"[..], 1, "truncated"),
        ("--strict", b"{\"vendor\": \"Acme\", \"total\": \"12\"}", 1, "invalid"),
        ("--max-bytes 9", REPLY.as_bytes(), 1, "limit"),
        ("", b"{\"vendor\": \"caf\xe9\", \"total\": 1}", 2, "input"),
    ] {
        let ran = run(&format!("{STREAM} {flags}"), reply);
        let last = ran.lines().pop().unwrap();
        assert_eq!((&last["event"], &last["error"]["kind"]), (&json!("result"), &json!(kind)));
        assert!(ran.code == code && ran.stderr.starts_with(&format!("error[{kind}]")), "{ran:?}");
    }
}

#[test]
fn takes_a_source_and_explains() {
    let folder = Folder::new().with("lease.txt", "The rent is due monthly.");
    let command = "parse --stream --explain --schema evidence.yaml --source lease.txt";
    let ran = folder.run(command, "{evidence: \"rent is due\"}");
    assert_eq!(ran.code, 0);
    assert!(ran.lines().iter().any(|line| line["event"] == "value" && line["path"] == "evidence"));
    assert_has(&ran.stderr, "repair[bare_key]");
}

#[test]
fn follows_a_streamed_body() {
    let folder = Folder::new();
    let mut dialogue = Dialogue::start(&folder, &format!("{STREAM} --envelope openai-chat"));
    dialogue.say(&chunk(json!({"content": "{\"total\": 99, \""}), None));
    assert_eq!(dialogue.hear()["value"], 99);
    // A tool call takes the place of the text before it.
    let call = json!({"index": 0, "function": {"name": "Invoice", "arguments": REPLY}});
    dialogue.say(&chunk(json!({"tool_calls": [call]}), Some("tool_calls")));
    dialogue.say("data: [DONE]\n\n");
    let (code, rest) = dialogue.end();
    assert_eq!((code, &rest[0]["event"]), (0, &json!("reset")));
    assert_eq!(rest.last().unwrap()["value"], invoice());
}

#[test]
fn a_number_that_was_cut_off_is_never_shown() {
    let folder = Folder::new().with("count.json", r#"{"type": "integer"}"#);
    let events = |finish| {
        let body = chunk(json!({"content": "12"}), Some(finish)) + "data: [DONE]\n\n";
        let lines =
            folder.run("parse --stream --schema count.json --envelope openai-chat", body).lines();
        Value::from_iter(lines.iter().map(|line| line["event"].clone()))
    };
    assert_eq!(events("stop"), json!(["value", "result"]));
    assert_eq!(events("length"), json!(["result"]));
}
