//! Providers' bodies: requests written from a conversation, and responses read into a [`Reply`].
//!
//! To write, `writer` opens a conversation under some `settings`, and `body` joins its `messages`
//! and `formats` as the provider's row in `hosts` spells them.
//!
//! To read, `frames` cuts bytes into JSON documents, one module for each API adds a document to the
//! `builder`, which decides how the reply ended.

mod anthropic;
mod arguments;
mod body;
mod builder;
mod calls;
mod chat;
#[cfg(feature = "decisions")]
mod decisions;
mod entries;
mod event;
mod formats;
mod frames;
mod gemini;
mod heading;
mod hosts;
mod logprobs;
mod messages;
mod ollama;
mod provider;
mod request;
mod responses;
mod settings;
mod writer;

use std::fmt;
use std::str::FromStr;

use crate::base::text::{EXCERPT, printable};
use crate::{Error, ErrorKind, Reply, Usage};
use builder::ReplyBuilder;
pub use event::ReplyEvent;
pub(crate) use formats::{is_strict, wire_name};
use frames::{Fault, Frames};
pub use provider::Provider;
pub use request::Request;
pub use settings::{Effort, Mode, ModelSettings};
pub use writer::RequestWriter;

/// The wire format of a provider's API. It displays and parses as `openai-chat`,
/// `openai-responses`, `anthropic`, `gemini` or `ollama`.
///
/// ```
/// # use replyform_core::{Envelope, Finish};
/// let body = r#"{"choices": [{"message": {"content": "{\"a\": 1}"}, "finish_reason": "length"}]}"#;
/// let reply = Envelope::OpenAiChat.read(body)?;
/// assert_eq!(reply.text(), r#"{"a": 1}"#);
/// assert_eq!(reply.finish_reason(), Some(Finish::Truncated));
/// # Ok::<(), replyform_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Envelope {
    /// OpenAI Chat Completions, and the servers that copy it.
    OpenAiChat,
    /// OpenAI Responses.
    OpenAiResponses,
    /// Anthropic Messages.
    Anthropic,
    /// Gemini `generateContent`.
    Gemini,
    /// Ollama's own `/api/chat`.
    Ollama,
}

impl Envelope {
    const ALL: [Self; 5] =
        [Self::OpenAiChat, Self::OpenAiResponses, Self::Anthropic, Self::Gemini, Self::Ollama];

    /// Reads a response body, whole or streamed, into its answer, finish state and usage.
    ///
    /// The answer is the tool arguments if the model called a tool (several calls give one line
    /// each, and [`Reply::tool_calls`] has them apart), and otherwise its text, without what the
    /// provider marks as reasoning or commentary.
    ///
    /// | The body has | The reply parses to |
    /// |---|---|
    /// | A refusal or a filter | [`ErrorKind::Refused`] |
    /// | A token limit, or no end marker | [`ErrorKind::Truncated`] |
    /// | An error anywhere, or an unknown or absent finish reason | [`ErrorKind::Provider`] |
    ///
    /// # Errors
    /// [`ErrorKind::Input`] if the body is not in this format.
    pub fn read(self, body: impl AsRef<[u8]>) -> Result<Reply<'static>, Error> {
        let mut reader = self.reader();
        reader.push(body);
        reader.finish()
    }

    /// A reader for a body that arrives in pieces.
    pub fn reader(self) -> EnvelopeReader {
        BodyFormat::Chat(self).reader()
    }

    fn name(self) -> &'static str {
        match self {
            Self::OpenAiChat => "openai-chat",
            Self::OpenAiResponses => "openai-responses",
            Self::Anthropic => "anthropic",
            Self::Gemini => "gemini",
            Self::Ollama => "ollama",
        }
    }

    fn add(self, document: &str, reply: &mut ReplyBuilder) -> serde_json::Result<()> {
        if document.trim() == "[DONE]" {
            reply.ended |= self == Self::OpenAiChat;
            return Ok(());
        }
        heading::add(document, reply)?;
        match self {
            Self::OpenAiChat => chat::add(document, reply),
            Self::OpenAiResponses => responses::add(document, reply),
            Self::Anthropic => anthropic::add(document, reply),
            Self::Gemini => gemini::add(document, reply),
            Self::Ollama => ollama::add(document, reply),
        }
    }
}

