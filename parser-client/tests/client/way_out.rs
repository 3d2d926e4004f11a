//! A model that obeys the schema which it is sent can always say the truth.

use replyform_client::{Mode, Provider};
use replyform_core::{AskError, Dialect, ErrorKind, IssueCode, Parser, Tools};
use serde_json::{Value, json};

use crate::server::{Response, Server, blocking, chat_stream};

const DIALECTS: [Dialect; 4] =
    [Dialect::OpenAi, Dialect::Anthropic, Dialect::Gemini, Dialect::LlamaCpp];

fn booking() -> Value {
    let guests = json!({"type": "integer", "minimum": 1, "maximum": 8});
    let name = json!({"type": "string", "maxLength": 5});
    let pet = json!({"enum": ["cat", "dog"]});
    let dishes = json!({"type": "array", "maxItems": 2, "items": {"enum": ["soup", "pie"]}});
    json!({
        "type": "object",
        "properties": {"name": name, "guests": guests, "pet": pet, "dishes": dishes},
        "required": ["name", "guests", "pet", "dishes"],
    })
}

fn sound() -> Value {
    json!({"name": "Ada", "guests": 4, "pet": "cat", "dishes": ["soup"]})
}

/// Each field, its true value, and the fault that this must end in.
fn truths() -> [(&'static str, Value, &'static str, IssueCode); 7] {
    [
        ("guests", json!(12), "guests", IssueCode::Range),
        ("name", json!("Adalbert"), "name", IssueCode::Length),
        ("dishes", json!(["soup", "pie", "pie"]), "dishes", IssueCode::Length),
        ("guests", Value::Null, "guests", IssueCode::NotStated),
        ("name", Value::Null, "name", IssueCode::NotStated),
        ("pet", json!("none of these"), "pet", IssueCode::NotStated),
        ("dishes", json!(["soup", "none of these"]), "dishes[1]", IssueCode::NotStated),
    ]
}

/// Says `truth` if the request's schema allows it, and otherwise `lie`, as a grammar would force.
fn obedient(truth: Value, lie: Value) -> Server {
    Server::answering(move |_, body| {
        let tool = &body["tools"][0]["function"];
        let schema =
            tool.get("parameters").unwrap_or(&body["response_format"]["json_schema"]["schema"]);
        let said = if jsonschema::is_valid(schema, &truth) { &truth } else { &lie }.to_string();
        if tool.is_object() {
            let call = json!({"id": "c", "type": "function", "function": {"name": tool["name"], "arguments": said}});
            let message = json!({"tool_calls": [call]});
            return Response::ok(
                json!({"choices": [{"message": message, "finish_reason": "tool_calls"}]}),
            );
        }
        if body["stream"] == true {
            Response::ok(chat_stream(&said))
        } else {
            Response::chat(&said)
        }
    })
}

fn fault(error: &AskError) -> (String, IssueCode) {
    let error = error.parse_error().unwrap_or_else(|| panic!("{error}"));
    assert_eq!(error.kind(), ErrorKind::Invalid);
    (error.issues()[0].path().to_string(), error.issues()[0].code())
}

#[test]
fn the_truth_ends_in_an_error_in_every_dialect_and_mode() {
    let parser = Parser::from_schema(&booking()).unwrap();
    let tools = Tools::from_definitions(&json!({"book": booking()})).unwrap();
    for (dialect, (key, value, path, code)) in
        DIALECTS.iter().flat_map(|it| truths().map(|truth| (*it, truth)))
    {
        let mut truth = sound();
        truth[key] = value;
        let server = obedient(truth, sound());
        let client =
            |mode| blocking(server.builder(Provider::OpenAiChat).dialect(dialect).mode(mode));
        let (native, expected) = (client(Mode::Native), (path.to_owned(), code));
        let error = native.ask_with(&parser, "x").unwrap_err();
        assert_eq!(fault(&error), expected, "{dialect}");
        assert_eq!(server.received().len() == 1, code == IssueCode::NotStated, "{dialect} {path}");
        assert_eq!(fault(&client(Mode::Tool).ask_with(&parser, "x").unwrap_err()), expected);
        assert_eq!(fault(&native.stream(&parser, "x").unwrap().finish().unwrap_err()), expected);
        assert_eq!(
            fault(&native.ask_tools(&tools, "x").unwrap_err()),
            (format!("book.{path}"), code)
        );
    }
}

#[test]
fn it_holds_inside_an_assessed_answer() {
    let parser = Parser::from_schema(&booking()).unwrap().assessed();
    let wrap = |value| json!({"reason": "Read", "assessed": true, "value": value});
    for (dialect, (key, value, path, code)) in
        DIALECTS.iter().flat_map(|it| truths().map(|truth| (*it, truth)))
    {
        let mut truth = sound();
        truth[key] = value;
        let server = obedient(wrap(truth), wrap(sound()));
        let error = blocking(server.chat().dialect(dialect)).ask_with(&parser, "x").unwrap_err();
        assert_eq!(fault(&error), (format!("value.{path}"), code), "{dialect}");
    }
}

#[test]
fn a_forced_field_must_be_given() {
    let mut schema = booking();
    schema["properties"]["pet"]["x-replyform"] = json!({"forced": true});
    let (parser, mut truth) = (Parser::from_schema(&schema).unwrap(), sound());
    truth["pet"] = "none of these".into();
    for dialect in DIALECTS {
        let server = obedient(truth.clone(), sound());
        let answer = blocking(server.chat().dialect(dialect)).ask_with(&parser, "x").unwrap();
        assert_eq!(answer.value(), &sound());
    }
}
