//! An answer that is shown while it is written.

use std::collections::{BTreeMap, VecDeque};
use std::fmt;
use std::future::poll_fn;
use std::pin::Pin;
use std::sync::mpsc::Receiver;
use std::task::{Context, Poll, ready};

use replyform_core::{
    Answer, AskError, Conversation, Error, Event, ModelSettings, Parser, Path, Question,
    ReplyEvent, RequestWriter, Usage,
};
use serde::de::DeserializeOwned;

use crate::fallback::is_final;
use crate::follow::{Follow, Typed};
use crate::sink::{Chunk, Piece};
use crate::{Client, Sink};

/// The events of an answer as the model writes it, and then the answer.
///
/// `E` is an [`Event`] for a type, and a [`ReplyEvent`](replyform_core::ReplyEvent) for tools.
///
/// Events are provisional. A reset withdraws all before it, as when a request is retried,
/// the model is asked again or a fallback takes over, and only [`finish`](Self::finish) says whether there is a value.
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
pub struct AnswerStream<T, E = Event> {
    asking: Asking<T>,
    sink: Sink,
    chunks: Receiver<Piece>,
    /// One for each model that can be asked, by its place, since each may have its own dialect.
    followers: BTreeMap<usize, Box<dyn Follow<T, E>>>,
    /// The place of the model whose reply is arriving.
    model: usize,
    events: VecDeque<E>,
}

enum Asking<T> {
    Running(Pin<Box<dyn Future<Output = Result<Answer<T>, AskError>> + Send>>),
    Done(Result<Answer<T>, AskError>),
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
        let question = self.prepared(question)?;
        AnswerStream::new(self, |model| {
            let (conversation, writer) = model.open(parser, question.clone())?;
            let parser = conversation.parser().unwrap_or(parser).clone();
            let follower = Typed { parser, source: conversation.source().to_owned() }.fields()?;
            Ok(((conversation, writer), follower))
        })
    }
}

impl<T: DeserializeOwned + 'static> AnswerStream<T> {
    /// Also gives each item of the list at `path`, typed and checked, as [`Stream::items`](replyform_core::Stream::items) does.
    /// Call it before taking any event.
    ///
    /// # Errors
    /// [`Schema`](replyform_core::AskErrorKind::Schema) if there is no list at `path`.
    pub fn items<I: DeserializeOwned + Send + 'static>(
        self,
        path: impl Into<Path>,
    ) -> Result<AnswerStream<T, Event<I>>, AskError> {
        let Self { asking, sink, chunks, model, followers: untyped, .. } = self;
        let path = path.into();
        let mut followers = BTreeMap::<_, Box<dyn Follow<T, Event<I>>>>::new();
        for (at, follower) in untyped {
            let typed = follower.typed().ok_or_else(|| Error::input("the answer has no type"))?;
            followers.insert(at, Box::new(typed.items(path.clone())?));
        }
        Ok(AnswerStream { asking, sink, chunks, followers, model, events: VecDeque::new() })
    }
}

impl<T, I> AnswerStream<T, Event<I>> {
    /// What has arrived of the current reply, as [`Stream::snapshot`](replyform_core::Stream::snapshot)
    /// gives it. It can be a few events ahead of those taken.
    ///
    /// # Errors
    /// If `P` cannot hold it, such as when it requires a field that has not arrived.
    pub fn snapshot<P: DeserializeOwned>(&self) -> Result<P, Error> {
        let json = self.followers.get(&self.model).map(|it| it.snapshot()).transpose()?;
        P::deserialize(json.unwrap_or_default()).map_err(|error| {
            Error::input(error).at("the snapshot type cannot hold the answer so far")
        })
    }
}

impl<T, E> AnswerStream<T, E> {
    /// `open` gives the question as one model is asked it, and what follows that model's replies.
    pub(crate) fn new<F: Follow<T, E> + 'static>(
        client: &Client,
        open: impl Fn(&ModelSettings) -> Result<((Conversation<T>, RequestWriter), F), AskError>,
    ) -> Result<Self, AskError>
    where
        T: Send + 'static,
    {
        let mut followers = BTreeMap::<_, Box<dyn Follow<T, E>>>::new();
        let mut opened = VecDeque::new();
        for (at, model) in client.models().enumerate() {
            opened.push_back(open(&model.settings().model).map(|(question, follower)| {
                followers.insert(at, Box::new(follower));
                question
            }));
        }
        if let Some(Err(error)) = opened.front()
            && (followers.is_empty() || is_final(error))
        {
            return Err(error.clone());
        }
        let (sink, chunks) = Sink::channel();
        let (client, theirs) = (client.clone(), sink.clone());
        let next = move |_: &ModelSettings| {
            opened.pop_front().unwrap_or_else(|| Err(Error::input("no model is left").into()))
        };
        let asking =
            Asking::Running(Box::pin(async move { client.ask_models(next, theirs).await }));
        let model = followers.keys().next().copied().unwrap_or_default();
        Ok(Self { asking, sink, chunks, followers, model, events: VecDeque::new() })
    }

    /// The tokens so far, of all turns and models, as far as the providers have told them. Read it
    /// before dropping a stream that you cancel. Most APIs tell a turn's output only at its end.
    pub fn usage(&self) -> Usage {
        self.sink.meter().total()
    }

    /// The next event, or `None` once the asking has ended, well or badly.
    pub async fn next(&mut self) -> Option<E> {
        poll_fn(|context| self.poll_event(context)).await
    }

    /// Waits for the end, passing over any events not yet taken, and gives the answer.
    ///
    /// # Errors
    /// As for [`Client::ask`] or [`Client::ask_tools`].
    pub async fn finish(self) -> Result<Answer<T>, AskError> {
        drop(self.chunks);
        match self.asking {
            Asking::Running(asking) => asking.await,
            Asking::Done(outcome) => outcome,
        }
    }

    /// Reads only as far as the next event, so that few are held at once.
    fn poll_event(&mut self, context: &mut Context<'_>) -> Poll<Option<E>> {
        while self.events.is_empty()
            && let Some(chunk) = ready!(self.poll_chunk(context))
        {
            let (chunk, next) = match chunk {
                Piece::Chunk(chunk) => (chunk, self.model),
                Piece::Model(next) => (Chunk::Event(ReplyEvent::Reset), next),
            };
            if let Some(follower) = self.followers.get_mut(&self.model) {
                follower.take(chunk, &mut self.events);
            }
            self.model = next;
        }
        Poll::Ready(self.events.pop_front())
    }

    /// The next piece, or `None` once the asking has ended. The asking goes on only when no piece
    /// is waiting.
    fn poll_chunk(&mut self, context: &mut Context<'_>) -> Poll<Option<Piece>> {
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

    fn has_ended(&self) -> bool {
        matches!(self.asking, Asking::Done(_))
    }
}

// The only pinned part is boxed.
impl<T, E> Unpin for AnswerStream<T, E> {}

impl<T, E> futures_core::Stream for AnswerStream<T, E> {
    type Item = E;

    fn poll_next(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<E>> {
        self.get_mut().poll_event(context)
    }
}

impl<T, E> fmt::Debug for AnswerStream<T, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AnswerStream").field("has_ended", &self.has_ended()).finish_non_exhaustive()
    }
}
