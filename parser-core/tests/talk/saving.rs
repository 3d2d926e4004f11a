//! Messages that are saved, and loaded after a restart.

use replyform_core::Envelope::{Anthropic, Gemini, OpenAiChat};
use replyform_core::{Attachment, Conversation, Message, Question, Tools};
use serde_json::{Value, json};

use crate::tools::Action;

const PNG: &[u8] = b"\x89PNG and so on";

/// A history of each kind of message, as version 1 stores it.
fn stored() -> Value {
    let blocks = json!([
        {"type": "thinking", "thinking": "Hm.", "signature": "S1"},
        {"type": "tool_use", "id": "t", "name": "list_files", "input": {}},
    ]);
    json!([
        {"version": 1, "role": "user", "content": "Look.", "attachments": [
            {"media_type": "image/png", "base64": "iVBORyBhbmQgc28gb24="},
            {"media_type": "image/jpeg", "url": "https://example.com/scan"},
        ]},
        {
            "version": 1, "role": "assistant", "content": "",
            "tool_calls": [{"name": "list_files", "id": "t", "arguments": "{}"}],
            "original": {"api": "anthropic", "json": blocks},
        },
        {"version": 1, "role": "user", "content": "", "tool_results": [
            {"name": "list_files", "id": "t", "content": "a.txt", "is_error": false},
        ]},
    ])
}

#[test]
fn a_conversation_with_tools_goes_on_from_its_saved_history() {
    let tools = Tools::<Action>::new().unwrap();
    let scan = Attachment::from_url("https://example.com/scan", Some("image/jpeg")).unwrap();
    let question = Question::new("Look.").attach(Attachment::from_bytes(PNG).unwrap()).attach(scan);
    let body = json!({"content": stored()[1]["original"]["json"], "stop_reason": "tool_use"});
    let reply = Anthropic.read(body.to_string()).unwrap();
    let ended = Conversation::with_tools(&tools, question).unwrap().reply(reply).break_value();
    let next = ended.unwrap().unwrap().value().with_results([Ok::<_, String>("a.txt")]).unwrap();
    let before = Conversation::with_tools(&tools, next).unwrap();
    assert_eq!(Value::from_iter(before.messages().iter().map(Message::saved)), stored());
    assert_eq!(json!(before.messages()[1]), stored()[1]);

    let history: Vec<Message> = serde_json::from_value(stored()).unwrap();
    let after = Conversation::with_tools(&tools, Question::new("").history(history)).unwrap();
    assert_eq!(after.messages(), before.messages());
    let sent = |api: replyform_core::Envelope| json!(api.messages(after.messages()).unwrap());
    assert!(sent(Anthropic).to_string().contains("\"S1\""));
    assert!(!sent(Gemini).to_string().contains("\"S1\""));
}

#[test]
fn a_message_that_is_only_text_has_the_form_of_chat_apis() {
    let body = r#"{"choices": [{"message": {"content": "Hi"}, "finish_reason": "stop"}]}"#;
    let (message, json) = (Message::user("Hi"), json!({"role": "user", "content": "Hi"}));
    assert_eq!((json!(message), serde_json::from_value(json.clone()).ok()), (json, Some(message)));
    let said = Message::from(&OpenAiChat.read(body).unwrap());
    assert_eq!(json!(said), json!({"role": "assistant", "content": "Hi"}));
}

#[test]
fn what_would_not_load_whole_is_refused() {
    for (message, cause) in [
        (json!({"version": 2, "parts": []}), "has version 2"),
        (json!({"role": "assistant", "content": "", "function_call": {}}), "function_call"),
        (
            json!({"role": "user", "content": "", "attachments": [{"media_type": "image/png", "size": 9}]}),
            "Message::saved",
        ),
    ] {
        let error = serde_json::from_value::<Message>(message).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
