//! Payloads with the results that they should give.

use std::collections::HashMap;
use std::path::Path;

use indexmap::IndexMap;
use replyform_core::Error;
use replyform_core::load::{parse_exact_json, read_text};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::runs::digest;

/// One payload or input, and the results expected of it.
#[derive(Clone, Debug)]
pub struct Case {
    pub(super) line: usize,
    pub(super) id: Value,
    pub(super) payload: Value,
    pub(super) expected: Vec<Expected>,
}

/// The value of one field. Null for a whole result also stands for a skipped step.
#[derive(Clone, Debug)]
pub(super) struct Expected {
    pub(super) step: Option<String>,
    pub(super) keys: Vec<String>,
    pub(super) value: Value,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Line {
    #[serde(default)]
    id: Value,
    payload: Value,
    expected: IndexMap<String, Value>,
}

#[derive(Deserialize)]
struct Labelled {
    #[serde(default)]
    id: Value,
    input: String,
    expected: Value,
}

fn typed<T: DeserializeOwned>(document: Value) -> Result<T, Error> {
    T::deserialize(document).map_err(Error::input)
}

fn read(
    path: &Path,
    case: impl Fn(usize, Value) -> Result<Case, Error>,
) -> Result<Vec<Case>, Error> {
    let text = read_text(path)?.replace('\r', "\n");
    let lines = (1..).zip(text.lines()).filter(|(_, text)| !text.trim().is_empty());
    let cases = lines.map(|(line, text)| {
        let place = format!("line {line}");
        // Files that were joined can have a byte order mark on any line.
        let document = parse_exact_json(text.trim_start_matches('\u{feff}')).map_err(|error| {
            let cause = error.to_string().replacen("line 1", &place, 1);
            Error::input(format_args!("{cause}; each line must be one JSON object"))
        })?;
        case(line, document).map_err(|error| error.at(place))
    });
    let cases: Vec<_> = cases.collect::<Result<_, _>>().map_err(|it| it.at(path.display()))?;
    if cases.is_empty() {
        Err(Error::input("it holds no cases").at(path.display()))
    } else {
        Ok(cases)
    }
}

impl Case {
    /// A case for an [`Evaluation`](super::Evaluation). `expected` is a value of its type, or JSON
    /// with only some of the fields.
    ///
    /// # Errors
    /// If `expected` cannot be written as JSON, or is `{}`.
    pub fn new(input: impl Into<String>, expected: &impl Serialize) -> Result<Self, Error> {
        // By way of text, an `f32` stays short.
        let expected = parse_exact_json(&serde_json::to_string(expected).map_err(Error::input)?);
        Self::expecting(0, Value::Null, input.into().into(), [(None, expected?)])
    }

    /// Reads a file of cases for an [`Evaluation`](super::Evaluation), one a line:
    /// `{"id": "a", "input": "..", "expected": {"FIELD": VALUE}}`. Other keys are passed over.
    ///
    /// # Errors
    /// If there is no case, or a line is not one. The message names the file and the line.
    pub fn read(path: impl AsRef<Path>) -> Result<Vec<Self>, Error> {
        read(path.as_ref(), |line, document| {
            let Labelled { id, input, expected } = typed(document)?;
            Self::expecting(line, id, input.into(), [(None, expected)])
        })
    }

    /// Reads a file of cases for [a program of several steps](super::Score::of_steps), each
    /// `{"id": "a", "payload": {..}, "expected": {"STEP": {"FIELD": VALUE}}}`. `check` is given the
    /// step, the keys and the value of each expected field.
    ///
    /// # Errors
    /// As for [`read`](Self::read), and those of `check`.
    pub fn read_for_steps(
        path: impl AsRef<Path>,
        check: impl Fn(&str, &[String], &Value) -> Result<(), Error>,
    ) -> Result<Vec<Self>, Error> {
        read(path.as_ref(), |line, document| {
            let Line { id, payload, expected: results } = typed(document)?;
            let results = results.into_iter().map(|(step, value)| (Some(step), value));
            let case = Case::expecting(line, id, payload, results)?;
            for field in &case.expected {
                let step = field.step.as_deref().unwrap_or_default();
                let checked = check(step, &field.keys, &field.value);
                checked.map_err(|error| error.at(format_args!("expected.{}", field.name())))?;
            }
            Ok(case)
        })
    }

    fn expecting(
        line: usize,
        id: Value,
        payload: Value,
        results: impl IntoIterator<Item = (Option<String>, Value)>,
    ) -> Result<Self, Error> {
        let mut expected = Vec::new();
        for (step, value) in results {
            if step.is_some() || value != json!({}) {
                Expected { step, keys: Vec::new(), value }.split_into(&mut expected);
            }
        }
        if expected.is_empty() {
            return Err(Error::input("`expected` is empty, so the case could not fail"));
        }
        Ok(Self { line, id, payload, expected })
    }
}

/// A name for each case that depends on its content and on how often that came before, and not
/// on its line. Result files hold these.
pub(super) fn keys(cases: &[Case]) -> Vec<String> {
    let mut seen = HashMap::<String, usize>::new();
    let key = |case: &Case| {
        let expected = case.expected.iter().map(|field| json!([field.name(), field.value]));
        let content = digest(&json!([case.payload, Value::from_iter(expected)]));
        let count = seen.entry(content.clone()).or_default();
        *count += 1;
        format!("{content}-{count}")
    };
    cases.iter().map(key).collect()
}

/// Text as it is, and anything else as JSON.
pub(super) fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

impl Expected {
    pub(super) fn name(&self) -> String {
        match Vec::from_iter(self.step.iter().chain(&self.keys).map(String::as_str)) {
            parts if parts.is_empty() => "value".to_owned(),
            parts => parts.join("."),
        }
    }

    pub(super) fn within<'a>(&self, result: &'a Value) -> Option<&'a Value> {
        self.keys.iter().try_fold(result, |value, key| value.get(key))
    }

    /// An object stands for each of its members. Anything else is one field.
    fn split_into(self, fields: &mut Vec<Self>) {
        match self.value {
            Value::Object(members) if !members.is_empty() => {
                for (key, value) in members {
                    let keys = self.keys.iter().cloned().chain([key]).collect();
                    Self { step: self.step.clone(), keys, value }.split_into(fields);
                }
            }
            _ => fields.push(self),
        }
    }
}
