//! Numbers and literals, and a scalar that is the whole answer.

use std::ops::Range;

use super::string::{is_quote, opening};
use super::{Inside, Lexeme, Scanner, Source, Stop, Token};
use crate::RepairKind;
use crate::base::text::is_space;

impl Scanner {
    #[inline(always)]
    pub(super) fn unquoted(&mut self, source: Source<'_>, first: u8) -> Result<(), Stop> {
        let bytes = source.text.as_bytes();
        let is_number = first == b'-' || first.is_ascii_digit();
        if let Some((kind, end)) =
            if is_number { number_end(bytes, self.at) } else { literal_end(bytes, self.at) }
            && (matches!(source.byte(end)?, b',' | b'}' | b']' | b'\n')
                || self.ends_scalar(source, end)?)
        {
            if !is_number
                && self.repairs.is_some()
                && !matches!(&bytes[self.at..end], b"true" | b"false" | b"null")
            {
                self.repair(RepairKind::Literal, self.at..end);
            }
            self.tokens.push(Token::new(kind, self.at..end));
            self.at = end;
            return Ok(());
        }
        self.bare_value(source)
    }

    /// Whether a number or literal that reaches `end` stands alone, unlike the `1` of `1 cup`.
    fn ends_scalar(&self, source: Source<'_>, end: usize) -> Result<bool, Stop> {
        let mut rest = source.text[end..].char_indices();
        let (offset, next) =
            rest.find(|(_, c)| matches!(c, '\n' | '\r') || !is_space(*c)).ok_or(Stop::More)?;
        Ok(match next {
            ',' | '}' | ']' | '\n' | '\r' => true,
            ')' => self.inside == Inside::Tuple,
            '\\' => source.is_escaped_space(end + offset)?,
            '/' | '#' => source.starts_comment(end + offset)?,
            _ => {
                (offset > 0 && is_quote(next))
                    || source.is_wide_delimiter(end + offset, self.inside)?
            }
        })
    }
}

/// The kind and the end of the JSON number that starts at `at`, if one does.
#[inline(always)]
pub(crate) fn number_end(bytes: &[u8], at: usize) -> Option<(Lexeme, usize)> {
    let digits = |from: usize| {
        let mut end = from;
        while bytes.get(end).is_some_and(u8::is_ascii_digit) {
            end += 1;
        }
        (end > from).then_some(end)
    };
    let first = at + usize::from(bytes.get(at) == Some(&b'-'));
    let mut end = if bytes.get(first) == Some(&b'0') { first + 1 } else { digits(first)? };
    let mut kind = Lexeme::Integer;
    if bytes.get(end) == Some(&b'.') {
        (kind, end) = (Lexeme::Float, digits(end + 1)?);
    }
    if matches!(bytes.get(end), Some(b'e' | b'E')) {
        let signed = matches!(bytes.get(end + 1), Some(b'+' | b'-'));
        (kind, end) = (Lexeme::Float, digits(end + 1 + usize::from(signed))?);
    }
    Some((kind, end))
}

#[inline]
pub(super) fn literal_end(bytes: &[u8], at: usize) -> Option<(Lexeme, usize)> {
    let (word, kind): (&[u8], _) = match &bytes[at..] {
        [b'N', b'o', b'n', b'e', ..] => (b"None", Lexeme::Null),
        [b't' | b'T', ..] => (b"true", Lexeme::True),
        [b'f' | b'F', ..] => (b"false", Lexeme::False),
        [b'n' | b'N', ..] => (b"null", Lexeme::Null),
        [b'u', ..] => (b"undefined", Lexeme::Null),
        _ => return None,
    };
    bytes.get(at..at + word.len())?.eq_ignore_ascii_case(word).then_some((kind, at + word.len()))
}

/// The kind of number or literal that all of `text` is, if it is one.
pub(crate) fn plain_scalar(text: &str) -> Option<Lexeme> {
    let (kind, end) = number_end(text.as_bytes(), 0).or_else(|| literal_end(text.as_bytes(), 0))?;
    (end == text.len()).then_some(kind)
}

/// How a stretch of text reads when it is all there is.
pub(crate) enum Lone {
    Scalar(Token),
    /// It opens a quote and never closes it.
    Unclosed,
    /// It holds quotes, but is not one quoted string.
    SeveralStrings,
}

/// Reads the non-empty `span` as one scalar.
pub(crate) fn lone_scalar(text: &str, span: Range<usize>) -> Lone {
    let whole = &text[span.clone()];
    if let Some(kind) = plain_scalar(whole) {
        return Lone::Scalar(Token::new(kind, span));
    }
    let Some(style) = opening(whole) else {
        return if whole.contains('"') {
            Lone::SeveralStrings
        } else {
            Lone::Scalar(Token::new(Lexeme::Bare, span))
        };
    };
    let inner = &whole[style.closer.len()..];
    match inner
        .strip_suffix(style.closer)
        .filter(|_| style.closes_at(&inner.as_bytes()[..inner.len() - style.closer.len()]))
    {
        Some(content) if super::inner_quote::reads_as_one(content, style) => {
            Lone::Scalar(style.token(span, content.contains('\\')))
        }
        None if !inner
            .match_indices(style.closer)
            .any(|(at, _)| style.closes_at(&inner.as_bytes()[..at])) =>
        {
            Lone::Unclosed
        }
        _ => Lone::SeveralStrings,
    }
}
