//! Tools through the client, whole and streamed.

use replyform_client::Mode;
use replyform_core::{Event, Parser, ReplyEvent, Tools};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::server::{Response, Server, blocking, chat_stream, events};
use crate::{BAD, GOOD, Order, three_pens};

#[derive(Debug, Deserialize, JsonSchema, PartialEq)]
enum Shop {
    Order(Order),
    /// Tells what is in stock.
    Stock,
}

/// A Chat stream that says "On it" and makes `calls`, each in two pieces.
fn calling(calls: &[(&str, &str)]) -> Response {
    let chunk = |delta: Value| json!({"choices": [{"delta": delta}]});
    let mut chunks = vec![chunk(json!({"content": "On it"}))];
    for (index, (name, arguments)) in calls.iter().enumerate() {
        let (head, tail) = arguments.split_at(1);
        for function in [json!({"name": name, "arguments": head}), json!({"arguments": tail})] {
            let call = json!({"index": index, "id": format!("c{index}"), "function": function});
            chunks.push(chunk(json!({"tool_calls": [call]})));
        }
    }
    chunks.push(json!({"choices": [{"delta": {}, "finish_reason": "tool_calls"}]}));
    Response::ok(events(&chunks))
}

#[tokio::test]
async fn a_faulty_turn_is_asked_again_and_results_go_back() {
    let server = Server::start([
        calling(&[("Order", BAD)]),
        calling(&[("Order", GOOD), ("Stock", "{}")]),
        Response::chat("Ordered."),
    ]);
    let (client, tools) = (server.chat().build().unwrap(), Tools::<Shop>::new().unwrap());
    let asking = tokio::spawn(async move {
        let turn = client.ask_tools(&tools, "3 pens").await.unwrap().into_value();
        assert_eq!(Vec::from_iter(turn.values()), [&Shop::Order(three_pens()), &Shop::Stock]);
        let results = turn.with_results([Ok("order 17"), Err("closed")]).unwrap();
        client.ask_tools(&tools, results).await.unwrap().into_value()
    });
    assert_eq!(asking.await.unwrap().text(), "Ordered.");

    let last = &server.received()[2].body;
    assert_eq!((last["tools"].as_array().unwrap().len(), last.get("tool_choice")), (2, None));
    assert!(last["messages"][2]["content"].as_str().unwrap().contains("3.7"));
    assert_eq!(
        last["messages"][4],
        json!({"role": "tool", "tool_call_id": "c0", "content": "order 17"})
    );
    assert_eq!(
        last["messages"][5],
        json!({"role": "tool", "tool_call_id": "c1", "content": "Error: closed"})
    );
}

#[test]
fn a_streamed_turn_shows_words_and_calls_and_withdraws_a_faulty_one() {
    let server = Server::start([calling(&[("Other", "{}")]), calling(&[("Stock", "{}")])]);
    let tools = Tools::<Shop>::new().unwrap();
    let mut stream = blocking(server.chat()).stream_tools(&tools, "x").unwrap();
    let turn = |name: &str| {
        let piece = |text: &str| ReplyEvent::Arguments { index: 0, text: text.into() };
        let call = ReplyEvent::Call { index: 0, name: name.into(), id: Some("c0".into()) };
        vec![ReplyEvent::Text { text: "On it".into() }, call, piece("{"), piece("}")]
    };
    assert_eq!(
        Vec::from_iter(&mut stream),
        [turn("Other"), vec![ReplyEvent::Reset], turn("Stock")].concat()
    );
    assert_eq!(stream.finish().unwrap().value().calls()[0].value(), Ok(&Shop::Stock));
}

#[test]
fn a_stream_of_one_type_never_shows_another_tools_call() {
    let other = ("Cancel", r#"{"product": "ink", "count": 1}"#);
    for script in [
        vec![calling(&[other, ("Order", GOOD)])],
        vec![calling(&[other]), Response::ok(chat_stream(GOOD))],
    ] {
        let server = Server::start(script);
        let client = blocking(server.chat().mode(Mode::Tool));
        let mut stream = client.stream(&Parser::<Order>::new(), "x").unwrap();
        let text = |event| {
            if let Event::Text { text, .. } = event { Some(text.to_string()) } else { None }
        };
        assert_eq!(stream.by_ref().filter_map(text).collect::<String>(), "pen");
        assert_eq!(stream.finish().unwrap().value(), &three_pens());
    }
}

#[test]
fn calls_in_text_stream_as_a_providers_own_do() {
    let text = "<think>None left?</think>On it <function=Stock>{}</function>";
    let server = Server::start([Response::ok(chat_stream(text))]);
    let client = blocking(server.chat().mode(Mode::Prompt));
    let mut stream = client.stream_tools(&Tools::<Shop>::new().unwrap(), "x").unwrap();
    let mut shown = [const { String::new() }; 3];
    for event in &mut stream {
        match event {
            ReplyEvent::Reasoning { text } => shown[0] += &text,
            ReplyEvent::Text { text } => shown[1] += &text,
            ReplyEvent::Call { name: text, .. } | ReplyEvent::Arguments { text, .. } => {
                shown[2] += &text
            }
            other => panic!("{other:?}"),
        }
    }
    assert_eq!(shown, ["None left?", "On it", "Stock{}"]);
    let turn = stream.finish().unwrap().into_value();
    assert_eq!((turn.reasoning(), turn.text()), ("None left?", "On it"));
    assert_eq!(Vec::from_iter(turn.values()), [&Shop::Stock]);
}
