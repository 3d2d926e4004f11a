//! Ollama's `/api/chat`, whose streamed lines each look like a whole body.

use serde::Deserialize;

use super::chat::Call;
use super::draft::{Draft, Stop, arguments, total};
use crate::Usage;

#[derive(Deserialize)]
struct Body<'a> {
    #[serde(borrow)]
    message: Option<Message<'a>>,
    /// The text, from `/api/generate`.
    response: Option<String>,
    done: Option<bool>,
    done_reason: Option<String>,
    prompt_eval_count: Option<u64>,
    eval_count: Option<u64>,
}

#[derive(Deserialize)]
struct Message<'a> {
    content: Option<String>,
    #[serde(borrow)]
    tool_calls: Option<Vec<Call<'a>>>,
}

pub(super) fn add(document: &str, draft: &mut Draft) -> serde_json::Result<()> {
    let body: Body<'_> = serde_json::from_str(document)?;
    draft.recognised |= body.done.is_some();
    draft.add_text(&body.response.unwrap_or_default());
    if let Some(message) = body.message {
        draft.add_text(&message.content.unwrap_or_default());
        for call in message.tool_calls.into_iter().flatten() {
            draft.add_call(&arguments(call.arguments())?);
        }
    }
    draft.ended = body.done == Some(true);
    draft.stop = body.done_reason.map(|reason| Stop::new(&reason, &["stop"]));
    if body.prompt_eval_count.or(body.eval_count).is_some() {
        draft.usage = Some(Usage::new(total(&[body.prompt_eval_count]), total(&[body.eval_count])));
    }
    Ok(())
}
