//! OpenAI Chat Completions, and the servers that copy it.

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::builder::{ReplyBuilder, Stop, append, call, total};
use super::calls::Place;
use super::logprobs;
use crate::outcome::reply::cut_short;
use crate::{Finish, ToolCall, Usage};

const COMPLETE: &[&str] = &["stop", "tool_calls", "function_call"];

#[derive(Deserialize)]
struct Body<'a> {
    object: Option<String>,
    #[serde(borrow)]
    choices: Option<Vec<Choice<'a>>>,
    usage: Option<Tokens>,
}

#[derive(Deserialize)]
struct Choice<'a> {
    index: Option<u64>,
    #[serde(borrow)]
    message: Option<Message<'a>>,
    #[serde(borrow)]
    delta: Option<Message<'a>>,
    #[serde(borrow)]
    logprobs: Option<&'a RawValue>,
    finish_reason: Option<String>,
    native_finish_reason: Option<String>,
    error: Option<Value>,
}

#[derive(Deserialize)]
struct Message<'a> {
    content: Option<Content>,
    refusal: Option<String>,
    reasoning_content: Option<Value>,
    reasoning_details: Option<Value>,
    #[serde(borrow)]
    tool_calls: Option<Vec<Call<'a>>>,
    #[serde(borrow)]
    function_call: Option<Function<'a>>,
}

/// Mistral sends a list of parts, some of which are reasoning.
#[derive(Deserialize)]
#[serde(untagged)]
enum Content {
    Text(String),
    Parts(Vec<Part>),
}

#[derive(Deserialize)]
struct Part {
    r#type: String,
    text: Option<String>,
    refusal: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Call<'a> {
    index: Option<u64>,
    id: Option<Value>,
    #[serde(borrow)]
    function: Option<Function<'a>>,
    /// Where Gemini's compatible endpoint signs a call.
    extra_content: Option<Value>,
}

#[derive(Deserialize)]
struct Function<'a> {
    name: Option<String>,
    #[serde(borrow)]
    arguments: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Tokens {
    prompt_tokens: Option<u64>,
    completion_tokens: Option<u64>,
    #[serde(default)]
    prompt_tokens_details: Value,
    #[serde(default)]
    completion_tokens_details: Value,
}

impl Call<'_> {
    /// An entry with neither name nor arguments is no call.
    pub(super) fn read(&self) -> serde_json::Result<Option<ToolCall>> {
        let Some(Function { name, arguments }) = &self.function else { return Ok(None) };
        let number = self.id.as_ref().and_then(Value::as_number).map(ToString::to_string);
        let id = self.id.as_ref().and_then(Value::as_str).or(number.as_deref());
        let call = call(name.as_deref(), id.filter(|id| !id.is_empty()), *arguments)?;
        Ok(Some(call).filter(|call| !call.name.is_empty() || !call.arguments.is_empty()))
    }
}

pub(super) fn add(document: &str, reply: &mut ReplyBuilder) -> serde_json::Result<()> {
    let body: Body<'_> = serde_json::from_str(document)?;
    let is_whole = body.object.as_deref() == Some("chat.completion");
    reply.recognised |= is_whole || body.choices.is_some();
    if let Some(tokens) = body.usage {
        let usage = Usage::new(total(&[tokens.prompt_tokens]), total(&[tokens.completion_tokens]))
            .with_cached_tokens(tokens.prompt_tokens_details["cached_tokens"].as_u64())
            .with_reasoning_tokens(tokens.completion_tokens_details["reasoning_tokens"].as_u64());
        reply.usage = Some(usage);
    }
    let mut choices = body.choices.into_iter().flatten();
    let Some(choice) = choices.find(|choice| choice.index.unwrap_or(0) == 0) else {
        if is_whole {
            reply.ended = true;
            let none = || Stop::failed("the body has no choices", json!({"choices": null}));
            reply.stop.get_or_insert_with(none);
        }
        return Ok(());
    };
    if let Some(error) = &choice.error {
        reply.fail(error);
    }
    let has_stopped = note_stop(&choice, reply);
    match (choice.delta, choice.message) {
        // Some servers put an empty `delta` beside a whole message, and others the reverse.
        (delta, Some(message)) if delta.is_none() || is_whole => {
            let mut whole = ReplyBuilder::default();
            whole.tokens = logprobs::read(choice.logprobs);
            add_message(message, false, &mut whole)?;
            reply.replace_answer(whole);
            reply.ended = true;
            Ok(())
        }
        (delta, _) => {
            reply.tokens.extend(logprobs::read(choice.logprobs));
            let before = reply.events.len();
            delta.map_or(Ok(()), |delta| add_message(delta, true, reply))?;
            // Some servers send no `[DONE]`, so a finish reason that nothing follows is the end.
            reply.ended = has_stopped || reply.ended && reply.events.len() == before;
            Ok(())
        }
    }
}

