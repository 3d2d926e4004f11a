//! Finds the end of a quoted string, in any style of quote.

use std::ops::Range;

use memchr::{memchr, memchr2};

use super::inner_quote::{InnerQuotes, LONGEST_KEY, Role};
use super::{Expect, Lexeme, Scanner, Source, Stop, Token, has};
use crate::{ErrorKind, RepairKind};

/// A way to quote a string. Its opener and its closer have the same width.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Style {
    opener: &'static str,
    pub closer: &'static str,
}

const OVER_ESCAPED: &str = "\\\"";
/// The special token that Gemma writes on each side of a string in a tool call.
const GEMMA: &str = "<|\"|>";
/// The same of FunctionGemma.
const ESCAPE: &str = "<escape>";
/// Longer openers come before their prefixes.
const STYLES: [Style; 11] = [
    Style { opener: "\"\"\"", closer: "\"\"\"" },
    Style { opener: "'''", closer: "'''" },
    Style { opener: "\"", closer: "\"" },
    Style { opener: "'", closer: "'" },
    Style { opener: "`", closer: "`" },
    Style { opener: "“", closer: "”" },
    Style { opener: "”", closer: "”" },
    Style { opener: "‘", closer: "’" },
    Style { opener: OVER_ESCAPED, closer: OVER_ESCAPED },
    Style { opener: GEMMA, closer: GEMMA },
    Style { opener: ESCAPE, closer: ESCAPE },
];

pub(super) fn is_quote(c: char) -> bool {
    matches!(c, '"' | '\'' | '`' | '“' | '”' | '‘' | '’')
}

/// The style of the quote that `text` starts with.
pub(super) fn opening(text: &str) -> Option<Style> {
    STYLES.into_iter().find(|style| text.starts_with(style.opener))
}

impl Style {
    /// Whether such a string has no escapes.
    pub(super) fn is_verbatim(self) -> bool {
        matches!(self.closer, "\"\"\"" | "'''" | GEMMA | ESCAPE)
    }

    /// Whether an unescaped closer inside such a string can be anything but its end.
    pub(super) fn has_inner_quotes(self) -> bool {
        !self.is_verbatim() && self.closer != OVER_ESCAPED
    }

    /// Whether a closer that follows `content` is not escaped.
    #[inline]
    pub(super) fn closes_at(self, content: &[u8]) -> bool {
        let backslashes = content.iter().rev().take_while(|byte| **byte == b'\\').count();
        match self.closer {
            // Each backslash of the string is written as two, and each of those as two again.
            OVER_ESCAPED => backslashes % 4 == 0,
            _ => self.is_verbatim() || backslashes % 2 == 0,
        }
    }

    pub(super) fn token(self, span: Range<usize>, has_backslash: bool) -> Token {
        let kind = match self.closer {
            OVER_ESCAPED => Lexeme::OverEscaped,
            _ if has_backslash && !self.is_verbatim() => Lexeme::Escaped,
            _ => Lexeme::Verbatim,
        };
        Token { quote: self.closer.len() as u8, ..Token::new(kind, span) }
    }
}

/// A string whose end has not been found yet.
#[derive(Debug)]
pub(super) struct OpenString {
    pub style: Style,
    /// Its first byte after the opener.
    pub content: usize,
    /// Every byte before this one is known to be content.
    pub searched: usize,
    has_backslash: bool,
    pub inner: InnerQuotes,
}

impl Scanner {
    /// Reads the string that starts here, if one does.
    #[inline]
    pub(super) fn quoted(&mut self, source: Source<'_>, first: u8) -> Result<bool, Stop> {
        let may_open = STYLES.iter().any(|style| style.opener.as_bytes()[0] == first);
        if may_open { self.any_string(source) } else { Ok(false) }
    }

    /// The decided part of the value string that is being read, as a token with no closing quote.
    pub(crate) fn unfinished_string(&self) -> Option<(Lexeme, Range<usize>)> {
        let string = self.string.as_ref().filter(|_| self.expect == Expect::Value)?;
        Some((
            string.style.token(0..0, true).kind,
            string.content..string.inner.undecided().unwrap_or(string.searched),
        ))
    }

    /// Reads on in the value string, if it was decided up to `from` and nothing in the rest of
    /// `text` could end it. Gives where its content starts, and whether the rest has no escape.
    /// Only for a string whose closer is one character, since `text` may end within a longer one.
    #[inline]
    pub(crate) fn extend_string(&mut self, text: &str, from: usize) -> Option<(usize, bool)> {
        let string = self.string.as_mut().filter(|string| {
            self.expect == Expect::Value
                && string.searched == from
                && string.inner.undecided().is_none()
        })?;
        let (bytes, closer) = (text.as_bytes(), string.style.closer.as_bytes()[0]);
        let is_plain = bytes[from..].iter().all(|byte| *byte != closer && *byte != b'\\');
        if is_plain {
            string.searched = text.len();
        } else if string.next_closer(text).is_ok() {
            return None;
        }
        Some((string.content, is_plain))
    }

