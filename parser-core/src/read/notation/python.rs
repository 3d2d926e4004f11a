//! Python calls and constructors: `f(k=1)`, or a list of them. The keyword arguments become an object.
//!
//! Nothing is evaluated. An expression is a fault, and stands on the tape as bare text.

use std::borrow::Cow;
use std::ops::Range;

use super::json::plain_scalar;
use super::{Fault, LONGEST_NAME, Stop, Writer, after_space, name_end};
use crate::ErrorKind;
use crate::base::digits::Digits;
use crate::read::tape::{Lexeme, Token};

const LITERAL: &str = "a literal value, not a name or an expression";

pub(crate) struct PythonCall {
    pub name: Range<usize>,
    /// Where it ends, and its tokens. Neither is final while it is open.
    pub end: usize,
    pub tokens: Range<usize>,
    pub fault: Option<Fault>,
}

pub(crate) struct Python<'a, 'w> {
    text: &'a str,
    out: &'a mut Writer<'w>,
    /// The next byte to read.
    pub at: usize,
    pub calls: Vec<PythonCall>,
    /// The place of the quote whose string the text ends in.
    pub open_string: Option<usize>,
}

/// The end of the keyword at `at`, in which a model that writes Markdown escapes each underscore.
fn keyword_end(text: &str, at: usize) -> Result<usize, Stop> {
    let mut end = name_end(text, at)?;
    while end > at && end - at < LONGEST_NAME && text[end..].starts_with('\\') {
        match text.as_bytes().get(end + 1).ok_or(Stop::More)? {
            b'_' => end = name_end(text, end + 1)?,
            _ => break,
        }
    }
    Ok(end)
}

/// Whether `name=` follows `at`.
pub(crate) fn starts_keyword(text: &str, at: usize) -> Result<bool, Stop> {
    let start = after_space(text, at)?;
    let end = keyword_end(text, start)?;
    match &text.as_bytes()[after_space(text, end)?..] {
        [b'='] if end > start => Err(Stop::More),
        [b'=', next, ..] => Ok(end > start && !matches!(next, b'=' | b'>')),
        _ => Ok(false),
    }
}

/// Whether `name(` follows `at`.
pub(crate) fn starts_call(text: &str, at: usize) -> Result<bool, Stop> {
    let start = after_space(text, at)?;
    let end = name_end(text, start)?;
    Ok(end > start && text.as_bytes()[end] == b'(')
}

impl<'a, 'w> Python<'a, 'w> {
    pub(crate) fn new(text: &'a str, at: usize, out: &'a mut Writer<'w>) -> Self {
        Self { text, out, at, calls: Vec::new(), open_string: None }
    }

    /// Reads the call, or the list of calls, that starts here.
    pub(crate) fn read(&mut self) -> Result<(), Stop> {
        if self.next()? != b'[' {
            return self.call();
        }
        self.at += 1;
        while self.next()? != b']' {
            if starts_call(self.text, self.at)? {
                self.call()?;
            }
            if !matches!(self.next()?, b',' | b']') {
                self.expression()?;
                let fault = self.out.fault.take();
                self.calls
                    .last_mut()
                    .into_iter()
                    .for_each(|call| call.fault = call.fault.or(fault));
            }
            self.comma_before(b']')?;
        }
        self.at += 1;
        Ok(())
    }

    fn call(&mut self) -> Result<(), Stop> {
        let (name, first) = (self.at..name_end(self.text, self.at)?, self.out.tokens.len());
        let read = self.arguments(name.clone());
        let (end, tokens) = (self.at, first..self.out.tokens.len());
        self.calls.push(PythonCall { name, end, tokens, fault: self.out.fault.take() });
        read
    }

    /// Reads what the parenthesis after `name` holds.
    pub(crate) fn arguments(&mut self, name: Range<usize>) -> Result<(), Stop> {
        let object = self.out.open(Lexeme::OpenObject, name.start)?;
        self.at = name.end + 1;
        while self.next()? != b')' {
            if starts_keyword(self.text, self.at)? {
                let end = keyword_end(self.text, self.at)?;
                match &self.text[self.at..end] {
                    key if key.contains('\\') => {
                        self.out.text(Lexeme::Verbatim, self.at..end, key.replace('\\', "").into());
                    }
                    _ => self.out.scalar(Lexeme::Verbatim, self.at..end),
                }
                self.at = after_space(self.text, end)? + 1;
                self.value()?;
            } else {
                self.out.fail(self.at, ErrorKind::Invalid, "a name for each argument");
                self.expression()?;
            }
            self.comma_before(b')')?;
        }
        self.at += 1;
        self.out.close(object, self.at);
        Ok(())
    }

