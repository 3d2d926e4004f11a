//! Failures that a provider reports as its own, though it was the model that missed the schema.

use crate::{Error, ErrorKind, Reply};

/// Anthropic's and Gemini's.
const FINISH_REASONS: &[&str] = &[
    "schema_enforcement_failed",
    "malformed_function_call",
    "malformed_response",
    "unexpected_tool_call",
];
/// Groq's, for a call and for native output.
const ERROR_CODES: &[&str] = &["tool_use_failed", "json_validate_failed"];

/// A reply that the provider threw away. No value is ever taken from it.
pub(super) struct Discarded {
    pub(super) error: Error,
    /// What the model wrote, where it may be shown that again.
    pub(super) text: Option<String>,
}

impl Discarded {
    pub(super) fn of(reply: &Reply<'_>) -> Option<Self> {
        let failure = reply.provider_failure()?;
        let is_among = |key: &str, names: &[&str]| {
            failure[key].as_str().is_some_and(|it| names.contains(&&*it.to_ascii_lowercase()))
        };
        (is_among("finish_reason", FINISH_REASONS) || is_among("code", ERROR_CODES)).then(|| {
            let words = reply.finish_detail().unwrap_or("it does not follow the schema");
            let message = format!("the provider discarded the reply: {words}");
            let error = Error::new(ErrorKind::Malformed, message);
            Self { error, text: failure["failed_generation"].as_str().map(str::to_owned) }
        })
    }
}
