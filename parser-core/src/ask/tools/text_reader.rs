//! A model's text as it arrives, shown as the events that a provider with tools would send.

use std::fmt;

use super::Tools;
use crate::parser::calls::CallFinder;
use crate::parser::stream::Utf8Buffer;
use crate::read::{CallReader, News};
use crate::{Error, Reply, ReplyEvent};

/// Tells words, reasoning and calls apart in text that arrives in pieces. See [`Tools::reader`].
///
/// The events are the same however the text is split, but for where their pieces end. A call's
/// arguments come as JSON, whatever its format. A call that stands amid words stays a part of them.
pub struct TextReader {
    /// The first fault of the input takes its place.
    finder: Result<CallFinder, Error>,
    reader: CallReader,
    text: Utf8Buffer,
    has_shown: bool,
    has_ended: bool,
}

impl<T> Tools<T> {
    /// Starts on text that arrives in pieces, such as that of a server with no tools of its own.
    ///
    /// ```
    /// # use replyform_core::{ReplyEvent, Tools, serde_json::json};
    /// let tools = Tools::from_definitions(&json!({"wait": {"properties": {"days": {"type": "integer"}}}}))?;
    /// let mut reader = tools.reader();
    /// assert_eq!(reader.push("Soon. <funct"), [ReplyEvent::Text { text: "Soon.".into() }]);
    /// let events = reader.push("ion=wait><parameter=days>3</parameter></function>");
    /// assert_eq!(events[1], ReplyEvent::Arguments { index: 0, text: r#"{"days":3}"#.into() });
    /// assert_eq!(reader.end_input(), []);
    ///
    /// let turn = tools.read(reader.finish()?)?;
    /// assert_eq!(turn.calls()[0].value(), Ok(&json!({"days": 3})));
    /// # Ok::<(), replyform_core::Error>(())
    /// ```
    pub fn reader(&self) -> TextReader {
        let (reader, text, has_shown, has_ended) = Default::default();
        TextReader { finder: self.finder(), reader, text, has_shown, has_ended }
    }
}

impl TextReader {
    /// Takes the next bytes, which may split a character, and gives the events that they decide.
    pub fn push(&mut self, bytes: impl AsRef<[u8]>) -> Vec<ReplyEvent> {
        let Ok(finder) = &self.finder else { return Vec::new() };
        let pushed = match bytes.as_ref() {
            [_, ..] if self.has_ended => Err(Error::input("text was pushed after its end")),
            bytes => finder.push(&mut self.reader, &mut self.text, bytes),
        };
        if let Err(error) = pushed {
            self.finder = Err(error);
        }
        self.events()
    }

    /// Says that no more text will come, and gives the events that were held back.
    pub fn end_input(&mut self) -> Vec<ReplyEvent> {
        if let Ok(finder) = &self.finder {
            finder.read_on(&mut self.reader, self.text.text(), true);
        }
        self.has_ended = true;
        self.events()
    }

    /// All the text, for [`Tools::read`]. Give it the finish reason first, if you have that.
    ///
    /// # Errors
    /// If the bytes were not UTF-8, or more than the limit.
    pub fn finish(self) -> Result<Reply<'static>, Error> {
        self.finder?;
        match self.text.is_whole() {
            true => Ok(Reply::new(self.text.text().to_owned())),
            false => {
                Err(Error::new(crate::ErrorKind::Truncated, "the reply ends within a character"))
            }
        }
    }

    fn events(&mut self) -> Vec<ReplyEvent> {
        let CallReader { news, calls, words, reasoning, .. } = &mut self.reader;
        let events = news.drain(..).filter_map(|news| {
            let had_shown = std::mem::replace(&mut self.has_shown, !matches!(news, News::Reset));
            Some(match news {
                News::Words(span) => ReplyEvent::Text { text: words.text[span].to_owned() },
                News::Reasoning(span) => {
                    ReplyEvent::Reasoning { text: reasoning.text[span].to_owned() }
                }
                News::Call(index) => {
                    let (name, id) = (calls[index].name.clone(), calls[index].id.clone());
                    ReplyEvent::Call { index, name, id }
                }
                News::Arguments(index, span) => {
                    ReplyEvent::Arguments { index, text: calls[index].json[span].to_owned() }
                }
                News::Reset => had_shown.then_some(ReplyEvent::Reset)?,
            })
        });
        events.collect()
    }
}

impl fmt::Debug for TextReader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TextReader").field("bytes", &self.text.len()).finish_non_exhaustive()
    }
}
