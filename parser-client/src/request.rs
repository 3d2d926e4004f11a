//! One turn's request, and its body in each API.

use replyform_core::{Conversation, Dialect, Message, Role};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::Provider;

/// Anthropic requires a cap, and every current model allows this one.
const ANTHROPIC_MAX_TOKENS: u32 = 8192;

/// How the schema reaches the model. The instructions describe it in every mode.
/// It serializes as `native`, `tool` or `prompt`.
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
}

/// What decides a request's body, apart from the conversation.
#[derive(Clone, Debug)]
pub(crate) struct Settings {
    pub(crate) provider: Provider,
    pub(crate) model: String,
    pub(crate) mode: Mode,
    pub(crate) dialect: Dialect,
    pub(crate) max_tokens: Option<u32>,
    pub(crate) temperature: Option<f64>,
    pub(crate) extra: Map<String, Value>,
}

/// One request, as a [`ScriptedModel`](crate::ScriptedModel) received it.
#[derive(Clone, Debug, PartialEq)]
pub struct Request {
    model: String,
    mode: Mode,
    messages: Vec<Message>,
    body: Value,
    pub(crate) streamed: bool,
}

impl Request {
    pub(crate) fn new<T: DeserializeOwned>(
        settings: &Settings,
        conversation: &Conversation<T>,
        streamed: bool,
    ) -> Self {
        let envelope = settings.provider.envelope();
        let (mode, format) = match (settings.mode, conversation.constraint()) {
            (Mode::Native, Some(parser)) => (Mode::Native, envelope.output_format(parser)),
            (Mode::Tool, Some(parser)) => (Mode::Tool, envelope.tool_call(parser)),
            _ => (Mode::Prompt, Map::new()),
        };
        let messages = conversation.messages().to_vec();
        let mut body = Value::Null;
        merge(&mut body, plain_body(settings, &messages, streamed));
        // A schema can hold a null, so it is placed as it is and not merged.
        for (key, value) in format {
            match (&mut body[key], value) {
                (Value::Object(present), Value::Object(fields)) => present.extend(fields),
                (slot, value) => *slot = value,
            }
        }
        merge(&mut body, settings.extra.clone().into());
        Self { model: settings.model.clone(), mode, messages, body, streamed }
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

    /// The JSON body, as it is sent to the provider.
    pub fn body(&self) -> &Value {
        &self.body
    }
}

/// The body without a schema. A field that is not set is null here.
fn plain_body(settings: &Settings, messages: &[Message], streamed: bool) -> Value {
    let Settings { model, max_tokens, temperature, .. } = settings;
    let (system, turns) = match messages {
        [first, rest @ ..] if first.role() == Role::System => (Some(first.content()), rest),
        _ => (None, messages),
    };
    let stream = streamed.then_some(true);
    match settings.provider {
        Provider::OpenAiChat => {
            // Ollama knows only the older name, which OpenAI's reasoning models reject.
            let is_local = settings.dialect == Dialect::LlamaCpp;
            let cap = if is_local { "max_tokens" } else { "max_completion_tokens" };
            json!({
                "model": model, "messages": messages, cap: max_tokens, "temperature": temperature,
                "stream": stream,
                "stream_options": stream.map(|_| json!({"include_usage": true})),
            })
        }
        Provider::OpenAiResponses => json!({
            "model": model, "instructions": system, "input": turns, "store": false,
            "max_output_tokens": max_tokens, "temperature": temperature, "stream": stream,
        }),
        Provider::Anthropic => json!({
            "model": model, "system": system, "messages": turns,
            "max_tokens": max_tokens.unwrap_or(ANTHROPIC_MAX_TOKENS),
            "temperature": temperature, "stream": stream,
        }),
        Provider::Gemini => {
            let content = |message: &Message| {
                let role = if message.role() == Role::Assistant { "model" } else { "user" };
                json!({"role": role, "parts": [{"text": message.content()}]})
            };
            json!({
                "systemInstruction": system.map(|text| json!({"parts": [{"text": text}]})),
                "contents": turns.iter().map(content).collect::<Vec<_>>(),
                "generationConfig": {"maxOutputTokens": max_tokens, "temperature": temperature},
            })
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
