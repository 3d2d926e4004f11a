//! Builders for response bodies.

use replyform_core::{Envelope, Finish};
use serde_json::{Value, json};

pub(crate) fn events(events: &[Value]) -> String {
    events.iter().map(|event| format!("data: {event}\n\n")).collect()
}

pub(crate) fn chat(message: Value, finish_reason: &str) -> String {
    json!({"choices": [{"message": message, "finish_reason": finish_reason}]}).to_string()
}

pub(crate) fn chat_chunk(delta: Value, finish_reason: Option<&str>) -> Value {
    json!({"choices": [{"index": 0, "delta": delta, "finish_reason": finish_reason}]})
}

pub(crate) fn chat_stream(chunks: &[Value]) -> String {
    events(chunks) + "data: [DONE]\n\n"
}

pub(crate) fn gemini(parts: Value, finish_reason: Option<&str>) -> Value {
    json!({"candidates": [{"content": {"parts": parts}, "finishReason": finish_reason}]})
}

pub(crate) fn responses_message(phase: &str, text: &str) -> Value {
    json!({"type": "message", "phase": phase, "content": [{"type": "output_text", "text": text}]})
}

pub(crate) fn anthropic_stream(block: Value, deltas: &[Value], stop_reason: &str) -> String {
    let usage = json!({"input_tokens": 3, "cache_read_input_tokens": 4, "output_tokens": 1});
    let mut all = vec![
        json!({"type": "message_start", "message": {"content": [], "usage": usage}}),
        json!({"type": "content_block_start", "index": 0, "content_block": block}),
    ];
    let event = |delta| json!({"type": "content_block_delta", "index": 0, "delta": delta});
    all.extend(deltas.iter().map(event));
    let (stop, usage) = (json!({"stop_reason": stop_reason}), json!({"output_tokens": 9}));
    all.push(json!({"type": "message_delta", "delta": stop, "usage": usage}));
    all.push(json!({"type": "message_stop"}));
    events(&all)
}

/// A stream in each format that writes `["é"]` in two pieces and stops for `reason`, or normally.
pub(crate) fn streams(reason: Option<&str>) -> [(Envelope, String); 5] {
    let [a, b] = ["[\"é", "\"]"];
    let text_delta = |text| json!({"type": "response.output_text.delta", "delta": text});
    let response = json!({
        "status": reason.unwrap_or("completed"),
        "output": [responses_message("final_answer", "[\"é\"]")],
    });
    let last = json!({"type": "response.completed", "response": response});
    let deltas = [a, b].map(|text| json!({"type": "text_delta", "text": text}));
    let lines = [
        json!({"message": {"content": a}, "done": false}),
        json!({"message": {"content": b}, "done": true, "done_reason": reason.unwrap_or("stop")}),
    ];
    let chunks = [
        chat_chunk(json!({"content": a}), None),
        chat_chunk(json!({"content": b}), reason.or(Some("stop"))),
    ];
    let parts =
        [gemini(json!([{"text": a}]), None), gemini(json!([{"text": b}]), reason.or(Some("STOP")))];
    let block = json!({"type": "text", "text": ""});
    [
        (Envelope::OpenAiChat, chat_stream(&chunks)),
        (Envelope::OpenAiResponses, events(&[text_delta(a), text_delta(b), last])),
        (Envelope::Anthropic, anthropic_stream(block, &deltas, reason.unwrap_or("end_turn"))),
        (Envelope::Gemini, events(&parts).replace('\n', "\r\n")),
        (Envelope::Ollama, format!("{}\n{}\n", lines[0], lines[1])),
    ]
}

#[track_caller]
pub(crate) fn assert_reads(envelope: Envelope, body: impl ToString, text: &str, finish: Finish) {
    let body = body.to_string();
    let reply = envelope.read(&body).unwrap();
    assert_eq!((reply.text(), reply.finish_reason()), (text, Some(finish)), "{envelope}: {body}");
}

/// The text that one piece of a body added.
pub(crate) fn text_of(delta: replyform_core::Delta<'_>) -> String {
    let text = |event: &replyform_core::ReplyEvent| match event {
        replyform_core::ReplyEvent::Text { text } => text.clone(),
        _ => String::new(),
    };
    delta.events().iter().map(text).collect()
}
