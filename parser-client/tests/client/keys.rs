//! Keys go only where the user said, and neither they nor prompts reach logs.

use std::process::Command;

use replyform_client::{Client, Provider};
use replyform_core::AskErrorKind;
use serde_json::json;

use crate::server::{Response, Server, blocking};
use crate::{BAD, GOOD, Order};

const KEY: &str = "sk-test-0123456789";
const VARIABLES: [&str; 4] =
    ["OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GEMINI_API_KEY", "GOOGLE_API_KEY"];
const PROVIDERS: [Provider; 4] =
    [Provider::OpenAiChat, Provider::OpenAiResponses, Provider::Anthropic, Provider::Gemini];

/// Runs `body` in a process of its own, where the usual variables hold `key`, and gives its
/// output. Variables and the log subscriber belong to a whole process.
fn isolated(test: &str, key: &str, body: impl FnOnce()) -> Option<String> {
    if std::env::var_os("REPLYFORM_ISOLATED").is_some() {
        body();
        return None;
    }
    let output = Command::new(std::env::current_exe().unwrap())
        .args(["--exact", &format!("keys::{test}"), "--nocapture"])
        .env("REPLYFORM_ISOLATED", "1")
        .envs(VARIABLES.map(|variable| (variable, key)))
        .output()
        .unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(output.status.success() && text.contains("1 passed"), "{text}");
    Some(text)
}

#[test]
fn a_custom_base_url_gets_the_usual_key_only_on_request() {
    isolated("a_custom_base_url_gets_the_usual_key_only_on_request", KEY, || {
        for provider in PROVIDERS {
            let server = Server::start([Response::new(400, &[], "")]);
            blocking(server.builder(provider)).ask_text("x").unwrap_err();
            blocking(server.builder(provider).api_key_env(VARIABLES[0])).ask_text("x").unwrap_err();
            let [unasked, asked] = &server.received()[..] else { panic!("not two requests") };
            assert!(!format!("{unasked:?}").contains(KEY));
            match provider {
                Provider::Gemini => assert_eq!(asked.headers["x-goog-api-key"], KEY),
                _ => assert_eq!(asked.headers["authorization"], format!("Bearer {KEY}")),
            }
        }
    });
}

#[test]
fn a_missing_key_names_its_variable() {
    isolated("a_missing_key_names_its_variable", "", || {
        for (provider, variable) in PROVIDERS.into_iter().zip([0, 0, 1, 2]) {
            let error = Client::builder(provider, "m").build().unwrap_err();
            assert!(error.message().contains(VARIABLES[variable]), "{error}");
        }
    });
}

#[test]
fn a_redirect_is_not_followed() {
    let elsewhere = Server::start([Response::chat(GOOD)]);
    for status in [301, 302, 307, 308] {
        let location = format!("location: {}/chat/completions", elsewhere.url);
        let server = Server::start([Response::new(status, &[&location], "")]);
        let client = blocking(server.builder(Provider::Gemini).api_key(KEY));
        let error = client.ask_text("x").unwrap_err();
        assert_eq!((error.kind(), error.status()), (AskErrorKind::Http, Some(status)));
        assert!(error.message().contains("redirects are not followed"), "{error}");
    }
    assert!(elsewhere.received().is_empty());
}

#[test]
fn no_debug_output_or_error_holds_a_key() {
    let echo = json!({"error": {"message": format!("Wrong key: {KEY}")}});
    for response in [
        Response::new(401, &[], &echo),
        Response::new(401, &[], format!("{}{KEY}", ".".repeat(1980))),
        Response::ok(&echo),
        Response::ok(json!({"choices": KEY})),
        Response::dropped("data: "),
    ] {
        let server = Server::start([response]);
        let at_query = || server.chat().base_url(format!("{}?key={KEY}", server.url));
        for builder in [at_query().api_key(KEY), server.chat().header("api-key", KEY)] {
            let client = blocking(builder.clone().max_retries(0));
            let error = client.ask::<Order>("x").unwrap_err();
            let shown = format!("{builder:?} {client:?} {error} {error:?}");
            assert!(!shown.contains(&KEY[..7]), "{shown}");
        }
    }
    let server = Server::start([Response::chat(GOOD)]);
    for builder in [
        server.chat().api_key(format!("{KEY}\nx")),
        server.chat().api_key_env(KEY),
        server.chat().base_url(server.url.replace("//", &format!("//me:{KEY}@"))),
    ] {
        let shown = format!("{builder:?} {:?}", builder.clone().build().unwrap_err());
        assert!(!shown.contains(KEY), "{shown}");
    }
}

#[test]
fn logs_hold_no_key_and_no_text_unless_asked() {
    let logs = isolated("logs_hold_no_key_and_no_text_unless_asked", KEY, || {
        tracing_subscriber::fmt().with_max_level(tracing::Level::TRACE).init();
        for (trace_text, input) in [(false, "private words"), (true, "public words")] {
            let busy = Response::new(503, &["retry-after: 0"], format!("{KEY} {input}"));
            let server =
                Server::start([busy, Response::chat(&BAD.replace("3.7", &format!("{input:?}")))]);
            let client = blocking(server.chat().api_key(KEY).trace_text(trace_text));
            client.ask::<Order>(input).unwrap_err();
        }
    });
    let Some(logs) = logs else { return };
    for expected in ["provider=openai-chat", "retrying", "kind=invalid_output", "public words"] {
        assert!(logs.contains(expected), "{expected} is not in {logs}");
    }
    assert!(!logs.contains(KEY) && !logs.contains("private"), "{logs}");
}

#[test]
fn a_key_is_hidden_however_the_server_escapes_it() {
    for spelling in
        [r"made\/up+key=12345", "made%2Fup%2bkey%3D12345", r"made/up\u002Bkey\u003d12345"]
    {
        let inside = format!(r#"{{"error": {{"message": "bad key {spelling}!", "code": "no"}}}}"#);
        let detail = format!(r#"{{"detail": "bad key {spelling}!"}}"#);
        for response in [Response::new(401, &[], detail), Response::ok(inside)] {
            let server = Server::start([response]);
            let client = blocking(server.chat().api_key("made/up+key=12345"));
            let error = client.ask_text("x").unwrap_err();
            assert!(error.message().contains("bad key [hidden]!"), "{error}");
            assert!(!format!("{error:?}").contains("12345"), "{error:?}");
        }
    }
}
