//! OpenAI Chat Completions, and the servers that copy it.

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::builder::{ReplyBuilder, Stop, append, call, total};
use super::calls::Destination;
use super::logprobs;
use crate::outcome::reply::cut_short;
use crate::{Finish, ToolCall, Usage};

const COMPLETE: &[&str] =
    &["stop", "tool_calls", "function_call", "eos", "eos_token", "stop_sequence"];
/// Where reasoning that came as a part of `content` is kept.
pub(super) const THINKING_PART: &str = "thinking_part";

#[derive(Deserialize)]
struct Body<'a> {
    object: Option<String>,
    #[serde(borrow)]
    choices: Option<Vec<Choice<'a>>>,
    usage: Option<Tokens>,
    x_groq: Option<Groq>,
}

/// Where Groq's streams have their counts.
#[derive(Deserialize)]
struct Groq {
    usage: Option<Value>,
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
    reasoning: Option<Value>,
    reasoning_content: Option<Value>,
    reasoning_details: Option<Value>,
    #[serde(borrow)]
    tool_calls: Option<Vec<CallEntry<'a>>>,
    #[serde(borrow)]
    function_call: Option<Function<'a>>,
}

/// Mistral sends a list of parts, some of which are reasoning.
#[derive(Deserialize)]
#[serde(untagged)]
enum Content {
    Text(String),
    Parts(Vec<ContentPart>),
}

#[derive(Deserialize)]
struct ContentPart {
    r#type: String,
    text: Option<String>,
    refusal: Option<String>,
    thinking: Option<Value>,
    signature: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct CallEntry<'a> {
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
    total_tokens: Option<u64>,
    /// Mistral's.
    num_cached_tokens: Option<u64>,
    #[serde(default)]
    prompt_tokens_details: Value,
    #[serde(default)]
    completion_tokens_details: Value,
}

impl Tokens {
    fn usage(&self) -> Usage {
        let (input, output) = (total(&[self.prompt_tokens]), total(&[self.completion_tokens]));
        // Gemini's compatible endpoint counts thinking only in the total.
        let unlisted = self.prompt_tokens.and(self.total_tokens);
        let unlisted = unlisted.map(|all| all.saturating_sub(input.saturating_add(output)));
        let unlisted = unlisted.filter(|count| *count > 0);
        let reasoning = self.completion_tokens_details["reasoning_tokens"].as_u64();
        let prompt = |key: &str| self.prompt_tokens_details[key].as_u64();
        Usage::new(input, total(&[Some(output), unlisted]))
            .with_cached_tokens(prompt("cached_tokens").or(self.num_cached_tokens))
            .with_cache_write_tokens(prompt("cache_write_tokens"))
            .with_reasoning_tokens(reasoning.or(unlisted))
    }
}

impl CallEntry<'_> {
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
    let of_groq = body.x_groq.and_then(|groq| Tokens::deserialize(groq.usage?).ok());
    if let Some(tokens) = body.usage.or(of_groq.filter(|it| it.prompt_tokens.is_some())) {
        reply.usage = Some(tokens.usage());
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
    let reasoning = [&message.reasoning_content, &message.reasoning].into_iter().flatten();
    reply.show_reasoning(reasoning.filter_map(Value::as_str).max().unwrap_or_default());
    match message.content {
        Some(Content::Text(text)) => reply.add_text(&text),
        Some(Content::Parts(parts)) => {
            for part in parts {
                reply.refusal.extend(part.refusal);
                match part.r#type.as_str() {
                    "text" => reply.add_text(&part.text.unwrap_or_default()),
                    "thinking" => keep_thinking(part.thinking, part.signature, reply),
                    _ => {}
                }
            }
        }
        None => {}
    }
    let named =
        [("reasoning_content", message.reasoning_content), ("reasoning", message.reasoning)];
    for (key, reasoning) in named {
        if let Some(Value::String(reasoning)) = reasoning {
            append(reply.kept_fields(), key, &reasoning);
        }
    }
    if let Some(Value::Array(details)) = message.reasoning_details {
        keep_details(details, is_delta, &mut reply.kept_fields()["reasoning_details"]);
    }
    // Some servers repeat their first call in the older field.
    let calls = message.tool_calls.unwrap_or_default();
    let legacy = message.function_call.filter(|_| calls.is_empty());
    let legacy = legacy.map(|it| CallEntry {
        index: Some(0),
        id: None,
        function: Some(it),
        extra_content: None,
    });
    for entry in calls.into_iter().chain(legacy) {
        let Some(call) = entry.read()? else { continue };
        let goes =
            if is_delta { reply.calls.destination(entry.index, &call) } else { Destination::New };
        let at = match goes {
            Destination::New => reply.open_call(entry.index, call),
            Destination::Within(at) => {
                reply.add_arguments(at, &call.arguments);
                at
            }
            Destination::Unknown => {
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

/// Mistral's parts of reasoning, gathered in one.
fn keep_thinking(pieces: Option<Value>, signature: Option<String>, reply: &mut ReplyBuilder) {
    let Some(Value::Array(pieces)) = pieces else { return };
    pieces.iter().filter_map(|it| it["text"].as_str()).for_each(|it| reply.show_reasoning(it));
    let kept = &mut reply.kept_fields()[THINKING_PART];
    if kept.is_null() {
        *kept = json!({"type": "thinking", "thinking": [{"type": "text", "text": ""}]});
    }
    for text in pieces.iter().filter_map(|piece| piece["text"].as_str()) {
        append(&mut kept["thinking"][0], "text", text);
    }
    signature.iter().for_each(|signature| append(kept, "signature", signature));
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
