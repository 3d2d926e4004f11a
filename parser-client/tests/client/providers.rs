//! What each provider is sent, and that its answer is read.

use std::collections::BTreeMap;

use replyform_client::{Client, Mode, Provider, ScriptedModel};
use replyform_core::{AskErrorKind, Attachment, Dialect, Envelope, Parser, Question};
use serde_json::{Value, json};

use crate::server::{Response, Server, blocking, chat_stream, events};
use crate::{BAD, GOOD, Order, three_pens};

const APIS: [(Provider, Envelope, Dialect); 4] = [
    (Provider::OpenAiChat, Envelope::OpenAiChat, Dialect::OpenAi),
    (Provider::OpenAiResponses, Envelope::OpenAiResponses, Dialect::OpenAi),
    (Provider::Anthropic, Envelope::Anthropic, Dialect::Anthropic),
    (Provider::Gemini, Envelope::Gemini, Dialect::Gemini),
];

/// A whole body that gives `json` as text or as a tool call.
fn body(provider: Provider, mode: Mode, json: &str) -> Value {
    let object: Value = serde_json::from_str(json).unwrap();
    let either = |text: Value, call: Value| if mode == Mode::Tool { call } else { text };
    match provider {
        Provider::OpenAiChat => {
            let call = json!({"tool_calls": [{"function": {"arguments": json}}]});
            let message = either(json!({"content": json}), call);
            json!({"choices": [{"message": message, "finish_reason": "stop"}]})
        }
        Provider::OpenAiResponses => {
            let text =
                json!({"type": "message", "content": [{"type": "output_text", "text": json}]});
            let item = either(text, json!({"type": "function_call", "arguments": json}));
            json!({"status": "completed", "output": [item]})
        }
        Provider::Anthropic => {
            let call = json!({"type": "tool_use", "input": object});
            let block = either(json!({"type": "text", "text": json}), call);
            json!({"type": "message", "content": [block], "stop_reason": "end_turn"})
        }
        _ => {
            let part = either(json!({"text": json}), json!({"functionCall": {"args": object}}));
            json!({"candidates": [{"content": {"parts": [part]}, "finishReason": "STOP"}]})
        }
    }
}

#[tokio::test]
async fn every_provider_answers_in_every_mode() {
    for (provider, envelope, dialect) in APIS {
        let parser = Parser::<Order>::new().dialect(dialect).unwrap();
        for (mode, fields) in [
            (Mode::Native, envelope.output_format(&parser)),
            (Mode::Tool, envelope.tool_call(&parser)),
            (Mode::Prompt, Default::default()),
        ] {
            let server =
                Server::start([BAD, GOOD].map(|it| Response::ok(body(provider, mode, it))));
            let client = server.builder(provider).mode(mode).dialect(dialect).build().unwrap();
            let answer = tokio::spawn(async move { client.ask::<Order>("3 pens").await });
            assert_eq!(answer.await.unwrap().unwrap().value(), &three_pens());

            let sent = &server.received()[1].body;
            for (name, value) in fields {
                assert_eq!(sent[&name].to_string(), value.to_string(), "{provider} {mode:?}");
            }
            let sent = sent.to_string();
            assert_eq!(sent.contains("\"properties\""), mode != Mode::Prompt, "{sent}");
            assert!(sent.contains("How many of it"), "{sent}");
        }
    }
}

