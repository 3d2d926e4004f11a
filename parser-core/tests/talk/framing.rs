//! Bodies that arrive in pieces, stop early, or are something else.

use replyform_core::{Envelope, ErrorKind, Finish, ReplyEvent};
use serde_json::json;

use crate::bodies::*;

#[test]
fn the_size_of_the_pieces_changes_nothing() {
    for (envelope, body) in streams(None) {
        assert_reads(envelope, &body, "[\"é\"]", Finish::Complete);
        for size in [1, 2, 7, 64] {
            let mut reader = envelope.reader();
            let pieces = body.as_bytes().chunks(size);
            let shown: String = pieces.map(|piece| text_of(reader.push(piece))).collect();
            assert_eq!(shown, "[\"é\"]", "{envelope}");
            assert_eq!(reader.finish(), envelope.read(&body));
        }
    }
}

#[test]
fn a_body_cut_anywhere_is_interrupted() {
    let whole = format!("{:#}", gemini(json!([{"text": "é"}]), Some("STOP")));
    for (envelope, body) in streams(None).into_iter().chain([(Envelope::Gemini, whole)]) {
        let body = body.trim_end().as_bytes();
        assert_eq!(envelope.read(body).unwrap().finish_reason(), Some(Finish::Complete));
        for end in 1..body.len() {
            let reply = envelope.read(&body[..end]).unwrap();
            // Some Chat servers end there, with no `[DONE]`.
            if body[..end].trim_ascii_end().ends_with(br#""finish_reason":"stop"}]}"#) {
                assert_eq!(reply.finish_reason(), Some(Finish::Complete));
                continue;
            }
            assert_eq!(reply.finish_reason(), Some(Finish::Truncated), "{envelope} at {end}");
            assert!(reply.is_interrupted());
        }
    }
}

#[test]
fn a_tool_call_takes_the_place_of_the_prose_before_it() {
    let mut reader = Envelope::OpenAiChat.reader();
    let prose = reader.push(events(&[chat_chunk(json!({"content": "Let me see"}), None)]));
    assert_eq!(text_of(prose), "Let me see");
    let call = json!({"tool_calls": [{"function": {"name": "f", "arguments": "{}"}}]});
    let call = reader.push(chat_stream(&[chat_chunk(call, Some("tool_calls"))]));
    assert!(matches!(call.events(), [ReplyEvent::Call { .. }, ReplyEvent::Arguments { .. }]));
    assert_eq!(reader.finish().unwrap().text(), "{}");
}

#[test]
fn comments_padding_and_unknown_events_are_passed_over() {
    let [_, _, (envelope, body), ..] = streams(None);
    let noise = ": waiting\n\nevent: novel\ndata: {\"type\": \"novel\",\ndata: \"delta\": 5}  \n\n";
    assert_reads(envelope, format!("\u{feff}\n{noise}{body}: bye\n"), "[\"é\"]", Finish::Complete);
    assert_reads(envelope, body + "event: bye\ndata:\n\n", "[\"é\"]", Finish::Complete);
    let parts =
        [gemini(json!([{"text": "1"}]), None), gemini(json!([{"text": "2"}]), Some("STOP"))];
    assert_reads(Envelope::Gemini, json!(parts), "12", Finish::Complete);
}

#[test]
fn another_kind_of_body_is_an_input_error() {
    let good = chat_stream(&[chat_chunk(json!({"content": "@"}), Some("stop"))]);
    let not_utf8: Vec<u8> = good.bytes().map(|it| if it == b'@' { 0xff } else { it }).collect();
    let damaged = format!("data: {{\"choices\": [\n\n{good}");
    for (body, cause) in [
        (&b" \n"[..], "it is empty"),
        (b"<html>Bad gateway</html>", "neither JSON nor an event stream"),
        (br#"{"content": [], "stop_reason": "end_turn"}"#, "none of that format's fields"),
        (br#"{"choices": 5}"#, "document 1 has a value of an unexpected type at line 1"),
        (damaged.as_bytes(), "document 1 is not valid JSON"),
        (&not_utf8, "document 1 is not UTF-8"),
    ] {
        let error = Envelope::OpenAiChat.read(body).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Input);
        assert!(error.to_string().contains(cause), "{error}");
    }
}
