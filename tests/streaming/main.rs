//! What a stream shows, and when. That it ends as `parse` does is among the properties.

mod partial;
mod sending;

use futures::{StreamExt, executor::block_on};
use replyform::{Assessed, ErrorKind, Event, Finish, Parser, Stream, Structured};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

#[derive(Debug, PartialEq, Deserialize, Structured)]
struct Order {
    note: String,
    lines: Vec<Line>,
}

#[derive(Debug, PartialEq, Deserialize, Structured)]
struct Line {
    qty: u8,
}

#[derive(Debug, PartialEq, Deserialize, Structured)]
#[serde(tag = "kind")]
enum Action {
    Say { text: String },
    Count { text: u8 },
}

/// The events of each chunk, in a short notation.
fn shown<T: DeserializeOwned, I: DeserializeOwned + std::fmt::Debug>(
    stream: &mut Stream<T, I>,
    chunks: &[&str],
) -> Vec<String> {
    let describe = |event: Event<I>| match event {
        Event::Text { path, text } => format!("{path}+{text}"),
        Event::Value { value: Value::Array(_) | Value::Object(_), path } => format!("{path} done"),
        Event::Value { path, value } => format!("{path}={value}"),
        Event::Item { index, result } => {
            format!("#{index} {:?}", result.map_err(|error| error.issues()[0].path().to_string()))
        }
        other => format!("{other:?}"),
    };
    chunks
        .iter()
        .map(|chunk| stream.push(chunk).into_iter().map(describe).collect::<Vec<_>>().join("; "))
        .collect()
}

fn stream<T: Structured>() -> Stream<T> {
    Parser::new().stream()
}

#[test]
fn text_grows_and_a_number_comes_whole() {
    let chunks = [
        "<think>{\"note\": \"x\"}</think>```json\n{\"no",
        "te\": \"Hel",
        "lo\"",
        ", \"lines\": [{\"qty\": 1",
        "2",
        "}",
    ];
    let expected =
        ["", "note+Hel", "note+lo", "note=\"Hello\"", "", "lines[0].qty=12; lines[0] done"];
    assert_eq!(shown(&mut stream::<Order>(), &chunks), expected);
}

