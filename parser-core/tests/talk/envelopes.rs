//! Bodies that look like an answer and are not, or that hold it in an odd place.

use replyform_core::Envelope::{self, Anthropic, Gemini, Ollama, OpenAiChat, OpenAiResponses};
use replyform_core::Finish::{self, Complete, Filtered, Refused, Truncated};
use replyform_core::{ErrorKind, Usage};
use serde_json::json;

use crate::bodies::*;

#[test]
fn a_native_finish_reason_shows_a_cut_tool_call() {
    let message = json!({"tool_calls": [{"index": 0, "function": {"arguments": "{\"a\":1}"}}]});
    for (native, finish) in [("max_output_tokens", Truncated), ("completed", Complete)] {
        let body = |key: &str| {
            json!({"choices": [
                {key: message, "finish_reason": "tool_calls", "native_finish_reason": native},
            ]})
        };
        assert_reads(OpenAiChat, body("message"), "{\"a\":1}", finish);
        assert_reads(OpenAiChat, chat_stream(&[body("delta")]), "{\"a\":1}", finish);
    }
}

#[test]
fn a_refusal_has_a_success_status() {
    let refusal = json!({"content": null, "refusal": "Not that."});
    assert_reads(OpenAiChat, chat(refusal.clone(), "stop"), "", Refused);
    let reply = OpenAiChat.read(chat_stream(&[chat_chunk(refusal, Some("stop"))])).unwrap();
    let error = reply.ensure_complete().unwrap_err();
    assert_eq!(error.to_string(), "refused: the model refused to answer: Not that.");

    let item = json!({"type": "message", "content": [{"type": "refusal", "refusal": "No."}]});
    assert_reads(OpenAiResponses, json!({"status": "completed", "output": [item]}), "", Refused);
    assert_reads(OpenAiChat, chat(json!({"content": "1", "refusal": ""}), "stop"), "1", Complete);
}

#[test]
fn a_cut_reply_that_begins_with_a_whole_object_is_truncated() {
    let reply = OpenAiChat.read(chat(json!({"content": "{\"a\": 1} {\"a"}), "length")).unwrap();
    assert_eq!(reply.ensure_complete().unwrap_err().kind(), ErrorKind::Truncated);
    assert!(!reply.is_interrupted());
}

#[test]
fn the_last_gemini_reason_counts() {
    let first = gemini(json!([{"text": "1"}]), Some("STOP"));
    for (last, finish) in
        [(Some("STOP"), Complete), (Some("MAX_TOKENS"), Truncated), (None, Truncated)]
    {
        let body = events(&[first.clone(), gemini(json!([{"text": "2"}]), last)]);
        assert_reads(Gemini, body, "12", finish);
    }
    assert_reads(Gemini, events(&[first]) + "data: {\"candi", "1", Truncated);
}

#[test]
fn reasoning_is_never_the_answer() {
    let parts = json!([{"text": "0", "thought": true}, {"text": "1"}]);
    assert_reads(Gemini, gemini(parts, Some("STOP")), "1", Complete);
    let message = json!({"content": null, "reasoning_content": "0", "reasoning": "0"});
    assert_reads(OpenAiChat, chat(message, "stop"), "", Complete);
    let parts = json!([{"type": "thinking", "text": "0"}, {"type": "text", "text": "1"}]);
    assert_reads(OpenAiChat, chat(json!({"content": parts}), "stop"), "1", Complete);
    assert_reads(Anthropic, json!({"content": parts, "stop_reason": "end_turn"}), "1", Complete);
    let message = json!({"content": "1", "thinking": "0"});
    let body = json!({"message": message, "done": true, "done_reason": "stop"});
    assert_reads(Ollama, body, "1", Complete);
}

#[test]
fn commentary_is_never_the_answer() {
    let output = [responses_message("commentary", "0"), responses_message("final_answer", "1")];
    assert_reads(OpenAiResponses, json!({"status": "completed", "output": output}), "1", Complete);

    let mut reader = OpenAiResponses.reader();
    for (index, (item, shown)) in output.iter().zip(["", "1"]).enumerate() {
        let text = &item["content"][0]["text"];
        let body = events(&[
            json!({"type": "response.output_item.added", "output_index": index, "item": item}),
            json!({"type": "response.output_text.delta", "output_index": index, "delta": text}),
        ]);
        assert_eq!(text_of(reader.push(body)), shown);
    }
}

#[test]
fn streamed_tool_input_keeps_its_raw_fragments() {
    let block = |kind| json!({"type": kind, "name": "f", "input": {}});
    let deltas =
        ["{\"a\": [1", ", 2"].map(|it| json!({"type": "input_json_delta", "partial_json": it}));
    let cut = anthropic_stream(block("tool_use"), &deltas, "max_tokens");
    assert_reads(Anthropic, cut, "{\"a\": [1, 2", Truncated);
    assert_reads(Anthropic, anthropic_stream(block("tool_use"), &[], "tool_use"), "{}", Complete);
    assert_reads(Anthropic, anthropic_stream(block("tool_use"), &[], "max_tokens"), "", Truncated);
    let search = anthropic_stream(block("server_tool_use"), &deltas, "end_turn");
    assert_reads(Anthropic, search, "", Complete);
}

