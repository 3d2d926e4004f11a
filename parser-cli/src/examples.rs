//! A file of worked examples.

use std::path::Path;

use replyform::load::{parse_document, parse_exact_json};
use replyform::{Error, ErrorKind};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::input::{INPUT_BYTES, Input};

#[derive(Deserialize)]
#[serde(expecting = r#"an example, as {"input", "output"}"#)]
pub(crate) struct Example {
    #[serde(deserialize_with = "input")]
    pub(crate) input: String,
    #[serde(alias = "answer", alias = "value", alias = "expected")]
    pub(crate) output: Value,
}

fn input<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    String::deserialize(deserializer).map_err(|error| D::Error::custom(format!("input: {error}")))
}

/// The examples at `path`: JSON Lines, or a list in JSON or YAML.
pub(crate) fn load(path: &Path) -> Result<Vec<Example>, Error> {
    let file = Input::file(path);
    read(&file.read(INPUT_BYTES)?)
        .map_err(|cause| Error::new(ErrorKind::Input, format!("{}: {cause}", file.name())))
}

fn read(text: &str) -> Result<Vec<Example>, String> {
    let example = |place: String, json: Value| {
        Example::deserialize(json).map_err(|cause| format!("{place}: {cause}"))
    };
    let list = match text.trim_start().bytes().next() {
        None => Ok(Value::Null),
        Some(b'{') => {
            // A lone `\r` ends a line too, as it does in YAML and in a file of cases.
            let text = text.replace("\r\n", "\n").replace('\r', "\n");
            let lines = text.lines().enumerate().filter(|(_, line)| !line.trim().is_empty());
            let read = |(at, line): (usize, &str)| {
                let place = format!("line {}", at + 1);
                let json =
                    parse_exact_json(line.trim_start_matches('\u{feff}')).map_err(|error| {
                        let cause = error.to_string().replacen("line 1", &place, 1);
                        format!("{cause}; each line must be one JSON object")
                    })?;
                example(place, json)
            };
            return lines.map(read).collect();
        }
        Some(b'[') => parse_exact_json(text),
        Some(b'/' | b'`') => {
            return Err("line 1: a comment or a fence is not JSON; remove it".into());
        }
        Some(_) => parse_document(text),
    };
    match list.map_err(|error| error.to_string())? {
        Value::Array(list) if !list.is_empty() => {
            let numbered = list.into_iter().enumerate();
            numbered.map(|(at, json)| example(format!("example {}", at + 1), json)).collect()
        }
        _ => Err(r#"expected examples, as a list or as lines of {"input", "output"}"#.to_owned()),
    }
}
