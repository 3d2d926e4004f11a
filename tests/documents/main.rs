//! Long documents, split and combined with no client.

mod combining;
mod placing;
mod splitting;

use replyform::Parser;
use replyform::documents::{Extraction, Parts};
use serde::de::DeserializeOwned;
use serde_json::Value;

/// `passages`, each about 300 characters from the next.
fn spread(passages: &[&str]) -> String {
    let filler = "Nothing is said here at all. ".repeat(10);
    format!("{filler}{}\n{filler}", passages.join(&format!("\n{filler}")))
}

/// Answers each part of 200 characters as `model` does, the last part first.
fn extract<T: DeserializeOwned>(
    parser: &Parser<T>,
    document: &str,
    model: impl Fn(&str) -> Value,
) -> Extraction<T> {
    let mut parts = Parts::new(parser, document, 200, 120).unwrap();
    let all = Vec::from_iter(std::iter::from_fn(|| parts.next_part()));
    for part in all.into_iter().rev() {
        let reply = model(part.text()).to_string();
        parts.reply(part, reply);
    }
    parts.finish()
}
