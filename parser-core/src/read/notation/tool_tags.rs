//! A tool call in tags, as Qwen, GLM, Claude and others write it. The arguments become an object.
//!
//! It goes on where it stopped, so that a stream can show a long argument as it arrives.

use std::ops::Range;

use memchr::memchr;

use super::tag::{Tag, tag_at};
use super::{Peek, Stop, Writer, after_space, name_end};
use crate::ErrorKind;
use crate::base::text::span_in;
use crate::read::tape::Lexeme;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Style {
    /// `<function=f><parameter=k>v</parameter></function>`, with a line break on each side of `v`.
    Function,
    /// `<invoke name="f"><parameter name="k">v</parameter></invoke>`
    Invoke,
    /// `<tool_call>f<arg_key>k</arg_key><arg_value>v</arg_value></tool_call>`
    Pairs,
}

#[derive(Clone, Debug)]
pub(crate) struct ToolTags {
    pub name: Range<usize>,
    style: Style,
    /// The first byte that is not decided.
    pub at: usize,
    /// Where the argument that is being read starts, and its kind.
    argument: Option<(usize, Lexeme)>,
}

impl Style {
    /// The names of the tags that open a key, close a value and close the call.
    fn tags(self) -> [&'static str; 3] {
        match self {
            Self::Function => ["parameter", "parameter", "function"],
            Self::Invoke => ["parameter", "parameter", "invoke"],
            Self::Pairs => ["arg_key", "arg_value", "tool_call"],
        }
    }

    /// The tag after any space at `at`, if it opens an argument or closes a call.
    fn next_tag(self, text: &str, at: usize) -> Peek<Tag<'_>> {
        let [key, _, call] = self.tags();
        Ok(tag_at(text, after_space(text, at)?)?.filter(|tag| match tag.is_closing {
            true => tag.name() == call || tag.name() == "tool_call",
            false => tag.name() == key,
        }))
    }
}

impl ToolTags {
    /// The call that `tag` opens. `whole` says that the text is all there.
    pub(crate) fn opened_by(text: &str, tag: &Tag<'_>, whole: bool) -> Peek<Self> {
        let named = |style| Some((style, span_in(text, tag.named()?), tag.span.end));
        let opened = match tag.name() {
            _ if tag.is_closing => None,
            "function" if tag.inside.starts_with("function=") => named(Style::Function),
            "invoke" => named(Style::Invoke),
            "tool_call" => {
                let start = after_space(text, tag.span.end)?;
                let end = name_end(text, start)?;
                (end > start).then_some((Style::Pairs, start..end, end))
            }
            _ => None,
        };
        let Some((style, name, at)) = opened else { return Ok(None) };
        let is_call = match style.next_tag(text, at) {
            Err(_) if whole => true,
            next => next?.is_some(),
        };
        Ok(is_call.then_some(Self { name, style, at, argument: None }))
    }

    /// Writes the token of the object, which starts at `start`.
    pub(crate) fn begin(start: usize, out: &mut Writer<'_>) -> Result<usize, Stop> {
        out.open(Lexeme::OpenObject, start)
    }

    /// Reads on until the call closes. `first` is the token of its object.
    pub(crate) fn read(
        &mut self,
        text: &str,
        first: usize,
        out: &mut Writer<'_>,
    ) -> Result<(), Stop> {
        loop {
            if let Some((start, kind)) = self.argument {
                let closer = self.argument_closer(text)?;
                out.scalar(kind, self.content(text, kind, start..closer.start));
                (self.at, self.argument) = (closer.end, None);
            }
            let Some(tag) = self.style.next_tag(text, self.at)? else {
                return Err(out.fail(self.at, ErrorKind::Malformed, "an argument's tag"));
            };
            if !tag.is_closing {
                self.key(text, &tag, out)?;
            } else if tag.name() == self.style.tags()[2] {
                self.at = tag.span.end;
                out.close(first, self.at);
                return Ok(());
            } else {
                self.at = tag.span.end;
                return Err(out.fail(
                    tag.span.start,
                    ErrorKind::Truncated,
                    "the call's closing tag",
                ));
            }
        }
    }

    fn key(&mut self, text: &str, tag: &Tag<'_>, out: &mut Writer<'_>) -> Result<(), Stop> {
        let found = match self.style {
            Style::Pairs => pair_key(text, tag.span.end)?,
            _ => tag.named().map(|key| (key, tag.span.end)),
        };
        let Some((key, start)) = found else {
            self.at = tag.span.end;
            return Err(out.fail(
                tag.span.start,
                ErrorKind::Malformed,
                "an argument's name and value",
            ));
        };
        out.scalar(Lexeme::Verbatim, span_in(text, key));
        let is_text = tag.inside.contains(" string=\"true\"");
        self.at = start;
        self.argument = Some((start, if is_text { Lexeme::Verbatim } else { Lexeme::Untyped }));
        Ok(())
    }

    /// A closing tag ends the argument only where the call goes on or ends. Any other is text.
    fn argument_closer(&mut self, text: &str) -> Result<Range<usize>, Stop> {
        loop {
            let rest = &text.as_bytes()[self.at..];
            self.at += memchr(b'<', rest).unwrap_or(rest.len());
            let closes = |tag: &Tag<'_>| tag.is_closing && tag.name() == self.style.tags()[1];
            if let Some(tag) = tag_at(text, self.at)?.filter(closes)
                && self.style.next_tag(text, tag.span.end)?.is_some()
            {
                return Ok(tag.span);
            }
            self.at += 1;
        }
    }

    /// `span` without the line break that the template puts at each end. DeepSeek's, which says
    /// that a value is a string, puts none.
    fn content(&self, text: &str, kind: Lexeme, span: Range<usize>) -> Range<usize> {
        let written = &text[span.clone()];
        let is_on_own_lines =
            kind == Lexeme::Untyped && written.starts_with(['\r', '\n']) && written.ends_with('\n');
        if !(self.style == Style::Function || (self.style == Style::Invoke && is_on_own_lines)) {
            return span;
        }
        let line_break = if written.starts_with("\r\n") { "\r\n" } else { "\n" };
        let written = written.strip_prefix(line_break).unwrap_or(written);
        span_in(text, written.strip_suffix(line_break).unwrap_or(written))
    }

    /// The decided part of the argument that is being read, and its kind.
    pub(crate) fn unfinished_text(&self, text: &str) -> Option<(Lexeme, Range<usize>)> {
        let (start, kind) = self.argument?;
        let decided = text[start..self.at].trim_end_matches(['\r', '\n']);
        // Only the end of an argument of `<invoke>` shows whether its first line break is the template's.
        let is_held = self.style == Style::Invoke
            && kind == Lexeme::Untyped
            && decided.starts_with(['\r', '\n']);
        Some((
            kind,
            self.content(text, kind, start..start + if is_held { 0 } else { decided.len() }),
        ))
    }
}

/// The key that starts at `at`, and the place after the `<arg_value>` that follows it.
fn pair_key(text: &str, at: usize) -> Peek<(&str, usize)> {
    let end = at + memchr(b'<', &text.as_bytes()[at..]).ok_or(Stop::More)?;
    let Some(closer) = tag_at(text, end)?.filter(|tag| tag.is_closing) else { return Ok(None) };
    let opener = tag_at(text, after_space(text, closer.span.end)?)?;
    let opener = opener.filter(|tag| !tag.is_closing && tag.name() == "arg_value");
    Ok(opener.map(|tag| (text[at..end].trim_ascii(), tag.span.end)))
}
