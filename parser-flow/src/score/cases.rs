//! Payloads with the results that they should give.

use std::path::Path;

use indexmap::IndexMap;
use replyform_core::__internal::files::parse_exact_json;
use serde::Deserialize;
use serde_json::Value;

use crate::Flow;
use crate::error::{At, Error, Result};
use crate::format::{read_lines, typed};

/// One payload, and the results expected of it.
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
    pub(super) step: String,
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

impl Flow {
    /// Reads a file of cases for this flow, one a line:
    /// `{"id": "a", "payload": {..}, "expected": {"STEP": {"FIELD": VALUE}}}`.
    ///
    /// # Errors
    /// If there is no case, a line is not one, or it expects nothing, or what no result of this
    /// flow can hold. The message names the file, the line and the key.
    pub fn read_cases(&self, path: impl AsRef<Path>) -> Result<Vec<Case>, Error> {
        let path = path.as_ref();
        let text = read_lines(path)?;
        let lines = (1..).zip(text.lines()).filter(|(_, text)| !text.trim().is_empty());
        let cases = lines.map(|(line, text)| Case::new(self, line, text));
        let cases: Vec<_> = cases.collect::<Result<_>>().at(path.display())?;
        if cases.is_empty() {
            Err(Error::new("it holds no cases").at(path.display()))
        } else {
            Ok(cases)
        }
    }
}

impl Case {
    fn new(flow: &Flow, line: usize, text: &str) -> Result<Self> {
        let place = format!("line {line}");
        // Files that were joined can have a byte order mark on any line.
        let document = parse_exact_json(text.trim_start_matches('\u{feff}')).map_err(|error| {
            let cause = error.to_string().replacen("line 1", &place, 1);
            Error::new(format_args!("{cause}; each line must be one JSON object"))
        })?;
        let Line { id, payload, expected: results } = typed(document).at(&place)?;
        let mut expected = Vec::new();
        for (step, value) in results {
            Expected { step, keys: Vec::new(), value }.split_into(&mut expected);
        }
        for field in &expected {
            let checked = flow.check_result(&field.step, &field.keys, &field.value);
            checked.at(format_args!("{place}: expected.{}", field.name()))?;
        }
        if expected.is_empty() {
            return Err(Error::new("`expected` is empty, so the case could not fail").at(place));
        }
        Ok(Self { line, id, payload, expected })
    }
}

impl Expected {
    pub(super) fn name(&self) -> String {
        self.keys.iter().fold(self.step.clone(), |name, key| format!("{name}.{key}"))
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
