//! Arguments that each stand unescaped in their own markup.
//!
//! Nothing in a value is escaped, so a closer ends it only where the call goes on or ends, and a
//! whole call within it is text.

use std::ops::Range;

use super::Input;
use super::call::Work;
use super::format::{Argument, CallFormat, Padding};
use super::pattern::{Hole, Match, Pattern};
use super::show::member;
use super::written::{Unfinished, malformed};
use crate::ErrorKind;
use crate::base::text::span_in;
use crate::read::notation::{Fault, Peek, Stop};
use crate::read::tape::{Lexeme, Token};
use crate::schema::shape::{NodeId, Shape, Types};

/// The name of each item of a list.
const ITEM: &str = "item";

#[derive(Default)]
pub(super) struct Tags {
    /// The open containers, outermost first.
    levels: Vec<Level>,
    value: Option<Value>,
}

struct Level {
    token: usize,
    node: NodeId,
    /// Which of the format's arguments it is, and its opener. The outermost has none.
    opener: Option<(usize, Match)>,
}

/// The argument that is being read.
struct Value {
    index: usize,
    opener: Match,
    node: NodeId,
    /// Whether it is known to hold text, and no further arguments.
    is_text: bool,
    /// How many calls are open within it.
    inner_calls: usize,
    /// The place of an opener within it, which may be the next argument's.
    inner_opener: Option<usize>,
    /// The place of what may be the next argument's opener, misspelt.
    doubt: Option<usize>,
}

/// All that stays the same while one call is read.
#[derive(Clone, Copy)]
struct Markup<'a> {
    input: Input<'a>,
    format: &'a CallFormat,
    /// What may end the call.
    closers: &'a [&'a Pattern],
}

impl Tags {
    /// Reads on, up to the closer of the call.
    pub(super) fn read(
        &mut self,
        input: Input<'_>,
        format: &CallFormat,
        closers: &[&Pattern],
        shape: &Shape,
        work: &mut Work,
    ) -> Result<(), Stop> {
        let markup = Markup { input, format, closers };
        if work.scanner.tokens.is_empty() {
            self.open(Lexeme::OpenObject, shape.root, None, work)?;
        }
        while let Some(level) = self.levels.last() {
            if self.value.is_some() {
                self.value(markup, shape, work)?;
                continue;
            }
            let at = input.after_space(work.scanner.at)?;
            let end = match &level.opener {
                Some((index, opener)) => markup.closer(*index, opener, at)?,
                None => markup.ends_call(at)?.then_some(work.scanner.at),
            };
            if let Some(end) = end {
                self.close(end, work);
            } else if let Some((index, opener)) = markup.opener(at)? {
                let key = opener.span(Hole::Key);
                let is_list = work.scanner.tokens[level.token].kind == Lexeme::OpenList;
                if is_list && input.text[key.clone()] != *ITEM {
                    return Err(work.fail(malformed(at, "the next item of the list")));
                }
                let node = member(shape, level.node, (!is_list).then(|| &input.text[key.clone()]));
                work.scanner.tokens.extend((!is_list).then(|| Token::new(Lexeme::Verbatim, key)));
                work.scanner.at = opener.end;
                let is_text = !format.arguments[index].closer.has(Hole::Key);
                self.value = Some(Value {
                    index,
                    opener,
                    node,
                    is_text,
                    inner_calls: 0,
                    inner_opener: None,
                    doubt: None,
                });
            } else if markup.is_cut(at) {
                return Err(Stop::More);
            } else {
                return Err(
                    work.fail(malformed(at, "the next argument, or the call's closing tag"))
                );
            }
        }
        Ok(())
    }

    fn open(
        &mut self,
        kind: Lexeme,
        node: NodeId,
        opener: Option<(usize, Match)>,
        work: &mut Work,
    ) -> Result<(), Stop> {
        if self.levels.len() >= work.scanner.max_depth {
            return Err(Stop::TooDeep);
        }
        self.levels.push(Level { token: work.scanner.tokens.len(), node, opener });
        work.scanner.tokens.push(Token::new(kind, work.scanner.at..work.scanner.at));
        Ok(())
    }

