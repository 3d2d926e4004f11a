//! `ask`, against a server of the test's own.

use serde_json::json;

use crate::server::Response::{Body, Says, Silence};
use crate::server::Server;
use crate::support::{Folder, REPLY, Ran, assert_has, finish, invoice};

const EMAIL: &str = "Acme asks for 12 cents.";
const WRONG: &str = r#"{"vendor": "Acme", "total": 0.12}"#;

fn ask_in(folder: &Folder, server: &Server, flags: &str) -> Ran {
    let mut command = folder.command(&format!("ask --base-url {} {flags}", server.url));
    finish(command.env("OPENAI_API_KEY", "made-up-key"), EMAIL)
}

fn ask(server: &Server, flags: &str) -> Ran {
    let flags = format!("--schema invoice.yaml --model openai-chat/org/tiny {flags}");
    ask_in(&Folder::new(), server, &flags)
}

#[test]
fn sends_the_input_and_the_settings_and_prints_the_value() {
    let server = Server::start([Says(REPLY)]);
    let flags = "--instructions Bookkeep! --max-tokens 77 --temperature 0.5";
    assert_eq!(ask(&server, flags).json(), invoice());
    let body = &server.requests()[0].body;
    assert_eq!((&body["model"], &body["temperature"]), (&json!("org/tiny"), &json!(0.5)));
    assert_has(&body.to_string(), "tokens\":77");
    assert_has(body["messages"][0]["content"].as_str().unwrap(), "Bookkeep!");
    assert_eq!(body["messages"][1]["content"], EMAIL);
}

#[test]
fn the_provider_chooses_the_api() {
    let text = json!({"type": "text", "text": REPLY});
    let server = Server::start([Body(
        200,
        json!({"type": "message", "content": [text], "stop_reason": "end_turn"}),
    )]);
    let ran = ask_in(&Folder::new(), &server, "--schema invoice.yaml --model anthropic/tiny");
    assert_eq!(ran.json(), invoice());
    assert_has(&server.requests()[0].head, "post /v1/messages ");
}

#[test]
fn a_custom_server_gets_a_key_only_on_request() {
    let server = Server::start([Says(REPLY), Says(REPLY)]);
    ask(&server, "").text();
    assert!(!server.requests()[0].head.contains("made-up-key"));
    ask(&server, "--api-key-env OPENAI_API_KEY").text();
    assert_has(&server.requests()[0].head, "authorization: bearer made-up-key");
    assert_has(ask(&server, "--api-key-env UNSET_KEY").failure(2, "config"), "UNSET_KEY");
}

#[test]
fn the_mode_shapes_the_request() {
    let sent = |flags| {
        let server = Server::start([Says(REPLY)]);
        assert_eq!(ask(&server, flags).json(), invoice());
        server.requests().remove(0).body
    };
    for (flags, fields) in
        [("", [true, false]), ("--mode tool", [false, true]), ("--mode prompt", [false, false])]
    {
        let body = sent(flags);
        assert_eq!(["response_format", "tools"].map(|key| body.get(key).is_some()), fields);
    }
}

#[test]
fn the_dialect_can_be_chosen() {
    let optional = json!({"type": "object", "properties": {"note": {"type": "string"}}});
    let folder = Folder::new().with("note.json", optional.to_string());
    let openai = folder.run("schema --schema note.json --dialect openai", "").json();
    let sent = |flag: &str| {
        let server = Server::start([Says(r#"{"note": "a"}"#)]);
        ask_in(&folder, &server, &format!("--schema note.json --model openai-chat/tiny {flag}"))
            .text();
        server.requests()[0].body["response_format"]["json_schema"]["schema"].clone()
    };
    assert_eq!(sent("--dialect openai"), openai);
    assert_ne!(sent(""), openai);
}

#[test]
fn a_bad_reply_is_corrected_and_explain_shows_each_turn() {
    let server = Server::start([Says(WRONG), Says("{vendor: \"Acme\", \"total\": 12}")]);
    let ran = ask(&server, "--explain");
    assert_eq!(ran.code, 0);
    for part in ["error[invalid]: total", "<reply 1>:1:29", "repair[bare_key]", "20 in, 6 out"] {
        assert_has(&ran.stderr, part);
    }
    assert_has(&server.requests()[1].body["messages"].to_string(), "found 0.12");
}

#[test]
fn invalid_output_exits_1_and_points_into_the_last_reply() {
    let server = Server::start([Says("No idea."), Says(WRONG), Says(REPLY)]);
    assert_has(ask(&server, "--max-iterations 2").failure(1, "invalid"), "<reply 2>:1:29");
    assert_eq!(server.requests().len(), 2);
}

#[test]
fn restate_sends_the_reply_back_without_the_input() {
    for (flag, has_input) in [("", true), ("--restate", false)] {
        let server = Server::start([Says("Twelve, from Acme."), Says(REPLY)]);
        ask(&server, &format!("--max-iterations 2 {flag}"));
        assert_eq!(server.requests()[1].body.to_string().contains(EMAIL), has_input);
    }
}

#[test]
fn an_unable_answer_is_an_answer() {
    let server = Server::start([Says(r#"{"reason": "Blank", "assessed": false, "value": null}"#)]);
    assert_eq!(ask(&server, "--assessed").json()["assessed"], false);
}

#[test]
fn quotes_come_from_the_input_unless_a_source_is_given() {
    let server = Server::start([(); 2].map(|()| Says(r#"{"evidence": "12 cents"}"#)));
    let folder = Folder::new().with("other.txt", "Nothing is due.");
    let flags = "--schema evidence.yaml --model openai-chat/tiny --max-iterations 1";
    assert_has(ask_in(&folder, &server, flags).text(), "12 cents");
    ask_in(&folder, &server, &format!("{flags} --source other.txt")).failure(1, "invalid");
}

#[test]
fn a_technical_failure_exits_2() {
    let failing = |status| Body(status, json!({"error": {"message": "No"}}));
    for (response, flags, kind) in [
        (failing(404), "", "http"),
        (failing(503), "--max-retries 0", "http"),
        (Silence, "--max-retries 0 --timeout 0.2", "timeout"),
        (Silence, "--deadline 0.2", "deadline"),
    ] {
        ask(&Server::start([response]), flags).failure(2, kind);
    }
}

#[test]
fn a_bad_setting_sends_nothing() {
    let server = Server::start([]);
    for flags in [
        "--model tiny",
        "--model unheard-of/tiny",
        "--model openai-chat/",
        "--model openai-chat/tiny --mode loud",
        "--model openai-chat/tiny --mode prompt --dialect openai",
        "--model openai-chat/tiny --timeout 0",
        "--model openai-chat/tiny --max-iterations 0",
    ] {
        let ran = ask_in(&Folder::new(), &server, &format!("--schema invoice.yaml {flags}"));
        assert!(ran.code == 2 && ran.stderr.starts_with("error"), "{flags}: {ran:?}");
    }
    assert!(server.requests().is_empty());
}

#[test]
fn explain_shows_the_turns_of_a_failure_too() {
    let server = Server::start([Says(WRONG), Says(WRONG)]);
    let ran = ask(&server, "--explain --max-iterations 2");
    assert_eq!(ran.code, 1);
    for part in ["<reply 1>:1:29", "20 in, 6 out"] {
        assert_has(&ran.stderr, part);
    }
}
