//! Asking a model until its reply gives a value. There is no I/O here: the caller sends the messages.

mod answer;
mod attachment;
mod conversation;
mod discarded;
pub(crate) mod envelope;
mod error;
pub(crate) mod example;
mod handover;
mod message;
mod patch;
mod question;
mod reader;
mod restate;
mod stored;
pub(crate) mod tools;

pub use answer::{Answer, Attempt};
pub use attachment::Attachment;
pub use conversation::Conversation;
pub use error::{AskError, AskErrorKind};
pub use message::{Message, Role, ToolResult};
pub use question::Question;
pub(crate) use reader::{Exchange, Fault, Reading, plain_text};
