//! A call in Python, alone or within a string.

use super::call::Work;
use super::pattern::is_in_word;
use super::written::{Unfinished, malformed};
use super::{CHEAP, Input};
use crate::read::notation::python::Python;
use crate::read::notation::{Stop, Writer};
use crate::read::tape::Lexeme;

/// The reader of Python starts over each time, so this follows a long string by itself.
pub(super) struct Call {
    parenthesis: usize,
    /// How much of the text has been looked at, and the length at which to start over.
    seen: usize,
    awaited: usize,
    string: Option<OpenString>,
    is_read: bool,
}

struct OpenString {
    quote: &'static str,
    is_raw: bool,
    content: usize,
    searched: usize,
    /// The first escape that Python reads otherwise than JSON, before which showing stops.
    foreign_escape: Option<usize>,
}

impl Call {
    pub(super) fn new(parenthesis: usize) -> Self {
        Self { parenthesis, seen: 0, awaited: 0, string: None, is_read: false }
    }

    pub(super) fn resume_at(&self) -> usize {
        self.seen
    }

    pub(super) fn read(&mut self, input: Input<'_>, work: &mut Work) -> Result<(), Stop> {
        let text = input.text;
        if self.is_read {
            return Ok(());
        }
        self.seen = text.len();
        let is_in_string = self.string.as_mut().is_some_and(|string| !string.ends_in(text));
        if is_in_string || (text.len() < self.awaited && !input.is_whole) {
            return Err(Stop::More);
        }
        self.awaited = if text.len() > CHEAP { text.len() + text.len() / 16 } else { 0 };
        let (read, open_string) = read_into(text, self.parenthesis, work);
        self.string = open_string.and_then(|at| OpenString::at(text, at));
        if read != Err(Stop::More) {
            (self.seen, self.is_read) = (work.scanner.at, read.is_ok());
        }
        read
    }

    pub(super) fn unfinished(&self) -> Unfinished {
        let string = self.string.as_ref()?;
        let kind = if string.is_raw { Lexeme::Verbatim } else { Lexeme::Escaped };
        Some((kind, string.content..string.foreign_escape.unwrap_or(string.searched)))
    }
}

impl OpenString {
    /// The string whose quote is at `at`, once it is known to be one or three wide.
    fn at(text: &str, at: usize) -> Option<Self> {
        let rest = Some(&text[at..]).filter(|rest| rest.len() >= 3)?;
        let quote = ["\"\"\"", "'''", "\"", "'"].into_iter().find(|it| rest.starts_with(it))?;
        let (content, is_raw) = (at + quote.len(), text[..at].ends_with(['r', 'R']));
        let mut string = Self { quote, is_raw, content, searched: content, foreign_escape: None };
        string.ends_in(text);
        Some(string)
    }

    fn ends_in(&mut self, text: &str) -> bool {
        let (bytes, quote) = (text.as_bytes(), self.quote.as_bytes());
        while let Some(offset) = memchr::memchr2(quote[0], b'\\', &bytes[self.searched..]) {
            self.searched += offset;
            match &bytes[self.searched..] {
                rest if rest.starts_with(quote) => return true,
                rest if rest == b"\\" || quote.starts_with(rest) => return false,
                [b'\\', escaped, ..] => {
                    if !self.is_raw && !b"nrt\\'\"".contains(escaped) {
                        self.foreign_escape.get_or_insert(self.searched);
                    }
                    self.searched += 1 + usize::from(escaped.is_ascii());
                }
                _ => self.searched += 1,
            }
        }
        self.searched = text.len();
        false
    }
}

/// Reads the arguments anew. Also gives the place of the string that the text ends in.
fn read_into(text: &str, parenthesis: usize, work: &mut Work) -> (Result<(), Stop>, Option<usize>) {
    work.scanner.tokens.clear();
    work.decoded.clear();
    let mut out = Writer::new(&mut work.scanner.tokens, &mut work.decoded, work.scanner.max_depth);
    let mut reader = Python::new(text, 0, &mut out);
    let read = reader.arguments(0..parenthesis);
    let Python { at, open_string, .. } = reader;
    (work.fault, work.scanner.at) = (out.fault, at);
    (read, open_string)
}

/// Reads a list's item such as `"pay(to='a')"`. Models do not always escape the quotes within it.
pub(super) fn read_quoted(input: Input<'_>, work: &mut Work) -> Result<(), Stop> {
    let (text, closer) = (input.text, [b')', input.text.as_bytes()[0]]);
    let end = loop {
        let from = work.scanner.at;
        let Some(offset) = memchr::memmem::find(&text.as_bytes()[from..], &closer) else {
            work.scanner.at = text.len() - usize::from(text.ends_with(')'));
            return Err(Stop::More);
        };
        work.scanner.at = from + offset;
        let end = from + offset + closer.len();
        if matches!(input.byte(input.after_space(end)?)?, None | Some(b',' | b']')) {
            break end;
        }
        work.scanner.at = end;
    };
    let call = unescaped(&text[1..end - 1]);
    let parenthesis = call.find(|c| !is_in_word(c)).unwrap_or_default();
    let (read, _) = read_into(&call, parenthesis, work);
    if read.is_err() || work.scanner.at < call.len() {
        work.fail(malformed(work.scanner.at, "one whole call in each string"));
    }
    (work.own_text, work.scanner.at) = (Some(call), end);
    Ok(())
}

/// Takes off the escapes of the string around a call, and leaves the call's own.
fn unescaped(written: &str) -> String {
    let quotes = |part: &str| part.replace("\\\"", "\"").replace("\\'", "'");
    written.split("\\\\").map(quotes).collect::<Vec<_>>().join("\\")
}
