//! Quotes, per-item results, custom checks, lint and diff.

mod asked_null;
mod checks;
mod diff;
mod fallible;
mod lint;
mod quotes;
mod snapshot;

use replyform::{Error, Event, Stream};
use serde::de::DeserializeOwned;

/// Each issue's path, and the text of `reply` that it points to.
fn places<'a>(error: &Error, reply: &'a str) -> Vec<(String, &'a str)> {
    let issues = error.issues().iter();
    issues.map(|issue| (issue.path().to_string(), &reply[issue.span().unwrap()])).collect()
}

/// The items that `stream` gives for `reply`, pushed byte by byte.
fn streamed<T: DeserializeOwned, I: DeserializeOwned>(
    mut stream: Stream<T, I>,
    reply: &str,
) -> Vec<Result<I, Error>> {
    let events = reply.bytes().flat_map(|byte| Vec::from_iter(stream.push([byte])));
    let item = |event| if let Event::Item { result, .. } = event { Some(result) } else { None };
    events.filter_map(item).collect()
}
