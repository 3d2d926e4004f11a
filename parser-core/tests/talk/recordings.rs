//! Recorded bodies of real providers, which are kept outside the repository.

use replyform_core::{Envelope, Finish};
use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
struct Case {
    id: String,
    provider: String,
    body: String,
    text_kind: String,
    expect: Expected,
}

#[derive(Deserialize)]
struct Expected {
    text: String,
    finish: Finish,
}

#[test]
#[ignore = "needs REPLYFORM_ENVELOPE_CASES, the path of a JSON Lines file of recordings"]
fn every_recording_gives_its_text_and_finish() {
    let path = std::env::var("REPLYFORM_ENVELOPE_CASES").expect("REPLYFORM_ENVELOPE_CASES");
    let cases = std::fs::read_to_string(path).unwrap();
    assert!(!cases.trim().is_empty(), "the file has no cases");
    for line in cases.lines() {
        let Case { id, provider, body, text_kind, expect } = serde_json::from_str(line).unwrap();
        let envelope: Envelope = provider.parse().unwrap();
        let reply = envelope.read(&body).unwrap_or_else(|error| panic!("{id}: {error}"));
        assert_eq!(reply.finish_reason(), Some(expect.finish), "{id}");
        assert!(!reply.is_interrupted(), "{id}");
        if text_kind == "tool_object" {
            let json = |text| serde_json::from_str::<Value>(text).unwrap();
            assert_eq!(json(reply.text()), json(&expect.text), "{id}");
        } else {
            assert_eq!(reply.text(), expect.text, "{id}");
        }

        let mut reader = envelope.reader();
        for byte in body.bytes() {
            reader.push([byte]);
        }
        assert_eq!(reader.finish(), Ok(reply), "{id}, a byte at a time");
    }
    println!("{} recordings read as expected", cases.lines().count());
}