    fn any_string(&mut self, source: Source<'_>) -> Result<bool, Stop> {
        let mut string = match self.string.take() {
            Some(string) => string,
            None => {
                let Some(style) = self.opener(source)? else { return Ok(false) };
                let has_plain_key = || {
                    let key = source.text[..self.at].trim_ascii_end().strip_suffix("\":");
                    key.is_some_and(|key| !key.ends_with('\\'))
                };
                // Where the key has plain quotes, escaped ones may be meant as part of the text.
                if style.closer == OVER_ESCAPED && has_plain_key() {
                    return Err(self.malformed("text in plain double quotes"));
                }
                let content = self.at + style.opener.len();
                OpenString {
                    style,
                    content,
                    searched: content,
                    has_backslash: false,
                    inner: InnerQuotes::default(),
                }
            }
        };
        let closer = self.string_end(source, &mut string);
        let end = match closer {
            Ok(closer) => closer + string.style.closer.len(),
            Err(stop) => {
                self.string = Some(string);
                return Err(stop);
            }
        };
        let token = string.style.token(self.at..end, string.has_backslash);
        self.note_string(source, token, string.style);
        self.tokens.push(token);
        self.at = end;
        Ok(true)
    }

    fn opener(&mut self, source: Source<'_>) -> Result<Option<Style>, Stop> {
        if source.byte(self.at)? == b'`' {
            match self.expect {
                Expect::Value
                    if self.inside == super::Inside::Object && source.has(self.at, "```")? =>
                {
                    return Err(self.malformed("text in double quotes, not in a fence"));
                }
                _ => self.refuse_fence(source)?,
            }
        }
        for style in STYLES {
            if source.has(self.at, style.opener)? {
                return Ok(Some(style));
            }
        }
        Ok(None)
    }

    /// The place of the closer that ends `string`.
    fn string_end(&mut self, source: Source<'_>, string: &mut OpenString) -> Result<usize, Stop> {
        let (style, is_key) = (string.style, self.expect != Expect::Value);
        let mut reach = source.text.len();
        // In prose, the apostrophe of `{'tis` must not open a key that runs on for pages.
        if is_key && style.closer != "\"" {
            reach = (string.content + 4 * LONGEST_KEY..reach)
                .find(|at| source.text.is_char_boundary(*at))
                .unwrap_or(reach);
        }
        loop {
            let at = match string.next_closer(&source.text[..reach]) {
                Err(_) if reach < source.text.len() => {
                    return Err(self.malformed("a key in double quotes, and a colon"));
                }
                found => found?,
            };
            let role = match style.has_inner_quotes() {
                true if style.closer == "”" && source.has(at, "“")? => {
                    string.role_of_opener(source, at, is_key)?
                }
                true if is_key => string.role_in_key(source, at)?,
                true => string.role_in_value(source, at, self.inside)?,
                // The last three of a longer run of quotes close a triple-quoted string.
                false if style.is_verbatim() && source.has(at + 1, style.closer)? => Role::Content,
                false => Role::End,
            };
            let width = source.char(at)?.len_utf8();
            match role {
                Role::End => return Ok(at),
                Role::Content if style.is_verbatim() || !source.has(at, style.closer)? => {}
                Role::Content if source.text[..at].ends_with('\\') => {
                    return Err(self.fail(
                        at,
                        ErrorKind::Ambiguous,
                        "a quote inside a string written as \\\", with one backslash",
                    ));
                }
                Role::Content => self.repair(RepairKind::InnerQuote, at..at + width),
                Role::Doubtful(expected) => {
                    return Err(self.fail(at, ErrorKind::Ambiguous, expected));
                }
            }
            string.searched = at + width;
        }
    }

    fn note_string(&mut self, source: Source<'_>, token: Token, style: Style) {
        let Some(repairs) = &mut self.repairs else { return };
        let (span, content) = (token.start as usize..token.end as usize, token.content());
        match style.closer {
            "\"" => {}
            OVER_ESCAPED => repairs.push((RepairKind::OverEscaped, span)),
            _ => repairs.push((RepairKind::QuoteStyle, span)),
        }
        let controls =
            source.text[content.clone()].bytes().zip(content).filter(|(byte, _)| *byte < b' ');
        repairs.extend(controls.map(|(_, at)| (RepairKind::ControlCharacter, at..at + 1)));
    }
}

impl OpenString {
    /// The next closer that is not escaped. `searched` moves up to it, or as far as is decided.
    fn next_closer(&mut self, text: &str) -> Result<usize, Stop> {
        let (bytes, closer) = (text.as_bytes(), self.style.closer);
        let first = closer.as_bytes()[0];
        loop {
            let rest = &bytes[self.searched..];
            let found =
                if self.has_backslash { memchr(first, rest) } else { memchr2(first, b'\\', rest) };
            self.searched += found.unwrap_or(rest.len());
            let (at, byte) = (self.searched, *bytes.get(self.searched).ok_or(Stop::More)?);
            self.has_backslash |= byte == b'\\';
            let is_closer = if closer.len() == 1 {
                byte == first
            } else {
                has(text, at, closer)? || (closer == "”" && has(text, at, "“")?)
            };
            if is_closer && self.style.closes_at(&bytes[self.content..at]) {
                return Ok(at);
            }
            // The only wide characters that the search stops at are three bytes long.
            self.searched += if byte.is_ascii() { 1 } else { 3 };
        }
    }
}
