//! Carries a reply's text, as it arrives, from the request to whoever streams it.

use std::sync::mpsc::{self, Receiver, Sender};

pub(crate) enum Piece {
    /// A new reply begins, and any text before it is withdrawn.
    Restart,
    Text(String),
    /// The reply has ended, and is complete.
    End,
}

/// Nobody listens to a question that is not streamed.
#[derive(Default)]
pub(crate) struct Listener(Option<Sender<Piece>>);

impl Listener {
    pub(crate) fn channel() -> (Self, Receiver<Piece>) {
        let (sender, receiver) = mpsc::channel();
        (Self(Some(sender)), receiver)
    }

    pub(crate) fn is_listening(&self) -> bool {
        self.0.is_some()
    }

    pub(crate) fn restart(&self) {
        self.send(|| Piece::Restart);
    }

    pub(crate) fn text(&self, text: &str) {
        if !text.is_empty() {
            self.send(|| Piece::Text(text.to_owned()));
        }
    }

    pub(crate) fn end(&self) {
        self.send(|| Piece::End);
    }

    fn send(&self, piece: impl FnOnce() -> Piece) {
        if let Some(sender) = &self.0 {
            // A stream that only waits for its answer has stopped receiving.
            let _ = sender.send(piece());
        }
    }
}
