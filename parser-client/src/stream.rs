//! An answer that is shown while it is written.

use std::collections::VecDeque;
use std::fmt;
use std::future::poll_fn;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use replyform_core::{
    Answer, AskError, Conversation, Envelope, Error, Event, Parser, Path, Question, ReplyEvent,
    Stream,
};
use serde::de::DeserializeOwned;

use crate::client::Client;
use crate::feed::Feed;
use crate::request::Format;
use crate::sink::Chunk;

type Open<T, I> = Box<dyn Fn() -> Result<Stream<T, I>, AskError> + Send>;

/// The events of an answer as the model writes it, and then the answer.
///
/// Events are provisional. [`Event::Reset`] withdraws all before it, as when a request is retried
/// or the model is asked again, and only [`finish`](Self::finish) says whether there is a value.
/// It implements the `Stream` trait of `futures`. Dropping it ends the request.
///
/// ```
/// # use replyform_client::{Client, ScriptedModel};
/// # use replyform_core::{Event, Parser};
/// # pollster::block_on(async {
/// # let client = Client::scripted(&ScriptedModel::new([r#"["Oslo", "Lima"]"#]));
/// let mut stream = client.stream(&Parser::<Vec<String>>::new(), "We flew from Oslo to Lima.")?;
/// while let Some(event) = stream.next().await {
///     if let Event::Text { path, text } = event {
///         println!("{path}: {text:?}");
///     }
/// }
/// assert_eq!(stream.finish().await?.value(), &["Oslo", "Lima"]);
/// # Ok::<(), replyform_core::AskError>(())
/// # }).unwrap();
/// ```
pub struct AnswerStream<T, I = ()> {
    feed: Feed<T>,
    /// The name of the tool whose call is the answer.
    tool: String,
    /// The position of that call in the current reply, once it has begun.
    call: Option<usize>,
    /// Makes the reader for one reply.
    open: Open<T, I>,
    reader: Stream<T, I>,
    events: VecDeque<Event<I>>,
    has_shown: bool,
}

impl Client {
    /// The streamed form of [`ask_with`](Self::ask_with). Nothing is sent until it is polled.
    ///
    /// # Errors
    /// [`Schema`](replyform_core::AskErrorKind::Schema) if the schema cannot be used. Every other
    /// error comes from [`AnswerStream::finish`].
    pub fn stream<T: DeserializeOwned + Send + 'static>(
        &self,
        parser: &Parser<T>,
        question: impl Into<Question>,
    ) -> Result<AnswerStream<T>, AskError> {
        let (parser, format) = Format::for_parser(self.settings(), parser)?;
        let conversation = Conversation::new(&parser, question)?;
        let source = conversation.source().to_owned();
        let forced = Envelope::Anthropic.tool_call(&parser);
        let tool = forced["tool_choice"]["name"].as_str().unwrap_or_default().to_owned();
        let open = Box::new(move || Ok(parser.stream().source(&source)));
        AnswerStream::new(Feed::new(self, conversation, format), tool, open)
    }
}

impl<T: DeserializeOwned + 'static> AnswerStream<T> {
    /// Also gives each item of the list at `path`, typed and checked, as [`Stream::items`] does.
    /// Call it before taking any event.
    ///
    /// # Errors
    /// [`Schema`](replyform_core::AskErrorKind::Schema) if there is no list at `path`.
    pub fn items<I: DeserializeOwned>(
        self,
        path: impl Into<Path>,
    ) -> Result<AnswerStream<T, I>, AskError> {
        let (plain, path) = (self.open, path.into());
        let open: Open<T, I> = Box::new(move || Ok(plain()?.items(path.clone())?));
        AnswerStream::new(self.feed, self.tool, open)
    }
}

impl<T: DeserializeOwned, I: DeserializeOwned> AnswerStream<T, I> {
    fn new(feed: Feed<T>, tool: String, open: Open<T, I>) -> Result<Self, AskError> {
        let reader = open()?;
        Ok(Self { feed, tool, call: None, open, reader, events: VecDeque::new(), has_shown: false })
    }

    /// The next event, or `None` once the asking has ended, well or badly.
    pub async fn next(&mut self) -> Option<Event<I>> {
        poll_fn(|context| self.poll_event(context)).await
    }

    /// What has arrived of the current reply, as [`Stream::snapshot`] gives it. It can be a few
    /// events ahead of those taken.
    ///
    /// # Errors
    /// If `P` cannot hold it, such as when it requires a field that has not arrived.
    pub fn snapshot<P: DeserializeOwned>(&self) -> Result<P, Error> {
        self.reader.snapshot()
    }

    /// Waits for the end, passing over any events not yet taken, and gives the answer.
    ///
    /// # Errors
    /// As for [`Client::ask`].
    pub async fn finish(self) -> Result<Answer<T>, AskError> {
        self.feed.finish().await
    }

    /// Reads only as far as the next event, so that few are held at once.
    fn poll_event(&mut self, context: &mut Context<'_>) -> Poll<Option<Event<I>>> {
        while self.events.is_empty()
            && let Some(chunk) = ready!(self.feed.poll_chunk(context))
        {
            self.read(chunk);
        }
        Poll::Ready(self.events.pop_front())
    }

    fn read(&mut self, chunk: Chunk) {
        let events = match (chunk, self.call) {
            (Chunk::Event(ReplyEvent::Reset), _) => return self.restart(None),
            (Chunk::Event(ReplyEvent::Call { index, name, .. }), None)
                if name == self.tool || name.is_empty() =>
            {
                return self.restart(Some(index));
            }
            (Chunk::Event(ReplyEvent::Text { text }), None) => self.reader.push(text),
            (Chunk::Event(ReplyEvent::Arguments { index, text }), Some(call)) if index == call => {
                self.reader.push(text)
            }
            (Chunk::Event(_), _) => return,
            (Chunk::End, _) => self.reader.end_input(),
        };
        self.has_shown |= !events.is_empty();
        self.events.extend(events);
    }

    /// Withdraws what was shown, and goes on with the text of a new reply or with the `call`.
    fn restart(&mut self, call: Option<usize>) {
        // It succeeded in `new`, and always does the same.
        if let Ok(reader) = (self.open)() {
            self.reader = reader;
        }
        self.call = call;
        self.events.extend(std::mem::take(&mut self.has_shown).then_some(Event::Reset));
    }
}

// The only pinned part is boxed.
impl<T, I> Unpin for AnswerStream<T, I> {}

impl<T: DeserializeOwned, I: DeserializeOwned> futures_core::Stream for AnswerStream<T, I> {
    type Item = Event<I>;

    fn poll_next(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Event<I>>> {
        self.get_mut().poll_event(context)
    }
}

impl<T, I> fmt::Debug for AnswerStream<T, I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let has_ended = self.feed.has_ended();
        f.debug_struct("AnswerStream").field("has_ended", &has_ended).finish_non_exhaustive()
    }
}
