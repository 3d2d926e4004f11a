//! The APIs that the client speaks, and the facts about each.

use std::fmt;
use std::str::FromStr;

use replyform_core::{AskError, AskErrorKind, Dialect, Envelope};
use serde::{Deserialize, Serialize};

/// An API that the client speaks. It displays, parses and serializes as `openai-chat`,
/// `openai-responses`, `anthropic` or `gemini`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
#[non_exhaustive]
pub enum Provider {
    /// OpenAI Chat Completions. With a base URL it also serves Ollama, vLLM and llama.cpp.
    OpenAiChat,
    /// OpenAI Responses.
    OpenAiResponses,
    /// Anthropic Messages.
    Anthropic,
    /// Gemini `generateContent`.
    Gemini,
}

impl Provider {
    const ALL: [Self; 4] = [Self::OpenAiChat, Self::OpenAiResponses, Self::Anthropic, Self::Gemini];

    pub(crate) fn envelope(self) -> Envelope {
        match self {
            Self::OpenAiChat => Envelope::OpenAiChat,
            Self::OpenAiResponses => Envelope::OpenAiResponses,
            Self::Anthropic => Envelope::Anthropic,
            Self::Gemini => Envelope::Gemini,
        }
    }

    pub(crate) fn dialect(self) -> Dialect {
        match self {
            Self::OpenAiChat | Self::OpenAiResponses => Dialect::OpenAi,
            Self::Anthropic => Dialect::Anthropic,
            Self::Gemini => Dialect::Gemini,
        }
    }

    pub(crate) fn base_url(self) -> &'static str {
        match self {
            Self::OpenAiChat | Self::OpenAiResponses => "https://api.openai.com/v1",
            Self::Anthropic => "https://api.anthropic.com/v1",
            Self::Gemini => "https://generativelanguage.googleapis.com/v1beta",
        }
    }

    pub(crate) fn key_variables(self) -> &'static [&'static str] {
        match self {
            Self::OpenAiChat | Self::OpenAiResponses => &["OPENAI_API_KEY"],
            Self::Anthropic => &["ANTHROPIC_API_KEY"],
            Self::Gemini => &["GEMINI_API_KEY", "GOOGLE_API_KEY"],
        }
    }
}

impl fmt::Display for Provider {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.envelope().fmt(f)
    }
}

impl FromStr for Provider {
    type Err = AskError;

    fn from_str(name: &str) -> Result<Self, AskError> {
        Self::ALL.into_iter().find(|provider| provider.to_string() == name).ok_or_else(|| {
            let known = Self::ALL.map(String::from).join(", ");
            let message = format!(
                "unknown provider `{name}`; use one of {known} \
                 (openai-chat with a base URL serves Ollama, vLLM and llama.cpp)"
            );
            AskError::new(AskErrorKind::Config, message)
        })
    }
}

impl TryFrom<String> for Provider {
    type Error = AskError;

    fn try_from(name: String) -> Result<Self, AskError> {
        name.parse()
    }
}

impl From<Provider> for String {
    fn from(provider: Provider) -> Self {
        provider.to_string()
    }
}
