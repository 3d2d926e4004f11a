//! The reasoning that a response body gives apart from its text.

use serde_json::Value;

use crate::Reply;

/// It is read from what is kept of the body to be sent back. Encrypted reasoning is left out.
pub(super) fn reasoning_in_body(reply: &Reply<'_>) -> String {
    let parts = reply.original().and_then(|original| original.json.as_array());
    let text: String = parts.into_iter().flatten().map(reasoning_in).collect();
    text.trim().to_owned()
}

fn reasoning_in(part: &Value) -> String {
    let texts = |list: &Value| {
        let items = list.as_array().into_iter().flatten();
        let texts = items.filter_map(|item| item["text"].as_str().or(item["summary"].as_str()));
        texts.flat_map(|text| [text, "\n"]).collect::<String>()
    };
    let text = |key: &str| part[key].as_str().unwrap_or_default().to_owned();
    // Servers give the same reasoning under several of these.
    let candidates = match part["type"].as_str() {
        _ if part["thought"] == true => vec![text("text")],
        Some("thinking") => vec![text("thinking") + "\n"],
        Some("reasoning") => vec![texts(&part["content"]), texts(&part["summary"])],
        Some(_) => vec![],
        None => vec![
            text("reasoning_content"),
            text("reasoning"),
            text("thinking"),
            texts(&part["reasoning_details"]),
            texts(&part["thinking_part"]["thinking"]),
        ],
    };
    candidates.into_iter().find(|text| !text.is_empty()).unwrap_or_default()
}
