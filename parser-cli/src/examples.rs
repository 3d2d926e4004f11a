//! A file of worked examples.

use std::path::Path;

use replyform::Error;
use replyform::load::read_records;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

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
    let example = |(place, json): (String, Value)| {
        Example::deserialize(json).map_err(|cause| Error::input(cause).at(place))
    };
    let examples = match read_records(path)? {
        records if records.is_empty() => Err(Error::input("it holds no examples")),
        records => records.into_iter().map(example).collect(),
    };
    examples.map_err(|error| error.at(path.display()))
}
