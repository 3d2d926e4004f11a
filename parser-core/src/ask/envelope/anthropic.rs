//! Anthropic Messages.

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::builder::{ReplyBuilder, Stop, append, call, original, total};
use crate::Usage;

const COMPLETE: &[&str] = &["end_turn", "tool_use", "stop_sequence"];
/// Where a kept block gathers the text of its streamed `input`.
pub(super) const PARTIAL_INPUT: &str = "partial_json";

#[derive(Deserialize)]
struct Kind {
    r#type: Option<String>,
}

#[derive(Deserialize)]
struct Event<'a> {
    index: Option<u64>,
    #[serde(borrow)]
    message: Option<Message<'a>>,
    #[serde(borrow)]
    content_block: Option<&'a RawValue>,
    #[serde(borrow)]
    delta: Option<&'a RawValue>,
    usage: Option<Tokens>,
}

/// A whole message, or the part of one that `message_start` or `message_delta` carries.
#[derive(Deserialize)]
struct Message<'a> {
    #[serde(borrow)]
    content: Option<Vec<&'a RawValue>>,
    stop_reason: Option<String>,
    stop_details: Option<StopDetails>,
    usage: Option<Tokens>,
}

/// A content block, or a delta to one.
#[derive(Deserialize)]
struct Block<'a> {
    r#type: String,
    name: Option<String>,
    id: Option<String>,
    text: Option<String>,
    partial_json: Option<String>,
    #[serde(borrow)]
    input: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct StopDetails {
    category: Option<String>,
    explanation: Option<String>,
}

#[derive(Deserialize)]
struct Tokens {
    input_tokens: Option<u64>,
    cache_creation_input_tokens: Option<u64>,
    cache_read_input_tokens: Option<u64>,
    output_tokens: Option<u64>,
    #[serde(default)]
    output_tokens_details: Value,
}

pub(super) fn add(document: &str, reply: &mut ReplyBuilder) -> serde_json::Result<()> {
    let kind = serde_json::from_str::<Kind>(document)?.r#type;
    match kind.as_deref() {
        None | Some("message") => {
            let message: Message<'_> = serde_json::from_str(document)?;
            reply.recognised |= message.content.is_some() || message.stop_reason.is_some();
            reply.ended = true;
            return add_message(message, reply);
        }
        Some("message_stop") => reply.ended = true,
        Some("ping") => {}
        Some(
            kind @ ("message_start"
            | "message_delta"
            | "content_block_start"
            | "content_block_delta"),
        ) => add_event(kind, serde_json::from_str(document)?, reply)?,
        Some(_) => return Ok(()),
    }
    reply.recognised = true;
    Ok(())
}

fn add_event(kind: &str, event: Event<'_>, reply: &mut ReplyBuilder) -> serde_json::Result<()> {
    let index = event.index.unwrap_or(0);
    let delta = event.delta.map_or("null", RawValue::get);
    note_usage(event.usage, reply);
    match (kind, event.message, event.content_block) {
        ("message_start", Some(message), _) => add_message(message, reply)?,
        ("message_delta", ..) => add_message(serde_json::from_str(delta)?, reply)?,
        ("content_block_start", _, Some(block)) => add_block(Some(index), block, reply)?,
        ("content_block_delta", ..) => add_delta(index, serde_json::from_str(delta)?, reply)?,
        _ => {}
    }
    Ok(())
}

fn add_message(message: Message<'_>, reply: &mut ReplyBuilder) -> serde_json::Result<()> {
    note_usage(message.usage, reply);
    if let Some(reason) = message.stop_reason {
        let details = message.stop_details.and_then(|it| it.explanation.or(it.category));
        reply.stop = Some(Stop::new(&reason, COMPLETE).explained(details.as_deref()));
    }
    message.content.into_iter().flatten().try_for_each(|block| add_block(None, block, reply))
}

/// Only a streamed block has an index.
fn add_block(
    index: Option<u64>,
    raw: &RawValue,
    reply: &mut ReplyBuilder,
) -> serde_json::Result<()> {
    let block: Block<'_> = serde_json::from_str(raw.get())?;
    match index {
        Some(index) => drop(reply.originals.insert(index, original(raw, 1))),
        None => reply.keep(original(raw, 1)),
    }
    match block.r#type.as_str() {
        "text" => reply.add_text(&block.text.unwrap_or_default()),
        "tool_use" => {
            let mut call = call(block.name.as_deref(), block.id.as_deref(), block.input)?;
            // An empty `input` is a placeholder for the fragments that follow.
            if index.is_some() && call.arguments.trim_matches(['{', '}']).trim().is_empty() {
                call.arguments.clear();
            }
            reply.open_call(index, call);
        }
        _ => {}
    }
    Ok(())
}

fn add_delta(index: u64, raw: &RawValue, reply: &mut ReplyBuilder) -> serde_json::Result<()> {
    let delta: Block<'_> = serde_json::from_str(raw.get())?;
    match (delta.r#type.as_str(), reply.calls.at_index(index)) {
        ("thinking_delta", _) => {
            reply.show_reasoning(original(raw, 1)["thinking"].as_str().unwrap_or_default());
        }
        ("text_delta", _) => reply.add_text(&delta.text.unwrap_or_default()),
        // The provider's own tools, such as web search, stream their input in the same way.
        ("input_json_delta", Some(at)) => {
            reply.add_arguments(at, &delta.partial_json.unwrap_or_default());
        }
        _ => {}
    }
    let (delta, Some(block)) = (original(raw, 1), reply.originals.get_mut(&index)) else {
        return Ok(());
    };
    for key in ["text", "thinking", "signature", PARTIAL_INPUT] {
        if let Some(fragment) = delta[key].as_str() {
            append(block, key, fragment);
        }
    }
    if let (Some(citation), Some(block)) = (delta.get("citation"), block.as_object_mut()) {
        match block.entry("citations").or_insert(Value::Null) {
            Value::Array(citations) => citations.push(citation.clone()),
            none => *none = [citation.clone()].into(),
        }
    }
    Ok(())
}

/// Counts are running totals, and a later event may leave out those of the prompt.
fn note_usage(tokens: Option<Tokens>, reply: &mut ReplyBuilder) {
    let Some(tokens) = tokens else { return };
    let earlier = reply.usage.unwrap_or_default();
    let cached = total(&[tokens.cache_creation_input_tokens, tokens.cache_read_input_tokens]);
    let usage = Usage::new(
        total(&[tokens.input_tokens, Some(cached)]).max(earlier.input_tokens()),
        tokens.output_tokens.unwrap_or(earlier.output_tokens()),
    );
    let thinking = tokens.output_tokens_details["thinking_tokens"].as_u64();
    let usage = usage
        .with_cached_tokens(tokens.cache_read_input_tokens.or(earlier.cached_tokens()))
        .with_cache_write_tokens(
            tokens.cache_creation_input_tokens.or(earlier.cache_write_tokens()),
        );
    reply.usage = Some(usage.with_reasoning_tokens(thinking.or(earlier.reasoning_tokens())));
}
