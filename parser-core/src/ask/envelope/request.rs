//! One turn's request.

use std::fmt;
use std::sync::Arc;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;

use super::BodyFormat;
use crate::{Envelope, EnvelopeReader, Message, Mode, ModelSettings, Reply};

/// What is escaped in one segment of a URL's path.
const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~').remove(b'@');

/// One request to a model. `Debug` leaves out the body, which holds the bytes of attachments.
#[derive(Clone, PartialEq)]
pub struct Request {
    pub(super) settings: Arc<ModelSettings>,
    pub(super) mode: Mode,
    pub(super) messages: Vec<Message>,
    pub(super) schema: Option<Value>,
    pub(super) tools: Vec<Value>,
    pub(super) body: Value,
    pub(super) streamed: bool,
    #[cfg(feature = "decisions")]
    pub(super) decisions: Option<Arc<super::decisions::Decisions>>,
}

impl Request {
    /// The model's name.
    pub fn model(&self) -> &str {
        &self.settings.model
    }

    /// How this request carries the schema. Plain text and restatements are [`Mode::Prompt`].
    pub fn mode(&self) -> Mode {
        self.mode
    }

    /// The instructions, the input, and any earlier replies with their feedback.
    pub fn messages(&self) -> &[Message] {
        &self.messages
    }

    /// The JSON Schema of the answer, in the dialect in use, if one type is asked for.
    pub fn schema(&self) -> Option<&Value> {
        self.schema.as_ref()
    }

    /// The [definitions](crate::Tools::definitions) of the tools that the model is offered. In
    /// [`Mode::Prompt`] there are none, since the instructions describe them.
    pub fn tools(&self) -> &[Value] {
        &self.tools
    }

    /// Whether the body asks for a stream.
    pub fn is_streamed(&self) -> bool {
        self.streamed
    }

    /// The JSON body, as it is sent to the provider.
    pub fn body(&self) -> &Value {
        &self.body
    }

    /// Where to post it, below the provider's base URL. It is escaped, and may have a query.
    pub fn path(&self) -> String {
        let host = self.settings.provider.host();
        if let Some(path) = host.decides_at {
            return path.to_owned();
        }
        match host.envelope {
            Envelope::OpenAiChat | Envelope::Ollama => "chat/completions".to_owned(),
            Envelope::OpenAiResponses => "responses".to_owned(),
            Envelope::Anthropic => "messages".to_owned(),
            Envelope::Gemini if self.streamed => {
                self.gemini_model() + ":streamGenerateContent?alt=sse"
            }
            Envelope::Gemini => self.gemini_model() + ":generateContent",
        }
    }

    /// A name can be a whole resource, as Vertex AI's `publishers/google/models/NAME` is.
    fn gemini_model(&self) -> String {
        let (model, escape) = (self.model(), |it| utf8_percent_encode(it, ESCAPED).to_string());
        let collections = ["models/", "tunedModels/", "publishers/", "projects/", "endpoints/"];
        let is_resource = collections.iter().any(|it| model.starts_with(it))
            && !model.split('/').any(|segment| matches!(segment, "." | ".."));
        match is_resource {
            true => model.split('/').map(escape).collect::<Vec<_>>().join("/"),
            false => format!("models/{}", escape(model)),
        }
    }

    /// A reader for the body of the response, whole or streamed.
    pub fn reader(&self) -> EnvelopeReader {
        #[cfg(feature = "decisions")]
        if let Some(decisions) = &self.decisions {
            return BodyFormat::Decisions(Arc::clone(decisions)).reader();
        }
        BodyFormat::Chat(self.settings.provider.host().envelope).reader()
    }

    /// Takes `reply` as the one to this request, before it goes to the conversation. Its reasoning
    /// and signatures are then never sent to another [signer](ModelSettings::signer).
    pub fn accept(&self, reply: Reply<'static>) -> Reply<'static> {
        reply.signed_by(&self.settings.signer)
    }
}

impl fmt::Debug for Request {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Request")
            .field("model", &self.model())
            .field("mode", &self.mode)
            .field("messages", &self.messages)
            .finish_non_exhaustive()
    }
}