impl fmt::Display for Envelope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Envelope {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Self::ALL.into_iter().find(|envelope| envelope.name() == name).ok_or_else(|| {
            let (name, known) = (printable(name, EXCERPT), Self::ALL.map(Self::name).join(", "));
            Error::new(ErrorKind::Input, format!("unknown envelope `{name}`; use one of {known}"))
        })
    }
}

/// What a response body is read as.
#[derive(Debug)]
enum BodyFormat {
    Chat(Envelope),
    #[cfg(feature = "decisions")]
    Decisions(std::sync::Arc<decisions::Decisions>),
}

impl BodyFormat {
    fn reader(self) -> EnvelopeReader {
        let (frames, reply) = (Frames::default(), ReplyBuilder::default());
        EnvelopeReader { format: self, frames, reply, fault: None }
    }

    fn name(&self) -> &'static str {
        match self {
            Self::Chat(envelope) => envelope.name(),
            #[cfg(feature = "decisions")]
            Self::Decisions(_) => "a decision model",
        }
    }

    fn add(&self, document: &str, reply: &mut ReplyBuilder) -> serde_json::Result<()> {
        match self {
            Self::Chat(envelope) => envelope.add(document, reply),
            #[cfg(feature = "decisions")]
            Self::Decisions(asked) => {
                heading::add(document, reply).and_then(|()| asked.add(document, reply))
            }
        }
    }
}

/// Reads a response body as it arrives. It keeps the answer, so the caller bounds the body's size.
///
/// ```
/// # use replyform_core::{Envelope, Finish, ReplyEvent};
/// let mut reader = Envelope::Ollama.reader();
/// let delta = reader.push("{\"message\": {\"content\": \"[1,\"}, \"done\": false}\n");
/// assert_eq!(delta.events(), [ReplyEvent::Text { text: "[1,".into() }]);
/// reader.push(r#"{"message": {"content": "2]"}, "done": true, "done_reason": "stop"}"#);
/// let reply = reader.finish()?;
/// assert_eq!((reply.text(), reply.finish_reason()), ("[1,2]", Some(Finish::Complete)));
/// # Ok::<(), replyform_core::Error>(())
/// ```
#[derive(Debug)]
pub struct EnvelopeReader {
    format: BodyFormat,
    frames: Frames,
    reply: ReplyBuilder,
    fault: Option<Fault>,
}

/// What one piece of a body added to the answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Delta<'a> {
    events: &'a [ReplyEvent],
    usage: Option<Usage>,
}

impl<'a> Delta<'a> {
    /// The tokens that the body has told of so far. Some APIs tell them only at the end.
    pub fn usage(&self) -> Option<Usage> {
        self.usage
    }

    /// All that the piece added, with the prose and each tool call apart.
    pub fn events(&self) -> &'a [ReplyEvent] {
        self.events
    }
}

impl EnvelopeReader {
    /// Takes the next bytes, which may be cut anywhere. Since a part of the answer may show only
    /// at the end, use deltas for display and [`finish`](Self::finish) for the result.
    pub fn push(&mut self, bytes: impl AsRef<[u8]>) -> Delta<'_> {
        self.reply.events.clear();
        if self.fault.is_none() {
            let mut add = |document: &str| self.format.add(document, &mut self.reply);
            self.fault = self.frames.push(bytes.as_ref(), &mut add).err();
        }
        Delta { events: &self.reply.events, usage: self.reply.usage }
    }

    /// Ends the body and gives what [`Envelope::read`] would.
    ///
    /// # Errors
    /// [`ErrorKind::Input`] if the body is not in this format.
    pub fn finish(self) -> Result<Reply<'static>, Error> {
        let Self { format, frames, mut reply, fault, .. } = self;
        let envelope = format.name();
        let fault =
            fault.or_else(|| frames.end(&mut |document| format.add(document, &mut reply)).err());
        let cause = match fault {
            // The provider's own account of a failure says more than a fault that follows it.
            _ if reply.has_failed() => return Ok(reply.into_reply(envelope)),
            Some(Fault::Cut) => {
                reply.ended = false;
                return Ok(reply.into_reply(envelope));
            }
            None if reply.recognised => return Ok(reply.into_reply(envelope)),
            None => "it has none of that format's fields".to_owned(),
            Some(Fault::Unreadable(cause)) => cause,
        };
        Err(Error::new(ErrorKind::Input, format!("not a response body of {envelope}: {cause}")))
    }
}
