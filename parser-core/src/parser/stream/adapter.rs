//! The events of an asynchronous stream of chunks, for any runtime.

use std::collections::VecDeque;
use std::fmt;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use serde::de::DeserializeOwned;

use super::{Event, Stream};
use crate::{Error, Finish, Report};

/// A `futures::Stream` of the events of some chunks. See [`Stream::events`].
#[must_use = "streams do nothing unless polled"]
pub struct Events<S, T, I = ()> {
    chunks: Pin<Box<S>>,
    stream: Stream<T, I>,
    ready: VecDeque<Event<I>>,
    /// How the chunks ended, once they have.
    end: Option<Finish>,
}

impl<T: DeserializeOwned, I: DeserializeOwned> Stream<T, I> {
    /// Pushes each of `chunks` as it comes. An error among them is passed on, and ends the events.
    ///
    /// ```
    /// # use futures::{StreamExt, executor::block_on, stream};
    /// # use replyform_core::Parser;
    /// # block_on(async {
    /// let chunks = stream::iter(["[1, ", "2]"]).map(Ok::<_, std::io::Error>);
    /// let mut events = Parser::<Vec<u8>>::new().stream().events(chunks);
    /// while let Some(event) = events.next().await {
    ///     println!("{:?}", event?);
    /// }
    /// assert_eq!(events.finish()?, [1, 2]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// # }).unwrap();
    /// ```
    pub fn events<S, B, E>(self, chunks: S) -> Events<S, T, I>
    where
        S: futures_core::Stream<Item = Result<B, E>>,
        B: AsRef<[u8]>,
    {
        Events { chunks: Box::pin(chunks), stream: self, ready: VecDeque::new(), end: None }
    }
}

impl<S, T: DeserializeOwned, I: DeserializeOwned> Events<S, T, I> {
    /// See [`Stream::snapshot`].
    ///
    /// # Errors
    /// If `P` cannot hold the answer so far.
    pub fn snapshot<P: DeserializeOwned>(&self) -> Result<P, Error> {
        self.stream.snapshot()
    }

    /// See [`Stream::finish`].
    ///
    /// # Errors
    /// Also `truncated`, if the chunks failed or have not been read to their end.
    pub fn finish(self) -> Result<T, Error> {
        self.finish_with(Finish::Complete)
    }

    /// See [`Stream::finish_with`].
    ///
    /// # Errors
    /// As [`finish`](Self::finish), and for any reason but [`Finish::Complete`].
    pub fn finish_with(self, finish: Finish) -> Result<T, Error> {
        let finish = self.ending(finish);
        self.stream.finish_with(finish)
    }

    /// See [`Stream::finish_report`].
    ///
    /// # Errors
    /// The same as [`finish`](Self::finish).
    pub fn finish_report(self) -> Result<Report<T>, Error> {
        self.finish_report_with(Finish::Complete)
    }

    /// See [`Stream::finish_report_with`].
    ///
    /// # Errors
    /// The same as [`finish_with`](Self::finish_with).
    pub fn finish_report_with(self, finish: Finish) -> Result<Report<T>, Error> {
        let finish = self.ending(finish);
        self.stream.finish_report_with(finish)
    }

    /// A reply is complete only if its chunks were read to their end.
    fn ending(&self, stated: Finish) -> Finish {
        if stated == Finish::Complete { self.end.unwrap_or(Finish::Truncated) } else { stated }
    }
}

// The chunks are pinned in their box, and nothing else is ever pinned.
impl<S, T, I> Unpin for Events<S, T, I> {}

impl<S, B, E, T, I> futures_core::Stream for Events<S, T, I>
where
    S: futures_core::Stream<Item = Result<B, E>>,
    B: AsRef<[u8]>,
    T: DeserializeOwned,
    I: DeserializeOwned,
{
    type Item = Result<Event<I>, E>;

    fn poll_next(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        let this = self.get_mut();
        loop {
            if let Some(event) = this.ready.pop_front() {
                return Poll::Ready(Some(Ok(event)));
            }
            if this.end.is_some() {
                return Poll::Ready(None);
            }
            let events = match ready!(this.chunks.as_mut().poll_next(context)) {
                Some(Ok(chunk)) => this.stream.push(chunk),
                Some(Err(error)) => {
                    this.end = Some(Finish::Truncated);
                    return Poll::Ready(Some(Err(error)));
                }
                None => {
                    this.end = Some(Finish::Complete);
                    this.stream.end_input()
                }
            };
            this.ready.extend(events);
        }
    }
}

impl<S, T, I> fmt::Debug for Events<S, T, I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Events").field("stream", &self.stream).finish_non_exhaustive()
    }
}
