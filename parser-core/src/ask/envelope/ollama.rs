//! Ollama's `/api/chat`, whose streamed lines each look like a whole body.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::builder::{ReplyBuilder, Stop, append, total};
use super::chat::CallEntry;
use super::logprobs;
use crate::Usage;

#[derive(Deserialize)]
struct Body<'a> {
    #[serde(borrow)]
    message: Option<Message<'a>>,
    /// The text, from `/api/generate`.
    response: Option<String>,
    #[serde(borrow)]
    logprobs: Option<&'a RawValue>,
    done: Option<bool>,
    done_reason: Option<String>,
    prompt_eval_count: Option<u64>,
    eval_count: Option<u64>,
}

#[derive(Deserialize)]
struct Message<'a> {
    content: Option<String>,
    thinking: Option<String>,
    #[serde(borrow)]
    tool_calls: Option<Vec<CallEntry<'a>>>,
}

pub(super) fn add(document: &str, reply: &mut ReplyBuilder) -> serde_json::Result<()> {
    let body: Body<'_> = serde_json::from_str(document)?;
    reply.recognised |= body.done.is_some();
    reply.add_text(&body.response.unwrap_or_default());
    if let Some(message) = body.message {
        reply.add_text(&message.content.unwrap_or_default());
        if let Some(thinking) = message.thinking {
            reply.show_reasoning(&thinking);
            append(reply.kept_fields(), "thinking", &thinking);
        }
        for entry in message.tool_calls.into_iter().flatten() {
            if let Some(call) = entry.read()? {
                reply.open_call(None, call);
            }
        }
    }
    reply.tokens.extend(logprobs::read(body.logprobs));
    reply.ended = body.done == Some(true);
    reply.stop = body.done_reason.map(|reason| Stop::new(&reason, &["stop"]));
    if body.prompt_eval_count.or(body.eval_count).is_some() {
        reply.usage = Some(Usage::new(total(&[body.prompt_eval_count]), total(&[body.eval_count])));
    }
    Ok(())
}
