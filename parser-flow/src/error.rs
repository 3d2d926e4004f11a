//! The error of every tool here, and the wording that their messages share.

use std::fmt;

use replyform_core::__internal::text::{nearest, printable};
use replyform_core::SchemaError;

const LONGEST: usize = 2000;
const MOST_LISTED: usize = 12;

/// A file, name or path that cannot be used. The message is one line that gives the place and the cause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    message: String,
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub(crate) fn new(message: impl fmt::Display) -> Self {
        Self { message: printable(&message.to_string(), LONGEST) }
    }

    /// `found` is not among the `known`, which `what` describes, as in "a declared variable".
    pub(crate) fn unknown<'a>(
        found: &str,
        what: &str,
        known: impl IntoIterator<Item = &'a String>,
    ) -> Self {
        let known = Vec::from_iter(known.into_iter().map(String::as_str));
        let hint = match nearest(found, known.iter().copied()) {
            Some(name) => format!("did you mean `{name}`?"),
            None if known.is_empty() => "there are none".to_owned(),
            None if known.len() > MOST_LISTED => {
                format!("expected one of: {}, …", known[..MOST_LISTED].join(", "))
            }
            None => format!("expected one of: {}", known.join(", ")),
        };
        Self::new(format_args!("`{found}` is not {what}; {hint}"))
    }

    pub(crate) fn at(self, place: impl fmt::Display) -> Self {
        Self::new(format_args!("{place}: {self}"))
    }
}

/// Puts a file or a key in front of an error.
pub(crate) trait At<T> {
    fn at(self, place: impl fmt::Display) -> Result<T>;
}

impl<T, E: fmt::Display> At<T> for Result<T, E> {
    fn at(self, place: impl fmt::Display) -> Result<T> {
        self.map_err(|error| Error::new(error).at(place))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl From<SchemaError> for Error {
    fn from(error: SchemaError) -> Self {
        Self::new(error)
    }
}
