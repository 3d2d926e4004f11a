//! What both fuzz targets check.

use std::fmt::Debug;

use replyform::{Error, Finish, Parser, Reply};
use serde::de::DeserializeOwned;

/// Half of all replies are known to be complete, which YAML with no fence needs.
pub fn with_finish(reply: &str) -> Reply<'_> {
    let plain = Reply::new(reply);
    if reply.len().is_multiple_of(2) { plain.finish(Finish::Complete) } else { plain }
}

/// Whether `json` may hold a path such as `C:\temp` or `.\reports\backup`, whose escapes are refused.
pub fn may_have_path(json: &str) -> bool {
    [":\\", "\\b", "\\f"].iter().any(|sign| json.contains(sign))
}

/// Parses `reply`, and checks that a stream of small chunks ends the same way. A stream never takes
/// the fast reader, which `parse` and `report` share.
pub fn parse_and_stream<T>(parser: &Parser<T>, reply: &str) -> Result<T, Error>
where
    T: DeserializeOwned + PartialEq + Debug,
{
    let mut stream = parser.stream();
    for chunk in reply.as_bytes().chunks(1 + reply.len() % 5) {
        stream.push(chunk);
    }
    stream.end_input();
    let reply = with_finish(reply);
    let streamed = match reply.finish_reason() {
        Some(finish) => stream.finish_with(finish),
        None => stream.finish(),
    };
    let parsed = parser.parse(reply);
    assert_eq!(streamed, parsed);
    parsed
}
