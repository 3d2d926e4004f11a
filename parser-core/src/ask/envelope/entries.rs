//! One message, as the entries of each API's list of turns.

use serde_json::{Map, Value, json};

use super::anthropic::PARTIAL_INPUT;
use super::chat::THINKING_PART;
use super::hosts::Pdf;
use crate::{Attachment, Envelope, Message, Role, ToolCall, ToolResult};

/// What Gemini takes in place of a signature, on a call that it did not write.
const UNSIGNED: &str = "skip_thought_signature_validator";

/// Writes the message at position `at` as the entries of one API.
pub(super) struct Entries<'a> {
    pub api: Envelope,
    pub pdf: Pdf,
    pub needs_reasoning: bool,
    pub at: usize,
    pub message: &'a Message,
    /// The turn as the recipient itself wrote it.
    pub original: Option<&'a [Value]>,
    /// Whether another model gave the ids of its calls or results.
    pub is_foreign: bool,
}

impl Entries<'_> {
    pub(super) fn write(&self) -> Vec<Value> {
        match self.api {
            Envelope::OpenAiChat | Envelope::Ollama => self.chat(),
            Envelope::OpenAiResponses => self.responses(),
            Envelope::Anthropic => self.anthropic(),
            Envelope::Gemini => self.gemini(),
        }
    }

    /// Providers refuse each other's forms of id. One that is made up has nine letters and digits,
    /// which is the only form that Mistral takes.
    fn id(&self, given: Option<&str>, message: usize, index: usize) -> String {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-');
        let is_taken = |id: &&str| self.api != Envelope::Anthropic || id.chars().all(is_plain);
        let kept = given.filter(|_| !self.is_foreign).filter(is_taken);
        kept.map_or_else(|| format!("m{message:04}c{index:03}"), str::to_owned)
    }

    /// Each call with its id, which is made up where the API needs one and the model gave none.
    fn calls(&self) -> impl Iterator<Item = (&ToolCall, String)> {
        let calls = self.message.tool_calls().iter().enumerate();
        calls.map(|(index, call)| (call, self.id(call.id(), self.at, index)))
    }

    /// The same for results, which follow their calls' message and are in their order.
    fn results(&self) -> impl Iterator<Item = (&ToolResult, String)> {
        let (results, asked) = (self.message.tool_results().iter(), self.at.saturating_sub(1));
        results.enumerate().map(move |(index, it)| (it, self.id(it.id(), asked, index)))
    }

    /// Anthropic refuses a block of white space, even one of its own.
    fn is_blank(&self, text: &str) -> bool {
        text.is_empty() || self.api == Envelope::Anthropic && text.trim().is_empty()
    }

    fn text(&self) -> Option<&str> {
        Some(self.message.content()).filter(|text| !self.is_blank(text))
    }

    /// Attachments come before the text, as Anthropic advises.
    fn parts(&self, file: impl Fn(&Attachment) -> Value, kind: &str) -> Vec<Value> {
        let text = self.text().map(|text| json!({"type": kind, "text": text}));
        self.message.attachments().iter().map(file).chain(text).collect()
    }

    /// The message's own entry, in the form that Chat and Responses share.
    fn entry(&self, file: impl Fn(&Attachment) -> Value, kind: &str) -> Value {
        let content: Value = match self.message.attachments() {
            [] => self.message.content().into(),
            _ => self.parts(file, kind).into(),
        };
        json!({"role": self.message.role(), "content": content})
    }

    fn is_only_results(&self) -> bool {
        let message = self.message;
        !message.tool_results().is_empty()
            && self.text().is_none()
            && message.attachments().is_empty()
    }

    fn chat(&self) -> Vec<Value> {
        let is_ollama = self.api == Envelope::Ollama;
        let result = |(result, id): (&ToolResult, String)| {
            let mut entry =
                json!({"role": "tool", "tool_call_id": id, "content": result.as_text()});
            if is_ollama {
                entry["tool_name"] = result.name().into();
            }
            entry
        };
        let file = |file: &Attachment| match file.is_pdf() {
            true if self.pdf == Pdf::DocumentUrl => {
                json!({"type": "document_url", "document_url": file.as_url()})
            }
            true => {
                json!({"type": "file", "file": {"filename": "document.pdf", "file_data": file.as_url()}})
            }
            false => json!({"type": "image_url", "image_url": {"url": file.as_url()}}),
        };
        let mut entry = match self.message.attachments() {
            images @ [_, ..] if is_ollama => {
                let images: Vec<_> = images.iter().map(Attachment::base64).collect();
                json!({"role": Role::User, "content": self.message.content(), "images": images})
            }
            _ => self.entry(file, "text"),
        };
        let kept = self.original.map_or(&Value::Null, |pieces| &pieces[0]);
        let call = |(index, (call, id)): (usize, (&ToolCall, String))| {
            // Servers parse the arguments in a history, and fail on any that are not JSON.
            let arguments = match object(call.arguments()) {
                parsed if is_ollama => parsed.unwrap_or_default().into(),
                parsed => Value::from(parsed.map_or("{}", |_| call.arguments())),
            };
            let function = json!({"name": call.name(), "arguments": arguments});
            let mut entry = json!({"id": id, "type": "function", "function": function});
            if let Some(signature) = kept["extra_content"].get(index.to_string()) {
                entry["extra_content"] = signature.clone();
            }
            entry
        };
        if !self.message.tool_calls().is_empty() {
            entry["tool_calls"] = self.calls().enumerate().map(call).collect();
            self.add_reasoning(kept, &mut entry);
        }
        self.results().map(result).chain((!self.is_only_results()).then_some(entry)).collect()
    }

    /// A model that loses its reasoning between calls loses its plan. Each kind goes back under
    /// the name that it came in.
    fn add_reasoning(&self, kept: &Value, entry: &mut Value) {
        if self.needs_reasoning {
            entry["reasoning_content"] = "".into();
        }
        for key in ["reasoning", "reasoning_content", "reasoning_details", "thinking"] {
            // OpenRouter's `reasoning` only repeats its details.
            let is_repeated = key == "reasoning" && !kept["reasoning_details"][0].is_null();
            if let Some(reasoning) = kept.get(key).filter(|_| !is_repeated) {
                entry[key] = reasoning.clone();
            }
        }
        if let Some(thinking) = kept.get(THINKING_PART) {
            let text = self.text().map(|text| json!({"type": "text", "text": text}));
            entry["content"] = [thinking.clone()].into_iter().chain(text).collect();
        }
    }

    fn responses(&self) -> Vec<Value> {
        if let Some(items) = self.original {
            return items.to_vec();
        }
        let file = |file: &Attachment| match (file.is_pdf(), file.url()) {
            (true, Some(url)) => json!({"type": "input_file", "file_url": url}),
            (true, None) => {
                json!({"type": "input_file", "filename": "document.pdf", "file_data": file.as_url()})
            }
            (false, _) => {
                json!({"type": "input_image", "image_url": file.as_url(), "detail": "auto"})
            }
        };
        let results = self.results().map(|(result, id)| {
            json!({"type": "function_call_output", "call_id": id, "output": result.as_text()})
        });
        let calls = self.calls().map(|(call, id)| {
            json!({"type": "function_call", "call_id": id, "name": call.name(), "arguments": call.arguments()})
        });
        let is_only_calls = self.text().is_none() && !self.message.tool_calls().is_empty();
        let entry =
            (!is_only_calls && !self.is_only_results()).then(|| self.entry(file, "input_text"));
        results.chain(entry).chain(calls).collect()
    }

    fn anthropic(&self) -> Vec<Value> {
        let file = |file: &Attachment| {
            let source = match file.url() {
                Some(url) => json!({"type": "url", "url": url}),
                None => {
                    json!({"type": "base64", "media_type": file.media_type(), "data": file.base64()})
                }
            };
            json!({"type": if file.is_pdf() { "document" } else { "image" }, "source": source})
        };
        let results = self.results().map(|(result, id)| {
            json!({"type": "tool_result", "tool_use_id": id, "content": result.content(), "is_error": result.is_error()})
        });
        let calls = self.calls().map(|(call, id)| {
            let input = object(call.arguments()).unwrap_or_default();
            json!({"type": "tool_use", "id": id, "name": call.name(), "input": input})
        });
        let mut blocks: Vec<Value> = self.original.into_iter().flatten().cloned().collect();
        blocks.retain(|block| !block["text"].as_str().is_some_and(|text| self.is_blank(text)));
        for block in blocks.iter_mut().filter_map(Value::as_object_mut) {
            if let Some(input) =
                block.shift_remove(PARTIAL_INPUT).and_then(|it| object(it.as_str()?))
            {
                block.insert("input".to_owned(), input.into());
            }
        }
        let content: Value = match (blocks.is_empty(), self.message.is_only_text()) {
            (false, _) => blocks.into(),
            (true, true) => self.message.content().into(),
            (true, false) => results.chain(self.parts(file, "text")).chain(calls).collect(),
        };
        vec![json!({"role": self.message.role(), "content": content})]
    }

    fn gemini(&self) -> Vec<Value> {
        let with_id = |mut object: Value, id: Option<&str>| {
            if let Some(id) = id.filter(|_| !self.is_foreign) {
                object["id"] = id.into();
            }
            object
        };
        let results = self.message.tool_results().iter().map(|result| {
            let key = if result.is_error() { "error" } else { "output" };
            let response = json!({"name": result.name(), "response": {key: result.content()}});
            json!({"functionResponse": with_id(response, result.id())})
        });
        let files = self.message.attachments().iter().map(|file| match file.url() {
            Some(url) => json!({"fileData": {"mimeType": file.media_type(), "fileUri": url}}),
            None => json!({"inlineData": {"mimeType": file.media_type(), "data": file.base64()}}),
        });
        let text = self.text().or(self.message.is_only_text().then_some(""));
        let calls = self.message.tool_calls().iter().map(|call| {
            let args = object(call.arguments()).unwrap_or_default();
            let call = with_id(json!({"name": call.name(), "args": args}), call.id());
            json!({"functionCall": call, "thoughtSignature": UNSIGNED})
        });
        // A stream ends with an empty text, which is refused in a request unless it is signed.
        let kept = self.original.into_iter().flatten().filter(|it| **it != json!({"text": ""}));
        let mut parts: Vec<Value> = kept.cloned().collect();
        if parts.is_empty() {
            let text = text.map(|text| json!({"text": text}));
            parts = results.chain(files).chain(text).chain(calls).collect();
        }
        let role = if self.message.role() == Role::Assistant { "model" } else { "user" };
        vec![json!({"role": role, "parts": parts})]
    }
}

fn object(json: &str) -> Option<Map<String, Value>> {
    serde_json::from_str(json).ok()
}