    fn close(&mut self, end: usize, work: &mut Work) {
        let (Some(level), tokens) = (self.levels.pop(), &mut work.scanner.tokens) else { return };
        let index = tokens.len() as u32;
        let opener = &mut tokens[level.token];
        opener.kind = if opener.kind == Lexeme::OpenList { Lexeme::List } else { Lexeme::Object };
        opener.end = index;
        tokens.push(Token::new(Lexeme::End, end..end));
        work.scanner.at = end;
    }

    fn value(&mut self, markup: Markup<'_>, shape: &Shape, work: &mut Work) -> Result<(), Stop> {
        let Some(value) = &mut self.value else { return Ok(()) };
        if !value.is_text {
            if let Some(kind) = value.container(markup, shape)? {
                let (node, opener) = (value.node, (value.index, value.opener.clone()));
                self.value = None;
                return self.open(kind, node, Some(opener), work);
            }
            value.is_text = true;
        }
        let closer = value.closer(markup, &mut work.scanner.at)?;
        if let Some(at) = value.doubt.or(value.inner_opener) {
            let expected = "each argument to be closed before the next one opens";
            work.fail(Fault { at, kind: ErrorKind::Ambiguous, expected });
        }
        let text = markup.input.text;
        let content = value.content(text, markup.format, closer.start);
        work.scanner.tokens.push(Token::new(value.kind(text), content));
        (work.scanner.at, self.value) = (closer.end, None);
        Ok(())
    }

    /// The part of the value before `at` that is sure to be in it.
    pub(super) fn unfinished(&self, text: &str, format: &CallFormat, at: usize) -> Unfinished {
        let value = self.value.as_ref().filter(|value| value.is_text)?;
        let (start, padding) = (value.opener.end, value.padding(format));
        let written = &text[start..at];
        let held = ["\r\n", "\n", "\r"].into_iter().find(|it| written.ends_with(it));
        let end = at - held.map_or(0, str::len);
        let first_break = line_break(&text[start..end]).map_or(0, str::len);
        let span = match padding {
            Padding::Never => start..at,
            Padding::IfOnBothEnds if first_break > 0 => return None,
            _ => start + first_break..end,
        };
        Some((value.kind(text), span)).filter(|(_, span)| !span.is_empty())
    }
}

impl Value {
    fn kind(&self, text: &str) -> Lexeme {
        let is_text = matches!(&text[self.opener.span(Hole::Type)], "string" | "true");
        if is_text { Lexeme::Verbatim } else { Lexeme::Untyped }
    }

    fn padding(&self, format: &CallFormat) -> Padding {
        let has_type = !self.opener.span(Hole::Type).is_empty();
        if has_type && format.padding == Padding::IfOnBothEnds {
            Padding::Never
        } else {
            format.padding
        }
    }

    /// Where the value is, without the line break that the template puts at each end.
    fn content(&self, text: &str, format: &CallFormat, end: usize) -> Range<usize> {
        let written = &text[self.opener.end..end];
        let first = line_break(written);
        let is_padded = match self.padding(format) {
            Padding::Never => false,
            Padding::Always => true,
            Padding::IfOnBothEnds => first.is_some() && written.ends_with('\n'),
        };
        if !is_padded {
            return self.opener.end..end;
        }
        let written = &written[first.map_or(0, str::len)..];
        span_in(text, written.strip_suffix(first.unwrap_or("\n")).unwrap_or(written))
    }

    /// The kind of container that it is, if further arguments stand in it or it is an empty one.
    fn container(&self, markup: Markup<'_>, shape: &Shape) -> Peek<Lexeme> {
        let (input, types) = (markup.input, shape.types(self.node));
        let at = input.after_space(self.opener.end)?;
        let is_list = if let Some((_, first)) = markup.opener(at)? {
            let is_field = !types.meets(Types::LIST) && types.meets(Types::OBJECT);
            input.text[first.span(Hole::Key)] == *ITEM && !is_field
        } else if types.meets(Types::CONTAINER)
            && !types.meets(Types::TEXT)
            && markup.closer(self.index, &self.opener, at)?.is_some()
        {
            types.meets(Types::LIST)
        } else {
            return Ok(None);
        };
        Ok(Some(if is_list { Lexeme::OpenList } else { Lexeme::OpenObject }))
    }

