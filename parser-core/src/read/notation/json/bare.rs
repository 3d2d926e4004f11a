//! Keys and text with no quotes.

use super::inner_quote::LONGEST_KEY;
use super::omission::stands_for_the_rest;
use super::scalar::literal_end;
use super::string::is_quote;
use super::{Inside, Lexeme, Scanner, Source, Stop, Token};
use crate::base::text::{is_space, trim};
use crate::schema::shape::is_type_name;
use crate::{ErrorKind, RepairKind};

/// Brackets that may be open at once in a bare value. It bounds how often prose is read again.
const DEEPEST: usize = 4;

impl Scanner {
    /// A bare key runs to its colon, within one line.
    pub(super) fn bare_key(&mut self, source: Source<'_>) -> Result<(), Stop> {
        let rest = &source.text[self.at..];
        let stops = |c: char| {
            matches!(c, ':' | ',' | '\n' | '{' | '}' | '[' | ']' | '<' | '\\') || is_quote(c)
        };
        // A full-width colon may be part of a key that the shape does not know.
        let mut wide_colon = None;
        let ends_key = |(offset, c): &(usize, char)| {
            stops(*c)
                || (*c == '：'
                    && wide_colon.replace(*offset).is_none()
                    && source.shape.declares(&rest[..*offset]))
        };
        let (offset, stop) = rest.char_indices().find(ends_key).ok_or(Stop::More)?;
        let key = rest[..offset].trim_end_matches(is_space);
        self.refuse_ellipsis(source, self.at..self.at + offset)?;
        // Without a colon, only the shape tells `name "Ada"` from `or "Ada"`.
        let lacks_colon = is_quote(stop) && key.len() < offset && source.shape.declares(key);
        if key.is_empty() || key.contains("/*") || !(matches!(stop, ':' | '：') || lacks_colon) {
            return Err(self.malformed("a key in double quotes, and a colon"));
        }
        if self.could_end_last_value(source, key) {
            let expected = "text in double quotes, since its comma could be part of it";
            return Err(self.fail(self.last_end(), ErrorKind::Malformed, expected));
        }
        self.push_bare(RepairKind::BareKey, self.at + key.len());
        Ok(())
    }

    /// Whether the bare `key` is more like the rest of the text before it, as in
    /// `{date: May 5, 2024 10:30}`, than like the key before it.
    fn could_end_last_value(&self, source: Source<'_>, key: &str) -> bool {
        let [.., last_key, Token { kind: Lexeme::Bare, .. }] = self.tokens[..] else {
            return false;
        };
        let is_phrase = key.contains(is_space) || key.starts_with(|c: char| c.is_ascii_digit());
        let is_unlike_last_key = last_key.kind.is_quoted()
            || (is_phrase && source.shape.declares(&source.text[last_key.content()]));
        is_unlike_last_key
            && !source.text[self.last_end()..self.at].contains('\n')
            && !source.shape.declares(key)
    }

    /// A bare value runs to a comma, a closer, a comment or the line's end.
    pub(super) fn bare_value(&mut self, source: Source<'_>) -> Result<(), Stop> {
        let start = self.at;
        let mut open = Vec::new();
        let mut previous = ' ';
        let is_below_key = self.inside == Inside::Object
            && source.text[..start].trim_end_matches([' ', '\t']).ends_with('\n');
        for (offset, c) in source.text[start..].char_indices() {
            let at = start + offset;
            let sound = match c {
                ',' | '\n' | '\r' | '}' | ']' if open.is_empty() => {
                    return self.end_bare_value(source, at);
                }
                '，' | '、' | '｝' | '］'
                    if open.is_empty() && source.is_wide_delimiter(at, self.inside)? =>
                {
                    return self.end_bare_value(source, at);
                }
                '/' if open.is_empty()
                    && offset > 0
                    && is_space(previous)
                    && source.starts_comment(at)? =>
                {
                    return self.end_bare_value(source, at);
                }
                // Both `5 # items` and `Flat # 5` occur, so a hash mark in text has two readings.
                '#' => !(is_space(previous) && source.starts_comment(at)?),
                '<' if offset > 0 => !source.has(at, "</think")?,
                '"' | '“' | '”' | ',' | '\n' | '\r' | '<' => false,
                '\\' => offset > 0,
                '(' | '[' | '{' => {
                    open.push(c);
                    open.len() <= DEEPEST
                }
                ')' | ']' | '}' => matches!(
                    (open.pop(), c),
                    (Some('('), ')') | (Some('['), ']') | (Some('{'), '}')
                ),
                // The key above may have no value, and this be the next member.
                ':' if is_below_key && is_space(source.char(at + 1)?) => false,
                ':' | '：' => !ends_in_declared_key(source, start, at),
                _ => true,
            };
            if !sound {
                return Err(self.fail(
                    start,
                    ErrorKind::Malformed,
                    "a JSON value, with text in double quotes",
                ));
            }
            previous = c;
        }
        Err(Stop::More)
    }

