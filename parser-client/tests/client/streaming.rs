//! Events while the answer arrives.

use replyform_client::{Client, Mode, ScriptedModel};
use replyform_core::{AskErrorKind, Event, Parser, Quote};
use serde_json::json;

use crate::server::{Response, Server, blocking, chat_start, chat_stream, events};
use crate::{BAD, GOOD, Order, three_pens};

/// The text that was shown, with `|` for each reset.
fn shown(events: impl Iterator<Item = Event>) -> String {
    let show = |event| match event {
        Event::Text { text, .. } => text,
        Event::Reset => "|".to_owned(),
        _ => String::new(),
    };
    events.map(show).collect()
}

#[tokio::test]
async fn events_come_before_the_response_ends() {
    let server = Server::start([Response::stalled_after(&chat_start(r#"{"product": "pe"#))]);
    let client = server.chat().build().unwrap();
    let mut stream = client.stream(&Parser::<Order>::new(), "x").unwrap();
    let event = tokio::spawn(async move { stream.next().await }).await.unwrap();
    let Some(Event::Text { path, text }) = event else { panic!("{event:?}") };
    assert_eq!((path.to_string().as_str(), &text[..1]), ("product", "p"));
}

#[test]
fn a_retry_and_a_second_turn_each_withdraw_what_was_shown() {
    let overloaded = events(&[json!({"error": {"type": "overloaded_error", "message": "Busy"}})]);
    let server = Server::start([
        Response::dropped(&chat_start(r#"{"product": "cap","#)),
        Response::ok(chat_stream(BAD)),
        Response::ok(chat_start(r#"{"product": "nib","#) + &overloaded),
        Response::ok(chat_stream(GOOD)),
    ]);
    let mut stream = blocking(server.chat()).stream(&Parser::<Order>::new(), "x").unwrap();
    assert_eq!(shown(stream.by_ref()), "cap|ink|nib|pen");
    let answer = stream.finish().unwrap();
    assert_eq!((answer.value(), answer.attempts().len()), (&three_pens(), 2));
}

#[test]
fn a_connection_dropped_mid_stream_gives_events_and_no_value() {
    let server = Server::start([Response::dropped(&chat_start(GOOD))]);
    let client = blocking(server.chat().max_retries(0));
    let mut stream = client.stream(&Parser::<Order>::new(), "x").unwrap();
    assert_eq!(shown(stream.by_ref()), "pen");
    assert_eq!(stream.snapshot::<serde_json::Value>().unwrap()["product"], "pen");
    assert_eq!(stream.finish().unwrap_err().kind(), AskErrorKind::Connection);
}

#[test]
fn streamed_items_are_checked_against_the_input() {
    let model = ScriptedModel::new([r#"["red", "green"]"#, r#"["red"]"#]);
    let client = Client::scripted(&model).into_blocking().unwrap();
    let stream = || client.stream(&Parser::<Vec<Quote>>::new(), "a red pen").unwrap();
    let items = stream().items::<Quote>("").unwrap().filter_map(|event| match event {
        Event::Item { result, .. } => Some(result.ok().map(|quote| quote.range())),
        _ => None,
    });
    assert_eq!(items.collect::<Vec<_>>(), [Some(2..5), None, Some(2..5)]);
    assert_eq!(stream().items::<Quote>("absent").unwrap_err().kind(), AskErrorKind::Schema);
}

#[test]
fn items_are_named_by_the_type_and_not_by_the_dialect() {
    let server = Server::start([Response::ok(chat_stream(&format!(r#"{{"value": [{GOOD}]}}"#)))]);
    let stream = blocking(server.chat()).stream(&Parser::<Vec<Order>>::new(), "x").unwrap();
    let items = stream.items::<Order>("").unwrap().filter_map(|event| match event {
        Event::Item { result, .. } => result.ok(),
        _ => None,
    });
    assert_eq!(items.collect::<Vec<_>>(), [three_pens()]);
}

#[test]
fn finishing_needs_no_events_to_be_taken() {
    let server = Server::start([Response::ok(chat_stream(GOOD))]);
    let client = blocking(server.chat().mode(Mode::Prompt));
    let answer = client.stream(&Parser::<Order>::new(), "x").unwrap().finish().unwrap();
    assert_eq!(answer.value(), &three_pens());
}
