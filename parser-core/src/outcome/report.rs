//! A value with the account of how it was read.

use serde_json::Value;

use crate::{Issue, Repair};

/// A value, with the account of how it was read. See [`Parser::report`](crate::Parser::report).
#[derive(Clone, Debug, PartialEq)]
pub struct Report<T> {
    value: T,
    json: Value,
    warnings: Vec<Issue>,
    repairs: Vec<Repair>,
}

impl<T> Report<T> {
    pub(crate) fn new(value: T, json: Value, warnings: Vec<Issue>, repairs: Vec<Repair>) -> Self {
        Self { value, json, warnings, repairs }
    }

    /// The value.
    pub fn value(&self) -> &T {
        &self.value
    }

    /// The value, without the rest.
    pub fn into_value(self) -> T {
        self.value
    }

    /// What the model stated, as the schema spells it. It parses again to the same value.
    ///
    /// A decimal, and an integer beyond 64 bits, is a string here, so that it keeps its digits.
    /// A quote is only its text, and a `Fallible` only its item.
    pub fn json(&self) -> &Value {
        &self.json
    }

    /// What [custom checks](crate::Parser::check) warned of.
    pub fn warnings(&self) -> &[Issue] {
        &self.warnings
    }

    /// Every repair, in the order of the text. There are none for plain JSON that fits.
    pub fn repairs(&self) -> &[Repair] {
        &self.repairs
    }
}
