//! OpenAI Responses.

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::draft::{Draft, Stop, arguments, cut_short, total};
use crate::{Finish, Usage};

/// Events differ in the types of their fields, so each is read only once its type is known.
#[derive(Deserialize)]
struct Event<'a> {
    r#type: Option<String>,
    output_index: Option<u64>,
    #[serde(borrow)]
    delta: Option<&'a RawValue>,
    #[serde(borrow)]
    item: Option<Item<'a>>,
    #[serde(borrow)]
    response: Option<Response<'a>>,
}

#[derive(Deserialize)]
struct Response<'a> {
    status: Option<String>,
    incomplete_details: Option<Incomplete>,
    error: Option<Value>,
    #[serde(borrow)]
    output: Option<Vec<Item<'a>>>,
    usage: Option<Tokens>,
}

#[derive(Deserialize)]
struct Incomplete {
    reason: Option<String>,
}

#[derive(Deserialize)]
struct Item<'a> {
    r#type: String,
    phase: Option<String>,
    status: Option<String>,
    #[serde(borrow)]
    content: Option<&'a RawValue>,
    #[serde(borrow)]
    arguments: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Part {
    r#type: String,
    text: Option<String>,
    refusal: Option<String>,
}

#[derive(Deserialize)]
struct Tokens {
    input_tokens: Option<u64>,
    output_tokens: Option<u64>,
}

impl Item<'_> {
    fn is_answer_text(&self) -> bool {
        self.r#type == "message" && self.phase.as_deref().is_none_or(|it| it == "final_answer")
    }

    fn is_call(&self) -> bool {
        self.r#type == "function_call"
    }
}

pub(super) fn add(document: &str, draft: &mut Draft) -> serde_json::Result<()> {
    let event: Event<'_> = serde_json::from_str(document)?;
    let Some(kind) = event.r#type else {
        return add_response(serde_json::from_str(document)?, draft);
    };
    draft.recognised |= kind.starts_with("response.");
    let index = event.output_index.unwrap_or(0);
    let delta = || serde_json::from_str::<String>(event.delta.map_or("null", RawValue::get));
    match (kind.as_str(), event.item, event.response) {
        ("error", ..) => draft.fail(&serde_json::from_str(document)?),
        ("response.output_item.added", Some(item), _) if item.is_call() => {
            draft.add_arguments(index, "");
        }
        ("response.output_item.added", Some(item), _) if !item.is_answer_text() => {
            draft.asides.insert(index);
        }
        ("response.output_text.delta", ..) if !draft.asides.contains(&index) => {
            draft.add_text(&delta()?);
        }
        ("response.function_call_arguments.delta", ..) => draft.add_arguments(index, &delta()?),
        ("response.refusal.delta", ..) => draft.refusal += &delta()?,
        ("response.completed" | "response.incomplete" | "response.failed", _, Some(response)) => {
            add_response(response, draft)?;
        }
        _ => {}
    }
    Ok(())
}

fn add_response(response: Response<'_>, draft: &mut Draft) -> serde_json::Result<()> {
    draft.recognised |= response.status.is_some() || response.output.is_some();
    draft.ended = true;
    if let Some(error) = &response.error {
        draft.fail(error);
    }
    if let Some(Tokens { input_tokens, output_tokens }) = response.usage {
        draft.usage = Some(Usage::new(total(&[input_tokens]), total(&[output_tokens])));
    }
    let output = response.output.unwrap_or_default();
    let answer_is_cut = output.iter().any(|item| {
        (item.is_call() || item.is_answer_text()) && item.status.as_deref() == Some("incomplete")
    });
    let reason = response.incomplete_details.and_then(|details| details.reason);
    draft.stop = match (response.status.as_deref(), reason) {
        (Some("incomplete"), Some(reason)) => {
            Some(Stop::of(cut_short(&reason).unwrap_or(Finish::Truncated), &reason))
        }
        (Some("completed"), _) if answer_is_cut => Some(Stop::of(Finish::Truncated, "incomplete")),
        (status, _) => status.map(|status| Stop::new(status, &["completed"])),
    };
    // A last event without output leaves what was streamed.
    if !output.is_empty() {
        draft.replace_answer(answer_of(&output)?);
    }
    Ok(())
}

fn answer_of(output: &[Item<'_>]) -> serde_json::Result<Draft> {
    let mut whole = Draft::default();
    for item in output {
        if item.is_call() {
            whole.add_call(&arguments(item.arguments)?);
        }
        let Some(content) = item.content.filter(|_| item.r#type == "message") else { continue };
        for part in serde_json::from_str::<Vec<Part>>(content.get())? {
            let text = part.text.unwrap_or_default();
            match part.r#type.as_str() {
                "output_text" if item.is_answer_text() => whole.add_text(&text),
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
