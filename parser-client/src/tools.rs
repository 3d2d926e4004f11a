//! Asking a model that has tools.

use std::fmt;
use std::future::poll_fn;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use replyform_core::{Answer, AskError, Question, ReplyEvent, ToolConversation, Tools, Turn};
use serde::de::DeserializeOwned;

use crate::feed::Feed;
use crate::request::Format;
use crate::sink::Chunk;
use crate::{Client, Sink};

impl Client {
    /// Offers `tools`, and gives the model's turn: its checked calls, or its answer in words. A
    /// turn with a faulty call is asked again. Nothing is run; the loop is yours.
    ///
    /// ```
    /// # use replyform_client::{Client, ScriptedModel};
    /// # use replyform_core::{Reply, ToolCall, Tools};
    /// # pollster::block_on(async {
    /// # let call = Reply::new("").tool_call(ToolCall::new("Add", r#"{"a": 2, "b": 3}"#));
    /// # let client = Client::builder(replyform_client::Provider::Gemini, "m")
    /// #     .script(&ScriptedModel::new([call, "It is 5.".into()])).build()?;
    /// #[derive(serde::Deserialize, schemars::JsonSchema)]
    /// enum Action {
    ///     /// Adds two numbers.
    ///     Add { a: i64, b: i64 },
    /// }
    ///
    /// let tools = Tools::<Action>::new()?;
    /// let mut turn = client.ask_tools(&tools, "What is 2 + 3?").await?.into_value();
    /// while !turn.calls().is_empty() {
    ///     let results = turn.values().map(|Action::Add { a, b }| a.checked_add(*b).ok_or("too large"));
    ///     turn = client.ask_tools(&tools, turn.with_results(results)?).await?.into_value();
    /// }
    /// assert_eq!(turn.text(), "It is 5.");
    /// # Ok::<(), replyform_core::AskError>(())
    /// # }).unwrap();
    /// ```
    ///
    /// # Errors
    /// As for [`ask`](Self::ask). The output is invalid if the last turn has calls and none is sound.
    pub async fn ask_tools<T: DeserializeOwned + 'static>(
        &self,
        tools: &Tools<T>,
        question: impl Into<Question>,
    ) -> Result<Answer<Turn<T>>, AskError> {
        let (tools, format) = Format::for_tools(self.settings(), tools);
        self.converse(ToolConversation::new(&tools, question)?, &format, &Sink::CLOSED).await
    }

    /// The streamed form of [`ask_tools`](Self::ask_tools). Nothing is sent until it is polled.
    ///
    /// # Errors
    /// [`Config`](replyform_core::AskErrorKind::Config) if an example does not fit. Every other
    /// error comes from [`TurnStream::finish`].
    pub fn stream_tools<T: DeserializeOwned + Send + 'static>(
        &self,
        tools: &Tools<T>,
        question: impl Into<Question>,
    ) -> Result<TurnStream<T>, AskError> {
        let (tools, format) = Format::for_tools(self.settings(), tools);
        let feed = Feed::new(self, ToolConversation::new(&tools, question)?, format);
        Ok(TurnStream { feed, has_shown: false })
    }
}

/// The words and calls of a turn as the model writes them, and then the checked [`Turn`].
///
/// [`ReplyEvent::Reset`] withdraws all before it, as when the model is asked again. It implements
/// the `Stream` trait of `futures`. Dropping it ends the request.
pub struct TurnStream<T> {
    feed: Feed<Turn<T>>,
    has_shown: bool,
}

impl<T> TurnStream<T> {
    /// The next event, or `None` once the asking has ended, well or badly.
    pub async fn next(&mut self) -> Option<ReplyEvent> {
        poll_fn(|context| self.poll_event(context)).await
    }

    /// Waits for the end, passing over any events not yet taken, and gives the turn.
    ///
    /// # Errors
    /// As for [`Client::ask_tools`].
    pub async fn finish(self) -> Result<Answer<Turn<T>>, AskError> {
        self.feed.finish().await
    }

    fn poll_event(&mut self, context: &mut Context<'_>) -> Poll<Option<ReplyEvent>> {
        while let Some(chunk) = ready!(self.feed.poll_chunk(context)) {
            if let Chunk::Event(event) = chunk
                && (self.has_shown || event != ReplyEvent::Reset)
            {
                self.has_shown = event != ReplyEvent::Reset;
                return Poll::Ready(Some(event));
            }
        }
        Poll::Ready(None)
    }
}

// The only pinned part is boxed.
impl<T> Unpin for TurnStream<T> {}

impl<T> futures_core::Stream for TurnStream<T> {
    type Item = ReplyEvent;

    fn poll_next(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<ReplyEvent>> {
        self.get_mut().poll_event(context)
    }
}

impl<T> fmt::Debug for TurnStream<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TurnStream")
            .field("has_ended", &self.feed.has_ended())
            .finish_non_exhaustive()
    }
}
