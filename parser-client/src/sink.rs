//! Carries a reply, as it arrives, from the backend to whoever streams it.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::task::Waker;

use replyform_core::{Message, Reply, ReplyEvent};

pub(crate) enum Chunk {
    Event(ReplyEvent),
    /// The reply has ended, and is complete.
    End,
}

/// Where a [`Backend`](crate::Backend) puts the pieces of a reply as they arrive. A clone can go to
/// another thread. For a question that is not streamed it discards them.
#[derive(Clone, Debug)]
pub struct Sink(Option<Arc<Shared>>);

#[derive(Debug)]
struct Shared {
    sender: Sender<Chunk>,
    /// Whether anything has been sent of the current reply.
    has_sent: AtomicBool,
    reader: Mutex<Waker>,
}

impl Sink {
    pub(crate) const CLOSED: Self = Self(None);

    pub(crate) fn channel() -> (Self, Receiver<Chunk>) {
        let (sender, receiver) = mpsc::channel();
        let (has_sent, reader) = (false.into(), Waker::noop().clone().into());
        (Self(Some(Arc::new(Shared { sender, has_sent, reader }))), receiver)
    }

    /// Shows one more piece. [`Delta::events`](replyform_core::Delta::events) gives them for a body
    /// in a provider's format.
    pub fn send(&self, event: ReplyEvent) {
        self.put(event != ReplyEvent::Reset, Chunk::Event(event));
    }

    pub(crate) fn is_open(&self) -> bool {
        self.0.is_some()
    }

    /// Shows `reply` whole, unless its pieces were shown.
    pub(crate) fn catch_up(&self, reply: &Reply<'_>) {
        if self.0.as_ref().is_none_or(|shared| shared.has_sent.load(Ordering::Relaxed)) {
            return;
        }
        let text = match reply.tool_calls() {
            [] => reply.text().to_owned(),
            _ => Message::from(reply).content().to_owned(),
        };
        if !text.is_empty() {
            self.send(ReplyEvent::Text { text });
        }
        for (index, call) in reply.tool_calls().iter().enumerate() {
            let (name, id) = (call.name().to_owned(), call.id().map(str::to_owned));
            self.send(ReplyEvent::Call { index, name, id });
            self.send(ReplyEvent::Arguments { index, text: call.arguments().to_owned() });
        }
    }

    pub(crate) fn end(&self) {
        self.put(false, Chunk::End);
    }

    /// Names the task to wake for a piece, which a backend may send from another thread.
    pub(crate) fn wake_for_pieces(&self, waker: &Waker) {
        if let Some(shared) = &self.0 {
            shared.reader.lock().unwrap_or_else(PoisonError::into_inner).clone_from(waker);
        }
    }

    fn put(&self, is_content: bool, chunk: Chunk) {
        let Some(shared) = &self.0 else { return };
        shared.has_sent.store(is_content, Ordering::Relaxed);
        // A stream that only waits for its answer has stopped receiving.
        if shared.sender.send(chunk).is_ok() {
            shared.reader.lock().unwrap_or_else(PoisonError::into_inner).wake_by_ref();
        }
    }
}
