//! replyform with other clients. Each module is one function to copy: it drives a `Conversation`
//! with a client that the application already has.

pub mod with_async_openai;
pub mod with_rig;