#[test]
fn a_batch_holds_only_the_events_of_its_own_chunk() {
    let text = |path: &str, text: &str| Event::Text { path: path.into(), text: text.into() };
    let value = Event::Value { path: "[0]".into(), value: json!("first one\n\"x\"") };
    let steps = [
        (r#"["first"#, vec![text("[0]", "first")]),
        (" one", vec![text("[0]", " one")]),
        ("", vec![]),
        ("\\", vec![]),
        (r#"n\"x\"#, vec![text("[0]", "\n\"x")]),
        ("\"", vec![text("[0]", "\"")]),
        (r#"", "second"#, vec![value, text("[1]", "second")]),
        (" one", vec![text("[1]", " one")]),
        (" too", vec![text("[1]", " too")]),
    ];
    let mut stream = stream::<Vec<String>>();
    for (chunk, events) in steps {
        assert_eq!(*stream.push(chunk), events, "{chunk}");
    }
    assert_eq!(*stream.end_input(), []);
}

#[test]
fn an_escape_an_inner_quote_and_latex_are_held_until_decided() {
    let chunks =
        [r#"{"note": "a\ud83d"#, r#"\ude00 "b"#, r#"c" d \time"#, r"s 2 ", r"$ and $ and so on "];
    let expected =
        ["note+a", "note+😀 ", "note+\"bc\" d ", r"note+\times 2 ", "note+$ and $ and so on "];
    assert_eq!(shown(&mut stream::<Order>(), &chunks), expected);
}

#[test]
fn no_part_of_a_closing_quote_is_shown_as_text() {
    for quote in ["\"\"\"", "'''", "\"", "'", "`", "”", "\\\""] {
        let reply = format!("[{quote}one two{quote}]");
        let (mut stream, mut shown) = (stream::<Vec<String>>(), String::new());
        for byte in reply.bytes() {
            for event in stream.push([byte]) {
                if let Event::Text { text, .. } = event {
                    shown += &text;
                }
            }
        }
        assert_eq!(shown, "one two", "{reply}");
        assert_eq!(stream.finish().unwrap(), ["one two"], "{reply}");
    }
}

#[test]
fn a_union_is_held_until_its_tag() {
    let chunks = [r#"{"text": "7", "#, r#""kind": "Cou"#, r#"nt"}"#];
    assert_eq!(shown(&mut stream::<Action>(), &chunks), ["", "", "text=7; kind=\"Count\";  done"]);
    assert_eq!(
        shown(&mut stream::<Action>(), &[r#"{"kind": "Say", "text": "h"#]),
        ["kind=\"Say\"; text+h"]
    );
}

#[test]
fn an_assessed_value_is_held_until_its_flag_and_a_placeholder_is_never_shown() {
    let chunks = |flag| [r#"{"value": {"qty": 3}, "#, flag];
    let answered = shown(&mut stream::<Assessed<Line>>(), &chunks(r#""assessed": true,"#));
    assert_eq!(answered, ["", "value.qty=3; value done; assessed=true"]);
    assert_eq!(
        shown(&mut stream::<Assessed<Line>>(), &chunks(r#""assessed": false,"#)),
        ["", "assessed=false"]
    );
}

#[test]
fn a_draft_is_withdrawn_by_a_reset() {
    let mut stream = stream::<Line>();
    let events = shown(&mut stream, &[r#"Maybe {"qty": 1}"#, "\n</think>", r#"{"qty": 2}"#]);
    assert_eq!(events, ["qty=1;  done", "Reset", "qty=2;  done"]);
    assert_eq!(stream.finish(), Ok(Line { qty: 2 }));
}

#[test]
fn a_bad_item_is_its_error_and_a_cut_reply_keeps_the_whole_items() {
    let mut stream = stream::<Order>().items::<Line>("lines").unwrap();
    let events =
        shown(&mut stream, &[r#"{"lines": [{"qty": "4"}"#, r#", {"qty": 2.5}"#, r#", {"qty": 7"#]);
    assert_eq!(
        events,
        ["lines[0].qty=4; lines[0] done; #0 Ok(Line { qty: 4 })", "#1 Err(\"lines[1].qty\")", ""]
    );
    assert_eq!(stream.finish().unwrap_err().kind(), ErrorKind::Truncated);
}

#[test]
fn items_come_once_however_the_list_is_written() {
    let replies = [
        r#"{"note": "", "lines": [{"qty": 1}, {"qty": 2}]}"#,
        r#"{"note": "", "lines": "[{\"qty\": 1}, {\"qty\": 2}]"}"#,
        r#"{"Order": {"note": "", "lines": [{"qty": 1}, {"qty": 2}]}}"#,
        r#"<tool_call>{"name": "Order", "arguments": {"note": "", "lines": [{"qty": 1}, {"qty": 2}]}}"#,
    ];
    let quantities = |events: Vec<Event<Line>>| -> Vec<u8> {
        events
            .into_iter()
            .filter_map(|event| {
                if let Event::Item { result, .. } = event {
                    Some(result.unwrap().qty)
                } else {
                    None
                }
            })
            .collect()
    };
    for reply in replies {
        let mut stream = stream::<Order>().items("lines").unwrap();
        assert_eq!(
            quantities(
                reply.bytes().flat_map(|byte| Vec::from_iter(stream.push([byte]))).collect()
            ),
            [1, 2],
            "{reply}"
        );
    }
    let mut run = stream::<Vec<Line>>().items("").unwrap();
    assert_eq!(quantities(Vec::from_iter(run.push("{\"qty\": 1}\n{\"qty\": 2}"))), [1, 2]);
    assert_eq!(
        *run.end_input(),
        [Event::Value { path: "".into(), value: json!([{"qty": 1}, {"qty": 2}]) }]
    );
}

#[test]
fn items_need_a_list() {
    assert_eq!(
        stream::<Order>().items::<Line>("note").unwrap_err().to_string(),
        "note: the answer has no list here"
    );
}

#[test]
fn a_snapshot_holds_what_was_shown() {
    #[derive(Debug, PartialEq, Deserialize)]
    struct SoFar {
        note: Option<String>,
    }
    let mut stream = stream::<Order>();
    assert_eq!(stream.snapshot(), Ok(SoFar { note: None }));
    stream.push(r#"{"lines": [{"qty": "1"}, {"qty": 2"#);
    assert_eq!(stream.snapshot(), Ok(json!({"lines": [{"qty": 1}, {}]})));
    stream.push(r#"}], "note": "Leave it at"#);
    assert_eq!(stream.snapshot(), Ok(SoFar { note: Some("Leave it at".into()) }));
    assert_eq!(stream.snapshot::<Vec<u8>>().unwrap_err().kind(), ErrorKind::Input);
}

#[test]
fn a_scalar_answer_is_decided_by_the_end() {
    let mut stream = stream::<u32>();
    assert_eq!(shown(&mut stream, &["The answer is 1", "2"]), ["", ""]);
    assert_eq!(*stream.end_input(), [Event::Value { path: "".into(), value: json!(12) }]);
    assert_eq!(stream.finish(), Ok(12));
}

#[test]
fn faults_of_the_input_are_reported_at_the_end() {
    let kind = |parser: Parser<Line>, bytes: &[u8], finish| {
        let mut stream = parser.stream();
        stream.push(bytes);
        stream.finish_with(finish).unwrap_err().kind()
    };
    assert_eq!(kind(Parser::new(), b"{\"qty\": 1}", Finish::Truncated), ErrorKind::Truncated);
    assert_eq!(kind(Parser::new(), b"{\"qty\": 1} \xff", Finish::Complete), ErrorKind::Input);
    assert_eq!(kind(Parser::new(), b"{\"qty\": 1} \xc3", Finish::Complete), ErrorKind::Truncated);
    assert_eq!(
        kind(Parser::new().max_bytes(9), b"{\"qty\": 1}", Finish::Complete),
        ErrorKind::Limit
    );
}

#[test]
fn the_adapter_passes_on_a_failure_and_is_then_truncated() {
    let chunks =
        futures::stream::iter([Ok("{\"qty\": 1}"), Err("connection lost"), Ok("never read")]);
    let mut events = stream::<Line>().events(chunks);
    let all: Vec<_> = block_on(events.by_ref().collect());
    assert_eq!((all.len(), all.last()), (3, Some(&Err("connection lost"))));
    assert_eq!(events.finish().unwrap_err().kind(), ErrorKind::Truncated);
}

#[test]
fn parsers_streams_and_errors_cross_threads() {
    fn shared<T: Send + Sync + 'static>(value: T) -> T {
        value
    }
    let (parser, mut stream) = (shared(Parser::<Line>::new()), stream::<Line>());
    let error = std::thread::spawn(move || {
        stream.push("{}");
        shared(stream.finish().unwrap_err())
    });
    assert_eq!(Err(error.join().unwrap()), parser.parse("{}"));
}

#[test]
fn brackets_in_a_quoted_reply_stay_text_after_any_amount_of_space() {
    let parser = Parser::<Value>::from_schema(&json!({})).unwrap();
    for text in ["see [1, 2] or so", "pick {a: 1} now", "an open { 'x': 'y"] {
        for spaces in [0, 63, 64, 5000] {
            let reply = format!("{}{}", " ".repeat(spaces), json!(text));
            assert_eq!(parser.parse(&reply), Ok(json!(text)), "{spaces} spaces");
            let mut stream = parser.stream();
            assert!(reply.bytes().all(|byte| stream.push([byte]).is_empty()), "{spaces} spaces");
            assert_eq!(*stream.end_input(), [Event::Value { path: "".into(), value: json!(text) }]);
        }
    }
}

#[test]
fn a_call_in_tags_is_shown_field_by_field() {
    let chunks = [
        "<tool_call>\n<function=Order>\n<parameter=note>\nfn main",
        "() {\n",
        "}\n</param",
        "eter>\n<parameter=lines>\n[{\"qty\": 1}]",
        "\n</parameter>\n</function>",
    ];
    let expected =
        ["note+fn main", "note+() {", "note+\n}", "note=\"fn main() {\\n}\"", "lines done;  done"];
    assert_eq!(shown(&mut stream::<Order>(), &chunks), expected);
}

#[test]
fn a_snapshot_keeps_what_was_shown_of_a_faulty_member() {
    let mut stream = stream::<Order>();
    stream.push(r#"{"lines": [{"qty": 1}, {"qty": 2.5"#);
    assert_eq!(stream.snapshot(), Ok(json!({"lines": [{"qty": 1}, {}]})));
    assert_eq!(*stream.push("}]"), []);
    assert_eq!(stream.snapshot(), Ok(json!({"lines": [{"qty": 1}, {}]})));
}

#[test]
fn a_null_that_leaves_a_field_out_shows_what_leaving_it_out_does() {
    let schema = json!({
        "type": "object",
        "properties": {"qty": {"type": "integer"}, "note": {"type": "string"}},
        "required": ["qty"],
    });
    let parser = Parser::from_schema(&json!({"type": "array", "items": schema})).unwrap();
    let rest = "\n{\"qty\": 2}\nAs in {\"qty\": 1}";
    let events = |first| shown(&mut parser.stream(), &[first, rest, "."]);
    assert_eq!(events(r#"{"qty": 1, "note": null}"#), events(r#"{"qty": 1}"#));
}
