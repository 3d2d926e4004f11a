//! What a stream reports, and the record of what it has reported.

use serde::de::DeserializeOwned;
use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::Value;

use crate::read::align::cells::{CellKind, View};
use crate::{Error, Path};

/// Something that a [`Stream`](crate::Stream) has read.
///
/// Events are provisional until [`finish`](crate::Stream::finish) succeeds: the reply may yet be
/// cut off, or change its answer.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event<I = ()> {
    /// Text was appended to a string.
    Text {
        /// The string's place in the answer.
        path: Path,
        /// The new text, with its escapes decoded.
        text: String,
    },
    /// A value is complete and fits. A list or an object comes after its members, and holds them all.
    Value {
        /// Its place in the answer.
        path: Path,
        /// The value, converted as the schema asks.
        value: Value,
    },
    /// An item of the list chosen with [`items`](crate::Stream::items) has closed.
    Item {
        /// Its place in the list.
        index: usize,
        /// The item, or its faults.
        result: Result<I, Error>,
    },
    /// All events so far were of something that is not the answer, such as a draft. Discard them.
    Reset,
}

/// As a line of `replyform parse --stream`: an object whose `event` is `text`, `value`, `item` or
/// `reset`, with the variant's fields. An item has a `value` or an `error`.
impl<I: Serialize> Serialize for Event<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let members = if matches!(self, Self::Reset) { 1 } else { 3 };
        let mut event = serializer.serialize_map(Some(members))?;
        match self {
            Self::Text { path, text } => {
                event.serialize_entry("event", "text")?;
                event.serialize_entry("path", path)?;
                event.serialize_entry("text", text)?;
            }
            Self::Value { path, value } => {
                event.serialize_entry("event", "value")?;
                event.serialize_entry("path", path)?;
                event.serialize_entry("value", value)?;
            }
            Self::Item { index, result } => {
                event.serialize_entry("event", "item")?;
                event.serialize_entry("index", index)?;
                match result {
                    Ok(item) => event.serialize_entry("value", item)?,
                    Err(error) => event.serialize_entry("error", error)?,
                }
            }
            Self::Reset => event.serialize_entry("event", "reset")?,
        }
        event.end()
    }
}

/// The events of the last chunk, and what the caller has been shown before them.
pub(crate) struct Outbox<I> {
    pub events: Vec<Event<I>>,
    /// The list whose items are wanted.
    pub list: Option<Path>,
    items_sent: bool,
    has_shown: bool,
    /// What was shown does not fit. It stands until something else takes its place.
    stale: bool,
}

impl<I: DeserializeOwned> Outbox<I> {
    pub(super) fn new(list: Option<Path>) -> Self {
        Self { events: Vec::new(), list, items_sent: false, has_shown: false, stale: false }
    }

    #[inline]
    pub(super) fn send(&mut self, event: Event<I>) {
        if self.stale {
            self.reset();
        }
        self.has_shown = true;
        self.items_sent |= matches!(event, Event::Item { .. });
        self.events.push(event);
    }

    pub(super) fn send_text(&mut self, path: &Path, text: &str) {
        if !text.is_empty() {
            self.send(Event::Text { path: path.clone(), text: text.to_owned() });
        }
    }

    /// Replaces the last chunk's events with the text `more`, in the same storage where it can.
    #[inline]
    pub(super) fn hold_only_text(&mut self, at: &Path, more: &str) {
        if let [Event::Text { path, text }] = self.events.as_mut_slice()
            && path == at
            && !more.is_empty()
        {
            text.clear();
            text.push_str(more);
        } else {
            self.events.clear();
            self.send_text(at, more);
        }
    }

    pub(super) fn reset(&mut self) {
        if self.has_shown {
            self.events.push(Event::Reset);
        }
        (self.has_shown, self.items_sent, self.stale) = (false, false, false);
    }

    /// A snapshot shows an inner container before any event does, so losing one takes a reset too.
    pub(super) fn note_container(&mut self, is_inner: bool) {
        self.has_shown |= is_inner && !self.stale;
    }

    pub(super) fn mark_stale(&mut self) {
        self.stale = true;
    }

    pub(super) fn is_stale(&self) -> bool {
        self.stale
    }

    /// Sends the value that `view` holds, after any wanted items in it that were held back.
    pub(super) fn send_value(&mut self, view: View<'_>, path: &Path, value: Value) {
        if self.stale {
            self.reset();
        }
        let list = self
            .list
            .as_ref()
            .filter(|_| !self.items_sent)
            .and_then(|list| view.find(&list.below(path)?));
        if let Some(list) = list.filter(|list| view.aligned.cells[*list].tag == CellKind::List) {
            for (index, item) in view.aligned.inside(list).enumerate() {
                self.send(Event::Item { index, result: view.deserialize(item, path) });
            }
        }
        self.send(Event::Value { path: path.clone(), value });
    }
}
