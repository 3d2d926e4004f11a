//! What one case gave. A score is a list of these, and so is a result file: its keys never change.

use replyform_core::text::{printable, same_json};
use replyform_core::{Answer, AskError, AskErrorKind, Doubt, Path, Usage};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::cases::{Case, Expected, plain};
use super::kinds::canonical;
use super::values::comparable;

pub(super) const NO_ANSWER: &str = "(no answer)";
const LONGEST_INPUT: usize = 500;
const MOST_REASONS: usize = 8;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Trial {
    /// Names the input with what is expected of it. Two runs are paired by this.
    pub case: String,
    /// Names the request, so that one run is not taken for the rest of another.
    pub request: String,
    pub line: usize,
    pub id: Value,
    /// Its start, for the report.
    pub input: String,
    pub fields: Vec<Verdict>,
    pub failure: Option<Failure>,
    pub unassessed: bool,
    pub turns: usize,
    pub usage: Usage,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Verdict {
    pub field: String,
    pub status: Value,
    pub expected: Value,
    pub found: Value,
    pub right: bool,
    /// That of its most doubted leaf.
    pub doubt: Option<f64>,
    pub reasons: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Failure {
    pub step: Option<String>,
    pub code: String,
    pub message: String,
}

impl Trial {
    pub(super) fn of(case: &Case, key: &str) -> Self {
        let input = printable(&plain(&case.payload), LONGEST_INPUT);
        Self {
            case: key.to_owned(),
            line: case.line,
            id: case.id.clone(),
            input,
            ..Self::default()
        }
    }

    pub(super) fn of_answer<T>(case: &Case, key: &str, answer: &Answer<T>, schema: &Value) -> Self {
        let doubt = answer.doubt();
        let verdict = |expected: &Expected| {
            // A field that the model may leave out has the value null.
            let found = expected.within(answer.json()).unwrap_or(&Value::Null);
            let plain = |value| comparable(schema, &expected.keys, value);
            let found = &plain(found);
            let expected = &Expected { value: plain(&expected.value), ..expected.clone() };
            let right = same_json(&canonical(found), &canonical(&expected.value));
            let verdict = Verdict { right, ..Verdict::new(expected, "completed", Some(found)) };
            doubt.iter().fold(verdict, |verdict, doubt| verdict.doubted(doubt, &expected.keys))
        };
        Self {
            fields: case.expected.iter().map(verdict).collect(),
            turns: answer.attempts().len(),
            usage: answer.usage(),
            ..Self::of(case, key)
        }
    }

    pub(super) fn of_error(case: &Case, key: &str, error: &AskError) -> Self {
        // A technical failure says nothing of the model, so its fields are not counted.
        let counted = case.expected.iter().filter(|_| error.kind() == AskErrorKind::InvalidOutput);
        let (code, message) = (error.kind().to_string(), error.message().to_owned());
        Self {
            fields: counted.map(|it| Verdict::new(it, "failed", None)).collect(),
            failure: Some(Failure { step: None, code, message }),
            turns: error.attempts().len(),
            usage: error.usage(),
            ..Self::of(case, key)
        }
    }

    pub(super) fn is_invalid(&self) -> bool {
        self.failure.as_ref().is_some_and(|failure| failure.code == "invalid_output")
    }

    /// Whether it failed for any other reason than what the model wrote.
    pub(super) fn is_lost(&self) -> bool {
        self.failure.is_some() && !self.is_invalid()
    }
}

impl Verdict {
    pub(super) fn new(expected: &Expected, status: &str, found: Option<&Value>) -> Self {
        Self {
            field: expected.name(),
            status: status.into(),
            expected: expected.value.clone(),
            found: json!(found),
            right: found.is_some_and(|found| same_json(found, &expected.value)),
            doubt: None,
            reasons: Vec::new(),
        }
    }

    /// What was found, unless the question or the step gave nothing.
    pub(super) fn answer(&self) -> Option<&Value> {
        Some(&self.found)
            .filter(|found| self.status == "completed" || self.right || !found.is_null())
    }

    fn doubted(mut self, doubt: &Doubt, keys: &[String]) -> Self {
        let place = keys.iter().fold(Path::root(), |path, key| path.key(key));
        // A leaf above the field, such as a null for its object, also stands for it.
        let mut leaves = Vec::from_iter(doubt.fields().iter().filter(|leaf| {
            leaf.path().segments().zip(place.segments()).all(|(own, wanted)| own == wanted)
        }));
        leaves.sort_by(|a, b| b.doubt().total_cmp(&a.doubt()));
        // A field that was left out has no leaf to flag, so in use it would pass unseen.
        self.doubt = Some(leaves.first().map_or(0.0, |leaf| leaf.doubt()));
        let reasons = leaves.iter().flat_map(|leaf| {
            let is_field = *leaf.path() == place;
            let at = if is_field { String::new() } else { format!("{}: ", leaf.path()) };
            leaf.reasons().iter().map(move |reason| format!("{at}{reason}"))
        });
        self.reasons = reasons.take(MOST_REASONS).collect();
        self
    }
}
