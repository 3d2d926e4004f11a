//! Typed answers from language models.

pub use replyform_core::*;
