//! What one row gave.

use replyform_core::{AskError, Doubt, Path};
use serde_json::Value;

use super::Input;

/// One input with its value, or with why it has none.
#[derive(Clone, Debug)]
pub struct Row<T> {
    pub(super) input: Input,
    pub(super) answer: Result<Answered<T>, AskError>,
}

#[derive(Clone, Debug)]
pub(super) struct Answered<T> {
    pub(super) value: T,
    pub(super) json: Value,
    pub(super) doubt: Option<Doubt>,
    pub(super) fallback: Option<String>,
    pub(super) changed: Vec<Path>,
}

impl<T> Row<T> {
    /// What was asked about.
    pub fn input(&self) -> &Input {
        &self.input
    }

    /// The value.
    ///
    /// # Errors
    /// If the model's replies gave none, the request failed, or the input was empty or had an
    /// attachment that could not be read.
    pub fn value(&self) -> Result<&T, &AskError> {
        self.answer.as_ref().map(|answer| &answer.value)
    }

    /// The value, without the rest.
    ///
    /// # Errors
    /// The same as [`value`](Self::value).
    pub fn into_value(self) -> Result<T, AskError> {
        self.answer.map(|answer| answer.value)
    }

    /// The value as [clean JSON](replyform_core::Report::json), if there is one.
    pub fn json(&self) -> Option<&Value> {
        self.answer.as_ref().ok().map(|answer| &answer.json)
    }

    /// The [fallback](crate::ClientBuilder::fallback) that gave the value, as `PROVIDER/NAME`, if
    /// the first model did not.
    pub fn fallback(&self) -> Option<&str> {
        self.answer.as_ref().ok()?.fallback.as_deref()
    }

    /// What the model [changed after feedback](replyform_core::Answer::changed).
    pub fn changed(&self) -> &[Path] {
        self.answer.as_ref().map_or(&[], |answer| &answer.changed)
    }

    /// Which fields to doubt, if there is a value and [that was asked for](super::Rows::doubt).
    pub fn doubt(&self) -> Option<&Doubt> {
        self.answer.as_ref().ok()?.doubt.as_ref()
    }
}
