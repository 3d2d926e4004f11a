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

/// What `reply` gives. Every way to read it must agree.
pub(crate) fn outcome(parser: &Parser<Value>, reply: &str) -> Result<Value, replyform::Error> {
    let parsed = parser.parse(reply);
    assert_eq!(parser.report(reply).map(|report| report.into_value()), parsed, "{reply}");
    let mut stream = parser.stream();
    reply.as_bytes().iter().for_each(|byte| _ = stream.push([*byte]));
    assert_eq!(stream.finish(), parsed, "{reply}");
    parsed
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
