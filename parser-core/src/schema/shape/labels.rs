//! The values of an `enum`, each found in constant time.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::OnceLock;

use serde_json::Value;

use super::{Names, Notes, Types};
use crate::base::digits::Digits;
use crate::base::json::same_json;

#[derive(Clone, Debug)]
pub(crate) struct Labels {
    pub all: Vec<Label>,
    /// The labels that are strings, and their aliases.
    pub names: Names,
    pub types: Types,
    /// The label that takes whatever nothing else matches.
    pub other: Option<usize>,
    by_digest: OnceLock<HashMap<u64, Vec<usize>>>,
}

#[derive(Clone, Debug)]
pub(crate) struct Label {
    pub value: Value,
    pub notes: Notes,
    pub aliases: Vec<String>,
    /// It takes every label that nothing else matches.
    pub other: bool,
}

impl Label {
    pub(super) fn of(value: &Value) -> Self {
        Self { value: value.clone(), notes: Notes::default(), aliases: Vec::new(), other: false }
    }
}

impl Labels {
    pub(crate) fn new(all: Vec<Label>) -> Self {
        let spellings = all.iter().enumerate().filter_map(|(index, label)| {
            Some((index, label.value.as_str()?, label.aliases.as_slice()))
        });
        Self {
            names: Names::new(spellings),
            types: all.iter().fold(Types::NONE, |types, label| types | Types::of(&label.value)),
            other: all.iter().position(|label| label.other),
            by_digest: OnceLock::new(),
            all,
        }
    }

    /// The first label that equals `value`.
    pub(crate) fn position(&self, value: &Value) -> Option<usize> {
        self.first(value, |label| same_json(label, value))
    }

    /// The first label that is exactly this number.
    pub(crate) fn position_of_number(&self, digits: &Digits) -> Option<usize> {
        let is_equal = |number| digits.compare(&Digits::of(number)).is_eq();
        self.first(&digits.to_f64().into(), |label| label.as_number().is_some_and(is_equal))
    }

    fn first<'a>(&'a self, like: &Value, is_wanted: impl Fn(&'a Value) -> bool) -> Option<usize> {
        let by_digest = self.by_digest.get_or_init(|| {
            let mut by_digest: HashMap<u64, Vec<usize>> = HashMap::new();
            for (index, label) in self.all.iter().enumerate() {
                by_digest.entry(digest(&label.value)).or_default().push(index);
            }
            by_digest
        });
        by_digest.get(&digest(like))?.iter().copied().find(|at| is_wanted(&self.all[*at].value))
    }
}

/// Equal for two values that JSON Schema holds equal, such as `1` and `1.0`.
fn digest(value: &Value) -> u64 {
    let mut hasher = DefaultHasher::new();
    match value {
        Value::Number(number) => {
            (number.as_f64().unwrap_or_default() + 0.0).to_bits().hash(&mut hasher)
        }
        Value::Array(items) => items.iter().for_each(|item| digest(item).hash(&mut hasher)),
        Value::Object(members) => {
            let member = |(key, value): (&String, _)| {
                digest(&key.as_str().into()).wrapping_mul(digest(value) | 1)
            };
            members.iter().map(member).fold(0, u64::wrapping_add).hash(&mut hasher);
        }
        other => other.hash(&mut hasher),
    }
    hasher.finish()
}
