//! The request fields that carry a conversation to each API.

use serde_json::{Map, Value, json};

use super::entries::Entries;
use super::formats::fields;
use super::hosts::Pdf;
use crate::{Envelope, Error, Message, Role};

const ANTHROPIC_REQUEST_BYTES: usize = 32_000_000;

/// What is known of the server that messages are written for.
#[derive(Clone, Copy)]
pub(super) struct Recipient<'a> {
    pub api: Envelope,
    /// What an error calls it.
    pub name: &'a str,
    pub signer: Option<&'a str>,
    pub pdf: Pdf,
    pub needs_reasoning: bool,
    /// Whether it can look up an item of Responses by its id.
    pub stores_items: bool,
}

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
    /// [`ErrorKind::Input`](crate::ErrorKind::Input) if the API cannot take an attachment.
    pub fn messages(self, messages: &[Message]) -> Result<Map<String, Value>, Error> {
        let pdf = if self == Self::Ollama { Pdf::Refused } else { Pdf::File };
        let (name, needs_reasoning, stores_items) = (self.name(), false, true);
        Recipient { api: self, name, signer: None, pdf, needs_reasoning, stores_items }
            .messages(messages)
    }
}

impl Recipient<'_> {
    pub(super) fn messages(self, messages: &[Message]) -> Result<Map<String, Value>, Error> {
        self.check_attachments(messages)?;
        let is_apart = |message: &Message| {
            message.role() == Role::System
                && !matches!(self.api, Envelope::OpenAiChat | Envelope::Ollama)
        };
        let entries = |(at, message): (usize, &Message)| {
            // Results have the ids of the calls in the message before them.
            let asked = if message.tool_results().is_empty() { at } else { at.saturating_sub(1) };
            let is_foreign = self.is_foreign(&messages[asked]);
            let (api, pdf, needs_reasoning) = (self.api, self.pdf, self.needs_reasoning);
            let original = self.original(message);
            Entries { api, pdf, needs_reasoning, at, message, original, is_foreign }.write()
        };
        let turns = messages.iter().enumerate().filter(|(_, message)| !is_apart(message));
        let turns: Value = turns.flat_map(entries).collect();
        let system = messages.iter().filter(|message| is_apart(message)).map(Message::content);
        let system = Some(system.collect::<Vec<_>>().join("\n\n")).filter(|it| !it.is_empty());
        let mut fields = fields(match self.api {
            Envelope::OpenAiChat | Envelope::Ollama => json!({"messages": turns}),
            Envelope::OpenAiResponses => json!({"instructions": system, "input": turns}),
            Envelope::Anthropic => json!({"system": system, "messages": turns}),
            Envelope::Gemini => json!({
                "systemInstruction": system.map(|text| json!({"parts": [{"text": text}]})),
                "contents": turns,
            }),
        });
        fields.retain(|_, value| !value.is_null());
        Ok(fields)
    }

    /// Whether another model is known to have written `message`.
    fn is_foreign(self, message: &Message) -> bool {
        let writer = message.original.as_ref().and_then(|it| it.signer.as_deref());
        writer.zip(self.signer).is_some_and(|(writer, own)| writer != own)
    }

    /// What this recipient wrote of the turn, unless that is nothing or it cannot take it back.
    fn original(self, message: &Message) -> Option<&[Value]> {
        let original = message.original.as_ref().filter(|it| it.api == self.api.name())?;
        let pieces = original.json.as_array().filter(|pieces| !pieces.is_empty())?;
        let is_bare_id = |item: &Value| {
            item["type"] == "reasoning"
                && item["encrypted_content"].is_null()
                && item["content"][0].is_null()
        };
        let is_lost = !self.stores_items && pieces.iter().any(is_bare_id);
        (!is_lost && !self.is_foreign(message)).then_some(pieces)
    }

    fn check_attachments(self, messages: &[Message]) -> Result<(), Error> {
        let mut encoded = 0;
        for message in messages {
            for file in message.attachments() {
                encoded += file.bytes().map_or(0, |bytes| bytes.len().div_ceil(3) * 4);
                let what = match self.api {
                    _ if message.role() != Role::User => "an attachment outside a user's message",
                    _ if file.is_pdf() && self.pdf == Pdf::Refused => {
                        "a PDF; attach its pages as images"
                    }
                    Envelope::Ollama if file.url().is_some() => {
                        "an image by URL; attach the file itself"
                    }
                    Envelope::Anthropic if encoded > ANTHROPIC_REQUEST_BYTES => {
                        "over 32 MB of attachments in base64; attach fewer, or give URLs"
                    }
                    _ => continue,
                };
                return Err(Error::input(format_args!("{} cannot take {what}", self.name)));
            }
        }
        Ok(())
    }
}
