//! A file of worked examples.

use std::path::Path;

use replyform::__internal::errors::whole_error;
use replyform::__internal::files::{parse_document, parse_exact_json};
use replyform::{Error, ErrorKind};
use serde::Deserialize;
use serde_json::Value;

use crate::input::{INPUT_BYTES, Input};

#[derive(Deserialize)]
#[serde(expecting = r#"an example, as {"input", "output"}"#)]
pub(crate) struct Example {
    pub(crate) input: String,
    #[serde(alias = "answer", alias = "value")]
    pub(crate) output: Value,
}

/// The examples at `path`: JSON Lines, or a list in JSON or YAML.
pub(crate) fn load(path: &Path) -> Result<Vec<Example>, Error> {
    let file = Input::file(path);
    read(&file.read(INPUT_BYTES)?)
        .map_err(|cause| whole_error(ErrorKind::Input, format!("{}: {cause}", file.name())))
}

fn read(text: &str) -> Result<Vec<Example>, String> {
    let example = |place: String, json: Result<Value, String>| {
        json.and_then(|json| Example::deserialize(json).map_err(|error| error.to_string()))
            .map_err(|cause| format!("{place}: {cause}"))
    };
    let list = match text.trim_start().bytes().next() {
        None => Ok(Value::Null),
        Some(b'{') => {
            let lines = text.lines().enumerate().filter(|(_, line)| !line.trim().is_empty());
            let json = |line| {
                parse_exact_json(line).map_err(|it| it.to_string().replacen("line 1, ", "", 1))
            };
            return lines
                .map(|(at, line)| example(format!("line {}", at + 1), json(line)))
                .collect();
        }
        Some(b'[') => parse_exact_json(text),
        Some(_) => parse_document(text),
    };
    match list.map_err(|error| error.to_string())? {
        Value::Array(list) if !list.is_empty() => {
            let numbered = list.into_iter().enumerate();
            numbered.map(|(at, json)| example(format!("example {}", at + 1), Ok(json))).collect()
        }
        _ => Err(r#"expected examples, as a list or as lines of {"input", "output"}"#.to_owned()),
    }
}