    /// Moves past space and comments to the next byte, and gives it.
    fn next(&mut self) -> Result<u8, Stop> {
        loop {
            self.at = after_space(self.text, self.at)?;
            let rest = &self.text[self.at..];
            if !rest.starts_with('#') {
                return Ok(rest.as_bytes()[0]);
            }
            let comment = &rest[..rest.find('\n').ok_or(Stop::More)?];
            if crate::base::text::ellipsis(comment).is_some() {
                self.out.fail(self.at, ErrorKind::Invalid, super::NOTHING_LEFT_OUT);
            }
            self.at += comment.len();
        }
    }

    fn comma_before(&mut self, closer: u8) -> Result<(), Stop> {
        match self.next()? {
            b',' => self.at += 1,
            byte if byte == closer => {}
            _ => return Err(Stop::Fault),
        }
        Ok(())
    }

    /// Writes one value, whatever stands here.
    fn value(&mut self) -> Result<(), Stop> {
        let first = self.next()?;
        let (start, tokens) = (self.at, self.out.tokens.len());
        let is_literal = match first {
            b'[' => self.items(b']')?,
            b'(' => self.items(b')')?,
            b'{' => self.entries()?,
            _ => self.scalar_or_constructor()?,
        };
        if !(is_literal && matches!(self.next()?, b',' | b')' | b']' | b'}' | b':')) {
            self.out.fail(start, ErrorKind::Invalid, LITERAL);
            self.expression()?;
            self.out.tokens.truncate(tokens);
            self.out.scalar(Lexeme::Bare, start..self.at);
        }
        Ok(())
    }

    /// False for parentheses that only group.
    fn items(&mut self, closer: u8) -> Result<bool, Stop> {
        let (list, mut is_group) = (self.out.open(Lexeme::OpenList, self.at)?, None);
        self.at += 1;
        while self.next()? != closer {
            self.value()?;
            is_group.get_or_insert(closer == b')' && self.next()? == closer);
            self.comma_before(closer)?;
        }
        self.at += 1;
        self.out.close(list, self.at);
        Ok(is_group != Some(true))
    }

    /// False for a set, or for a key that is no scalar.
    fn entries(&mut self) -> Result<bool, Stop> {
        let (object, mut is_dict) = (self.out.open(Lexeme::OpenObject, self.at)?, true);
        self.at += 1;
        while self.next()? != b'}' {
            let key = self.out.tokens.len();
            self.value()?;
            is_dict &= !self.out.tokens[key].kind.is_container() && self.next()? == b':';
            if self.next()? == b':' {
                self.at += 1;
                self.value()?;
            }
            self.comma_before(b'}')?;
        }
        self.at += 1;
        self.out.close(object, self.at);
        Ok(is_dict)
    }

    fn scalar_or_constructor(&mut self) -> Result<bool, Stop> {
        let rest = &self.text[self.at..];
        let in_word = |c: char| c.is_alphanumeric() || matches!(c, '_' | '.' | '+' | '-');
        let word = &rest[..rest.find(|c| !in_word(c)).ok_or(Stop::More)?];
        let span = self.at..self.at + word.len();
        let class = word.rsplit('.').next().unwrap_or_default();
        match rest.as_bytes()[word.len()] {
            b'"' | b'\'' if matches!(word, "" | "r" | "R" | "u") => {
                self.at = span.end;
                self.string(word.eq_ignore_ascii_case("r"))?;
            }
            // Only a class builds its arguments into an object. A function could return anything.
            b'(' if class.starts_with(char::is_uppercase) || word == "dict" => {
                self.arguments(span)?
            }
            _ => {
                let spelt = || Digits::parse(word).map(|_| Lexeme::Untyped);
                let Some(kind) = plain_scalar(word).or_else(spelt) else { return Ok(false) };
                self.at = span.end;
                self.out.scalar(kind, span);
            }
        }
        Ok(true)
    }

