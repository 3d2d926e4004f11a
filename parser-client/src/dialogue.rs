//! What the client needs of a conversation, with or without tools.

use std::ops::ControlFlow;

use replyform_core::{Answer, AskError, Conversation, Message, Reply, ToolConversation, Turn};
use serde::de::DeserializeOwned;

pub(crate) trait Dialogue: Sized {
    type Value;

    fn messages(&self) -> &[Message];

    /// Whether the schema or the tools go with the next turn. They do not with a restatement.
    fn is_constrained(&self) -> bool;

    fn wants_sample(&self) -> bool {
        false
    }

    fn sample(&mut self, _: Reply<'_>) {}

    fn reply(self, reply: Reply<'_>) -> ControlFlow<Result<Answer<Self::Value>, AskError>, Self>;

    fn fail(self, error: AskError) -> AskError;
}

impl<T: DeserializeOwned> Dialogue for Conversation<T> {
    type Value = T;

    fn messages(&self) -> &[Message] {
        self.messages()
    }

    fn is_constrained(&self) -> bool {
        self.constraint().is_some()
    }

    fn wants_sample(&self) -> bool {
        self.wants_sample()
    }

    fn sample(&mut self, reply: Reply<'_>) {
        self.sample(reply);
    }

    fn reply(self, reply: Reply<'_>) -> ControlFlow<Result<Answer<T>, AskError>, Self> {
        self.reply(reply)
    }

    fn fail(self, error: AskError) -> AskError {
        self.fail(error)
    }
}

impl<T> Dialogue for ToolConversation<T> {
    type Value = Turn<T>;

    fn messages(&self) -> &[Message] {
        self.messages()
    }

    fn is_constrained(&self) -> bool {
        true
    }

    fn reply(self, reply: Reply<'_>) -> ControlFlow<Result<Answer<Turn<T>>, AskError>, Self> {
        self.reply(reply)
    }

    fn fail(self, error: AskError) -> AskError {
        self.fail(error)
    }
}
