//! Choosing a model, and how to reach it.

use std::time::Duration;

use replyform_core::{AskError, AskErrorKind, Dialect};
use serde_json::{Map, Value};

use crate::client::Client;
use crate::http::{Access, Http, Key, Limits, Secret};
use crate::model::Model;
use crate::provider::Provider;
use crate::request::{Mode, Settings};
use crate::scripted::ScriptedModel;

/// The settings of a [`Client`], from [`Client::builder`].
///
/// ```
/// # use replyform_client::{Client, Mode, Provider};
/// # use std::time::Duration;
/// let client = Client::builder(Provider::OpenAiChat, "qwen3:4b")
///     .base_url("http://127.0.0.1:11434/v1")
///     .mode(Mode::Prompt)
///     .deadline(Duration::from_secs(60))
///     .build()?;
/// # Ok::<(), replyform_core::AskError>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct ClientBuilder {
    settings: Settings,
    dialect: Option<Dialect>,
    access: Access,
    limits: Limits,
    script: Option<ScriptedModel>,
    trace_text: bool,
}

impl Client {
    /// Starts a client for the model that `provider` calls `model`.
    pub fn builder(provider: Provider, model: impl Into<String>) -> ClientBuilder {
        let settings = Settings {
            provider,
            model: model.into(),
            mode: Mode::default(),
            dialect: provider.dialect(),
            max_tokens: None,
            temperature: None,
            extra: Map::new(),
        };
        let (access, limits) = Default::default();
        ClientBuilder { settings, dialect: None, access, limits, script: None, trace_text: false }
    }

    /// A client that asks `model`, in [`Mode::Prompt`], so that the script's replies are in no
    /// provider's dialect. [`ClientBuilder::script`] keeps a real client's settings instead.
    pub fn scripted(model: &ScriptedModel) -> Self {
        let settings = Self::builder(Provider::OpenAiChat, "scripted").mode(Mode::Prompt).settings;
        Self::assemble(settings, Model::Scripted(model.clone()), false)
    }
}

impl ClientBuilder {
    /// Another server that speaks the provider's API, given up to the version, as in
    /// `http://127.0.0.1:8080/v1`. It gets no key unless you call [`api_key`](Self::api_key) or
    /// [`api_key_env`](Self::api_key_env).
    pub fn base_url(mut self, url: impl Into<String>) -> Self {
        self.access.base_url = Some(Secret(url.into()));
        self
    }

    /// The key to send. By default the provider's own address gets the key in `OPENAI_API_KEY`,
    /// `ANTHROPIC_API_KEY`, or `GEMINI_API_KEY` and then `GOOGLE_API_KEY`.
    pub fn api_key(mut self, key: impl Into<String>) -> Self {
        self.access.key = Key::Given(Secret(key.into()));
        self
    }

    /// Sends the key in this environment variable, to a custom base URL too.
    pub fn api_key_env(mut self, variable: impl Into<String>) -> Self {
        self.access.key = Key::Variable(Secret(variable.into()));
        self
    }

    /// Sends a header with every request, in place of any of that name. Its value is kept out of
    /// `Debug` output and errors, as a key is.
    pub fn header(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.access.headers.push((name.into(), Secret(value.into())));
        self
    }

    /// How the schema reaches the model. The default is [`Mode::Native`].
    pub fn mode(mut self, mode: Mode) -> Self {
        self.settings.mode = mode;
        self
    }

    /// The form of schema that the server takes. The default is the provider's own, except that
    /// [`Provider::OpenAiChat`] on a loopback address gets [`Dialect::LlamaCpp`].
    pub fn dialect(mut self, dialect: Dialect) -> Self {
        self.dialect = Some(dialect);
        self
    }

    /// The most tokens that the model may write in one turn. The default is the provider's, and
    /// 8192 for Anthropic, which requires a figure.
    pub fn max_tokens(mut self, tokens: u32) -> Self {
        self.settings.max_tokens = Some(tokens);
        self
    }

    /// The sampling temperature. None is sent by default, and Anthropic's API rejects one.
    pub fn temperature(mut self, temperature: f64) -> Self {
        self.settings.temperature = Some(temperature);
        self
    }

    /// Sets a field of the request body, such as `seed` or `reasoning`. An object is merged with
    /// what the client puts there, and null removes the field.
    pub fn field(mut self, name: impl Into<String>, value: impl Into<Value>) -> Self {
        self.settings.extra.insert(name.into(), value.into());
        self
    }

    /// The longest wait for a response to begin, and then for each next piece of it. A reply that
    /// is not streamed begins only when the model has finished. The default is 5 minutes.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.limits.timeout = timeout;
        self
    }

    /// The time for one whole question, with all its turns, retries and waits. The default is
    /// 15 minutes.
    pub fn deadline(mut self, deadline: Duration) -> Self {
        self.limits.deadline = deadline;
        self
    }

    /// How often one request is sent again after a passing failure. These are not model turns.
    /// The default is 2.
    pub fn max_retries(mut self, retries: usize) -> Self {
        self.limits.max_retries = retries;
        self
    }

    /// The largest response body, in bytes. The default is 64 MiB, since a stream wraps every
    /// token in an event.
    pub fn max_response_bytes(mut self, bytes: usize) -> Self {
        self.limits.max_response_bytes = bytes;
        self
    }

    /// Whether `tracing` events hold the text of messages and replies. Off by default.
    pub fn trace_text(mut self, trace_text: bool) -> Self {
        self.trace_text = trace_text;
        self
    }

    /// Lets `model` answer in place of the server. No key is read and nothing is sent, but the
    /// mode and dialect apply, so the script's replies must be in that dialect.
    pub fn script(mut self, model: &ScriptedModel) -> Self {
        self.script = Some(model.clone());
        self
    }

    /// Makes the client. Nothing is sent yet.
    ///
    /// # Errors
    /// [`AskErrorKind::Config`] if a key is needed and not found, or a setting cannot be used.
    pub fn build(self) -> Result<Client, AskError> {
        let Self { mut settings, dialect, access, limits, script, trace_text } = self;
        let refuse = |message| Err(AskError::new(AskErrorKind::Config, message));
        if settings.model.trim().is_empty() {
            return refuse("the model's name is empty");
        }
        if settings.temperature.is_some_and(|it| !it.is_finite() || it < 0.0) {
            return refuse("the temperature must be a number from 0 up");
        }
        let address = access.address(settings.provider)?;
        if settings.provider == Provider::OpenAiChat && address.is_loopback() {
            settings.dialect = Dialect::LlamaCpp;
        }
        settings.dialect = dialect.unwrap_or(settings.dialect);
        let model = match script {
            Some(script) => Model::Scripted(script),
            None => Model::Http(Box::new(Http::new(address, &access, limits)?)),
        };
        Ok(Client::assemble(settings, model, trace_text))
    }
}
