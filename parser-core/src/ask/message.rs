//! One message to or from a model.

use serde::{Deserialize, Serialize};

use super::Attachment;
use crate::outcome::reply::Original;
use crate::{Reply, ToolCall};

/// One message of a conversation. A `&str`, `&String` or `String` converts as the user's, and a
/// `&Reply` as the model's, with its calls and its signed reasoning.
///
/// It serializes with all but the contents of its attachments, which [`saved`](Self::saved) adds,
/// and deserializes again. One that is only text is `{"role", "content"}`, as chat APIs take it. To
/// send any other, use [`Envelope::messages`](crate::Envelope::messages).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Message {
    pub(super) role: Role,
    pub(super) content: String,
    pub(super) attachments: Vec<Attachment>,
    pub(crate) tool_calls: Vec<ToolCall>,
    pub(super) tool_results: Vec<ToolResult>,
    pub(crate) original: Option<Original>,
}

/// Who a [`Message`] is from. Every chat API has these three, so a match needs no wildcard.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// The instructions. There is at most one such message, and it comes first.
    System,
    /// The input, feedback on a reply, or the results of tools.
    User,
    /// An earlier reply of the model.
    Assistant,
}

/// What a tool gave, in the user's [`Message`] that follows its call.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ToolResult {
    name: String,
    id: Option<String>,
    content: String,
    is_error: bool,
}

impl Message {
    pub(super) fn new(role: Role, content: impl Into<String>) -> Self {
        let (attachments, tool_calls, tool_results, original) = Default::default();
        Self { role, content: content.into(), attachments, tool_calls, tool_results, original }
    }

    /// What the user said, for a [history](crate::Question::history).
    pub fn user(text: impl Into<String>) -> Self {
        Self::new(Role::User, text)
    }

    /// What the model said, for a [history](crate::Question::history).
    pub fn assistant(text: impl Into<String>) -> Self {
        Self::new(Role::Assistant, text)
    }

    /// Adds an image or a PDF to a user's message.
    #[must_use]
    pub fn attach(mut self, attachment: Attachment) -> Self {
        self.attachments.push(attachment);
        self
    }

    /// The answer to this message's calls: one result for each, in their order.
    pub(crate) fn answered(&self, results: impl Iterator<Item = Result<String, String>>) -> Self {
        let result = |(call, result): (&ToolCall, Result<String, String>)| {
            let (name, id, is_error) = (call.name.clone(), call.id.clone(), result.is_err());
            ToolResult { name, id, is_error, content: result.unwrap_or_else(|error| error) }
        };
        let tool_results = self.tool_calls.iter().zip(results).map(result).collect();
        Self { tool_results, ..Self::user("") }
    }

    /// Who it is from.
    pub fn role(&self) -> Role {
        self.role
    }

    /// Its text.
    pub fn content(&self) -> &str {
        &self.content
    }

    /// Its images and PDFs.
    pub fn attachments(&self) -> &[Attachment] {
        &self.attachments
    }

    /// The calls that the model made in it.
    pub fn tool_calls(&self) -> &[ToolCall] {
        &self.tool_calls
    }

    /// The results of the calls in the message before it, in their order.
    pub fn tool_results(&self) -> &[ToolResult] {
        &self.tool_results
    }

    pub(crate) fn is_only_text(&self) -> bool {
        self.attachments.is_empty() && self.tool_calls.is_empty() && self.tool_results.is_empty()
    }
}

impl From<&Reply<'_>> for Message {
    fn from(reply: &Reply<'_>) -> Self {
        let tool_calls = reply.tool_calls().to_vec();
        // Providers reject a message with nothing in it.
        let is_blank = tool_calls.is_empty() && reply.prose().trim().is_empty();
        let text = if is_blank { "(no reply)" } else { reply.prose() };
        let original = reply.original().filter(|it| !is_blank && !it.is_empty()).cloned();
        Self { tool_calls, original, ..Self::assistant(text) }
    }
}

impl From<&str> for Message {
    fn from(text: &str) -> Self {
        Self::user(text)
    }
}

impl From<&String> for Message {
    fn from(text: &String) -> Self {
        Self::user(text)
    }
}

impl From<String> for Message {
    fn from(text: String) -> Self {
        Self::user(text)
    }
}

impl ToolResult {
    /// The name of the tool, as the model called it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The provider's id for the call, if it gave one.
    pub fn id(&self) -> Option<&str> {
        self.id.as_deref()
    }

    /// The tool's output, or why there is none.
    pub fn content(&self) -> &str {
        &self.content
    }

    /// Whether the tool failed, or was not run.
    pub fn is_error(&self) -> bool {
        self.is_error
    }

    /// For an API that has no field to mark a failure.
    pub(crate) fn as_text(&self) -> String {
        format!("{}{}", if self.is_error { "Error: " } else { "" }, self.content)
    }
}
