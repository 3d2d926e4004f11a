//! Carries a reply, as it arrives, from the backend to whoever streams it.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::Waker;

use replyform_core::{Message, Reply, ReplyEvent, Usage};

use crate::meter::Meter;

pub(crate) enum Piece {
    Chunk(Chunk),
    /// What follows is from the model at this place among the client and its fallbacks.
    Model(usize),
}

pub(crate) enum Chunk {
    Event(ReplyEvent),
    /// The reply has ended, and is complete.
    End,
}

/// Where a [`Backend`](crate::Backend) puts the pieces of a reply as they arrive. A clone can go to
/// another thread. For a question that is not streamed it discards them.
#[derive(Clone, Debug)]
pub struct Sink {
    shared: Option<Arc<Shared>>,
    meter: Arc<Mutex<Meter>>,
}

#[derive(Debug)]
struct Shared {
    sender: Sender<Piece>,
    /// Whether anything has been sent of the current reply.
    has_sent: AtomicBool,
    reader: Mutex<Waker>,
}

impl Sink {
    pub(crate) fn closed() -> Self {
        Self { shared: None, meter: Arc::default() }
    }

    /// One that counts tokens with this, and shows nothing.
    pub(crate) fn muted(&self) -> Self {
        Self { shared: None, meter: Arc::clone(&self.meter) }
    }

    pub(crate) fn channel() -> (Self, Receiver<Piece>) {
        let (sender, receiver) = mpsc::channel();
        let (has_sent, reader) = (false.into(), Waker::noop().clone().into());
        let shared = Some(Arc::new(Shared { sender, has_sent, reader }));
        (Self { shared, ..Self::closed() }, receiver)
    }

    /// Shows one more piece. [`Delta::events`](replyform_core::Delta::events) gives them for a body
    /// in a provider's format.
    pub fn send(&self, event: ReplyEvent) {
        self.put(event != ReplyEvent::Reset, Piece::Chunk(Chunk::Event(event)));
    }

    /// Tells the tokens of this reply so far, so that they count even if it never ends.
    pub fn count(&self, usage: impl Into<Option<Usage>>) {
        self.meter().count(usage.into());
    }

    pub(crate) fn meter(&self) -> MutexGuard<'_, Meter> {
        self.meter.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Withdraws what was shown, and goes on with the model at the place `model`.
    pub(crate) fn turn_to(&self, model: usize) {
        self.put(false, Piece::Model(model));
    }

    /// Shows a whole reply that was withdrawn.
    pub(crate) fn show_again(&self, reply: &Reply<'_>) {
        self.send(ReplyEvent::Reset);
        self.catch_up(reply);
        self.end();
    }

    pub(crate) fn is_open(&self) -> bool {
        self.shared.is_some()
    }

    /// Shows `reply` whole, unless its pieces were shown.
    pub(crate) fn catch_up(&self, reply: &Reply<'_>) {
        if self.shared.as_ref().is_none_or(|shared| shared.has_sent.load(Ordering::Relaxed)) {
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
        self.put(false, Piece::Chunk(Chunk::End));
    }

    /// Names the task to wake for a piece, which a backend may send from another thread.
    pub(crate) fn wake_for_pieces(&self, waker: &Waker) {
        if let Some(shared) = &self.shared {
            shared.reader.lock().unwrap_or_else(PoisonError::into_inner).clone_from(waker);
        }
    }

    fn put(&self, is_content: bool, piece: Piece) {
        let Some(shared) = &self.shared else { return };
        shared.has_sent.store(is_content, Ordering::Relaxed);
        // A stream that only waits for its answer has stopped receiving.
        if shared.sender.send(piece).is_ok() {
            shared.reader.lock().unwrap_or_else(PoisonError::into_inner).wake_by_ref();
        }
    }
}
