//! Reads a reply as it arrives, with the same scanner and the same rules as a whole one.

#[cfg(feature = "futures")]
mod adapter;
mod batch;
mod utf8;

use std::fmt;

use serde::de::DeserializeOwned;
use serde_json::Value;

#[cfg(feature = "futures")]
pub use adapter::Events;
pub use batch::Batch;

use crate::Source;
use crate::read::{Chooser, Layout};
use crate::read::{Event, Follower, has_list_at};
use crate::schema::shape::Types;
use crate::{Error, ErrorKind, Finish, Parser, Path, Reply, Report};
pub(crate) use utf8::Utf8Buffer;

/// Up to this many undecided bytes are read again at every chunk. Beyond it, only once they have
/// grown by half, so that an endless comment takes linear time.
const REREAD: usize = 256;

/// Reads one reply as it arrives, in time linear in its length. See [`Parser::stream`].
///
/// `I` is the type of the list items chosen with [`items`](Self::items).
///
/// What could still change is held back:
///
/// - half an escape, an unescaped quote until its partner, and `\times` until its string shows maths or ends;
/// - an object in a tagged union until its tag, and the value of an `Assessed` until its flag is `true`;
/// - until it closes: any other union with two possible branches, a `Quote`, a `Fallible`, over-escaped
///   text, JSON inside a string, a dialect's map or tuple, a wrapper, YAML, XML, and a call that is not in tags;
/// - until [`end_input`](Self::end_input): a scalar or marked answer, the end of a run, and XML with no root.
///
/// YAML with no closing fence needs [`finish_with`](Self::finish_with), and gives no event. Where over
/// 256 bytes are undecided, as in a long comment, the decision may come a few chunks late.
///
/// ```
/// # use replyform_core::{Event, Parser};
/// let mut stream = Parser::<Vec<u32>>::new().stream().items::<u32>("")?;
/// let mut items = Vec::new();
/// for chunk in ["```json\n[1", "2, \"3", "4\"]\n```"] {
///     for event in stream.push(chunk) {
///         match event {
///             Event::Item { result, .. } => items.push(result?),
///             Event::Reset => items.clear(),
///             _ => {}
///         }
///     }
/// }
/// assert_eq!(items, [12, 34]);
/// assert_eq!(stream.finish()?, items);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Stream<T, I = ()> {
    parser: Parser<T>,
    source: Option<Source>,
    buffer: Utf8Buffer,
    layout: Option<Layout>,
    follower: Follower<I>,
    /// What stopped the input from being taken.
    refusal: Option<Error>,
    /// The length that the text must reach before it is read again.
    read_at: usize,
    has_ended: bool,
}

impl<T: DeserializeOwned> Parser<T> {
    /// Starts reading a reply that arrives in chunks.
    pub fn stream(&self) -> Stream<T> {
        Stream::new(self.clone(), None, None)
    }
}

impl<T: DeserializeOwned, I: DeserializeOwned> Stream<T, I> {
    fn new(parser: Parser<T>, source: Option<Source>, list: Option<Path>) -> Self {
        let (buffer, follower) = (Utf8Buffer::default(), Follower::new(list));
        Self {
            parser,
            source,
            buffer,
            layout: None,
            follower,
            refusal: None,
            read_at: 0,
            has_ended: false,
        }
    }

    /// Gives the document that every quote in the answer must come from.
    #[must_use]
    pub fn source(mut self, source: &str) -> Self {
        self.source = self.parser.source(Some(source));
        self
    }

    /// Also delivers each item of the list at `path` as a `J`, as soon as it closes. The path is
    /// written as `"order.lines"`, and as `""` where the answer is the list. `J` must deserialize
    /// from the list's item type, or every item is an error.
    ///
    /// If chunks have been pushed already, the next push gives their events again.
    ///
    /// # Errors
    /// If the answer has no list at `path`.
    pub fn items<J: DeserializeOwned>(self, path: impl Into<Path>) -> Result<Stream<T, J>, Error> {
        let path = path.into();
        let shape = self.parser.compiled.shape()?;
        if !has_list_at(shape, &path) {
            let is_assessed = has_list_at(shape, &path.under(&Path::root().key("value")));
            let hint = if is_assessed { "; there is one under `value`" } else { "" };
            return Err(Error::schema_at(&path, format_args!("the answer has no list here{hint}")));
        }
        Ok(Stream {
            buffer: self.buffer,
            refusal: self.refusal,
            ..Stream::new(self.parser, self.source, Some(path))
        })
    }

