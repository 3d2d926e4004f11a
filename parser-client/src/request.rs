//! One turn's request, and its body in each API.

use std::fmt;

use replyform_core::{
    AskError, AskErrorKind, Attachment, Conversation, Dialect, Message, Parser, Tools,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::Provider;

/// Anthropic requires a cap, and thinking counts toward it. Above 21,333 it wants streaming.
const ANTHROPIC_MAX_TOKENS: u32 = 21_000;
/// How many rivals of each token are asked for.
const TOP_LOGPROBS: u32 = 10;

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

/// What decides a request's body, apart from the conversation.
#[derive(Clone, Debug)]
pub(crate) struct Settings {
    pub(crate) provider: Provider,
    pub(crate) model: String,
    /// Tells one server's kept results from another's.
    pub(crate) server: String,
    pub(crate) mode: Mode,
    pub(crate) dialect: Dialect,
    /// Whether the user named the dialect, which then also tells what the server is.
    pub(crate) is_dialect_given: bool,
    pub(crate) max_tokens: Option<u32>,
    pub(crate) temperature: Option<f64>,
    pub(crate) extra: Map<String, Value>,
    pub(crate) allow_missing_finish: bool,
    pub(crate) logprobs: bool,
    pub(crate) trace_text: bool,
}

/// How a question's schema or tools go into each of its requests.
pub(crate) struct Format {
    mode: Mode,
    fields: Map<String, Value>,
    schema: Option<Value>,
    tools: Vec<Value>,
}

impl Format {
    pub(crate) fn none() -> Self {
        Self { mode: Mode::Prompt, fields: Map::new(), schema: None, tools: Vec::new() }
    }

    /// Also gives the parser that reads the replies.
    pub(crate) fn for_parser<T: DeserializeOwned>(
        settings: &Settings,
        parser: &Parser<T>,
    ) -> Result<(Parser<T>, Self), AskError> {
        let (mode, envelope) = (settings.mode, settings.provider.envelope());
        let parser = match mode {
            Mode::Native | Mode::Tool => parser.dialect(settings.dialect)?,
            // JSON mode gives an object. A dialect wraps any other root, and this one refuses least.
            Mode::Json if parser.schema()["type"] != "object" => {
                parser.dialect(Dialect::LlamaCpp)?
            }
            Mode::Json | Mode::Prompt => parser.clone(),
        };
        let fields = match mode {
            Mode::Native => envelope.output_format(&parser),
            Mode::Tool => envelope.tool_call(&parser),
            Mode::Json => json_mode(settings.provider),
            Mode::Prompt => Map::new(),
        };
        let schema = Some(parser.schema().clone());
        Ok((parser, Self { mode, fields, schema, tools: Vec::new() }))
    }

    /// Also gives the set that reads the replies.
    pub(crate) fn for_tools<T>(settings: &Settings, tools: &Tools<T>) -> (Tools<T>, Self) {
        if settings.mode == Mode::Prompt {
            return (tools.in_prompt(), Self::none());
        }
        let tools = tools.dialect(settings.dialect);
        let fields = settings.provider.envelope().tools(&tools);
        let format = Self { mode: Mode::Tool, fields, schema: None, tools: tools.definitions() };
        (tools, format)
    }
}

fn json_mode(provider: Provider) -> Map<String, Value> {
    let (key, value) = match provider {
        Provider::OpenAiResponses => ("text", json!({"format": {"type": "json_object"}})),
        Provider::Gemini => ("generationConfig", json!({"responseMimeType": "application/json"})),
        Provider::OpenAiChat | Provider::Anthropic => {
            ("response_format", json!({"type": "json_object"}))
        }
    };
    Map::from_iter([(key.to_owned(), value)])
}

fn logprobs(provider: Provider) -> Value {
    match provider {
        Provider::OpenAiChat => json!({"logprobs": true, "top_logprobs": TOP_LOGPROBS}),
        Provider::OpenAiResponses => {
            json!({"include": ["message.output_text.logprobs"], "top_logprobs": TOP_LOGPROBS})
        }
        Provider::Gemini => {
            json!({"generationConfig": {"responseLogprobs": true, "logprobs": TOP_LOGPROBS}})
        }
        Provider::Anthropic => json!({}),
    }
}

/// One request, as a [`Backend`](crate::Backend) or a [`ScriptedModel`](crate::ScriptedModel)
/// receives it. `Debug` leaves out the body, which holds the bytes of attachments.
#[derive(Clone, PartialEq)]
pub struct Request {
    model: String,
    mode: Mode,
    messages: Vec<Message>,
    schema: Option<Value>,
    tools: Vec<Value>,
    body: Value,
    streamed: bool,
}

impl Request {
    pub(crate) fn new<T>(
        settings: &Settings,
        conversation: &Conversation<T>,
        format: &Format,
        streamed: bool,
    ) -> Result<Self, AskError> {
        let is_free = conversation.parser().is_some() && conversation.constraint().is_none();
        let none = Format::none();
        let Format { mode, fields, schema, tools } = if is_free { &none } else { format };
        let messages = conversation.messages().to_vec();
        let mut body = Value::Null;
        merge(&mut body, plain_body(settings, streamed));
        // A schema or a message can hold a null, so these are placed as they are and not merged.
        for (key, value) in turns(settings, *mode, &messages)?.into_iter().chain(fields.clone()) {
            match (&mut body[key], value) {
                (Value::Object(present), Value::Object(fields)) => present.extend(fields),
                (slot, value) => *slot = value,
            }
        }
        if settings.logprobs {
            merge(&mut body, logprobs(settings.provider));
        }
        merge(&mut body, settings.extra.clone().into());
        let (model, schema, tools) = (settings.model.clone(), schema.clone(), tools.clone());
        Ok(Self { model, mode: *mode, messages, schema, tools, body, streamed })
    }

    /// The model's name.
    pub fn model(&self) -> &str {
        &self.model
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

    /// The [definitions](Tools::definitions) of the tools that the model is offered. In
    /// [`Mode::Prompt`] there are none, since the instructions describe them.
    pub fn tools(&self) -> &[Value] {
        &self.tools
    }

    /// Whether the reply is shown as it arrives. The body then asks for a stream.
    pub fn is_streamed(&self) -> bool {
        self.streamed
    }

    /// The JSON body, as it is sent to the provider.
    pub fn body(&self) -> &Value {
        &self.body
    }
}

impl fmt::Debug for Request {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Request")
            .field("model", &self.model)
            .field("mode", &self.mode)
            .field("messages", &self.messages)
            .finish_non_exhaustive()
    }
}

/// The fields that carry the messages.
fn turns(
    settings: &Settings,
    mode: Mode,
    messages: &[Message],
) -> Result<Map<String, Value>, AskError> {
    let is_pdf = |file: &Attachment| file.media_type() == "application/pdf";
    let is_llama_cpp = settings.is_dialect_given && settings.dialect == Dialect::LlamaCpp;
    if is_llama_cpp && messages.iter().flat_map(Message::attachments).any(is_pdf) {
        let message = "llama.cpp and Ollama cannot take a PDF; attach its pages as images";
        return Err(AskError::new(AskErrorKind::Config, message));
    }
    let mut fields = settings.provider.envelope().messages(messages)?;
    // Responses wants the word JSON in `input`, and does not look for it in `instructions`.
    if mode == Mode::Json
        && let Some(system) = fields.shift_remove("instructions")
        && let Some(Value::Array(input)) = fields.get_mut("input")
    {
        input.insert(0, json!({"role": "system", "content": system}));
    }
    Ok(fields)
}

/// The body without messages or a schema. A field that is not set is null here.
fn plain_body(settings: &Settings, streamed: bool) -> Value {
    let Settings { model, max_tokens, temperature, .. } = settings;
    let stream = streamed.then_some(true);
    match settings.provider {
        Provider::OpenAiChat => {
            // Ollama knows only the older name, which OpenAI's reasoning models reject.
            let is_local = settings.dialect == Dialect::LlamaCpp;
            let cap = if is_local { "max_tokens" } else { "max_completion_tokens" };
            json!({
                "model": model, cap: max_tokens, "temperature": temperature,
                "stream": stream,
                "stream_options": stream.map(|_| json!({"include_usage": true})),
            })
        }
        Provider::OpenAiResponses => json!({
            "model": model, "store": false,
            "max_output_tokens": max_tokens, "temperature": temperature, "stream": stream,
        }),
        Provider::Anthropic => json!({
            "model": model,
            "max_tokens": max_tokens.unwrap_or(ANTHROPIC_MAX_TOKENS),
            "temperature": temperature, "stream": stream,
        }),
        Provider::Gemini => {
            json!({"generationConfig": {"maxOutputTokens": max_tokens, "temperature": temperature}})
        }
    }
}

/// JSON Merge Patch (RFC 7396), keeping the order of keys: objects merge and null removes.
fn merge(target: &mut Value, patch: Value) {
    let Value::Object(patch) = patch else { return *target = patch };
    let mut fields = match target.take() {
        Value::Object(fields) => fields,
        _ => Map::new(),
    };
    for (key, value) in patch {
        if value.is_null() {
            fields.shift_remove(&key);
        } else {
            merge(fields.entry(key).or_insert(Value::Null), value);
        }
    }
    *target = fields.into();
}
