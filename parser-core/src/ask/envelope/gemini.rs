//! Gemini `generateContent`, whose streamed events each look like a whole body.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::builder::{ReplyBuilder, Stop, call, original, total};
use super::logprobs;
use crate::{Finish, Usage};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Body<'a> {
    #[serde(borrow)]
    candidates: Option<Vec<Candidate<'a>>>,
    prompt_feedback: Option<Feedback>,
    usage_metadata: Option<Tokens>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Candidate<'a> {
    index: Option<u64>,
    #[serde(borrow)]
    content: Option<Content<'a>>,
    #[serde(borrow)]
    logprobs_result: Option<&'a RawValue>,
    finish_reason: Option<String>,
    finish_message: Option<String>,
}

#[derive(Deserialize)]
struct Content<'a> {
    #[serde(borrow)]
    parts: Option<Vec<&'a RawValue>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ContentPart<'a> {
    text: Option<String>,
    thought: Option<bool>,
    #[serde(borrow)]
    function_call: Option<FunctionCall<'a>>,
}

#[derive(Deserialize)]
struct FunctionCall<'a> {
    name: Option<String>,
    id: Option<String>,
    #[serde(borrow)]
    args: Option<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Feedback {
    block_reason: Option<String>,
    block_reason_message: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Tokens {
    prompt_token_count: Option<u64>,
    tool_use_prompt_token_count: Option<u64>,
    candidates_token_count: Option<u64>,
    thoughts_token_count: Option<u64>,
    cached_content_token_count: Option<u64>,
}

pub(super) fn add(document: &str, reply: &mut ReplyBuilder) -> serde_json::Result<()> {
    let body: Body<'_> = serde_json::from_str(document)?;
    reply.recognised |= body.candidates.is_some()
        || body.prompt_feedback.is_some()
        || body.usage_metadata.is_some();
    if let Some(tokens) = body.usage_metadata {
        let usage = Usage::new(
            total(&[tokens.prompt_token_count, tokens.tool_use_prompt_token_count]),
            total(&[tokens.candidates_token_count, tokens.thoughts_token_count]),
        );
        let usage = usage.with_cached_tokens(tokens.cached_content_token_count);
        reply.usage = Some(usage.with_reasoning_tokens(tokens.thoughts_token_count));
    }
    let mut candidates = body.candidates.into_iter().flatten();
    if let Some(candidate) = candidates.find(|candidate| candidate.index.unwrap_or(0) == 0) {
        add_candidate(candidate, reply)?;
    }
    if let Some(Feedback { block_reason: Some(reason), block_reason_message }) =
        body.prompt_feedback
    {
        let stop = Stop::of(Finish::Filtered, &reason);
        reply.stop = Some(stop.explained(block_reason_message.as_deref()));
    }
    // There is no end marker but the last finish reason.
    reply.ended = reply.stop.is_some();
    Ok(())
}

fn add_candidate(candidate: Candidate<'_>, reply: &mut ReplyBuilder) -> serde_json::Result<()> {
    for raw in candidate.content.and_then(|content| content.parts).into_iter().flatten() {
        let part: ContentPart<'_> = serde_json::from_str(raw.get())?;
        reply.keep(original(raw, 2));
        // A stream can say `STOP` and go on, and then it needs another reason to be complete.
        if part.text.as_deref() != Some("") {
            reply.stop.take_if(|stop| stop.finish == Finish::Complete);
        }
        if part.thought == Some(true) {
            reply.show_reasoning(&part.text.unwrap_or_default());
            continue;
        }
        reply.add_text(&part.text.unwrap_or_default());
        if let Some(FunctionCall { name, id, args }) = part.function_call {
            reply.open_call(None, call(name.as_deref(), id.as_deref(), args)?);
        }
    }
    reply.tokens.extend(logprobs::read(candidate.logprobs_result));
    if let Some(reason) = candidate.finish_reason {
        let stop = Stop::new(&reason, &["STOP"]);
        reply.stop = Some(stop.explained(candidate.finish_message.as_deref()));
    }
    Ok(())
}
