//! Long documents, split and combined with no client.

mod combining;
mod context;
mod owning;
mod plain;
mod rules;
mod splitting;
mod unfinished;

use replyform::Parser;
use replyform::documents::{Extraction, Parts};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

/// `passages`, each about 300 characters from the next.
fn spread(passages: &[&str]) -> String {
    let filler = "Nothing is said here at all. ".repeat(10);
    format!("{filler}{}\n{filler}", passages.join(&format!("\n{filler}")))
}

fn placed(item: impl serde::Serialize, starts: &str) -> Value {
    json!({"item": item, "starts": starts})
}

/// Answers each part of 200 characters as `model` does.
fn extract<T: DeserializeOwned>(
    parser: &Parser<T>,
    document: &str,
    model: impl Fn(&str) -> Value,
) -> Extraction<T> {
    extract_in(parser, document, (200, 120), model)
}

/// Of the parts that are waiting, the last is answered first.
fn extract_in<T: DeserializeOwned>(
    parser: &Parser<T>,
    document: &str,
    (size, overlap): (usize, usize),
    mut model: impl FnMut(&str) -> Value,
) -> Extraction<T> {
    let mut parts = Parts::new(parser, document, size, overlap).unwrap();
    loop {
        let round = Vec::from_iter(std::iter::from_fn(|| parts.next_part()));
        if round.is_empty() {
            return parts.finish();
        }
        for part in round.into_iter().rev() {
            let reply = model(part.text()).to_string();
            parts.reply(part, reply);
        }
    }
}