#[test]
fn each_api_gets_its_own_address_and_body() {
    let user = json!({"role": "user", "content": "hi"});
    let system = json!({"role": "system", "content": "Greet."});
    let expected = [
        (
            "POST /v1/chat/completions",
            json!({"model": "m-1", "messages": [system, user], "max_completion_tokens": 9}),
        ),
        (
            "POST /v1/responses",
            json!({
                "model": "m-1", "instructions": "Greet.", "input": [user], "store": false,
                "max_output_tokens": 9,
            }),
        ),
        (
            "POST /v1/messages",
            json!({"model": "m-1", "system": "Greet.", "messages": [user], "max_tokens": 9}),
        ),
        (
            "POST /v1/models/m-1:generateContent",
            json!({
                "systemInstruction": {"parts": [{"text": "Greet."}]},
                "contents": [{"role": "user", "parts": [{"text": "hi"}]}],
                "generationConfig": {"maxOutputTokens": 9},
            }),
        ),
    ];
    for ((provider, _, dialect), (target, sent)) in APIS.into_iter().zip(expected) {
        let server = Server::start([Response::ok(body(provider, Mode::Prompt, "1"))]);
        let builder = server.builder(provider).base_url(format!("{}/", server.url));
        let client = blocking(builder.dialect(dialect).max_tokens(9));
        assert_eq!(
            client.ask_text(Question::new("hi").instructions("Greet.")).unwrap().value(),
            "1"
        );
        let request = &server.received()[0];
        assert_eq!((request.target.as_str(), &request.body), (target, &sent));
        let has_version = request.headers.contains_key("anthropic-version");
        assert_eq!(has_version, provider == Provider::Anthropic);
        assert_eq!(provider.to_string().parse::<Provider>().unwrap(), provider);
    }
}

#[test]
fn every_provider_streams() {
    let whole = |provider| body(provider, Mode::Native, GOOD);
    let streams = [
        chat_stream(GOOD),
        events(&[json!({"type": "response.completed", "response": whole(APIS[1].0)})]),
        events(&[
            json!({"type": "content_block_delta", "delta": {"type": "text_delta", "text": GOOD}}),
            json!({"type": "message_delta", "delta": {"stop_reason": "end_turn"}}),
            json!({"type": "message_stop"}),
        ]),
        events(&[whole(Provider::Gemini)]),
    ];
    for ((provider, ..), stream) in APIS.into_iter().zip(streams) {
        let server = Server::start([Response::ok(stream)]);
        let client = blocking(server.builder(provider));
        let mut stream = client.stream(&Parser::<Order>::new(), "3 pens").unwrap();
        assert!(stream.by_ref().count() >= 2, "{provider}");
        assert_eq!(stream.finish().unwrap().value(), &three_pens());
        let request = &server.received()[0];
        match provider {
            Provider::Gemini => assert!(request.target.ends_with(":streamGenerateContent?alt=sse")),
            _ => assert_eq!(request.body["stream"], true),
        }
    }
}

#[test]
fn a_local_chat_server_gets_the_llama_cpp_dialect_by_default() {
    let parser = Parser::<BTreeMap<String, u8>>::new();
    for (url, dialect, cap) in [
        ("http://localhost:8080/v1", Dialect::LlamaCpp, "max_tokens"),
        ("https://gateway.invalid/v1", Dialect::OpenAi, "max_completion_tokens"),
    ] {
        let model = ScriptedModel::new([""; 0]);
        let builder = Client::builder(Provider::OpenAiChat, "m").base_url(url).script(&model);
        blocking(builder.max_tokens(9)).ask_with(&parser, "x").unwrap_err();
        let body = model.requests()[0].body().clone();
        let schema = &body["response_format"]["json_schema"]["schema"];
        assert_eq!((schema, &body[cap]), (parser.dialect(dialect).unwrap().schema(), &json!(9)));
    }
}

#[test]
fn a_schema_that_the_provider_cannot_take_is_never_sent() {
    let server = Server::start([Response::ok(body(Provider::Anthropic, Mode::Prompt, "[1]"))]);
    let builder = server.builder(Provider::Anthropic);
    let error = blocking(builder.clone()).ask::<Value>("x").unwrap_err();
    assert_eq!((error.kind(), server.received().len()), (AskErrorKind::Schema, 0));
    assert_eq!(
        blocking(builder.mode(Mode::Prompt)).ask::<Value>("x").unwrap().value(),
        &json!([1])
    );
}