#[test]
fn arguments_sent_as_an_object_keep_their_digits_and_repeated_keys() {
    let written = r#"{"n": 0.10000000000000000000001, "n": 1e999, "m": 123456789012345678901234}"#;
    let call = json!({"tool_calls": [{"function": {"arguments": "@"}}]});
    let block = json!({"type": "tool_use", "input": "@"});
    for (envelope, body) in [
        (OpenAiChat, chat(call.clone(), "tool_calls")),
        (Anthropic, json!({"content": [block], "stop_reason": "tool_use"}).to_string()),
        (Gemini, gemini(json!([{"functionCall": {"args": "@"}}]), Some("STOP")).to_string()),
        (Ollama, json!({"message": call, "done": true, "done_reason": "stop"}).to_string()),
    ] {
        assert_reads(envelope, body.replace("\"@\"", written), written, Complete);
    }
}

#[test]
fn no_tool_call_is_dropped_and_no_other_choice_is_mixed_in() {
    let call = |index, text| {
        chat_chunk(json!({"tool_calls": [{"index": index, "function": {"arguments": text}}]}), None)
    };
    let other = json!({"choices": [{"index": 1, "delta": {}, "finish_reason": "length"}]});
    let stop = chat_chunk(json!({}), Some("tool_calls"));
    let chunks = [call(0, "[1"), call(1, "[2"), call(0, "]"), call(1, "]"), stop, other];
    assert_reads(OpenAiChat, chat_stream(&chunks), "[1]\n[2]", Complete);
}

#[test]
fn an_unknown_or_absent_finish_reason_is_never_complete() {
    for (envelope, body) in streams(Some("brand_new")) {
        assert_reads(envelope, body, "[\"é\"]", Finish::Error);
    }
    assert_reads(OpenAiChat, chat(json!({"content": "1"}), ""), "1", Finish::Error);
    let body = json!({"object": "chat.completion", "choices": null});
    assert_reads(OpenAiChat, body, "", Finish::Error);
    let body = json!({"content": [], "stop_reason": "schema_enforcement_failed"});
    assert_reads(Anthropic, body, "", Finish::Error);
}

#[test]
fn filters_are_told_from_cuts() {
    assert_reads(OpenAiChat, chat(json!({}), "content_filter"), "", Filtered);
    assert_reads(Gemini, json!({"candidates": [{"finishReason": "RECITATION"}]}), "", Filtered);
    assert_reads(Gemini, json!({"promptFeedback": {"blockReason": "OTHER"}}), "", Filtered);
    for (reason, finish) in [("content_filter", Filtered), ("steered", Truncated)] {
        let body = json!({"status": "incomplete", "incomplete_details": {"reason": reason}});
        assert_reads(OpenAiResponses, body, "", finish);
    }
}

#[test]
fn an_error_after_a_good_finish_is_the_providers() {
    let error = json!({"error": {"type": "overloaded_error", "message": "Busy\u{1b}[2J"}});
    for (envelope, body) in streams(None) {
        let tail = match envelope {
            Ollama => error.to_string(),
            Gemini => format!("{error:#}"),
            _ => format!("event: error\ndata: {error}\n\n"),
        };
        for body in [body + &tail, error.to_string()] {
            let error = envelope.read(body).unwrap().ensure_complete().unwrap_err();
            assert_eq!(error.kind(), ErrorKind::Provider, "{envelope}");
            assert!(error.to_string().ends_with("overloaded_error: Busy\\u{1b}[2J"), "{error}");
        }
    }
    let flat = events(&[json!({"type": "error", "code": "server_error", "message": "Oops"})]);
    assert_eq!(OpenAiResponses.read(flat).unwrap().finish_detail(), Some("server_error: Oops"));
}

#[test]
fn usage_counts_cached_and_reasoning_tokens() {
    let gemini = json!({"promptTokenCount": 7, "candidatesTokenCount": 4, "thoughtsTokenCount": 5});
    let chat = json!({"choices": [], "usage": {"prompt_tokens": 7, "completion_tokens": 9}});
    let responses = json!({"output": [], "usage": {"input_tokens": 7, "output_tokens": 9}});
    for (envelope, body) in [
        (Anthropic, anthropic_stream(json!({"type": "text"}), &[], "end_turn")),
        (Gemini, json!({"usageMetadata": gemini}).to_string()),
        (OpenAiChat, chat_stream(&[chat])),
        (OpenAiResponses, responses.to_string()),
        (Ollama, json!({"done": true, "prompt_eval_count": 7, "eval_count": 9}).to_string()),
    ] {
        assert_eq!(
            envelope.read(body).unwrap().tokens_used(),
            Some(Usage::new(7, 9)),
            "{envelope}"
        );
    }
}

#[test]
fn names_read_back() {
    for (envelope, _) in streams(None) {
        assert_eq!(envelope.to_string().parse(), Ok(envelope));
    }
    let error = "openai".parse::<Envelope>().unwrap_err();
    assert!(error.to_string().contains("use one of openai-chat, openai-responses"), "{error}");
}