    /// Moves `at` on to the closer that ends it.
    fn closer(&mut self, markup: Markup<'_>, at: &mut usize) -> Result<Range<usize>, Stop> {
        let Markup { input, format, .. } = markup;
        let Argument { opener, closer } = &format.arguments[self.index];
        let firsts = [opener, closer, &format.opener].map(|it| it.first_byte().unwrap_or_default());
        loop {
            let rest = &input.text.as_bytes()[*at..];
            let Some(offset) = memchr::memchr3(firsts[0], firsts[1], firsts[2], rest) else {
                *at = input.text.len();
                return Err(Stop::More);
            };
            *at += offset;
            if markup.opens_call(*at)? {
                self.inner_calls += 1;
            } else if self.inner_calls > 0 {
                self.inner_calls -= usize::from(input.longest(&format.closer, *at)?.is_some());
            } else if let Some(end) = markup.closer(self.index, &self.opener, *at)? {
                if closer.has(Hole::Key) || markup.goes_on(input.after_space(end)?)? {
                    return Ok(*at..end);
                }
                // It closes an argument that is quoted in the text, or else is followed by a broken tag.
                let next = input.after_space(end)?;
                let is_before_tag = input.byte(next)? == opener.first_byte();
                let was_open = self.inner_opener.take().is_some();
                self.doubt = self.doubt.or((is_before_tag && !was_open).then_some(next));
            } else if markup
                .opener(*at)?
                .is_some_and(|(_, it)| shares_namespace(input, &self.opener, &it))
            {
                self.inner_opener.get_or_insert(*at);
            }
            *at += input.text[*at..].chars().next().map_or(1, char::len_utf8);
        }
    }
}

fn shares_namespace(input: Input<'_>, opener: &Match, other: &Match) -> bool {
    let word =
        |it: &Match| input.text[it.namespace.clone()].trim_matches(|c: char| !c.is_alphanumeric());
    word(opener) == word(other)
}

impl Markup<'_> {
    /// Which of the format's arguments opens at `at`.
    fn opener(self, at: usize) -> Peek<(usize, Match)> {
        self.input.longest(self.format.arguments.iter().map(|it| &it.opener), at)
    }

    /// The end of the closer at `at`, if it is the one for `opener`.
    fn closer(self, index: usize, opener: &Match, at: usize) -> Peek<usize> {
        let (text, pattern) = (self.input.text, &self.format.arguments[index].closer);
        let is_its = |found: &Match| match pattern.has(Hole::Key) {
            true => text[found.span(Hole::Key)] == text[opener.span(Hole::Key)],
            false => shares_namespace(self.input, opener, found),
        };
        Ok(self.input.longest([pattern], at)?.map(|(_, it)| it).filter(is_its).map(|it| it.end))
    }

    fn ends_call(self, at: usize) -> Result<bool, Stop> {
        Ok(self.input.longest(self.closers.iter().copied(), at)?.is_some())
    }

    fn goes_on(self, at: usize) -> Result<bool, Stop> {
        Ok(self.ends_call(at)? || self.opener(at)?.is_some())
    }

    /// Whether a call in the same format starts at `at`.
    fn opens_call(self, at: usize) -> Result<bool, Stop> {
        let Some((_, found)) = self.input.longest([&self.format.opener], at)? else {
            return Ok(false);
        };
        self.goes_on(self.input.after_space(found.end)?)
    }

    /// Whether the reply ends at `at`, or within what could be the next tag.
    fn is_cut(self, at: usize) -> bool {
        Self { input: Input { is_whole: false, ..self.input }, ..self }.goes_on(at).is_err()
    }
}

fn line_break(text: &str) -> Option<&'static str> {
    ["\r\n", "\n"].into_iter().find(|it| text.starts_with(it))
}