    /// Reads the next chunk, and gives what it decides. A chunk of bytes may end within a character.
    pub fn push(&mut self, chunk: impl AsRef<[u8]>) -> Batch<'_, I> {
        self.take(chunk.as_ref());
        Batch(&mut self.follower.out.events)
    }

    fn take(&mut self, chunk: &[u8]) {
        let from = self.buffer.text().len();
        self.append(chunk);
        let is_due = self.refusal.is_none() && self.buffer.len() >= self.read_at;
        if let (true, Some(layout)) = (is_due, &mut self.layout)
            && self.follower.more_text(layout, self.buffer.text(), from).is_some()
        {
            return;
        }
        self.follower.out.events.clear();
        if is_due {
            self.read();
        }
    }

    #[inline]
    fn append(&mut self, chunk: &[u8]) {
        if self.refusal.is_some() || chunk.is_empty() {
            return;
        }
        if self.has_ended {
            let message = "a chunk was pushed after the end of the input";
            self.refusal = Some(Error::new(ErrorKind::Input, message));
        } else if self.buffer.len() + chunk.len() > self.parser.options.max_bytes {
            self.refusal = Some(self.parser.too_long());
        } else if let Err(error) = self.buffer.push(chunk) {
            self.refusal = Some(error);
        }
    }

    /// Says that no chunk follows, and gives the events that only the end could decide: those of an
    /// answer that is a scalar, a run of objects, or in another notation than JSON. [`finish`](Self::finish) does not need it.
    pub fn end_input(&mut self) -> Batch<'_, I> {
        self.follower.out.events.clear();
        if !std::mem::replace(&mut self.has_ended, true) && self.refusal.is_none() {
            self.read();
            let chooser = self.parser.chooser(self.buffer.text(), self.source.as_ref(), false);
            if let (Ok(chooser), Some(layout), true) =
                (chooser, &self.layout, self.buffer.is_whole())
            {
                self.follower.review(chooser, layout);
            }
        }
        Batch(&mut self.follower.out.events)
    }

    fn read(&mut self) {
        let Ok(chooser) = self.parser.chooser(self.buffer.text(), self.source.as_ref(), false)
        else {
            return;
        };
        let layout = self.layout.get_or_insert_with(|| chooser.layout());
        self.follower.follow(chooser, layout, self.has_ended);
        let undecided = chooser.scope.text.len().saturating_sub(layout.resume_at());
        self.read_at =
            if undecided > REREAD { chooser.scope.text.len() + undecided / 2 } else { 0 };
    }

    /// All that the events so far have shown, as a `Value` or as a type whose fields are optional,
    /// such as the one that `#[derive(Partial)]` writes.
    /// A string may be unfinished; a number, a boolean or a label is there only when complete.
    ///
    /// It takes time in proportion to the text so far, so ask once a frame, not once a chunk.
    ///
    /// # Errors
    /// If `P` cannot hold it, such as when it requires a field that has not arrived.
    pub fn snapshot<P: DeserializeOwned>(&self) -> Result<P, Error> {
        let chooser = self.parser.chooser(self.buffer.text(), self.source.as_ref(), false)?;
        let read = |value| {
            P::deserialize(value).map_err(|error| {
                Error::new(
                    ErrorKind::Input,
                    format!("the snapshot type cannot hold the answer so far: {error}"),
                )
            })
        };
        match self.layout.as_ref().and_then(|layout| self.follower.snapshot(chooser, layout)) {
            Some(value) => read(value),
            None if chooser.scope.target.item.is_some() => read(Value::Array(Vec::new())),
            None if chooser.scope.target.types.meets(Types::OBJECT) => {
                read(Value::Object(Default::default())).or_else(|_| read(Value::Null))
            }
            None => read(Value::Null),
        }
    }

    /// Gives just what [`Parser::parse`] gives for the whole text.
    ///
    /// # Errors
    /// Whenever a value would be a guess. Events already given are then not to be relied on,
    /// except that after `truncated` each item is whole.
    pub fn finish(self) -> Result<T, Error> {
        self.answer(false, Parser::checked)
    }

    fn answer<R>(
        self,
        is_complete: bool,
        finish: fn(&Parser<T>, T, Chooser<'_>) -> Result<R, Error>,
    ) -> Result<R, Error> {
        let chooser = self.parser.chooser(self.buffer.text(), self.source.as_ref(), false)?;
        let chooser = Chooser { is_complete, ..chooser };
        self.ensure_whole()?;
        let mut layout = self.layout.unwrap_or_else(|| chooser.layout());
        layout.drain(chooser.scope);
        let value = chooser.view(&chooser.choose(&layout)?).deserialize(0, &Path::root())?;
        finish(&self.parser, value, chooser)
    }

    /// As [`finish`](Self::finish), given why the model stopped.
    ///
    /// # Errors
    /// Also for any reason but [`Finish::Complete`].
    pub fn finish_with(self, finish: Finish) -> Result<T, Error> {
        Reply::new("").finish(finish).ensure_complete()?;
        self.answer(true, Parser::checked)
    }

    /// Gives just what [`Parser::report`] gives for the whole text.
    ///
    /// # Errors
    /// The same as [`finish`](Self::finish).
    pub fn finish_report(self) -> Result<Report<T>, Error> {
        self.answer(false, Parser::reported)
    }

    /// As [`finish_report`](Self::finish_report), given why the model stopped.
    ///
    /// # Errors
    /// The same as [`finish_with`](Self::finish_with).
    pub fn finish_report_with(self, finish: Finish) -> Result<Report<T>, Error> {
        Reply::new("").finish(finish).ensure_complete()?;
        self.answer(true, Parser::reported)
    }

    fn ensure_whole(&self) -> Result<(), Error> {
        match &self.refusal {
            Some(refusal) => Err(refusal.clone()),
            None if self.buffer.is_whole() => Ok(()),
            None => {
                Err(Error::new(ErrorKind::Truncated, "the reply is cut off inside a character"))
            }
        }
    }
}

impl<T, I> fmt::Debug for Stream<T, I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stream")
            .field("parser", &self.parser)
            .field("bytes", &self.buffer.len())
            .finish_non_exhaustive()
    }
}