#[test]
fn extra_fields_merge_into_the_body() {
    let model = ScriptedModel::new([GOOD]);
    let builder = Client::builder(Provider::OpenAiResponses, "m").script(&model).temperature(0.5);
    let builder = builder.field("text", json!({"verbosity": "low"})).field("store", Value::Null);
    blocking(builder).ask::<Order>("x").unwrap();
    let body = model.requests()[0].body().clone();
    assert_eq!((&body["text"]["verbosity"], &body["temperature"]), (&json!("low"), &json!(0.5)));
    assert_eq!((&body["text"]["format"]["name"], body.get("store")), (&json!("Order"), None));
}

#[test]
fn a_restatement_is_sent_without_the_schema() {
    let model = ScriptedModel::new(["Three pens.", GOOD]);
    let client = blocking(Client::builder(Provider::Gemini, "m").script(&model));
    client.ask::<Order>(Question::new("x").restate(true)).unwrap();
    let [first, second] = &model.requests()[..] else { panic!("not two requests") };
    assert_eq!((first.mode(), second.mode()), (Mode::Native, Mode::Prompt));
    assert_eq!(second.body()["generationConfig"], json!({}));
}

/// The body of the first request, which the scripted model answers with `reply`.
fn sent<T: replyform_core::Structured>(
    builder: replyform_client::ClientBuilder,
    reply: &'static str,
) -> Value {
    let model = ScriptedModel::new([reply]);
    blocking(builder.script(&model)).ask::<T>("x").unwrap();
    model.requests()[0].body().clone()
}

#[test]
fn json_mode_sends_no_schema_and_wraps_a_root_that_is_no_object() {
    let builder = |provider| Client::builder(provider, "m").mode(Mode::Json);
    let chat = sent::<Vec<u8>>(builder(Provider::OpenAiChat), r#"{"value": [1]}"#);
    assert_eq!(chat["response_format"], json!({"type": "json_object"}));
    assert!(chat["messages"][0]["content"].as_str().unwrap().contains("\"value\""));

    let responses = sent::<Order>(builder(Provider::OpenAiResponses), GOOD);
    assert_eq!(responses["text"], json!({"format": {"type": "json_object"}}));
    assert!(responses["input"].to_string().contains("JSON"));
    let gemini = sent::<Order>(builder(Provider::Gemini), GOOD);
    assert_eq!(gemini["generationConfig"], json!({"responseMimeType": "application/json"}));
    assert!(
        builder(Provider::Anthropic)
            .api_key("k")
            .build()
            .unwrap_err()
            .message()
            .contains("no JSON mode")
    );
}

#[test]
fn llama_cpp_is_forced_by_a_string_and_anthropic_has_room_to_think() {
    let local = Client::builder(Provider::OpenAiChat, "m").dialect(Dialect::LlamaCpp);
    assert_eq!(sent::<Order>(local.mode(Mode::Tool), GOOD)["tool_choice"], "required");
    assert_eq!(
        sent::<Order>(Client::builder(Provider::Anthropic, "m"), GOOD)["max_tokens"],
        21_000
    );
}

#[test]
fn an_attachment_that_the_server_cannot_take_is_never_sent() {
    let server = Server::start([Response::chat(GOOD)]);
    let pdf = Question::new("x").attach(Attachment::from_bytes("%PDF-1").unwrap());
    for builder in [server.chat().dialect(Dialect::LlamaCpp), server.builder(Provider::Ollama)] {
        let error = blocking(builder).ask::<Order>(pdf.clone()).unwrap_err();
        assert!(error.kind() == AskErrorKind::Config && error.message().contains("PDF"), "{error}");
    }
    assert!(server.received().is_empty());

    // A loopback server may well be a gateway, so a dialect that was only assumed refuses nothing.
    let model = ScriptedModel::new([GOOD]);
    blocking(server.chat().script(&model)).ask::<Order>(pdf).unwrap();
    assert!(model.requests()[0].body().to_string().contains("JVBERi0x"));
    assert!(!format!("{:?}", model.requests()).contains("JVBERi0x"));
}
