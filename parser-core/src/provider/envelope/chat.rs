//! OpenAI Chat Completions, and the servers that copy it.

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::draft::{Draft, Stop, arguments, cut_short, total};
use crate::{Finish, Usage};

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
    finish_reason: Option<String>,
    native_finish_reason: Option<String>,
    error: Option<Value>,
}

#[derive(Deserialize)]
struct Message<'a> {
    content: Option<Content>,
    refusal: Option<String>,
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
    #[serde(borrow)]
    function: Option<Function<'a>>,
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
}

impl<'a> Call<'a> {
    pub(super) fn arguments(&self) -> Option<&'a RawValue> {
        self.function.as_ref()?.arguments
    }
}

pub(super) fn add(document: &str, draft: &mut Draft) -> serde_json::Result<()> {
    let body: Body<'_> = serde_json::from_str(document)?;
    let is_whole = body.object.as_deref() == Some("chat.completion");
    draft.recognised |= is_whole || body.choices.is_some();
    if let Some(Tokens { prompt_tokens, completion_tokens }) = body.usage {
        draft.usage = Some(Usage::new(total(&[prompt_tokens]), total(&[completion_tokens])));
    }
    let mut choices = body.choices.into_iter().flatten();
    let Some(choice) = choices.find(|choice| choice.index.unwrap_or(0) == 0) else {
        draft.ended |= is_whole;
        return Ok(());
    };
    if let Some(error) = &choice.error {
        draft.fail(error);
    }
    note_stop(&choice, draft);
    match (choice.delta, choice.message) {
        // Some servers put an empty `delta` beside a whole message, and others the reverse.
        (delta, Some(message)) if delta.is_none() || is_whole => {
            let mut whole = Draft::default();
            add_message(message, false, &mut whole)?;
            draft.replace_answer(whole);
            draft.ended = true;
            Ok(())
        }
        (Some(delta), _) => add_message(delta, true, draft),
        (None, _) => Ok(()),
    }
}

fn note_stop(choice: &Choice<'_>, draft: &mut Draft) {
    if draft.stop.as_ref().is_some_and(|stop| stop.finish != Finish::Complete) {
        return;
    }
    // OpenRouter labels a cut-off tool call `tool_calls`; only the native reason shows the cut.
    let native = choice.native_finish_reason.as_deref().filter(|it| cut_short(it).is_some());
    if let Some(reason) = native.or(choice.finish_reason.as_deref()).filter(|it| !it.is_empty()) {
        draft.stop = Some(Stop::new(reason, COMPLETE));
    }
}

fn add_message(message: Message<'_>, is_delta: bool, draft: &mut Draft) -> serde_json::Result<()> {
    draft.refusal.extend(message.refusal);
    match message.content {
        Some(Content::Text(text)) => draft.add_text(&text),
        Some(Content::Parts(parts)) => {
            for part in parts {
                draft.refusal.extend(part.refusal);
                if part.r#type == "text" {
                    draft.add_text(&part.text.unwrap_or_default());
                }
            }
        }
        None => {}
    }
    let legacy = message.function_call.map(|it| Call { index: Some(0), function: Some(it) });
    for call in message.tool_calls.into_iter().flatten().chain(legacy) {
        let text = arguments(call.arguments())?;
        // Where a server leaves out the index, a name opens a call and the rest continue it.
        let name = call.function.as_ref().and_then(|function| function.name.as_deref());
        let continued = draft.last_call().filter(|_| name.is_none_or(str::is_empty));
        match call.index.or(continued).filter(|_| is_delta) {
            Some(index) => draft.add_arguments(index, &text),
            None => draft.add_call(&text),
        }
    }
    Ok(())
}
