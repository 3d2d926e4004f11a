//! What both fuzz targets check.

use std::fmt::Debug;

use replyform::{Error, Parser};
use serde::de::DeserializeOwned;

/// Parses `reply`, and checks that a stream of small chunks ends the same way.
pub fn parse_and_stream<T>(parser: &Parser<T>, reply: &str) -> Result<T, Error>
where
    T: DeserializeOwned + PartialEq + Debug,
{
    let mut stream = parser.stream();
    for chunk in reply.as_bytes().chunks(1 + reply.len() % 5) {
        stream.push(chunk);
    }
    stream.end_input();
    let parsed = parser.parse(reply);
    assert_eq!(stream.finish(), parsed);
    parsed
}
