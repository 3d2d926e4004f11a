//! Choosing a model, and how to reach it.

mod build;
mod reaching;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use replyform_core::{Dialect, ModelSettings};
use serde_json::Value;

use crate::client::Settings;
use crate::http::{Access, Limits};
use crate::sender::Sender;
use crate::throttle::Throttle;
use crate::{Backend, Client, Effort, Mode, Provider, ScriptedModel};

/// The settings of a [`Client`], from [`Client::builder`].
///
/// ```
/// # use replyform_client::{Client, Mode, Provider};
/// # use std::time::Duration;
/// let client = Client::builder(Provider::Ollama, "qwen3:4b")
///     .mode(Mode::Prompt)
///     .deadline(Duration::from_secs(60))
///     .build()?;
/// # Ok::<(), replyform_core::AskError>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct ClientBuilder {
    model: ModelSettings,
    /// Whether the user named the dialect, which then also tells what the server is.
    is_dialect_given: bool,
    allow_missing_finish: bool,
    trace_text: bool,
    fallbacks: Vec<Client>,
    falls_back_on_doubt: bool,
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
        ClientBuilder {
            model: ModelSettings::new(provider, model),
            is_dialect_given: false,
            allow_missing_finish: false,
            trace_text: false,
            fallbacks: Vec::new(),
            falls_back_on_doubt: false,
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
        let settings = Self::builder(Provider::OpenAiChat, "scripted").mode(Mode::Prompt).model;
        let (backend, throttle) = (Arc::new(model.clone()), Throttle::NONE);
        let sender = Sender { backend, patience: None, throttle, recording: None };
        Self::assemble(Settings::new(settings), sender, Vec::new())
    }
}

impl ClientBuilder {
    /// How the schema reaches the model. The default is [`Mode::Native`], or [`Mode::Json`] for
    /// Groq, DeepSeek and Z.ai.
    pub fn mode(mut self, mode: Mode) -> Self {
        self.model.mode = mode;
        self
    }

    /// The form of schema that the server takes. The default is the provider's own, except that
    /// [`Provider::OpenAiChat`] on a loopback address gets [`Dialect::LlamaCpp`].
    pub fn dialect(mut self, dialect: Dialect) -> Self {
        (self.model.dialect, self.is_dialect_given) = (dialect, true);
        self
    }

    /// The most tokens that the model may write in one turn. The default is the provider's, and
    /// 21,000 for Anthropic, which requires a figure. Thinking counts toward it.
    pub fn max_tokens(mut self, tokens: u32) -> Self {
        self.model.max_tokens = Some(tokens);
        self
    }

    /// The sampling temperature. None is sent by default, and Anthropic's API takes none.
    pub fn temperature(mut self, temperature: f64) -> Self {
        self.model.temperature = Some(temperature);
        self
    }

    /// How much the model reasons before it answers. The default is the model's own.
    pub fn effort(mut self, effort: Effort) -> Self {
        self.model.effort = Some(effort);
        self
    }

    /// Whether to have the instructions, examples and history cached, on Anthropic and OpenRouter.
    /// It is off by default, since writing a cache costs more. Other providers cache unasked.
    pub fn cache(mut self, cache: bool) -> Self {
        self.model.cache = cache;
        self
    }

    /// Asks `other` when this model gives no answer: it is down, it refuses, none of its replies
    /// fits, or it cannot take the question. That a value is not stated, or an `Unable`, is an
    /// answer, and a mistake of yours, such as an example that does not fit, ends the asking too.
    /// Call this again to add more, which are asked in order.
    ///
    /// `other` starts afresh, with its own settings. [`Answer::model`](replyform_core::Answer::model)
    /// tells which one answered.
    ///
    /// ```
    /// # use replyform_client::{Client, Provider, ScriptedModel};
    /// # let (down, up) = (ScriptedModel::new(["?"; 4]), ScriptedModel::new([r#"{"value": 7}"#]));
    /// let local = Client::builder(Provider::Ollama, "qwen3:4b").script(&up).build()?;
    /// let client = Client::builder(Provider::Groq, "llama").script(&down).fallback(local).build()?;
    ///
    /// let answer = client.into_blocking()?.ask::<u8>("How many days has a week?")?;
    /// assert_eq!((answer.value(), answer.model()), (&7, Some("ollama/qwen3:4b")));
    /// # Ok::<(), replyform_core::AskError>(())
    /// ```
    pub fn fallback(mut self, other: Client) -> Self {
        self.fallbacks.extend(other.models().cloned());
        self
    }

    /// Whether an answer with a [doubtful](replyform_core::FieldDoubt::is_doubtful) field also goes
    /// to the [fallback](Self::fallback). If that fails, the doubtful answer stands. Every typed
    /// answer then has its [doubt](replyform_core::Answer::doubt). Off by default.
    pub fn fallback_on_doubt(mut self, wanted: bool) -> Self {
        self.falls_back_on_doubt = wanted;
        self
    }

    /// Sets a field of the request body, such as `seed` or `reasoning`. An object is merged with
    /// what the client puts there, and null removes the field.
    pub fn field(mut self, name: impl Into<String>, value: impl Into<Value>) -> Self {
        self.model.fields.insert(name.into(), value.into());
        self
    }

    /// Whether to ask for each token's [log-probability](replyform_core::Reply::logprobs), which
    /// informs doubt. It is off by default: many models refuse such a request, and Anthropic's
    /// give none.
    pub fn logprobs(mut self, wanted: bool) -> Self {
        self.model.logprobs = wanted;
        self
    }

    /// Whether to read a reply that has no finish reason, for a server that gives none. It is off
    /// by default, because [a cut may then go unseen](replyform_core::Reply::allow_missing_finish).
    pub fn allow_missing_finish(mut self, allow: bool) -> Self {
        self.allow_missing_finish = allow;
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
    ///
    /// A request that is made twice gets two replies, in their order. A failure to get a reply is
    /// not recorded. The file has one JSON object a line:
    ///
    /// | Key | Holds |
    /// |---|---|
    /// | `version` | 1 |
    /// | `model` | The model's name |
    /// | `asked` | The first 80 characters of the last message, for whoever reads the file |
    /// | `request` | A SHA-256 digest of the body, which is the same streamed or not |
    /// | `reply` | The [`Reply`](replyform_core::Reply): `text`, `finish` and whatever else it has |
    pub fn record(mut self, path: impl Into<PathBuf>) -> Self {
        self.file = Some(File::Record(path.into()));
        self
    }

    /// Gives only the replies that were [recorded](Self::record) at `path` with the same settings.
    /// No key is read and nothing is sent: any other request fails with [`Config`](replyform_core::AskErrorKind::Config).
    pub fn replay(mut self, path: impl Into<PathBuf>) -> Self {
        self.file = Some(File::Replay(path.into()));
        self
    }

    /// Whether `tracing` spans and events hold the text of messages and replies. Off by default.
    pub fn trace_text(mut self, trace_text: bool) -> Self {
        self.trace_text = trace_text;
        self
    }

    /// Lets `model` answer in place of the server. No key is read and nothing is sent, but the
    /// mode and dialect apply, so the script's replies must be in that dialect.
    pub fn script(mut self, model: &ScriptedModel) -> Self {
        self.source = Source::Script(model.clone());
        self
    }
}
