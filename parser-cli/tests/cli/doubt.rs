//! `doubt`, and `ask --doubt`.

use serde_json::json;

use crate::server::{Response, Server};
use crate::support::{REPLY, assert_has, invoice, run};

const OTHER: &str = r#"{"vendor": "Acme", "total": 21}"#;

#[test]
fn each_line_gets_its_fields_or_its_error() {
    let lines = [
        json!({"id": "a", "source": "Acme wants 21", "replies": [REPLY, OTHER, "Sorry."]}),
        json!({"id": "b", "replies": ["Sorry.", REPLY]}),
        json!({"id": "c", "replies": []}),
        json!({"id": "d", "replies": 3}),
        json!({"id": "e", "schema": {"type": "integer"}, "replies": ["4"]}),
    ];
    let ran =
        run("doubt --jsonl --schema invoice.yaml", lines.map(|it| format!("{it}\n")).concat());
    let [a, b, c, d, e] = &ran.lines()[..] else { panic!("{ran:?}") };
    assert_eq!((ran.code, &a["value"]), (1, &invoice()));
    assert_eq!([&a["fields"][0]["doubtful"], &a["fields"][1]["doubtful"]], [false, true]);
    assert_eq!(a["fields"][1]["reasons"], json!(["not in the source", "reply 2 says 21"]));
    assert_has(&a["notes"].to_string(), "reply 3 gives no value");
    assert_eq!([b, c, d].map(|it| &it["error"]["kind"]), ["no_json", "input", "input"]);
    assert_eq!((&d["id"], &e["fields"][0]["pointer"]), (&json!("d"), &json!("")));
}

#[test]
fn ask_keeps_the_first_reply_and_outlives_a_sample_that_fails() {
    let says = [Response::Says(REPLY), Response::Says(OTHER), Response::Body(400, json!("no"))];
    let server = Server::start(says);
    let ask = "ask --schema invoice.yaml --model openai-chat/m --doubt --samples 3 --logprobs";
    let printed = run(&format!("{ask} --base-url {}", server.url), "Acme: 12 of 21").json();
    assert_eq!(printed["value"], invoice());
    assert_eq!(printed["fields"][1]["reasons"], json!(["reply 2 says 21"]));
    assert_has(&printed["notes"].to_string(), "reply 3 gives no value");
    let requests = server.requests();
    assert_eq!((requests.len(), &requests[0].body["logprobs"]), (3, &json!(true)));
    assert_eq!(requests[0].body, requests[2].body);
}

#[test]
fn ask_says_that_a_patched_value_comes_from_two_turns() {
    let says = [r#"{"vendor": "Acme", "total": "lots"}"#, r#"{"total": 12}"#].map(Response::Says);
    let server = Server::start(says);
    let ask = "ask --schema invoice.yaml --model openai-chat/m --patch --doubt";
    let ran = run(&format!("{ask} --base-url {}", server.url), "Acme: 12");
    assert_has(&ran.stderr, r#"two turns; the second gave ["total"]"#);
    let printed: serde_json::Value = serde_json::from_str(&ran.stdout).unwrap();
    assert_eq!(printed["value"], invoice());
    assert_eq!(
        printed["fields"][1]["reasons"],
        json!(["had to be asked for again", r#"it was "lots" before the feedback"#])
    );
    let is_constrained = |nth: &crate::server::Request| nth.body.get("response_format").is_some();
    assert_eq!(Vec::from_iter(server.requests().iter().map(is_constrained)), [true, false]);
}