    fn end_bare_value(&mut self, source: Source<'_>, stop: usize) -> Result<(), Stop> {
        let end = self.at + source.text[self.at..stop].trim_end_matches(is_space).len();
        self.refuse_ellipsis(source, self.at..end)?;
        if end == self.at || self.supplied || self.inside == Inside::Tuple {
            return Err(self.malformed("a JSON value"));
        }
        let item = &source.text[self.at..end];
        if is_more_than_text(item) {
            return Err(self.malformed("one JSON value, with text in double quotes"));
        }
        if self.inside == Inside::List {
            if stands_for_the_rest(item) {
                return Err(self.left_out(self.at));
            }
            if ["and ", "or ", "- ", "* ", "• "].iter().any(|joint| item.starts_with(joint)) {
                return Err(self.malformed("an item in double quotes, with nothing before it"));
            }
            if source.is_thousands_comma(self.at - 1)? || source.is_thousands_comma(end)? {
                let expected = "text in double quotes, since its comma could be part of a number";
                return Err(self.fail(self.at, ErrorKind::Ambiguous, expected));
            }
            if item.starts_with('#') && !matches!(source.byte(stop)?, b',' | b']') {
                return Err(self.malformed("an item in double quotes, or no comment"));
            }
        }
        self.push_bare(RepairKind::BareValue, end);
        Ok(())
    }

    fn push_bare(&mut self, kind: RepairKind, end: usize) {
        self.repair(kind, self.at..end);
        self.tokens.push(Token::new(Lexeme::Bare, self.at..end));
        self.at = end;
    }
}

/// Whether bare text is a literal with a remark, a choice, or a statement with its terminator.
fn is_more_than_text(bare: &str) -> bool {
    let has_remark = literal_end(bare.as_bytes(), 0).is_some_and(|(_, end)| {
        [" (", "(", " - ", " or ", ";"].iter().any(|mark| bare[end..].starts_with(mark))
    });
    let may_be_null =
        bare.ends_with(" or null") || bare.split('|').any(|part| trim(part) == "null");
    // The notation of the sketch is refused later, with an error that says what it is.
    (has_remark || may_be_null || bare.ends_with([';', '，'])) && !is_type_name(bare)
}

/// Whether the word before the colon at `colon` is a key, as in `{a: one b: two}`.
fn ends_in_declared_key(source: Source<'_>, start: usize, colon: usize) -> bool {
    let before = &source.text[start..colon];
    let word = before
        .char_indices()
        .rev()
        .take(LONGEST_KEY)
        .take_while(|(_, c)| !is_space(*c) && !matches!(c, ';' | ':' | '，' | '；' | '：'));
    // A value that starts with a colon follows a doubled one.
    before.is_empty()
        || word
            .last()
            .is_some_and(|(at, _)| source.shape.declares(before[at..].trim_matches(is_quote)))
}

impl Source<'_> {
    /// Whether the byte at `at` reads as the comma of `1,000`.
    fn is_thousands_comma(self, at: usize) -> Result<bool, Stop> {
        if self.byte(at)? != b',' || !self.byte(at - 1)?.is_ascii_digit() {
            return Ok(false);
        }
        for place in 1..=4 {
            if self.byte(at + place)?.is_ascii_digit() != (place < 4) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
