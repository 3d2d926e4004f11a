//! Calls in response bodies: their names and ids, and servers that bend the rules.

use replyform_core::Envelope::{self, OpenAiChat, OpenAiResponses};
use replyform_core::{Finish, Reply, ReplyEvent, ToolCall, Tools};
use serde_json::{Value, json};

use crate::bodies::*;

/// Written for this project in the shapes of real bodies. The labels are model-labelled.
const CASES: &str = include_str!("tool-calls.jsonl");

fn outcome(tools: &Tools<Value>, reply: &Reply<'_>) -> Value {
    let mut calls = match tools.parse(reply) {
        Ok(calls) => json!(calls),
        Err(error) => return json!({"error": error.kind()}),
    };
    for error in calls.as_array_mut().unwrap().iter_mut().filter_map(|it| it.get_mut("error")) {
        *error = error["kind"].take();
    }
    json!({"calls": calls})
}

/// The calls that a reader's events add up to.
fn shown(envelope: Envelope, body: &str) -> (Vec<(String, String)>, Reply<'static>) {
    let (mut reader, mut calls) = (envelope.reader(), Vec::new());
    for byte in body.bytes().chain(*b"\n\n") {
        for event in reader.push([byte]).events() {
            match event {
                ReplyEvent::Call { name, .. } => calls.push((name.clone(), String::new())),
                ReplyEvent::Arguments { index, text } => calls[*index].1 += text,
                ReplyEvent::Reset => calls.clear(),
                _ => {}
            }
        }
    }
    (calls, reader.finish().unwrap())
}

#[test]
fn every_body_gives_its_calls_whole_streamed_and_stored() {
    assert_eq!(CASES.lines().count(), 22);
    for line in CASES.lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let (id, body) = (&case["id"], case["body"].as_str().unwrap());
        let envelope: Envelope = case["envelope"].as_str().unwrap().parse().unwrap();
        let tools = Tools::from_definitions(&case["tools"]).unwrap();
        let reply = envelope.read(body).unwrap();
        assert_eq!(outcome(&tools, &reply), case["expect"], "{id}");
        assert_eq!(serde_json::from_value::<Reply<'_>>(json!(reply)).unwrap(), reply, "{id}");

        let (calls, streamed) = shown(envelope, body);
        assert_eq!(streamed, reply, "{id}");
        for ((name, text), call) in calls.iter().zip(reply.tool_calls()) {
            assert!(
                name == call.name() && (text == call.arguments() || call.arguments() == "{}"),
                "{id}"
            );
        }
    }
}

/// A Chat stream of fragments, each as index, id, name and arguments.
fn streamed(fragments: &[(Option<u8>, &str, &str, &str)]) -> Reply<'static> {
    let chunks = fragments.iter().map(|(index, id, name, arguments)| {
        let call =
            json!({"index": index, "id": id, "function": {"name": name, "arguments": arguments}});
        chat_chunk(json!({"tool_calls": [call]}), None)
    });
    let chunks: Vec<_> = chunks.chain([chat_chunk(json!({}), Some("tool_calls"))]).collect();
    OpenAiChat.read(chat_stream(&chunks)).unwrap()
}

