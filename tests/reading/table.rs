//! Runs a table of replies, and reports every row that fails rather than the first.

use replyform::{ErrorKind, Parser};
use serde_json::{Value, json};

pub(crate) fn parser(schema: Value) -> Parser<Value> {
    Parser::from_schema(&schema).unwrap()
}

pub(crate) fn anything() -> Parser<Value> {
    parser(json!({}))
}

pub(crate) fn list_of(item: Value) -> Parser<Value> {
    parser(json!({"type": "array", "items": item}))
}

pub(crate) fn texts() -> Parser<Value> {
    list_of(json!({"type": "string"}))
}

pub(crate) fn integers() -> Parser<Value> {
    list_of(json!({"type": "integer"}))
}

/// An object that needs a `city`, and may have `days` and a `note`.
pub(crate) fn trip_schema() -> Value {
    json!({
        "title": "Trip",
        "type": "object",
        "properties": {
            "city": {"type": "string"},
            "days": {"type": "integer"},
            "note": {"type": "string"}
        },
        "required": ["city"]
    })
}

pub(crate) fn trip() -> Parser<Value> {
    parser(trip_schema())
}

/// What `reply` gives. `parse` and `report` may take the fast reader, and must agree with a stream, which never does.
pub(crate) fn outcome<T>(parser: &Parser<T>, reply: &str) -> Result<T, replyform::Error>
where
    T: serde::de::DeserializeOwned + PartialEq + std::fmt::Debug,
{
    let mut stream = parser.stream();
    reply.as_bytes().iter().for_each(|byte| _ = stream.push([*byte]));
    let streamed = stream.finish();
    assert_eq!(parser.parse(reply), streamed, "{reply}");
    let report = parser.report(reply);
    if let Ok(report) = &report {
        // The repairs come from a second reading, with the tape.
        assert!(report.repairs().iter().all(|it| reply.get(it.span()).is_some()), "{reply}");
    }
    assert_eq!(report.map(|report| report.into_value()), streamed, "{reply}");
    streamed
}

#[track_caller]
fn expect<'a>(
    parser: &Parser<Value>,
    rows: impl Iterator<Item = (&'a str, Result<Value, ErrorKind>)>,
) {
    let failures: Vec<String> = rows
        .filter_map(|(reply, expected)| {
            let got = outcome(parser, reply);
            let shown = got.as_ref().map_or_else(ToString::to_string, Value::to_string);
            let wanted = expected.as_ref().map_or_else(ToString::to_string, Value::to_string);
            (got.map_err(|error| error.kind()) != expected)
                .then(|| format!("{reply:?}\n    wanted {wanted}\n    got    {shown}"))
        })
        .collect();
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}

/// Each reply gives the value that stands beside it as plain JSON.
#[track_caller]
pub(crate) fn reads(parser: &Parser<Value>, rows: &[(&str, &str)]) {
    let value = |json| Ok(serde_json::from_str(json).unwrap());
    expect(parser, rows.iter().map(|(reply, json)| (*reply, value(json))));
}

#[track_caller]
pub(crate) fn all_read_as(parser: &Parser<Value>, value: Value, replies: &[&str]) {
    expect(parser, replies.iter().map(|reply| (*reply, Ok(value.clone()))));
}

#[track_caller]
pub(crate) fn refuses(parser: &Parser<Value>, kind: ErrorKind, replies: &[&str]) {
    expect(parser, replies.iter().map(|reply| (*reply, Err(kind))));
}
