//! The `Structured` derive. Use it through the `replyform` crate.
