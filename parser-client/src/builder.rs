//! Choosing a model, and how to reach it.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use replyform_core::{AskError, AskErrorKind, Dialect};
use serde_json::{Map, Value};

use crate::http::{Access, Http, Key, Limits, Secret};
use crate::recording::{Miss, Recording};
use crate::request::Settings;
use crate::sender::{Patience, Sender};
use crate::throttle::Throttle;
use crate::{Backend, Client, Mode, Provider, ScriptedModel};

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
    access: Access,
    limits: Limits,
    deadline: Duration,
    max_retries: usize,
    max_concurrent_requests: Option<usize>,
    requests_per_minute: Option<u32>,
    source: Source,
    file: Option<File>,
}

/// Where replies come from.
#[derive(Clone, Debug)]
enum Source {
    Http,
    Script(ScriptedModel),
    Backend(Arc<dyn Backend>),
}

#[derive(Clone, Debug)]
enum File {
    Record(PathBuf),
    Replay(PathBuf),
}

impl Client {
    /// Starts a client for the model that `provider` calls `model`.
    pub fn builder(provider: Provider, model: impl Into<String>) -> ClientBuilder {
        let settings = Settings {
            provider,
            model: model.into(),
            server: String::new(),
            mode: Mode::default(),
            dialect: provider.dialect(),
            is_dialect_given: false,
            max_tokens: None,
            temperature: None,
            extra: Map::new(),
            allow_missing_finish: false,
            logprobs: false,
            trace_text: false,
        };
        ClientBuilder {
            settings,
            access: Access::default(),
            limits: Limits::default(),
            deadline: Duration::from_secs(15 * 60),
            max_retries: 2,
            max_concurrent_requests: None,
            requests_per_minute: None,
            source: Source::Http,
            file: None,
        }
    }

    /// A client that asks `model`, in [`Mode::Prompt`], so that the script's replies are in no
    /// provider's dialect. [`ClientBuilder::script`] keeps a real client's settings instead.
    pub fn scripted(model: &ScriptedModel) -> Self {
        let settings = Self::builder(Provider::OpenAiChat, "scripted").mode(Mode::Prompt).settings;
        let (backend, throttle) = (Arc::new(model.clone()), Throttle::NONE);
        Self::assemble(settings, Sender { backend, patience: None, throttle, recording: None })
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
        (self.settings.dialect, self.settings.is_dialect_given) = (dialect, true);
        self
    }

    /// The most tokens that the model may write in one turn. The default is the provider's, and
    /// 21,000 for Anthropic, which requires a figure. Thinking counts toward it.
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
        self.deadline = deadline;
        self
    }

    /// How often one request is sent again after a passing failure. These are not model turns.
    /// The default is 2.
    pub fn max_retries(mut self, retries: usize) -> Self {
        self.max_retries = retries;
        self
    }

    /// The most requests under way at once, over all clones of the client. The others wait in turn,
    /// which does not count toward their deadline. There is no limit by default.
    pub fn max_concurrent_requests(mut self, requests: usize) -> Self {
        self.max_concurrent_requests = Some(requests);
        self
    }

    /// The most requests a minute, retries included, over all clones of the client. They start
    /// evenly spaced, and waiting does not count toward a deadline. There is no limit by default.
    pub fn requests_per_minute(mut self, requests: u32) -> Self {
        self.requests_per_minute = Some(requests);
        self
    }

    /// Whether to ask for each token's [log-probability](replyform_core::Reply::logprobs), which
    /// informs doubt. It is off by default: many models refuse such a request, and Anthropic's
    /// give none.
    pub fn logprobs(mut self, wanted: bool) -> Self {
        self.settings.logprobs = wanted;
        self
    }

    /// Whether to read a reply that has no finish reason, for a server that gives none. It is off
    /// by default, because [a cut may then go unseen](replyform_core::Reply::allow_missing_finish).
    pub fn allow_missing_finish(mut self, allow: bool) -> Self {
        self.settings.allow_missing_finish = allow;
        self
    }

    /// Sends requests through your own client, with its proxy, certificates and pool. Its redirect
    /// policy applies too: turn redirects off, or one could carry the prompt and a key elsewhere.
    pub fn http_client(mut self, client: reqwest::Client) -> Self {
        self.access.client = Some(Secret(client));
        self
    }

    /// Lets `backend` answer in place of a server. No key is read. The provider only decides the
    /// default dialect and the form of [`Request::body`](crate::Request::body).
    pub fn backend(mut self, backend: impl Backend) -> Self {
        self.source = Source::Backend(Arc::new(backend));
        self
    }

    /// Gives the replies that the file at `path` holds, and asks the model for any other and adds
    /// it. The file holds no key, header or attachment. Delete it to record anew.
    pub fn record(mut self, path: impl Into<PathBuf>) -> Self {
        self.file = Some(File::Record(path.into()));
        self
    }

    /// Gives only the replies that were [recorded](Self::record) at `path` with the same settings.
    /// No key is read and nothing is sent: any other request fails with [`AskErrorKind::Config`].
    pub fn replay(mut self, path: impl Into<PathBuf>) -> Self {
        self.file = Some(File::Replay(path.into()));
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
        self.settings.trace_text = trace_text;
        self
    }

    /// Lets `model` answer in place of the server. No key is read and nothing is sent, but the
    /// mode and dialect apply, so the script's replies must be in that dialect.
    pub fn script(mut self, model: &ScriptedModel) -> Self {
        self.source = Source::Script(model.clone());
        self
    }

    /// Makes the client. Nothing is sent yet.
    ///
    /// # Errors
    /// [`AskErrorKind::Config`] if a key is needed and not found, or a setting or a recording
    /// cannot be used.
    pub fn build(self) -> Result<Client, AskError> {
        let Self { mut settings, access, limits, deadline, max_retries, .. } = self;
        let refuse = |message| Err(AskError::new(AskErrorKind::Config, message));
        if settings.model.trim().is_empty() {
            return refuse("the model's name is empty");
        }
        if settings.temperature.is_some_and(|it| !it.is_finite() || it < 0.0) {
            return refuse("the temperature must be a number from 0 up");
        }
        if settings.mode == Mode::Json && settings.provider == Provider::Anthropic {
            return refuse("anthropic has no JSON mode; use the native or the prompt mode");
        }
        let throttle = Throttle::new(self.max_concurrent_requests, self.requests_per_minute)?;
        let address = access.address(settings.provider)?;
        settings.server = address.without_query();
        let is_local = settings.provider == Provider::OpenAiChat && address.is_loopback();
        if is_local && !settings.is_dialect_given {
            settings.dialect = Dialect::LlamaCpp;
        }
        let patience = |peer: String| Some(Patience { peer, deadline, max_retries });
        let (patience, backend): (_, Arc<dyn Backend>) = match (&self.file, self.source) {
            (Some(File::Replay(path)), _) => (None, Arc::new(Miss(path.clone()))),
            (_, Source::Script(script)) => (None, Arc::new(script)),
            (_, Source::Backend(backend)) => (patience("the backend".to_owned()), backend),
            (_, Source::Http) => {
                (patience(address.to_string()), Arc::new(Http::new(address, &access, limits)?))
            }
        };
        let recording = self.file.map(|file| match file {
            File::Record(path) => Recording::for_recording(&path),
            File::Replay(path) => Recording::for_replay(&path),
        });
        let recording = recording.transpose()?;
        Ok(Client::assemble(settings, Sender { backend, patience, throttle, recording }))
    }
}
