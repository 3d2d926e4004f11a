//! Turns the pieces of the replies to one question into the events of its stream.

use std::collections::VecDeque;

use replyform_core::{
    Envelope, Error, Event, Parser, Path, ReplyEvent, Stream, TextReader, Tools, Turn,
};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::sink::Chunk;

/// Makes events `E` for an answer of the type `T`.
pub(crate) trait Follow<T, E>: Send {
    fn take(&mut self, chunk: Chunk, events: &mut VecDeque<E>);

    /// What reads the answer, if one type was asked for.
    fn typed(&self) -> Option<&Typed<T>> {
        None
    }

    fn snapshot(&self) -> Result<Value, Error> {
        Ok(Value::Null)
    }
}

/// Passes on a provider's own events, or finds them in the text of a model that has no tools.
pub(crate) struct Calls<T> {
    tools: Tools<T>,
    /// What reads the current reply's text, if calls stand in that.
    reader: Option<TextReader>,
    /// The reasoning that the provider gave apart, which a reset of the text must not withdraw.
    reasoning: String,
    has_shown: bool,
}

impl<T> Calls<T> {
    pub(crate) fn new(tools: &Tools<T>, are_in_text: bool) -> Self {
        let reader = are_in_text.then(|| tools.reader());
        Self { tools: tools.clone(), reader, reasoning: String::new(), has_shown: false }
    }

    fn show(&mut self, event: ReplyEvent, events: &mut VecDeque<ReplyEvent>) {
        let is_reset = event == ReplyEvent::Reset;
        if std::mem::replace(&mut self.has_shown, !is_reset) || !is_reset {
            events.push_back(event);
        }
        if is_reset && !self.reasoning.is_empty() {
            self.show(ReplyEvent::Reasoning { text: self.reasoning.clone() }, events);
        }
    }
}

impl<T: Send> Follow<Turn<T>, ReplyEvent> for Calls<T> {
    fn take(&mut self, chunk: Chunk, events: &mut VecDeque<ReplyEvent>) {
        let decided = match (chunk, &mut self.reader) {
            (Chunk::Event(ReplyEvent::Text { text }), Some(reader)) => reader.push(text),
            (Chunk::End, Some(reader)) => reader.end_input(),
            (Chunk::Event(ReplyEvent::Reset), Some(reader)) => {
                (*reader, self.reasoning) = (self.tools.reader(), String::new());
                vec![ReplyEvent::Reset]
            }
            (Chunk::Event(ReplyEvent::Reasoning { text }), Some(_)) => {
                self.reasoning += &text;
                vec![ReplyEvent::Reasoning { text }]
            }
            (Chunk::Event(event), _) => vec![event],
            (Chunk::End, None) => return,
        };
        decided.into_iter().for_each(|event| self.show(event, events));
    }
}

/// What it takes to start reading a reply of the type `T`.
pub(crate) struct Typed<T> {
    pub(crate) parser: Parser<T>,
    pub(crate) source: String,
}

/// Reads the text of each reply, or the call that stands for the answer, as a `T`.
pub(crate) struct Fields<T, I> {
    typed: Typed<T>,
    /// Opens the reader for one reply.
    open: Box<Open<T, I>>,
    reader: Stream<T, I>,
    /// The name of the tool whose call is the answer.
    tool: String,
    /// The position of that call in the current reply, once it has begun.
    call: Option<usize>,
    has_shown: bool,
}

type Open<T, I> = dyn Fn(Stream<T>) -> Result<Stream<T, I>, Error> + Send;

impl<T: DeserializeOwned + 'static> Typed<T> {
    pub(crate) fn fields(&self) -> Result<Fields<T, ()>, Error> {
        self.follow(Box::new(Ok))
    }

    pub(crate) fn items<I: DeserializeOwned>(&self, list: Path) -> Result<Fields<T, I>, Error> {
        self.follow(Box::new(move |stream| stream.items(list.clone())))
    }

    fn follow<I>(&self, open: Box<Open<T, I>>) -> Result<Fields<T, I>, Error> {
        let forced = Envelope::Anthropic.tool_call(&self.parser);
        let tool = forced["tool_choice"]["name"].as_str().unwrap_or_default().to_owned();
        let typed = Self { parser: self.parser.clone(), source: self.source.clone() };
        Ok(Fields { reader: open(self.stream())?, typed, open, tool, call: None, has_shown: false })
    }

    fn stream(&self) -> Stream<T> {
        self.parser.stream().source(&self.source)
    }
}

impl<T: DeserializeOwned + 'static, I> Fields<T, I> {
    /// Withdraws what was shown, and goes on with the text of a new reply or with the `call`.
    fn restart(&mut self, call: Option<usize>, events: &mut VecDeque<Event<I>>) {
        // It succeeded the first time, and always does the same.
        if let Ok(reader) = (self.open)(self.typed.stream()) {
            self.reader = reader;
        }
        self.call = call;
        events.extend(std::mem::take(&mut self.has_shown).then_some(Event::Reset));
    }
}

impl<T: DeserializeOwned + 'static, I: DeserializeOwned + Send> Follow<T, Event<I>>
    for Fields<T, I>
{
    fn take(&mut self, chunk: Chunk, events: &mut VecDeque<Event<I>>) {
        let decided = match (chunk, self.call) {
            (Chunk::Event(ReplyEvent::Reset), _) => return self.restart(None, events),
            (Chunk::Event(ReplyEvent::Call { index, name, .. }), None)
                if name == self.tool || name.is_empty() =>
            {
                return self.restart(Some(index), events);
            }
            (Chunk::Event(ReplyEvent::Text { text }), None) => self.reader.push(text),
            (Chunk::Event(ReplyEvent::Arguments { index, text }), Some(call)) if index == call => {
                self.reader.push(text)
            }
            (Chunk::Event(_), _) => return,
            (Chunk::End, _) => self.reader.end_input(),
        };
        self.has_shown |= !decided.is_empty();
        events.extend(decided);
    }

    fn typed(&self) -> Option<&Typed<T>> {
        Some(&self.typed)
    }

    fn snapshot(&self) -> Result<Value, Error> {
        self.reader.snapshot()
    }
}
