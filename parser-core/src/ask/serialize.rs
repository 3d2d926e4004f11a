//! The JSON form of what asking gave.

use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};

use super::{Answer, AskError, Attempt};
use crate::outcome::serialize::Read;

/// As a [`Report`](crate::Report) of the reply that gave the value.
impl<T: Serialize> Serialize for Answer<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let repairs = self.attempts().last().map(Attempt::repairs).unwrap_or_default();
        let (warnings, quotes) = (self.warnings(), self.quotes.as_deref());
        Read { value: self.value(), repairs, warnings, quotes }.serialize(serializer)
    }
}

/// As `{"code", "message"}`, like the error of a flow's step. The code is the [kind](Self::kind).
impl Serialize for AskError {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut error = serializer.serialize_struct("AskError", 2)?;
        error.serialize_field("code", &self.kind())?;
        error.serialize_field("message", self.message())?;
        error.end()
    }
}
