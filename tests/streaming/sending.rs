//! The JSON of events, reports and errors, and a stream that ends with its report.

use futures::{StreamExt, executor::block_on};
use replyform::{AskError, Conversation, ErrorKind, Finish, Parser, Quote, Reply};
use serde_json::json;

#[test]
fn each_event_serializes_as_its_line() {
    let mut stream = Parser::<Vec<String>>::new().stream().items::<String>("").unwrap();
    let chunks = [r#"["a\n", [], "#, "] </think>"];
    let events = json!(chunks.map(|chunk| stream.push(chunk).to_vec()).concat());
    let error = &events[3]["error"];
    assert_eq!((&error["kind"], &error["issues"][0]["path"]), (&json!("invalid"), &json!("[1]")));
    let expected = json!([
        {"event": "text", "path": "[0]", "text": "a\n"},
        {"event": "value", "path": "[0]", "value": "a\n"},
        {"event": "item", "index": 0, "value": "a\n"},
        {"event": "item", "index": 1, "error": error},
        {"event": "reset"},
    ]);
    assert_eq!(events, expected);
}

#[test]
fn a_report_and_an_answer_serialize_alike_with_warnings_only_if_there_are_any() {
    let parser = Parser::<Vec<u8>>::new().check(|sizes, findings| {
        if sizes.is_empty() {
            findings.warn("", "no sizes");
        }
    });
    let repair = json!({"kind": "scalar_spelling", "path": "[0]", "span": {"start": 1, "end": 4}});
    assert_eq!(
        json!(parser.report(r#"["7"]"#).unwrap()),
        json!({"value": [7], "repairs": [repair]})
    );
    assert_eq!(json!(parser.report("[]").unwrap())["warnings"][0]["message"], "no sizes");

    for reply in [r#"["7"]"#, "[]"] {
        let asked_again = Conversation::new(&parser, "Sizes?").unwrap().reply("[0.5,]");
        let answer = asked_again.continue_value().unwrap().reply(reply).break_value().unwrap();
        assert_eq!(json!(answer.unwrap()), json!(parser.report(reply).unwrap()));
    }
    let error = AskError::from(parser.parse("[1").unwrap_err());
    assert_eq!(json!(error), json!({"code": "invalid_output", "message": error.message()}));
}

#[test]
fn a_stream_ends_with_the_report_of_its_whole_text() {
    let parser = Parser::<Vec<String>>::new();
    let pushed = |reply: &[u8]| {
        let mut stream = parser.stream();
        for byte in reply.chunks(1) {
            stream.push(byte);
        }
        stream
    };
    for reply in ["Sure: ['é', 7,]", "[\"a\", ", "[\"a\"] or [\"b\"]", "", "- a\n- b"] {
        assert_eq!(pushed(reply.as_bytes()).finish_report(), parser.report(reply), "{reply}");
        for finish in [Finish::Complete, Finish::Truncated, Finish::Refused] {
            let whole = parser.report(Reply::new(reply).finish(finish));
            assert_eq!(pushed(reply.as_bytes()).finish_report_with(finish), whole, "{reply}");
        }
    }
    assert_eq!(pushed(b"[] \xff").finish_report().unwrap_err().kind(), ErrorKind::Input);
    assert_eq!(pushed(b"[] \xc3").finish_report().unwrap_err().kind(), ErrorKind::Truncated);
}

#[test]
fn the_report_checks_quotes_against_the_source_of_the_stream() {
    let mut stream = Parser::<Vec<Quote>>::new().with_source("Pets").stream().source("No Pets");
    stream.push(r#"["Pets"]"#);
    assert_eq!(stream.finish_report().unwrap().value()[0].range(), 3..7);
}

#[test]
fn events_give_a_report_only_once_their_chunks_have_ended_well() {
    let report = |chunks: Vec<Result<&str, ()>>| {
        let mut events = Parser::<Vec<u8>>::new().stream().events(futures::stream::iter(chunks));
        block_on(events.by_ref().count());
        events.finish_report().map(|report| report.repairs().len()).map_err(|error| error.kind())
    };
    assert_eq!(report(vec![Ok("[1,"), Ok("]")]), Ok(1));
    assert_eq!(report(vec![Ok("[1]"), Err(())]), Err(ErrorKind::Truncated));
}
