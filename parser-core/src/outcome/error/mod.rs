//! Why a reply gave no value, for logs, for code and for the model.

mod issue;
mod schema;

use std::fmt;

use serde::ser::SerializeStruct;
use serde::{Deserialize, Serialize, Serializer};

pub(crate) use issue::ALLOW_NULL;
pub use issue::{Issue, IssueCode};
pub use schema::SchemaError;

use crate::Path;

/// Issues that one log line names, and that one correction names.
const LOGGED: usize = 3;
const FED_BACK: usize = 20;

/// Why a reply gave no value.
///
/// `Display` is one line for a log, [`issues`](Self::issues) is for code, and
/// [`feedback`](Self::feedback) is for the model. It serializes as
/// `{"kind", "message", "issues", "feedback"}`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<Inner>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Inner {
    kind: ErrorKind,
    issues: Vec<Issue>,
    unlisted: usize,
}

/// The class of an [`Error`]. It displays and serializes in snake case, such as `no_json`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ErrorKind {
    /// The value does not fit, and making it fit would lose or invent something.
    Invalid,
    /// The reply states two different values, or one that reads two ways.
    Ambiguous,
    /// The structure cannot be read.
    Malformed,
    /// The reply holds nothing to read.
    NoJson,
    /// The reply was cut off.
    Truncated,
    /// The model refused, or the provider filtered the answer.
    Refused,
    /// The reply is past a limit on size or depth.
    Limit,
    /// The schema or the type cannot be used; no reply would help.
    Schema,
    /// The provider reported a failure.
    Provider,
    /// The caller's input is at fault, such as a missing source or bytes that are not UTF-8.
    Input,
    /// A part of a long document gave no answer, so the value may lack what stands there.
    Incomplete,
}

impl fmt::Display for ErrorKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, issues: Vec<Issue>, unlisted: usize) -> Self {
        Self(Box::new(Inner { kind, issues, unlisted }))
    }

    /// An error about the reply as a whole.
    #[cold]
    pub(crate) fn whole(kind: ErrorKind, message: impl AsRef<str>) -> Self {
        let issue = Issue::new(IssueCode::Reply, Path::root(), None, message.as_ref());
        Self::new(kind, vec![issue], 0)
    }

    /// The class of the error.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// Every fault found, up to the parser's limit. There is always at least one.
    pub fn issues(&self) -> &[Issue] {
        &self.0.issues
    }

    /// Whether sending [`feedback`](Self::feedback) to the model can lead to a value.
    pub fn is_retryable(&self) -> bool {
        use ErrorKind::{Ambiguous, Invalid, Malformed, NoJson};
        matches!(self.kind(), Invalid | Ambiguous | Malformed | NoJson)
    }

    /// A short correction for the model: each fault's path, what was found and what is allowed.
    /// It is empty where the fault is not the model's: for `schema`, `input`, `provider` and `incomplete`.
    pub fn feedback(&self) -> String {
        use ErrorKind::{Incomplete, Input, Provider, Schema};
        if matches!(self.kind(), Schema | Input | Provider | Incomplete) {
            return String::new();
        }
        let mut lines = vec!["Your reply could not be used:".to_owned()];
        lines.extend(self.issues().iter().take(FED_BACK).map(Issue::for_model));
        if let Some(more) = self.beyond(FED_BACK) {
            lines.push(format!("- and {more} more"));
        }
        let request = match self.kind() {
            ErrorKind::Ambiguous => "Reply again with exactly one answer, as JSON only.",
            ErrorKind::NoJson => "Reply again with only the JSON that was asked for.",
            ErrorKind::Truncated | ErrorKind::Limit => {
                "Reply again with a shorter, complete answer, as JSON only."
            }
            _ => "Reply again with the whole answer corrected, as JSON only.",
        };
        lines.push(request.to_owned());
        lines.join("\n")
    }

    fn beyond(&self, shown: usize) -> Option<usize> {
        Some(self.issues().len().saturating_sub(shown) + self.0.unlisted).filter(|more| *more > 0)
    }

    fn message(&self) -> String {
        let named: Vec<String> = self.issues().iter().take(LOGGED).map(Issue::to_string).collect();
        let more = self.beyond(LOGGED).map(|more| format!(" (and {more} more)"));
        named.join("; ") + &more.unwrap_or_default()
    }
}

/// An error about a reply as a whole, for a fault met before the parser sees it.
pub fn whole_error(kind: ErrorKind, message: impl AsRef<str>) -> Error {
    Error::whole(kind, message)
}

/// How many issues were found beyond those that `error` lists.
pub fn unlisted_issues(error: &Error) -> usize {
    error.0.unlisted
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.kind(), self.message())
    }
}

impl std::error::Error for Error {}

impl Serialize for Error {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut error = serializer.serialize_struct("Error", 4)?;
        error.serialize_field("kind", &self.kind())?;
        error.serialize_field("message", &self.message())?;
        error.serialize_field("issues", self.issues())?;
        error.serialize_field("feedback", &self.feedback())?;
        error.end()
    }
}

/// Reads what `Serialize` writes.
impl<'de> Deserialize<'de> for Error {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        struct Stored {
            kind: ErrorKind,
            issues: Vec<Issue>,
        }
        match Stored::deserialize(deserializer)? {
            Stored { issues, .. } if issues.is_empty() => {
                Err(serde::de::Error::invalid_length(0, &"at least one issue"))
            }
            Stored { kind, issues } => Ok(Self::new(kind, issues, 0)),
        }
    }
}

impl From<SchemaError> for Error {
    fn from(error: SchemaError) -> Self {
        Self::whole(ErrorKind::Schema, error.to_string())
    }
}
