//! One message to or from a model.

use serde::Serialize;

/// One message of a conversation. It serializes as `{"role", "content"}`, as chat APIs take it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Message {
    role: Role,
    content: String,
}

/// Who a [`Message`] is from. Every chat API has these three, so a match needs no wildcard.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// The instructions. There is at most one such message, and it comes first.
    System,
    /// The input, or feedback on a reply.
    User,
    /// An earlier reply of the model.
    Assistant,
}

impl Message {
    pub(super) fn new(role: Role, content: impl Into<String>) -> Self {
        Self { role, content: content.into() }
    }

    /// Who it is from.
    pub fn role(&self) -> Role {
        self.role
    }

    /// Its text.
    pub fn content(&self) -> &str {
        &self.content
    }
}
