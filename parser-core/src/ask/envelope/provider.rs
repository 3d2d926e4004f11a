//! The providers that can be named.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::hosts::{self, Host};
use crate::{AskError, AskErrorKind, Envelope};

/// Who serves a model: an API, its usual address and key, and what its requests may hold.
///
/// It displays, parses and serializes as the name that each variant gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
#[non_exhaustive]
pub enum Provider {
    /// `openai-chat`: OpenAI Chat Completions, or with a base URL any server that copies it.
    OpenAiChat,
    /// `openai-responses`: OpenAI Responses.
    OpenAiResponses,
    /// `anthropic`: Anthropic Messages.
    Anthropic,
    /// `gemini`: Gemini `generateContent`.
    Gemini,
    /// `azure`: Azure OpenAI's v1 API. The model's name is that of your deployment.
    Azure,
    /// `openrouter`
    OpenRouter,
    /// `groq`
    Groq,
    /// `deepseek`
    DeepSeek,
    /// `mistral`
    Mistral,
    /// `together`
    Together,
    /// `zai`: Z.ai.
    Zai,
    /// `ollama`: Ollama's `/v1`.
    Ollama,
    /// `vllm`
    Vllm,
    /// `llamacpp`: llama.cpp's server.
    LlamaCpp,
    /// `systemone`: TypeSafe's decision model Jev, or with a base URL any server of System One.
    #[cfg(feature = "decisions")]
    SystemOne,
    /// `openai-decisions`: OpenAI's decision models.
    #[cfg(feature = "decisions")]
    OpenAiDecisions,
}

impl Provider {
    /// Every provider of this build.
    pub fn all() -> impl Iterator<Item = Self> {
        hosts::ALL.iter().map(|host| host.provider)
    }

    /// The format of its bodies. A decision model has none, since its response can be read only
    /// [with its request](crate::Request::reader).
    pub fn envelope(self) -> Option<Envelope> {
        self.host().decides_at.is_none().then_some(self.host().envelope)
    }

    /// Its own address, up to the version. Azure has one for each customer, and so none here.
    pub fn base_url(self) -> Option<&'static str> {
        self.host().base_url
    }

    /// The environment variables that usually hold its key, in order. A local server has none.
    pub fn key_variables(self) -> &'static [&'static str] {
        self.host().key_variables
    }

    pub(super) fn host(self) -> &'static Host {
        &hosts::ALL[self as usize]
    }
}

impl fmt::Display for Provider {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.host().name)
    }
}

impl FromStr for Provider {
    type Err = AskError;

    fn from_str(name: &str) -> Result<Self, AskError> {
        Self::all().find(|provider| provider.host().name == name).ok_or_else(|| {
            let known = Vec::from_iter(Self::all().map(String::from)).join(", ");
            let message = format!("unknown provider `{name}`; use one of {known}");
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
