//! Where the servers that copy an API depart from it.

use replyform_core::Envelope::{self, Anthropic, OpenAiChat};
use replyform_core::{
    Finish, Message, ModelSettings, Parser, Provider, Question, Reply, ToolCall, Tools, Usage,
};
use serde_json::{Value, json};

use crate::bodies::*;

fn with(mut body: Value, extra: Value) -> Reply<'static> {
    body.as_object_mut().unwrap().extend(extra.as_object().unwrap().clone());
    OpenAiChat.read(body.to_string()).unwrap()
}

fn done() -> Value {
    chat_chunk(json!({"content": "7"}), Some("stop"))
}

#[test]
fn other_words_for_an_end_and_for_a_filter() {
    for reason in ["eos", "eos_token", "stop_sequence"] {
        assert_reads(OpenAiChat, chat(json!({"content": "7"}), reason), "7", Finish::Complete);
        assert_eq!(reason.parse(), Ok(Finish::Complete));
    }
    assert_reads(OpenAiChat, chat(json!({"content": "7"}), "sensitive"), "7", Finish::Filtered);
    for nothing in [json!({}), json!("")] {
        assert_eq!(with(done(), json!({"error": nothing})).finish_reason(), Some(Finish::Complete));
    }
}

#[test]
fn tokens_are_counted_wherever_a_server_tells_them() {
    let counts = |total: u64| json!({"prompt_tokens": 35, "completion_tokens": 12, "total_tokens": total, "num_cached_tokens": 30});
    let usage = with(done(), json!({"usage": counts(109)})).tokens_used().unwrap();
    assert_eq!(
        (usage, usage.reasoning_tokens(), usage.cached_tokens()),
        (Usage::new(35, 74), Some(62), Some(30))
    );
    let usage =
        with(done(), json!({"x_groq": {"id": "r", "usage": counts(47)}})).tokens_used().unwrap();
    assert_eq!((usage, usage.reasoning_tokens()), (Usage::new(35, 12), None));
    let written =
        json!({"content": [], "usage": {"input_tokens": 1, "cache_creation_input_tokens": 8}});
    let usage = Anthropic.read(written.to_string()).unwrap().tokens_used().unwrap();
    assert_eq!((usage.input_tokens(), usage.cache_write_tokens()), (9, Some(8)));
}

#[test]
fn a_reply_knows_its_model_and_id_and_keeps_them_when_stored() {
    let named = json!({"id": "r1", "model": "m-2", "status": "completed", "choices": []});
    for (envelope, documents) in [
        (OpenAiChat, vec![json!({"id": "", "model": "", "choices": []}), named.clone()]),
        (Anthropic, vec![json!({"type": "message_start", "message": named})]),
        (Envelope::OpenAiResponses, vec![json!({"type": "response.completed", "response": named})]),
        (
            Envelope::Gemini,
            vec![json!({"candidates": [], "responseId": "r1", "modelVersion": "m-2"})],
        ),
    ] {
        let reply = envelope.read(events(&documents)).unwrap();
        let reply: Reply<'_> = serde_json::from_value(json!(reply)).unwrap();
        assert_eq!((reply.response_id(), reply.model()), (Some("r1"), Some("m-2")), "{envelope}");
    }
}

