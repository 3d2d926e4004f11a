//! A whole request body: the settings, the messages and the format, as one provider spells them.

use serde_json::{Map, Value, json};

use super::messages::Recipient;
use crate::{Dialect, Effort, Envelope, Error, Message, Mode, ModelSettings};

pub(super) fn write(
    settings: &ModelSettings,
    messages: &[Message],
    mode: Mode,
    format: Map<String, Value>,
    streamed: bool,
) -> Result<Value, Error> {
    let host = settings.provider.host();
    let mut body = sampling(settings);
    let mut add = |is_wanted: bool, patch: &str| {
        if let (true, Ok(patch)) = (is_wanted, serde_json::from_str(patch)) {
            merge(&mut body, patch);
        }
    };
    add(streamed, host.stream);
    add(!format.is_empty(), host.with_format);
    // A schema or a message can hold a null, so these are placed as they are and not merged.
    for (key, value) in turns(settings, mode, messages)?.into_iter().chain(format) {
        match (&mut body[key], value) {
            (Value::Object(present), Value::Object(fields)) => present.extend(fields),
            (slot, value) => *slot = value,
        }
    }
    if host.has_plain_tools {
        make_tools_plain(&mut body);
    }
    if let (true, Ok(patch)) = (settings.logprobs, serde_json::from_str(host.logprobs)) {
        merge(&mut body, patch);
    }
    merge(&mut body, settings.fields.clone().into());
    Ok(body)
}

/// A decision model has no settings of its own, so only the user's fields join its `questions`.
#[cfg(feature = "decisions")]
pub(super) fn of_decisions(settings: &ModelSettings, questions: Map<String, Value>) -> Value {
    let model = ("model".to_owned(), json!(settings.model));
    let mut body = Value::Object([model].into_iter().chain(questions).collect());
    merge(&mut body, settings.fields.clone().into());
    body
}

/// The body without messages or a schema.
fn sampling(settings: &ModelSettings) -> Value {
    let host = settings.provider.host();
    let is_gemini = host.envelope == Envelope::Gemini;
    let mut body = if is_gemini { json!({}) } else { json!({"model": settings.model}) };
    let mut add = |keys: &[&str], value: Value| {
        if !value.is_null() {
            merge(&mut body, keys.iter().rfold(value, |inner, key| json!({*key: inner})));
        }
    };
    let parsed = |patch: &str| serde_json::from_str(patch).unwrap_or_default();
    add(&[], parsed(host.always));
    // A server with llama.cpp's grammars may be Ollama, which knows only the older name.
    let is_local = host.envelope == Envelope::OpenAiChat && settings.dialect == Dialect::LlamaCpp;
    add(if is_local { &["max_tokens"] } else { host.cap }, json!(settings.max_tokens));
    let temperature = &["generationConfig", "temperature"][usize::from(!is_gemini)..];
    add(temperature, json!(settings.temperature));
    match (settings.effort, host.no_effort) {
        (Some(Effort::None), Some(patch)) => add(&[], parsed(patch)),
        (effort, _) if is_gemini => {
            add(host.effort, json!(json!(effort).as_str().map(str::to_uppercase)));
        }
        (effort, _) => add(host.effort, json!(effort)),
    }
    body
}

/// The fields that carry the messages.
fn turns(
    settings: &ModelSettings,
    mode: Mode,
    messages: &[Message],
) -> Result<Map<String, Value>, Error> {
    let host = settings.provider.host();
    let recipient = Recipient {
        api: host.envelope,
        name: host.name,
        signer: Some(&settings.signer),
        pdf: host.pdf,
        needs_reasoning: host.needs_reasoning,
        stores_items: settings.fields.contains_key("store") && settings.fields["store"] != false,
    };
    let mut fields = recipient.messages(messages)?;
    // Responses wants the word JSON in `input`, and does not look for it in `instructions`.
    if mode == Mode::Json
        && let Some(system) = fields.shift_remove("instructions")
        && let Some(Value::Array(input)) = fields.get_mut("input")
    {
        input.insert(0, json!({"role": "system", "content": system}));
    }
    if settings.cache && host.marks_cache {
        mark_for_cache(&mut fields);
    }
    Ok(fields)
}

fn make_tools_plain(body: &mut Value) {
    fn items<'a>(
        object: &'a mut Value,
        key: &str,
    ) -> impl Iterator<Item = &'a mut Value> + use<'a> {
        object.get_mut(key).and_then(Value::as_array_mut).into_iter().flatten()
    }
    items(body, "tools").for_each(|tool| merge(tool, json!({"function": {"strict": null}})));
    // A choice is made only where there is one tool, so this means the same.
    body.get_mut("tool_choice").into_iter().for_each(|choice| *choice = "required".into());
    for message in items(body, "messages") {
        items(message, "tool_calls")
            .zip(0..)
            .for_each(|(call, at)| merge(call, json!({"index": at})));
    }
}

/// Marks the instructions, and the examples or the history. The last message is left out: it
/// differs in every question, so a mark there would pay for an entry that nothing reads.
fn mark_for_cache(fields: &mut Map<String, Value>) {
    fields.get_mut("system").into_iter().for_each(mark);
    let Some(Value::Array(messages)) = fields.get_mut("messages") else { return };
    let count = messages.len();
    for (at, message) in messages.iter_mut().enumerate() {
        if at + 2 == count || message["role"] == "system" {
            mark(&mut message["content"]);
        }
    }
}

fn mark(content: &mut Value) {
    if let Some(text) = content.as_str().filter(|text| !text.is_empty()) {
        *content = json!([{"type": "text", "text": text}]);
    }
    let is_thought =
        |block: &Value| block["type"].as_str().is_some_and(|it| it.contains("thinking"));
    let blocks = content.as_array_mut().into_iter().flatten();
    if let Some(Value::Object(block)) = blocks.rev().find(|block| !is_thought(block)) {
        block.insert("cache_control".to_owned(), json!({"type": "ephemeral"}));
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
