//! The client for code without an async runtime.

use std::sync::Arc;

use replyform_core::{
    Answer, AskError, AskErrorKind, Event, Parser, Path, Question, ReplyEvent, Structured, Tools,
    Turn,
};
use serde::de::DeserializeOwned;
use tokio::runtime::{Builder, Runtime};

use crate::client::Client;
use crate::stream::AnswerStream;

/// A [`Client`] whose calls wait for their answer, from [`Client::into_blocking`]. It is cheap to
/// clone, and several threads can ask through it at once.
#[derive(Clone, Debug)]
pub struct BlockingClient {
    client: Client,
    driver: Arc<Driver>,
}

/// An [`AnswerStream`] as an iterator of events.
#[derive(Debug)]
pub struct BlockingStream<T, E = Event> {
    stream: AnswerStream<T, E>,
    driver: Arc<Driver>,
}

/// A thread that drives sockets and timers while the callers' threads poll their own questions.
/// Unlike `Runtime::block_on`, this does not panic when the caller is inside another runtime.
#[derive(Debug)]
struct Driver(Option<Runtime>);

impl Driver {
    fn wait<F: Future>(&self, future: F) -> F::Output {
        let _context = self.0.as_ref().map(Runtime::enter);
        pollster::block_on(tokio::task::coop::unconstrained(future))
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        if let Some(runtime) = self.0.take() {
            runtime.shutdown_background();
        }
    }
}

impl Client {
    /// The same client for code that is not async.
    ///
    /// # Errors
    /// [`AskErrorKind::Config`] if the system cannot set up its I/O thread.
    pub fn into_blocking(self) -> Result<BlockingClient, AskError> {
        let runtime = Builder::new_multi_thread().worker_threads(1).enable_all().build();
        let runtime = runtime.map_err(|error| {
            AskError::new(AskErrorKind::Config, format!("cannot start the I/O thread: {error}"))
        })?;
        Ok(BlockingClient { client: self, driver: Arc::new(Driver(Some(runtime))) })
    }
}

impl BlockingClient {
    /// Waits for [`Client::ask`].
    ///
    /// # Errors
    /// As for that method.
    pub fn ask<T: Structured>(&self, question: impl Into<Question>) -> Result<Answer<T>, AskError> {
        self.driver.wait(self.client.ask(question))
    }

    /// Waits for [`Client::ask_with`].
    ///
    /// # Errors
    /// As for that method.
    pub fn ask_with<T: DeserializeOwned>(
        &self,
        parser: &Parser<T>,
        question: impl Into<Question>,
    ) -> Result<Answer<T>, AskError> {
        self.driver.wait(self.client.ask_with(parser, question))
    }

    /// Waits for [`Client::ask_text`].
    ///
    /// # Errors
    /// As for that method.
    pub fn ask_text(&self, question: impl Into<Question>) -> Result<Answer<String>, AskError> {
        self.driver.wait(self.client.ask_text(question))
    }

    /// [`Client::stream`] as an iterator.
    ///
    /// # Errors
    /// As for that method.
    pub fn stream<T: DeserializeOwned + Send + 'static>(
        &self,
        parser: &Parser<T>,
        question: impl Into<Question>,
    ) -> Result<BlockingStream<T>, AskError> {
        let stream = self.client.stream(parser, question)?;
        Ok(BlockingStream { stream, driver: Arc::clone(&self.driver) })
    }

    /// Waits for [`Client::ask_tools`].
    ///
    /// # Errors
    /// As for that method.
    pub fn ask_tools<T: DeserializeOwned + 'static>(
        &self,
        tools: &Tools<T>,
        question: impl Into<Question>,
    ) -> Result<Answer<Turn<T>>, AskError> {
        self.driver.wait(self.client.ask_tools(tools, question))
    }

    /// [`Client::stream_tools`] as an iterator.
    ///
    /// # Errors
    /// As for that method.
    pub fn stream_tools<T: DeserializeOwned + Send + 'static>(
        &self,
        tools: &Tools<T>,
        question: impl Into<Question>,
    ) -> Result<BlockingStream<Turn<T>, ReplyEvent>, AskError> {
        let stream = self.client.stream_tools(tools, question)?;
        Ok(BlockingStream { stream, driver: Arc::clone(&self.driver) })
    }
}

impl<T: DeserializeOwned + 'static> BlockingStream<T> {
    /// See [`AnswerStream::items`].
    ///
    /// # Errors
    /// As for that method.
    pub fn items<I: DeserializeOwned + Send + 'static>(
        self,
        path: impl Into<Path>,
    ) -> Result<BlockingStream<T, Event<I>>, AskError> {
        Ok(BlockingStream { stream: self.stream.items(path)?, driver: self.driver })
    }
}

impl<T, I> BlockingStream<T, Event<I>> {
    /// See [`AnswerStream::snapshot`].
    ///
    /// # Errors
    /// As for that method.
    pub fn snapshot<P: DeserializeOwned>(&self) -> Result<P, replyform_core::Error> {
        self.stream.snapshot()
    }
}

impl<T, E> BlockingStream<T, E> {
    /// See [`AnswerStream::usage`].
    pub fn usage(&self) -> replyform_core::Usage {
        self.stream.usage()
    }

    /// Waits for [`AnswerStream::finish`].
    ///
    /// # Errors
    /// As for that method.
    pub fn finish(self) -> Result<Answer<T>, AskError> {
        self.driver.wait(self.stream.finish())
    }
}

impl<T, E> Iterator for BlockingStream<T, E> {
    type Item = E;

    fn next(&mut self) -> Option<E> {
        self.driver.wait(self.stream.next())
    }
}