#[test]
fn only_a_name_opens_a_call_and_no_byte_is_inserted() {
    let (zero, one) = (Some(0), Some(1));
    let whole = [ToolCall::new("f", r#"{"a":"}b"}"#).with_id("1")];
    for tail in [(zero, "2", ""), (one, "", ""), (None, "", ""), (zero, "1", "f"), (zero, "", "f")]
    {
        let reply = streamed(&[(zero, "1", "f", r#"{"a":"}"#), (tail.0, tail.1, tail.2, r#"b"}"#)]);
        assert_eq!(reply.tool_calls(), whole, "{tail:?}");
    }
    let halves = [(None, "", "f", ""), (None, "", "", "{}")];
    assert_eq!(streamed(&[halves, halves].concat()).tool_calls().len(), 2);
    for index in [zero, None] {
        for (first, second) in [("1", "2"), ("", "")] {
            assert_eq!(
                streamed(&[(index, first, "f", "{}"), (index, second, "f", "{}")]).text(),
                "{}\n{}"
            );
        }
    }
}

#[test]
fn a_fragment_that_fits_no_one_call_fails_the_body() {
    for arguments in ["{", "{}"] {
        let reply = streamed(&[
            (Some(0), "", "f", arguments),
            (Some(1), "", "g", arguments),
            (Some(2), "", "", "}"),
        ]);
        assert_eq!(reply.finish_reason(), Some(Finish::Error));
    }
}

#[test]
fn an_entry_with_neither_name_nor_arguments_is_no_call() {
    let empty = json!({"name": "", "arguments": ""});
    for beside in
        [json!({"function_call": empty}), json!({"tool_calls": [{"function": empty}, {}]})]
    {
        let mut message = beside;
        message["content"] = "[1]".into();
        assert_reads(OpenAiChat, chat(message.clone(), "stop"), "[1]", Finish::Complete);
        assert_reads(
            OpenAiChat,
            chat_stream(&[chat_chunk(message, Some("stop"))]),
            "[1]",
            Finish::Complete,
        );
    }
}

#[test]
fn absent_empty_and_null_arguments_are_an_empty_object_once_finished() {
    for arguments in [json!(null), json!(""), json!(" "), json!("null")] {
        let message = json!({"tool_calls": [{"function": {"name": "f", "arguments": arguments}}]});
        assert_reads(OpenAiChat, chat(message.clone(), "tool_calls"), "{}", Finish::Complete);
        assert_ne!(OpenAiChat.read(chat(message, "length")).unwrap().text(), "{}");
    }
}

#[test]
fn a_finish_reason_that_nothing_follows_ends_a_chat_stream() {
    let (last, more) = (chat_chunk(json!({"content": "1"}), Some("stop")), json!({"content": "2"}));
    let usage = json!({"choices": [], "usage": {"prompt_tokens": 1}});
    assert_reads(OpenAiChat, events(&[last.clone(), usage]), "1", Finish::Complete);
    assert_reads(
        OpenAiChat,
        events(&[last.clone(), chat_chunk(more, None)]),
        "12",
        Finish::Truncated,
    );
    assert_reads(OpenAiChat, events(&[last, json!({"error": "late"})]), "1", Finish::Error);
}

#[test]
fn a_call_that_comes_only_with_its_finished_item_is_read() {
    let item = |arguments| json!({"type": "function_call", "name": "f", "call_id": "c", "arguments": arguments});
    let body = events(&[
        json!({"type": "response.output_item.added", "output_index": 1, "item": item("")}),
        json!({"type": "response.output_item.done", "output_index": 1, "item": item("{\"a\":1}")}),
        json!({"type": "response.completed", "response": {"status": "completed", "output": []}}),
    ]);
    let reply = OpenAiResponses.read(body).unwrap();
    assert_eq!(reply.tool_calls(), [ToolCall::new("f", "{\"a\":1}").with_id("c")]);
}

#[test]
fn only_a_missing_finish_reason_can_be_allowed() {
    let allowed =
        |body: String| OpenAiChat.read(body).unwrap().allow_missing_finish().finish_reason();
    let text = json!({"content": "1"});
    assert_eq!(allowed(chat(text.clone(), "")), None);
    assert_eq!(allowed(chat_stream(&[chat_chunk(text.clone(), None)])), None);
    assert_eq!(allowed(events(&[chat_chunk(text.clone(), None)])), Some(Finish::Truncated));
    assert_eq!(allowed(chat(text, "abort")), Some(Finish::Error));
    assert_eq!(allowed(json!({"object": "chat.completion"}).to_string()), Some(Finish::Error));
}

#[test]
fn cached_and_reasoning_tokens_are_known_apart_and_explain_a_cut() {
    let (cached, reasoning) = (json!({"cached_tokens": 4}), json!({"reasoning_tokens": 5}));
    let anthropic = json!({
        "cache_read_input_tokens": 4, "output_tokens": 9, "output_tokens_details": {"thinking_tokens": 5},
    });
    let anthropic = json!({"content": [], "stop_reason": "max_tokens", "usage": anthropic});
    let replies = [
        (Envelope::Anthropic, anthropic),
        (OpenAiChat, json!({"choices": [], "usage": {"prompt_tokens_details": cached, "completion_tokens_details": reasoning}})),
        (OpenAiResponses, json!({"output": [], "usage": {"input_tokens_details": cached, "output_tokens_details": reasoning}})),
        (Envelope::Gemini, json!({"usageMetadata": {"cachedContentTokenCount": 4, "thoughtsTokenCount": 5}})),
        (Envelope::Ollama, json!({"done": true, "eval_count": 9})),
    ]
    .map(|(envelope, body)| envelope.read(body.to_string()).unwrap());
    let total: replyform_core::Usage = replies.iter().filter_map(Reply::tokens_used).sum();
    assert_eq!((total.cached_tokens(), total.reasoning_tokens()), (Some(16), Some(20)));
    assert_eq!(json!(replies[4].tokens_used()), json!({"input_tokens": 0, "output_tokens": 9}));
    let message = replies[0].ensure_complete().unwrap_err().to_string();
    assert!(
        message.ends_with("max_tokens (5 of its 9 tokens were thinking; raise max_tokens)"),
        "{message}"
    );
}
