//! Why a model stopped, in our words and in the providers'.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::Error;

/// Why a model stopped writing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Finish {
    /// It ended its answer.
    Complete,
    /// It was cut off, by a token limit or a dropped connection.
    Truncated,
    /// It declined to answer.
    Refused,
    /// The provider withheld the answer.
    Filtered,
    /// The provider failed, or gave a reason that is not known to mean complete.
    Error,
}

/// Reads our word for why a model stopped, or a provider's, such as `end_turn` or `length`. An
/// unknown word is an error, and is never taken for complete.
impl FromStr for Finish {
    type Err = Error;

    fn from_str(word: &str) -> Result<Self, Error> {
        const OURS: [&str; 5] = ["complete", "truncated", "refused", "filtered", "error"];
        match word.to_ascii_lowercase().as_str() {
            "complete" | "stop" | "end_turn" | "completed" | "tool_calls" | "tool_use" => {
                Ok(Self::Complete)
            }
            "eos" | "eos_token" | "stop_sequence" => Ok(Self::Complete),
            "truncated" => Ok(Self::Truncated),
            "refused" => Ok(Self::Refused),
            "filtered" => Ok(Self::Filtered),
            _ => cut_short(word).ok_or_else(|| Error::unknown(word, "a finish reason", OURS)),
        }
    }
}

/// The reasons known to mean that an answer was cut short. One list serves every format, because
/// gateways pass on the reasons of the provider behind them.
pub(crate) fn cut_short(reason: &str) -> Option<Finish> {
    Some(match reason.to_ascii_lowercase().as_str() {
        "length" | "model_length" | "repetition" | "max_tokens" | "max_output_tokens" => {
            Finish::Truncated
        }
        "model_context_window_exceeded" | "server_timeout" | "continuation" | "incomplete" => {
            Finish::Truncated
        }
        "refusal" => Finish::Refused,
        "content_filter" | "safety" | "recitation" | "language" | "blocklist" | "spii" => {
            Finish::Filtered
        }
        "prohibited_content" | "escalation" | "model_armor" | "sensitive" => Finish::Filtered,
        "image_safety" | "image_prohibited_content" | "image_recitation" => Finish::Filtered,
        "error" | "malformed_function_call" | "schema_enforcement_failed" | "pause_turn" => {
            Finish::Error
        }
        _ => return None,
    })
}
