//! Cuts a body into JSON documents: server-sent events, one document a line, or a whole body.

use std::num::NonZeroUsize;

use serde::de::IgnoredAny;
use serde_json::error::Category;
use serde_json::value::RawValue;
use sse_core::{SseDecoder, SseEvent};

const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

type Sink<'a> = &'a mut dyn FnMut(&str) -> serde_json::Result<()>;

#[derive(Debug)]
pub(super) enum Fault {
    /// The body stops inside a document.
    Cut,
    Unreadable(String),
}

#[derive(Debug, Default)]
pub(super) struct Frames {
    framing: Framing,
    /// The bytes since the last document.
    pending: Vec<u8>,
    documents: usize,
}

#[derive(Debug, Default)]
enum Framing {
    #[default]
    Unknown,
    Events(Box<SseDecoder>),
    Lines,
    Whole,
}

impl Frames {
    pub(super) fn push(&mut self, bytes: &[u8], sink: Sink<'_>) -> Result<(), Fault> {
        match self.framing {
            Framing::Unknown => self.detect(bytes, sink),
            Framing::Events(_) => self.events(bytes, sink),
            Framing::Lines => self.lines(bytes, sink),
            Framing::Whole => {
                self.pending.extend_from_slice(bytes);
                Ok(())
            }
        }
    }

    pub(super) fn end(mut self, sink: Sink<'_>) -> Result<(), Fault> {
        match self.framing {
            Framing::Unknown => Err(Fault::Unreadable("it is empty".to_owned())),
            Framing::Lines | Framing::Whole => self.flush(sink),
            Framing::Events(_) => self.last_event(sink),
        }
    }

    fn detect(&mut self, bytes: &[u8], sink: Sink<'_>) -> Result<(), Fault> {
        let is_padding = |byte: &u8| byte.is_ascii_whitespace() || BYTE_ORDER_MARK.contains(byte);
        let Some(start) = bytes.iter().position(|byte| !is_padding(byte)) else { return Ok(()) };
        self.framing = match bytes[start] {
            b'{' => Framing::Lines,
            b'[' => Framing::Whole,
            _ => Framing::Events(Box::new(SseDecoder::with_limit(NonZeroUsize::MAX))),
        };
        self.push(&bytes[start..], sink)
    }

    fn lines(&mut self, mut bytes: &[u8], sink: Sink<'_>) -> Result<(), Fault> {
        while let Some(end) = memchr::memchr(b'\n', bytes) {
            self.pending.extend_from_slice(&bytes[..=end]);
            bytes = &bytes[end + 1..];
            if is_cut(&self.pending) && !self.pending.trim_ascii().is_empty() {
                self.framing = Framing::Whole;
                break;
            }
            self.flush(sink)?;
        }
        self.pending.extend_from_slice(bytes);
        Ok(())
    }

    /// Hands over the pending documents. Gemini without `alt=sse` streams them as one array.
    fn flush(&mut self, sink: Sink<'_>) -> Result<(), Fault> {
        let pending = std::mem::take(&mut self.pending);
        for document in serde_json::Deserializer::from_slice(&pending).into_iter::<&RawValue>() {
            let document = document.map_err(|error| self.fault(&error))?;
            let items = serde_json::from_str::<Vec<&RawValue>>(document.get());
            for document in items.unwrap_or_else(|_| vec![document]) {
                self.hand_over(document.get(), sink)?;
            }
        }
        Ok(())
    }

    fn events(&mut self, mut bytes: &[u8], sink: Sink<'_>) -> Result<(), Fault> {
        while let Some(data) = self.next_event(&mut bytes) {
            self.check_skipped(sink)?;
            self.hand_over(&data, sink)?;
        }
        Ok(())
    }

    fn next_event(&mut self, bytes: &mut &[u8]) -> Option<String> {
        let Framing::Events(decoder) = &mut self.framing else { return None };
        let before = *bytes;
        let data = std::iter::from_fn(|| decoder.next(bytes)).find_map(|event| match event {
            Ok(SseEvent::Message(event)) if !event.data.trim().is_empty() => Some(event.data),
            _ => None,
        });
        self.pending.extend_from_slice(&before[..before.len() - bytes.len()]);
        data
    }

    /// Covers what an event decoder passes over in silence: it replaces bytes that are not UTF-8,
    /// and skips the bare JSON in which Gemini reports a failure.
    fn check_skipped(&mut self, sink: Sink<'_>) -> Result<(), Fault> {
        let pending = std::mem::take(&mut self.pending);
        let Ok(text) = str::from_utf8(&pending) else {
            let place = self.documents + 1;
            return Err(Fault::Unreadable(format!("document {place} is not UTF-8")));
        };
        let bare = if text.starts_with('{') { Some(0) } else { text.find("\n{") };
        let Some(start) = bare else { return Ok(()) };
        match serde_json::Deserializer::from_str(&text[start..]).into_iter::<&RawValue>().next() {
            Some(Ok(document)) => self.hand_over(document.get(), sink),
            Some(Err(error)) => Err(self.fault(&error)),
            None => Ok(()),
        }
    }

    /// A saved body often lacks the last blank line, so a last event counts if its data is whole.
    fn last_event(&mut self, sink: Sink<'_>) -> Result<(), Fault> {
        let rest = self.pending.trim_ascii();
        let starts_field = ["data:", "event:", "id:", "retry:", ":"]
            .iter()
            .any(|field| field.bytes().zip(rest).all(|(a, b)| a == *b));
        if self.documents == 0 && !starts_field {
            return Err(Fault::Unreadable("it is neither JSON nor an event stream".to_owned()));
        }
        let only_comments = rest.split(|byte| *byte == b'\n').all(|line| {
            let line = line.trim_ascii();
            line.is_empty() || line.starts_with(b":")
        });
        let is_closed = self.pending.ends_with(b"\n\n") || self.pending.ends_with(b"\r\n\r\n");
        match self.next_event(&mut &b"\n\n"[..]) {
            Some(data) if data.trim() == "[DONE]" || is_whole(&data) => {
                self.check_skipped(sink)?;
                self.hand_over(&data, sink)
            }
            None if (only_comments || is_closed) && self.documents > 0 => self.check_skipped(sink),
            Some(_) => Err(Fault::Cut),
            None => self.check_skipped(sink).and(Err(Fault::Cut)),
        }
    }

    fn hand_over(&mut self, document: &str, sink: Sink<'_>) -> Result<(), Fault> {
        sink(document).map_err(|error| self.unreadable(&error))?;
        self.documents += 1;
        Ok(())
    }

    fn fault(&self, error: &serde_json::Error) -> Fault {
        if error.is_eof() { Fault::Cut } else { self.unreadable(error) }
    }

    /// serde's own message is left out, since it quotes the body.
    fn unreadable(&self, error: &serde_json::Error) -> Fault {
        let what = match error.classify() {
            Category::Data => "has a value of an unexpected type",
            _ => "is not valid JSON",
        };
        let (place, line, column) = (self.documents + 1, error.line(), error.column());
        Fault::Unreadable(format!("document {place} {what} at line {line}, column {column}"))
    }
}

fn is_cut(json: &[u8]) -> bool {
    serde_json::from_slice::<IgnoredAny>(json).is_err_and(|error| error.is_eof())
}

fn is_whole(json: &str) -> bool {
    serde_json::from_str::<IgnoredAny>(json).is_ok()
}
