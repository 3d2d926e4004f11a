//! What decides a request's body, apart from the conversation.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Dialect, Error, Provider};

/// How the schema reaches the model. The instructions describe it in every mode.
/// It serializes as `native`, `tool`, `prompt` or `json`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Mode {
    /// As the provider's structured output format.
    #[default]
    Native,
    /// As the input of a tool that the model must call.
    Tool,
    /// In the instructions only, which works with any model and any schema.
    Prompt,
    /// In the instructions, with the provider's JSON mode (`json_object`) on, for a server that
    /// takes no schema. Anthropic has no such mode.
    Json,
}

/// How much a model reasons before it answers. Not every model takes every level.
/// It serializes as `none`, `low`, `medium` or `high`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Effort {
    /// It answers at once.
    None,
    /// It reasons briefly.
    Low,
    /// It reasons for longer.
    Medium,
    /// It reasons at length.
    High,
}

/// A model and how to ask it. It writes whole requests for any HTTP client, and does no I/O.
///
/// ```
/// # use replyform_core::{ModelSettings, Parser, Provider};
/// let mut settings = ModelSettings::new(Provider::Mistral, "mistral-small-latest");
/// settings.max_tokens = Some(200);
///
/// let (conversation, writer) = settings.open(&Parser::<Vec<u32>>::new(), "List three primes.")?;
/// let request = writer.request(&conversation, false)?;
/// assert_eq!(request.path(), "chat/completions");
/// assert_eq!(request.body()["max_tokens"], 200);
/// # Ok::<(), replyform_core::AskError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ModelSettings {
    /// Whose form of request is written.
    pub provider: Provider,
    /// The provider's name for the model.
    pub model: String,
    /// How the schema reaches the model.
    pub mode: Mode,
    /// The form of schema that the server takes.
    pub dialect: Dialect,
    /// The most tokens that the model may write in one turn.
    pub max_tokens: Option<u32>,
    /// The sampling temperature.
    pub temperature: Option<f64>,
    /// How much the model reasons.
    pub effort: Option<Effort>,
    /// Whether to mark what precedes the last message for caching, where a provider needs a mark.
    pub cache: bool,
    /// Whether to ask for each token's log-probability.
    pub logprobs: bool,
    /// Further fields of the body. An object is merged with what is there, and null removes it.
    pub fields: Map<String, Value>,
    /// Tells this model from all others, on any server. Reasoning and signatures in a history go
    /// back only under the name that they [were read](crate::Request::accept) under.
    pub signer: String,
}

impl ModelSettings {
    /// The provider's defaults for `model`.
    pub fn new(provider: Provider, model: impl Into<String>) -> Self {
        let (host, model) = (provider.host(), model.into());
        Self {
            provider,
            signer: format!("{provider}/{model}"),
            model,
            mode: host.mode,
            dialect: host.dialect,
            max_tokens: None,
            temperature: None,
            effort: None,
            cache: false,
            logprobs: false,
            fields: Map::new(),
        }
    }

    /// Finds a setting with which no request can succeed. Opening a conversation does this too.
    ///
    /// # Errors
    /// [`ErrorKind::Input`](crate::ErrorKind::Input), with the setting's name.
    pub fn check(&self) -> Result<(), Error> {
        Err(Error::input(if self.model.trim().is_empty() {
            "the model's name is empty"
        } else if self.temperature.is_some_and(|it| !it.is_finite() || it < 0.0) {
            "the temperature must be a number from 0 up"
        } else if self.mode == Mode::Json && self.provider == Provider::Anthropic {
            "anthropic has no JSON mode; use the native or the prompt mode"
        } else {
            return Ok(());
        }))
    }
}