#[test]
fn a_token_without_bytes_counts_toward_the_next() {
    let doubt = |tokens: &[(&str, f64)]| {
        let tokens = Value::from_iter(
            tokens.iter().map(|(token, p)| json!({"token": token, "logprob": p.ln()})),
        );
        let choice = json!({"message": {"content": r#"{"w":"é"}"#}, "logprobs": {"content": tokens}, "finish_reason": "stop"});
        Parser::<Value>::new().doubt(with(json!({}), json!({"choices": [choice]})), &[]).unwrap().1
    };
    let split = doubt(&[(r#"{"w":""#, 1.0), ("", 0.1), ("é", 1.0), (r#""}"#, 1.0)]);
    assert!(split.fields()[0].is_doubtful() && split.notes().is_empty(), "{split:?}");
    let misspelt = doubt(&[(r#"{"w":""#, 1.0), ("\u{fffd}", 0.1), (r#""}"#, 1.0)]);
    assert!(misspelt.notes()[0].contains("do not spell the reply"), "{misspelt:?}");
}

#[test]
fn reasoning_goes_back_as_it_came() {
    let call = json!({"tool_calls": [{"id": "c", "function": {"name": "f", "arguments": "{}"}}]});
    let sent_back = |pieces: [Value; 2]| {
        let [first, second] = pieces.map(|delta| chat_chunk(delta, None));
        let body = chat_stream(&[first, second, chat_chunk(call.clone(), Some("tool_calls"))]);
        OpenAiChat.messages(&[Message::from(&OpenAiChat.read(body).unwrap())]).unwrap()["messages"]
            [0]
        .clone()
    };
    assert_eq!(sent_back(["PL", "AN"].map(|it| json!({"reasoning": it})))["reasoning"], "PLAN");
    let thinking =
        |text| json!([{"type": "thinking", "thinking": [{"type": "text", "text": text}]}]);
    assert_eq!(
        sent_back(["PL", "AN"].map(|it| json!({"content": thinking(it)})))["content"],
        thinking("PLAN")
    );
}

#[test]
fn anthropic_gets_no_blank_block_and_no_id_that_it_refuses() {
    let call = json!({"type": "tool_use", "id": "t", "name": "f", "input": {}});
    let body =
        json!({"content": [{"type": "text", "text": "\n\n"}, call], "stop_reason": "tool_use"});
    let own = Message::from(&Anthropic.read(body.to_string()).unwrap());
    let other = Message::from(
        &Reply::new(" ").tool_call(ToolCall::new("f", "{}").with_id("functions.f:0")),
    );
    let sent = Anthropic.messages(&[own, other]).unwrap();
    assert_eq!(sent["messages"][0]["content"], json!([call]));
    assert_eq!(sent["messages"][1]["content"][0]["id"], "m0001c000");
}

#[test]
fn reasoning_that_is_only_an_id_is_not_sent_to_a_server_that_stores_nothing() {
    let output = json!([{"type": "reasoning", "id": "rs_1", "summary": []}, responses_message("final_answer", "7")]);
    let reply = Envelope::OpenAiResponses
        .read(json!({"status": "completed", "output": output}).to_string());
    let question = Question::new("And then?").history([Message::from(&reply.unwrap())]);
    for stores in [false, true] {
        let mut settings = ModelSettings::new(Provider::OpenAiResponses, "m");
        settings.fields.insert("store".into(), stores.into());
        let (conversation, writer) = settings.open_text(question.clone()).unwrap();
        let body = writer.request(&conversation, false).unwrap().body().to_string();
        assert!(body.contains("rs_1") == stores && body.contains("\"7\""), "{body}");
    }
}

#[test]
fn gemini_definitions_are_read_as_its_sdks_write_them() {
    let properties = json!({
        "type": {"type": "STRING", "enum": ["OBJECT"], "format": "enum", "nullable": true},
        "sizes": {"type": "ARRAY", "max_items": "1", "items": {"type": "INTEGER", "enum": ["38", "40"]}},
    });
    let tools = Tools::from_definitions(&json!([{"function_declarations": [
        {"name": "f", "parameters": {"type": "OBJECT", "properties": properties, "required": ["type"]}},
        {"name": "g", "parameters_json_schema": {"properties": {"a": {"type": "integer"}}}},
    ]}])).unwrap();
    for (name, arguments, fits) in [
        ("f", r#"{"type": "OBJECT", "sizes": [38]}"#, true),
        ("f", r#"{"type": null}"#, true),
        ("f", r#"{"type": null, "sizes": [38, 40]}"#, false),
        ("f", r#"{"type": null, "sizes": [39]}"#, false),
        ("g", r#"{"a": 1}"#, true),
        ("g", r#"{"a": "x"}"#, false),
    ] {
        let calls = tools.parse(Reply::new("").tool_call(ToolCall::new(name, arguments))).unwrap();
        assert_eq!(
            calls[0].value().ok(),
            fits.then(|| serde_json::from_str(arguments).unwrap()).as_ref(),
            "{arguments}"
        );
    }
}
