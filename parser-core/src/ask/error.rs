//! Why asking gave no value.

use std::fmt;
use std::time::Duration;

use serde::ser::SerializeStruct;
use serde::{Deserialize, Serialize, Serializer};

use super::answer::{Attempt, usage_of};
use super::handover::Asked;
use crate::base::text::printable;
use crate::{Error, ErrorKind, Usage};

const LONGEST: usize = 2000;

/// Why asking gave no value, with every attempt that was made.
///
/// [`AskErrorKind::InvalidOutput`] is the model's failure; every other kind is technical.
/// `Display` is one line, `kind: message`.
#[derive(Clone, Debug)]
pub struct AskError(Box<Inner>);

#[derive(Clone, Debug)]
struct Inner {
    kind: AskErrorKind,
    message: String,
    status: Option<u16>,
    is_transient: Option<bool>,
    retry_after: Option<Duration>,
    parse_error: Option<Error>,
    attempts: Vec<Attempt>,
    /// The tokens of each further sample.
    sampled: Vec<Usage>,
    asked: Asked,
}

/// The class of an [`AskError`]. It displays and serializes as a stable code in snake case, such
/// as `invalid_output`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum AskErrorKind {
    /// The model's last reply gave no value: it was malformed, invalid, refused or cut off.
    InvalidOutput,
    /// The provider reported a failure in its response, or the response could not be read.
    Provider,
    /// The server answered with an HTTP error or a redirect.
    Http,
    /// The account's quota or credit is used up, so trying again soon will not help.
    Quota,
    /// The connection could not be made, or was lost.
    Connection,
    /// The server was silent for too long.
    Timeout,
    /// The time allowed for the whole question ran out.
    Deadline,
    /// A passing failure outlasted the retries of one request.
    RetriesExhausted,
    /// The response was larger than allowed.
    TooLarge,
    /// The schema or the type cannot be used, at all or with this provider.
    Schema,
    /// A setting is missing or wrong, such as the key or the base URL.
    Config,
    /// The model gave a value with a doubtful field, so a fallback was asked. This kind is found
    /// only among the [models passed over](crate::Answer::passed_over).
    Doubtful,
}

impl fmt::Display for AskErrorKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl AskError {
    /// A failure met by whatever sends the messages, for
    /// [`Conversation::fail`](crate::Conversation::fail). The message is cut to one bounded line.
    pub fn new(kind: AskErrorKind, message: impl AsRef<str>) -> Self {
        let message = printable(message.as_ref(), LONGEST);
        let (status, is_transient, retry_after, parse_error, attempts, sampled) =
            Default::default();
        Self(Box::new(Inner {
            kind,
            message,
            status,
            is_transient,
            retry_after,
            parse_error,
            attempts,
            sampled,
            asked: Asked::default(),
        }))
    }

    /// Replaces the message, which is cut as in [`new`](Self::new).
    #[must_use]
    pub fn with_message(mut self, message: impl AsRef<str>) -> Self {
        self.0.message = printable(message.as_ref(), LONGEST);
        self
    }

    /// Records the HTTP status of the response.
    #[must_use]
    pub fn with_status(mut self, status: u16) -> Self {
        self.0.status = Some(status);
        self
    }

    /// Says whether the same request may succeed, where the [default](Self::is_transient) is wrong.
    #[must_use]
    pub fn with_transient(mut self, is_transient: bool) -> Self {
        self.0.is_transient = Some(is_transient);
        self
    }

    /// Records how long the server asked to be left alone.
    #[must_use]
    pub fn with_retry_after(mut self, wait: Duration) -> Self {
        self.0.retry_after = Some(wait);
        self
    }

    pub(super) fn after(mut self, attempts: Vec<Attempt>, sampled: Vec<Usage>) -> Self {
        (self.0.attempts, self.0.sampled) = (attempts, sampled);
        self
    }

    pub(super) fn asked(&self) -> &Asked {
        &self.0.asked
    }

    pub(super) fn asked_mut(&mut self) -> &mut Asked {
        &mut self.0.asked
    }

    /// The class of the error.
    pub fn kind(&self) -> AskErrorKind {
        self.0.kind
    }

    /// The cause in words, without the kind.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The HTTP status of the last response, if that was the failure.
    pub fn status(&self) -> Option<u16> {
        self.0.status
    }

    /// Whether the same request may succeed later. Unless it was said, that is so for a lost
    /// connection, a timeout, and a status of 408, 409, 429 or 5xx that is not for a quota.
    pub fn is_transient(&self) -> bool {
        self.0.is_transient.unwrap_or(match self.kind() {
            AskErrorKind::Connection | AskErrorKind::Timeout => true,
            AskErrorKind::Quota => false,
            _ => matches!(self.status(), Some(408 | 409 | 429 | 500..=599)),
        })
    }

    /// How long the server asked to be left alone, if it did.
    pub fn retry_after(&self) -> Option<Duration> {
        self.0.retry_after
    }

    /// The parser's error, with its issues, if that is what ended the asking.
    pub fn parse_error(&self) -> Option<&Error> {
        self.0.parse_error.as_ref()
    }

    /// Every model turn that gave a reply, in order.
    pub fn attempts(&self) -> &[Attempt] {
        &self.0.attempts
    }

    /// All the tokens that the question took, as far as the providers reported them.
    pub fn usage(&self) -> Usage {
        usage_of(self.attempts(), &self.0.sampled) + self.0.asked.usage()
    }
}

impl fmt::Display for AskError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.kind(), self.message())
    }
}

impl std::error::Error for AskError {}

impl From<Error> for AskError {
    fn from(error: Error) -> Self {
        let kind = match error.kind() {
            ErrorKind::Provider => AskErrorKind::Provider,
            ErrorKind::Schema => AskErrorKind::Schema,
            ErrorKind::Input => AskErrorKind::Config,
            _ => AskErrorKind::InvalidOutput,
        };
        let message = match kind {
            AskErrorKind::InvalidOutput => error.to_string(),
            _ => error.issues().iter().map(ToString::to_string).collect::<Vec<_>>().join("; "),
        };
        let mut failure = Self::new(kind, message);
        failure.0.parse_error = Some(error);
        failure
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
