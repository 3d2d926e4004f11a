//! Anthropic Messages.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::draft::{Draft, Stop, arguments, total};
use crate::Usage;

const COMPLETE: &[&str] = &["end_turn", "tool_use", "stop_sequence"];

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
    content_block: Option<Block<'a>>,
    #[serde(borrow)]
    delta: Option<&'a RawValue>,
    usage: Option<Tokens>,
}

/// A whole message, or the part of one that `message_start` or `message_delta` carries.
#[derive(Deserialize)]
struct Message<'a> {
    #[serde(borrow)]
    content: Option<Vec<Block<'a>>>,
    stop_reason: Option<String>,
    stop_details: Option<StopDetails>,
    usage: Option<Tokens>,
}

/// A content block, or a delta to one.
#[derive(Deserialize)]
struct Block<'a> {
    r#type: String,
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
}

pub(super) fn add(document: &str, draft: &mut Draft) -> serde_json::Result<()> {
    let kind = serde_json::from_str::<Kind>(document)?.r#type;
    match kind.as_deref() {
        None | Some("message") => {
            let message: Message<'_> = serde_json::from_str(document)?;
            draft.recognised |= message.content.is_some() || message.stop_reason.is_some();
            draft.ended = true;
            return add_message(message, draft);
        }
        Some("message_stop") => draft.ended = true,
        Some("ping") => {}
        Some(
            kind @ ("message_start"
            | "message_delta"
            | "content_block_start"
            | "content_block_delta"),
        ) => add_event(kind, serde_json::from_str(document)?, draft)?,
        Some(_) => return Ok(()),
    }
    draft.recognised = true;
    Ok(())
}

fn add_event(kind: &str, event: Event<'_>, draft: &mut Draft) -> serde_json::Result<()> {
    let index = event.index.unwrap_or(0);
    let delta = event.delta.map_or("null", RawValue::get);
    note_usage(event.usage, draft);
    match (kind, event.message, event.content_block) {
        ("message_start", Some(message), _) => add_message(message, draft)?,
        ("message_delta", ..) => add_message(serde_json::from_str(delta)?, draft)?,
        ("content_block_start", _, Some(block)) => add_block(Some(index), block, draft)?,
        ("content_block_delta", ..) => add_block(Some(index), serde_json::from_str(delta)?, draft)?,
        _ => {}
    }
    Ok(())
}

fn add_message(message: Message<'_>, draft: &mut Draft) -> serde_json::Result<()> {
    note_usage(message.usage, draft);
    if let Some(reason) = message.stop_reason {
        let details = message.stop_details.and_then(|it| it.explanation.or(it.category));
        draft.stop = Some(Stop::new(&reason, COMPLETE).explained(details.as_deref()));
    }
    message.content.into_iter().flatten().try_for_each(|block| add_block(None, block, draft))
}

/// Only a streamed block has an index.
fn add_block(index: Option<u64>, block: Block<'_>, draft: &mut Draft) -> serde_json::Result<()> {
    match (block.r#type.as_str(), index) {
        ("text" | "text_delta", _) => draft.add_text(&block.text.unwrap_or_default()),
        ("tool_use", None) => draft.add_call(&arguments(block.input)?),
        ("tool_use", Some(index)) => {
            // An empty `input` is a placeholder for the fragments that follow.
            let input = arguments(block.input)?;
            let is_empty = input.trim_matches(['{', '}']).trim().is_empty();
            draft.add_arguments(index, if is_empty { "" } else { &input });
        }
        // The provider's own tools, such as web search, stream their input in the same way.
        ("input_json_delta", Some(index)) if draft.has_call(index) => {
            draft.add_arguments(index, &block.partial_json.unwrap_or_default());
        }
        _ => {}
    }
    Ok(())
}

/// Counts are running totals, and a later event may leave out those of the prompt.
fn note_usage(tokens: Option<Tokens>, draft: &mut Draft) {
    let Some(tokens) = tokens else { return };
    let earlier = draft.usage.unwrap_or_default();
    let cached = total(&[tokens.cache_creation_input_tokens, tokens.cache_read_input_tokens]);
    draft.usage = Some(Usage::new(
        total(&[tokens.input_tokens, Some(cached)]).max(earlier.input_tokens()),
        tokens.output_tokens.unwrap_or(earlier.output_tokens()),
    ));
}