    /// The width of the quote at `self.at`, and the place after the string that it opens.
    fn string_end(&self) -> Result<(usize, usize), Stop> {
        let rest = &self.text.as_bytes()[self.at..];
        let width = match rest {
            [a, b, c, ..] if a == b && b == c => 3,
            [a, b] if a == b => return Err(Stop::More),
            _ => 1,
        };
        let mut at = width;
        while !rest.get(at..).ok_or(Stop::More)?.starts_with(&rest[..width]) {
            at += if *rest.get(at).ok_or(Stop::More)? == b'\\' { 2 } else { 1 };
        }
        Ok((width, self.at + at + width))
    }

    fn string(&mut self, is_raw: bool) -> Result<(), Stop> {
        let (width, end) = self.string_end().inspect_err(|_| self.open_string = Some(self.at))?;
        let token = Token { quote: width as u8, ..Token::new(Lexeme::Verbatim, self.at..end) };
        let written = &self.text[token.content()];
        if is_raw || !written.contains('\\') {
            self.out.tokens.push(token);
        } else if !has_escape_beyond_json(written) {
            self.out.tokens.push(Token { kind: Lexeme::Escaped, ..token });
        } else {
            let text = unescaped(written).unwrap_or_else(|| {
                self.out.fail(
                    self.at,
                    ErrorKind::Ambiguous,
                    "each backslash of the text written as \\\\",
                );
                String::new()
            });
            self.out.text(Lexeme::Verbatim, self.at..end, Cow::Owned(text));
        }
        self.at = end;
        Ok(())
    }

    /// Moves to the comma or the closer that ends an expression. An empty line shows that it was prose.
    fn expression(&mut self) -> Result<(), Stop> {
        self.out.fail(self.at, ErrorKind::Invalid, LITERAL);
        let (bytes, mut depth) = (self.text.as_bytes(), 0_usize);
        loop {
            match *bytes.get(self.at).ok_or(Stop::More)? {
                b',' | b')' | b']' | b'}' if depth == 0 => return Ok(()),
                b'(' | b'[' | b'{' => depth += 1,
                b')' | b']' | b'}' => depth -= 1,
                b'\n'
                    if bytes[..self.at].ends_with(b"\n") || bytes[..self.at].ends_with(b"\n\r") =>
                {
                    return Err(Stop::Fault);
                }
                quote @ (b'"' | b'\'') => {
                    let length = memchr::memchr2(quote, b'\n', &bytes[self.at + 1..]);
                    let stop = self.at + 1 + length.ok_or(Stop::More)?;
                    self.at = if bytes[stop] == quote { stop } else { self.at };
                }
                _ => {}
            }
            self.at += 1;
        }
    }
}

/// Whether JSON's rules, which also know LaTeX and paths, would read an escape otherwise than Python.
fn has_escape_beyond_json(written: &str) -> bool {
    written.split("\\\\").flat_map(|part| part.split('\\').skip(1)).any(|escape| {
        match escape.as_bytes() {
            [b'x', a, b, ..] | [b'U', a, b, ..] => a.is_ascii_hexdigit() && b.is_ascii_hexdigit(),
            [b'a' | b'v', rest @ ..] => !rest.first().is_some_and(u8::is_ascii_alphabetic),
            [b'N', b'{', ..] | [b'0'..=b'7' | b'/' | b'\n' | b'\r', ..] => true,
            _ => false,
        }
    })
}

/// The value of a Python string. None if an escape is broken, or more likely a backslash left single.
fn unescaped(written: &str) -> Option<String> {
    let (mut text, mut rest) = (String::with_capacity(written.len()), written);
    while let Some((plain, escape)) = rest.split_once('\\') {
        text += plain;
        let first = escape.chars().next()?;
        rest = &escape[first.len_utf8()..];
        let mut code = |digits: usize| {
            let hex;
            (hex, rest) = rest.split_at_checked(digits)?;
            char::from_u32(u32::from_str_radix(hex, 16).ok()?)
        };
        match first {
            '\n' => {}
            '\\' | '\'' | '"' => text.push(first),
            'n' => text.push('\n'),
            'r' => text.push('\r'),
            't' => text.push('\t'),
            'x' => text.push(code(2)?),
            'u' => text.push(code(4)?),
            'U' => text.push(code(8)?),
            'a' | 'b' | 'f' | 'v' | 'N' | '0'..='7' | '\r' => return None,
            _ => text.extend(['\\', first]),
        }
    }
    Some(text + rest)
}
