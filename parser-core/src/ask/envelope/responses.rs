//! OpenAI Responses.

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::builder::{ReplyBuilder, Stop, call, original, total};
use super::logprobs;
use crate::outcome::reply::cut_short;
use crate::{Finish, ToolCall, Usage};

/// Events differ in the types of their fields, so each is read only once its type is known.
#[derive(Deserialize)]
struct Event<'a> {
    r#type: Option<String>,
    output_index: Option<u64>,
    #[serde(borrow)]
    logprobs: Option<&'a RawValue>,
    #[serde(borrow)]
    delta: Option<&'a RawValue>,
    #[serde(borrow)]
    item: Option<&'a RawValue>,
    #[serde(borrow)]
    response: Option<Response<'a>>,
}

#[derive(Deserialize)]
struct Response<'a> {
    status: Option<String>,
    incomplete_details: Option<Incomplete>,
    error: Option<Value>,
    #[serde(borrow)]
    output: Option<Vec<&'a RawValue>>,
    usage: Option<Tokens>,
}

#[derive(Deserialize)]
struct Incomplete {
    reason: Option<String>,
}

#[derive(Deserialize)]
struct Item<'a> {
    r#type: String,
    name: Option<String>,
    call_id: Option<String>,
    phase: Option<String>,
    status: Option<String>,
    #[serde(borrow)]
    content: Option<&'a RawValue>,
    #[serde(borrow)]
    arguments: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct OutputPart<'a> {
    #[serde(borrow)]
    logprobs: Option<&'a RawValue>,
    r#type: String,
    text: Option<String>,
    refusal: Option<String>,
}

#[derive(Deserialize)]
struct Tokens {
    input_tokens: Option<u64>,
    output_tokens: Option<u64>,
    #[serde(default)]
    input_tokens_details: Value,
    #[serde(default)]
    output_tokens_details: Value,
}

impl Item<'_> {
    fn is_answer_text(&self) -> bool {
        self.r#type == "message" && self.phase.as_deref().is_none_or(|it| it == "final_answer")
    }

    fn is_call(&self) -> bool {
        self.r#type == "function_call"
    }

    fn call(&self) -> serde_json::Result<ToolCall> {
        call(self.name.as_deref(), self.call_id.as_deref(), self.arguments)
    }
}

pub(super) fn add(document: &str, reply: &mut ReplyBuilder) -> serde_json::Result<()> {
    let event: Event<'_> = serde_json::from_str(document)?;
    let Some(kind) = event.r#type else {
        return add_response(serde_json::from_str(document)?, reply);
    };
    reply.recognised |= kind.starts_with("response.");
    let index = event.output_index.unwrap_or(0);
    let delta = || serde_json::from_str::<String>(event.delta.map_or("null", RawValue::get));
    let item = event.item.map(|raw| serde_json::from_str::<Item<'_>>(raw.get())).transpose()?;
    match (kind.as_str(), item, event.response) {
        ("error", ..) => reply.fail(&serde_json::from_str(document)?),
        ("response.output_item.added", Some(item), _) if item.is_call() => {
            reply.open_call(Some(index), ToolCall { arguments: String::new(), ..item.call()? });
        }
        ("response.output_item.done", Some(item), _) => {
            reply.originals.extend(event.item.map(|raw| (index, original(raw, 1))));
            if item.is_call() {
                finish_call(index, item.call()?, reply);
            }
        }
        ("response.output_item.added", Some(item), _) if !item.is_answer_text() => {
            reply.asides.insert(index);
        }
        ("response.output_text.delta", ..) if !reply.asides.contains(&index) => {
            reply.add_text(&delta()?);
            reply.tokens.extend(logprobs::read(event.logprobs));
        }
        ("response.function_call_arguments.delta", ..) => match reply.calls.at_index(index) {
            Some(at) => reply.add_arguments(at, &delta()?),
            None => drop(reply.open_call(Some(index), ToolCall::new("", delta()?))),
        },
        ("response.reasoning_text.delta" | "response.reasoning_summary_text.delta", ..) => {
            reply.show_reasoning(&delta()?);
        }
        ("response.refusal.delta", ..) => reply.refusal += &delta()?,
        ("response.completed" | "response.incomplete" | "response.failed", _, Some(response)) => {
            add_response(response, reply)?;
        }
        _ => {}
    }
    Ok(())
}

/// Some servers give a call's arguments only with the finished item.
fn finish_call(index: u64, whole: ToolCall, reply: &mut ReplyBuilder) {
    let Some(at) = reply.calls.at_index(index) else {
        reply.open_call(Some(index), whole);
        return;
    };
    if let Some(rest) = whole.arguments.strip_prefix(&reply.calls.all()[at].arguments) {
        reply.add_arguments(at, rest);
    }
}

fn add_response(response: Response<'_>, reply: &mut ReplyBuilder) -> serde_json::Result<()> {
    reply.recognised |= response.status.is_some() || response.output.is_some();
    reply.ended = true;
    if let Some(error) = &response.error {
        reply.fail(error);
    }
    if let Some(tokens) = response.usage {
        let usage = Usage::new(total(&[tokens.input_tokens]), total(&[tokens.output_tokens]))
            .with_cached_tokens(tokens.input_tokens_details["cached_tokens"].as_u64())
            .with_cache_write_tokens(tokens.input_tokens_details["cache_write_tokens"].as_u64())
            .with_reasoning_tokens(tokens.output_tokens_details["reasoning_tokens"].as_u64());
        reply.usage = Some(usage);
    }
    let raw = response.output.unwrap_or_default();
    let output = raw.iter().map(|item| serde_json::from_str(item.get()));
    let output: Vec<Item<'_>> = output.collect::<Result<_, _>>()?;
    let answer_is_cut = output.iter().any(|item| {
        (item.is_call() || item.is_answer_text()) && item.status.as_deref() == Some("incomplete")
    });
    let reason = response.incomplete_details.and_then(|details| details.reason);
    reply.stop = match (response.status.as_deref(), reason) {
        (Some("incomplete"), Some(reason)) => {
            Some(Stop::of(cut_short(&reason).unwrap_or(Finish::Truncated), &reason))
        }
        (Some("completed" | "complete"), _) if answer_is_cut => {
            Some(Stop::of(Finish::Truncated, "incomplete"))
        }
        (status, _) => status.map(|status| Stop::new(status, &["completed", "complete"])),
    };
    // A last event without output leaves what was streamed.
    if !output.is_empty() {
        reply.replace_answer(answer_of(&output)?);
        raw.iter().for_each(|item| reply.keep(original(item, 1)));
    }
    Ok(())
}

fn answer_of(output: &[Item<'_>]) -> serde_json::Result<ReplyBuilder> {
    let mut whole = ReplyBuilder::default();
    for item in output {
        if item.is_call() {
            whole.open_call(None, item.call()?);
        }
        let Some(content) = item.content.filter(|_| item.r#type == "message") else { continue };
        for part in serde_json::from_str::<Vec<OutputPart<'_>>>(content.get())? {
            let text = part.text.unwrap_or_default();
            match part.r#type.as_str() {
                "output_text" if item.is_answer_text() => {
                    whole.add_text(&text);
                    whole.tokens.extend(logprobs::read(part.logprobs));
                }
                "refusal" => {
                    let words = part.refusal.filter(|words| !words.is_empty());
                    whole.refusal += words.as_deref().unwrap_or("refusal");
                }
                _ => {}
            }
        }
    }
    Ok(whole)
}
