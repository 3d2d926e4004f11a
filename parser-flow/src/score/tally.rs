//! The counts behind a score, as a table and as JSON.

use std::fmt;

use indexmap::IndexMap;
use replyform_core::__internal::text::{printable, same_json};
use replyform_core::{AskErrorKind, Usage};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::cases::{Case, Expected};
use crate::flow::Outcome;
use crate::{Record, StepError, StepRecord};

const LONGEST_NAME: usize = 100;

/// How a flow did on its cases. `Display` is a table. It serializes with the counts behind each
/// share, and with every miss and failure.
///
/// A field of a step that failed, or was not reached, counts as wrong. Shares are from 0 to 1.
#[derive(Clone, Debug, Default)]
pub struct Score {
    fields: IndexMap<String, Share>,
    invalid: Share,
    unassessed: Share,
    other_failures: Share,
    usage: Usage,
    misses: Vec<Value>,
    failures: Vec<Value>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Share {
    count: usize,
    total: usize,
}

impl Score {
    pub(super) fn new(cases: &[Case]) -> Self {
        let names = cases.iter().flat_map(|case| &case.expected).map(Expected::name);
        Self { fields: names.map(|name| (name, Share::default())).collect(), ..Self::default() }
    }

    pub(super) fn add(&mut self, case: &Case, record: &Record) {
        let Case { line, id, .. } = case;
        for expected in &case.expected {
            let step = record.step(&expected.step);
            let found = step.and_then(|step| found(step, &expected.keys));
            let is_right = found.is_some_and(|found| same_json(found, &expected.value));
            self.fields.entry(expected.name()).or_default().add(is_right);
            if !is_right {
                self.misses.push(json!({
                    "line": line, "id": id, "field": expected.name(),
                    "status": step.map(StepRecord::status), "expected": expected.value, "found": found,
                }));
            }
        }
        let failure = record.failure();
        let is_invalid = failure.is_some_and(|(_, error)| match error {
            StepError::Ask(error) => error.kind() == AskErrorKind::InvalidOutput,
            _ => false,
        });
        self.invalid.add(is_invalid);
        self.other_failures.add(failure.is_some() && !is_invalid);
        self.unassessed
            .add(record.steps().any(|(_, step)| matches!(step.outcome, Outcome::Unassessed(_))));
        self.usage = self.usage + record.usage();
        self.failures.extend(failure.map(|(step, error)| {
            json!({"line": line, "id": id, "step": step, "code": error.code(), "message": error.to_string()})
        }));
    }

    pub(super) fn in_file_order(mut self) -> Self {
        for entries in [&mut self.misses, &mut self.failures] {
            entries.sort_by_key(|entry| entry["line"].as_u64());
        }
        self
    }

    /// Each field, such as `classify.queue`, with its accuracy over the cases that expect a value for it.
    pub fn fields(&self) -> impl Iterator<Item = (&str, f64)> {
        self.fields.iter().map(|(name, right)| (name.as_str(), right.ratio()))
    }

    /// The share of all expected values that were right.
    pub fn accuracy(&self) -> f64 {
        self.all_fields().ratio()
    }

    /// The share of cases in which a step failed with `invalid_output`.
    pub fn invalid(&self) -> f64 {
        self.invalid.ratio()
    }

    /// The share of cases in which the model could not assess a step's input.
    pub fn unassessed(&self) -> f64 {
        self.unassessed.ratio()
    }

    /// The share of cases in which a step failed with any other code, such as `timeout`.
    pub fn other_failures(&self) -> f64 {
        self.other_failures.ratio()
    }

    /// The tokens of all runs together, as far as the provider reported them.
    pub fn usage(&self) -> Usage {
        self.usage
    }

    fn all_fields(&self) -> Share {
        let sum = |part: fn(&Share) -> usize| self.fields.values().map(part).sum();
        Share { count: sum(|it| it.count), total: sum(|it| it.total) }
    }
}

fn found<'a>(step: &'a StepRecord, keys: &[String]) -> Option<&'a Value> {
    match step.outcome {
        Outcome::Skipped(_) if keys.is_empty() => Some(&Value::Null),
        _ => keys.iter().try_fold(step.result()?, |value, key| value.get(key)),
    }
}

impl Share {
    fn add(&mut self, counts: bool) {
        self.count += usize::from(counts);
        self.total += 1;
    }

    fn ratio(self) -> f64 {
        self.count as f64 / self.total.max(1) as f64
    }
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = Vec::from_iter(self.fields.keys().map(|name| printable(name, LONGEST_NAME)));
        let width = names.iter().map(|name| name.chars().count()).fold(14, usize::max);
        let row = |f: &mut fmt::Formatter<'_>, name: &str, share: Share| {
            let counts = format!("{}/{}", share.count, share.total);
            writeln!(f, "{name:width$}  {counts:>11}  {:>7.1}%", 100.0 * share.ratio())
        };
        writeln!(f, "{:width$}  {:>11}  {:>8}", "field", "right", "accuracy")?;
        for (name, right) in names.iter().zip(self.fields.values()) {
            row(f, name, *right)?;
        }
        row(f, "all fields", self.all_fields())?;
        writeln!(f)?;
        row(f, "invalid", self.invalid)?;
        row(f, "unassessed", self.unassessed)?;
        row(f, "other failures", self.other_failures)?;
        write!(f, "\ntokens: {} in, {} out", self.usage.input_tokens(), self.usage.output_tokens())
    }
}

impl Serialize for Share {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        json!({"count": self.count, "total": self.total, "share": self.ratio()})
            .serialize(serializer)
    }
}

impl Serialize for Score {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { fields, invalid, unassessed, other_failures, usage, misses, failures } = self;
        let score = json!({
            "cases": invalid.total, "fields": fields, "accuracy": self.all_fields(),
            "invalid": invalid, "unassessed": unassessed, "other_failures": other_failures,
            "usage": usage, "misses": misses, "failures": failures,
        });
        score.serialize(serializer)
    }
}
