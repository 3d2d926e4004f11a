//! The reader of tool calls in text, whole and as a stream.
#![no_main]

use std::sync::LazyLock;

use libfuzzer_sys::fuzz_target;
use replyform::{ReplyEvent, Tools};
use serde_json::{Value, json};

static TOOLS: LazyLock<Tools<Value>> = LazyLock::new(|| {
    let properties =
        json!({"a": {"type": "string"}, "b": {"type": "array"}, "c": {"type": "integer"}});
    Tools::from_definitions(&json!({"f": {"properties": properties}, "g_h": {}})).unwrap()
});

/// The words, the reasoning and the names of the calls that a stream shows.
fn shown(reply: &str, piece_length: usize) -> (String, String, Vec<String>) {
    let mut reader = TOOLS.reader();
    let pieces = reply.as_bytes().chunks(piece_length);
    let mut events = Vec::from_iter(pieces.flat_map(|piece| reader.push(piece)));
    events.extend(reader.end_input());
    let (mut words, mut reasoning, mut names) = <(String, String, Vec<String>)>::default();
    for event in events {
        match event {
            ReplyEvent::Text { text } => words += &text,
            ReplyEvent::Reasoning { text } => reasoning += &text,
            ReplyEvent::Call { name, .. } => names.push(name),
            ReplyEvent::Arguments { index, .. } => assert_eq!(index + 1, names.len()),
            _ => (words, reasoning, names) = Default::default(),
        }
    }
    (words, reasoning, names)
}

fuzz_target!(|reply: &str| {
    let (words, reasoning, names) = shown(reply, 1 + reply.len() % 5);
    let Ok(turn) = TOOLS.read(reply) else { return assert!(names.is_empty()) };
    assert_eq!((&*words, &*reasoning), (turn.text(), turn.reasoning()));
    let (counted, uncounted) = turn.calls().split_at(names.len());
    assert!(counted.iter().map(|call| call.name()).eq(&names));
    assert!(uncounted.iter().all(|call| call.value().is_err()));
    for call in turn.calls() {
        let issues = call.value().err().into_iter().flat_map(|error| error.issues());
        for span in issues.filter_map(|issue| issue.span()) {
            assert!(call.arguments().get(span).is_some());
        }
    }
});
