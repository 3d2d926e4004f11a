//! Turning an answer in prose into JSON, with a way out for prose that holds no answer.

use crate::Error;

const NO_ANSWER: &str = "NO_ANSWER";

pub(super) const TASK: &str = "The user's message is a text. Restate the answer that it gives as \
                               JSON. Use only what the text states, and do not guess.";

/// A restatement under way.
#[derive(Debug)]
pub(super) struct Restatement {
    /// Why the text could not be read, which is the result if it holds no answer.
    pub(super) original: Error,
    text_has_marker: bool,
}

impl Restatement {
    pub(super) fn new(text: &str, original: Error) -> Self {
        Self { original, text_has_marker: text.contains(NO_ANSWER) }
    }

    pub(super) fn way_out() -> String {
        format!("If the text holds no such answer, reply with only {NO_ANSWER} instead.")
    }

    /// Models also put the marker in a field, where it would pass for a value. So it counts
    /// anywhere, unless the text itself supplied it.
    pub(super) fn is_declined_by(&self, reply: &str) -> bool {
        if self.text_has_marker {
            reply.trim_matches(|c: char| !c.is_alphanumeric()) == NO_ANSWER
        } else {
            reply.contains(NO_ANSWER)
        }
    }
}
