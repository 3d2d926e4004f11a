//! The request fields that carry a conversation to each API.

use serde_json::{Map, Value, json};

use super::anthropic::PARTIAL_INPUT;
use super::request::fields;
use crate::{Attachment, Envelope, Error, ErrorKind, Message, Role, ToolCall, ToolResult};

/// What Gemini takes in place of a signature, on a call that it did not write.
const UNSIGNED: &str = "skip_thought_signature_validator";
const ANTHROPIC_REQUEST_BYTES: usize = 32_000_000;

impl Envelope {
    /// The request fields that carry `messages`, with their attachments, calls and results. Merge
    /// them into the request body. A turn that this API wrote goes back as it came, with its signed
    /// reasoning.
    ///
    /// ```
    /// # use replyform_core::{Envelope, Message};
    /// let fields = Envelope::Gemini.messages(&[Message::user("Hello")])?;
    /// assert_eq!(fields["contents"][0]["parts"][0]["text"], "Hello");
    /// # Ok::<(), replyform_core::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`ErrorKind::Input`] if the API cannot take an attachment.
    pub fn messages(self, messages: &[Message]) -> Result<Map<String, Value>, Error> {
        self.check_attachments(messages)?;
        let is_apart = |message: &Message| {
            message.role() == Role::System && !matches!(self, Self::OpenAiChat | Self::Ollama)
        };
        let turns = messages.iter().enumerate().filter(|(_, message)| !is_apart(message));
        let turns = turns.flat_map(|(at, message)| Writer { api: self, at, message }.write());
        let system = messages.iter().filter(|message| is_apart(message)).map(Message::content);
        let system = Some(system.collect::<Vec<_>>().join("\n\n")).filter(|it| !it.is_empty());
        let turns: Value = turns.collect();
        let mut fields = fields(match self {
            Self::OpenAiChat | Self::Ollama => json!({"messages": turns}),
            Self::OpenAiResponses => json!({"instructions": system, "input": turns}),
            Self::Anthropic => json!({"system": system, "messages": turns}),
            Self::Gemini => json!({
                "systemInstruction": system.map(|text| json!({"parts": [{"text": text}]})),
                "contents": turns,
            }),
        });
        fields.retain(|_, value| !value.is_null());
        Ok(fields)
    }

    fn check_attachments(self, messages: &[Message]) -> Result<(), Error> {
        let mut encoded = 0;
        for message in messages {
            for file in message.attachments() {
                encoded += file.bytes().map_or(0, |bytes| bytes.len().div_ceil(3) * 4);
                let what = match (self, file.is_pdf(), file.url().is_some()) {
                    _ if message.role() != Role::User => "an attachment outside a user's message",
                    (Self::Ollama, true, _) => "a PDF; attach its pages as images",
                    (Self::Ollama, _, true) => "an image by URL; attach the file itself",
                    (Self::OpenAiChat, true, true) => {
                        "a PDF by URL; attach the file itself, or use openai-responses"
                    }
                    (Self::Gemini, ..) if file.media_type() == "image/gif" => {
                        "a GIF; convert it to PNG"
                    }
                    (Self::Anthropic, ..) if encoded > ANTHROPIC_REQUEST_BYTES => {
                        "over 32 MB of attachments in base64; attach fewer, or give URLs"
                    }
                    _ => continue,
                };
                return Err(Error::new(ErrorKind::Input, format!("{self} cannot take {what}")));
            }
        }
        Ok(())
    }
}

/// Writes the message at position `at` as the entries of one API.
struct Writer<'a> {
    api: Envelope,
    at: usize,
    message: &'a Message,
}

impl Writer<'_> {
    fn write(&self) -> Vec<Value> {
        match self.api {
            Envelope::OpenAiChat | Envelope::Ollama => self.chat(),
            Envelope::OpenAiResponses => self.responses(),
            Envelope::Anthropic => self.anthropic(),
            Envelope::Gemini => self.gemini(),
        }
    }

    /// What this API wrote of the turn, unless that is nothing.
    fn original(&self) -> Option<&[Value]> {
        let original = self.message.original.as_ref().filter(|it| it.api == self.api.name())?;
        original.json.as_array().map(Vec::as_slice).filter(|pieces| !pieces.is_empty())
    }

    /// Each call with its id, which is made up where the API needs one and the model gave none.
    fn calls(&self) -> impl Iterator<Item = (&ToolCall, String)> {
        let calls = self.message.tool_calls().iter().enumerate();
        calls.map(|(index, call)| (call, id_or_made_up(call.id(), self.at, index)))
    }

    /// The same for results, which follow their calls' message and are in their order.
    fn results(&self) -> impl Iterator<Item = (&ToolResult, String)> {
        let (results, asked) = (self.message.tool_results().iter(), self.at.saturating_sub(1));
        results.enumerate().map(move |(index, it)| (it, id_or_made_up(it.id(), asked, index)))
    }

    fn text(&self) -> Option<&str> {
        Some(self.message.content()).filter(|text| !text.is_empty())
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
        let kept = self.original().map_or(&Value::Null, |pieces| &pieces[0]);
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
            for key in ["reasoning_content", "reasoning_details", "thinking"] {
                if let Some(reasoning) = kept.get(key) {
                    entry[key] = reasoning.clone();
                }
            }
        }
        self.results().map(result).chain((!self.is_only_results()).then_some(entry)).collect()
    }

    fn responses(&self) -> Vec<Value> {
        if let Some(items) = self.original() {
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
        let mut blocks: Vec<Value> = self.original().into_iter().flatten().cloned().collect();
        // It refuses an empty text block, even one of its own.
        blocks.retain(|block| block["type"] != "text" || block["text"] != "");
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
            if let Some(id) = id {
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
        let kept = self.original().into_iter().flatten().filter(|it| **it != json!({"text": ""}));
        let mut parts: Vec<Value> = kept.cloned().collect();
        if parts.is_empty() {
            let text = text.map(|text| json!({"text": text}));
            parts = results.chain(files).chain(text).chain(calls).collect();
        }
        let role = if self.message.role() == Role::Assistant { "model" } else { "user" };
        vec![json!({"role": role, "parts": parts})]
    }
}

/// Nine letters and digits, which is the only form that Mistral takes.
fn id_or_made_up(id: Option<&str>, message: usize, index: usize) -> String {
    id.map_or_else(|| format!("m{message:04}c{index:03}"), str::to_owned)
}

fn object(json: &str) -> Option<Map<String, Value>> {
    serde_json::from_str(json).ok()
}
