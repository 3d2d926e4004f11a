//! Why a schema cannot be used.

use std::fmt;

use crate::base::text::printable;

/// A schema, field list or type that cannot be used. The message names the place and the way out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SchemaError {
    message: String,
}

impl SchemaError {
    pub(crate) fn new(message: impl AsRef<str>) -> Self {
        Self { message: printable(message.as_ref(), 1000) }
    }

    /// An error at `place`: a path, a pointer or a file name. An empty place is left out.
    pub(crate) fn at(place: impl fmt::Display, message: impl fmt::Display) -> Self {
        match place.to_string().as_str() {
            "" => Self::new(message.to_string()),
            place => Self::new(format!("{place}: {message}")),
        }
    }
}

impl fmt::Display for SchemaError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for SchemaError {}
