//! Asking a model until its reply gives a value. There is no I/O here: the caller sends the messages.

mod answer;
mod conversation;
mod error;
mod message;
mod question;
mod restate;

pub use answer::{Answer, Attempt};
pub use conversation::Conversation;
pub use error::{AskError, AskErrorKind};
pub use message::{Message, Role};
pub use question::Question;
