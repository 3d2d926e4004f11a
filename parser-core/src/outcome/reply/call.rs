//! A tool call as the provider gave it.

use serde::{Deserialize, Serialize};

use crate::base::text::{EXCERPT, printable};
use crate::{Error, ErrorKind, Issue, IssueCode, Path};

/// A tool call as the provider gave it, not yet checked. [`Tools`](crate::Tools) reads it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ToolCall {
    pub(crate) name: String,
    pub(crate) id: Option<String>,
    pub(crate) arguments: String,
}

impl ToolCall {
    /// A call of the tool `name`, with its arguments as JSON text.
    pub fn new(name: impl Into<String>, arguments: impl Into<String>) -> Self {
        Self { name: name.into(), id: None, arguments: arguments.into() }
    }

    /// Gives the id by which the provider knows the call.
    #[must_use]
    pub fn with_id(self, id: impl Into<String>) -> Self {
        Self { id: Some(id.into()), ..self }
    }

    /// The tool's name. It is empty if the provider gave none.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The provider's id for the call, if it gave one.
    pub fn id(&self) -> Option<&str> {
        self.id.as_deref()
    }

    /// The arguments exactly as written, or `{}` for a finished call that has none.
    pub fn arguments(&self) -> &str {
        &self.arguments
    }
}

/// The error for a call of `name`, which is none of the `offered` tools.
pub(crate) fn not_offered<'a>(name: &str, offered: impl IntoIterator<Item = &'a str>) -> Error {
    let offered = offered.into_iter().collect::<Vec<_>>().join(", ");
    let name = printable(name, EXCERPT);
    let message = format!("there is no tool `{name}`; the tools offered are: {offered}");
    let issue = Issue::new(IssueCode::Label, Path::root(), None, &message).with_found(&name);
    Error::of_issues(ErrorKind::Invalid, vec![issue], 0)
}
