//! A question under way, and the pieces of its replies.

use std::pin::Pin;
use std::sync::mpsc::Receiver;
use std::task::{Context, Poll};

use replyform_core::{Answer, AskError};

use crate::dialogue::Dialogue;
use crate::request::Format;
use crate::sink::Chunk;
use crate::{Client, Sink};

type Outcome<T> = Result<Answer<T>, AskError>;

pub(crate) struct Feed<T> {
    asking: Asking<T>,
    sink: Sink,
    chunks: Receiver<Chunk>,
}

enum Asking<T> {
    Running(Pin<Box<dyn Future<Output = Outcome<T>> + Send>>),
    Done(Outcome<T>),
}

impl<T: Send + 'static> Feed<T> {
    pub(crate) fn new(
        client: &Client,
        conversation: impl Dialogue<Value = T> + Send + 'static,
        format: Format,
    ) -> Self {
        let (sink, chunks) = Sink::channel();
        let (client, theirs) = (client.clone(), sink.clone());
        let asking = Box::pin(async move { client.converse(conversation, &format, &theirs).await });
        Self { asking: Asking::Running(asking), sink, chunks }
    }
}

impl<T> Feed<T> {
    /// The next piece, or `None` once the asking has ended. The asking goes on only when no piece
    /// is waiting, so that few are held at once.
    pub(crate) fn poll_chunk(&mut self, context: &mut Context<'_>) -> Poll<Option<Chunk>> {
        if let Ok(chunk) = self.chunks.try_recv() {
            return Poll::Ready(Some(chunk));
        }
        self.sink.wake_for_pieces(context.waker());
        if let Asking::Running(asking) = &mut self.asking
            && let Poll::Ready(outcome) = asking.as_mut().poll(context)
        {
            self.asking = Asking::Done(outcome);
        }
        match self.chunks.try_recv().ok() {
            None if !self.has_ended() => Poll::Pending,
            chunk => Poll::Ready(chunk),
        }
    }

    pub(crate) fn has_ended(&self) -> bool {
        matches!(self.asking, Asking::Done(_))
    }

    pub(crate) async fn finish(self) -> Outcome<T> {
        drop(self.chunks);
        match self.asking {
            Asking::Running(asking) => asking.await,
            Asking::Done(outcome) => outcome,
        }
    }
}