/// Says whether the choice gives a reason.
fn note_stop(choice: &Choice<'_>, reply: &mut ReplyBuilder) -> bool {
    if reply.stop.as_ref().is_some_and(|stop| stop.finish != Finish::Complete) {
        return true;
    }
    // OpenRouter labels a cut-off tool call `tool_calls`; only the native reason shows the cut.
    let native = choice.native_finish_reason.as_deref().filter(|it| cut_short(it).is_some());
    let reason = native.or(choice.finish_reason.as_deref()).filter(|it| !it.is_empty());
    reason.map(|reason| reply.stop = Some(Stop::new(reason, COMPLETE))).is_some()
}

fn add_message(
    message: Message<'_>,
    is_delta: bool,
    reply: &mut ReplyBuilder,
) -> serde_json::Result<()> {
    reply.refusal.extend(message.refusal);
    match message.content {
        Some(Content::Text(text)) => reply.add_text(&text),
        Some(Content::Parts(parts)) => {
            for part in parts {
                reply.refusal.extend(part.refusal);
                if part.r#type == "text" {
                    reply.add_text(&part.text.unwrap_or_default());
                }
            }
        }
        None => {}
    }
    if let Some(Value::String(reasoning)) = message.reasoning_content {
        append(reply.kept_fields(), "reasoning_content", &reasoning);
    }
    if let Some(Value::Array(details)) = message.reasoning_details {
        keep_details(details, is_delta, &mut reply.kept_fields()["reasoning_details"]);
    }
    // Some servers repeat their first call in the older field.
    let calls = message.tool_calls.unwrap_or_default();
    let legacy = message.function_call.filter(|_| calls.is_empty());
    let legacy =
        legacy.map(|it| Call { index: Some(0), id: None, function: Some(it), extra_content: None });
    for entry in calls.into_iter().chain(legacy) {
        let Some(call) = entry.read()? else { continue };
        let place = if is_delta { reply.calls.place(entry.index, &call) } else { Place::New };
        let at = match place {
            Place::New => reply.open_call(entry.index, call),
            Place::Within(at) => {
                reply.add_arguments(at, &call.arguments);
                at
            }
            Place::Unknown => {
                reply.fail(&"a streamed piece of a tool call belongs to no one call".into());
                continue;
            }
        };
        if let Some(signature) = entry.extra_content {
            reply.kept_fields()["extra_content"][at.to_string()] = signature;
        }
    }
    Ok(())
}

/// OpenRouter streams one block of reasoning as many details, of which the last is signed.
fn keep_details(details: Vec<Value>, is_delta: bool, kept: &mut Value) {
    let mut all = if let Value::Array(all) = kept.take() { all } else { Vec::new() };
    for detail in details {
        let continues = |last: &&mut Value| {
            let is_prose =
                matches!(last["type"].as_str(), Some("reasoning.text" | "reasoning.summary"));
            is_delta && is_prose && ["type", "index"].iter().all(|key| last[key] == detail[key])
        };
        let Some(last) = all.last_mut().filter(continues) else {
            all.push(detail);
            continue;
        };
        for (key, value) in detail.as_object().into_iter().flatten() {
            match (key.as_str(), value) {
                ("text" | "summary" | "signature", Value::String(more)) => append(last, key, more),
                (_, Value::Null) => {}
                _ => last[key] = value.clone(),
            }
        }
    }
    *kept = all.into();
}
