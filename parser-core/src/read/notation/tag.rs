//! One tag in angle brackets. It is not XML's: `<parameter=city>` and `<due date>` are tags too.

use std::ops::Range;

use super::{Peek, Stop};

/// In bytes. It bounds how far a `<` in prose is followed.
const LONGEST: usize = 256;

pub(crate) struct Tag<'a> {
    pub is_closing: bool,
    /// All between the brackets, less the slash of a closing tag.
    pub inside: &'a str,
    pub span: Range<usize>,
}

/// The tag that starts at `at`, if one does.
#[inline]
pub(crate) fn tag_at(text: &str, at: usize) -> Peek<Tag<'_>> {
    let rest = &text.as_bytes()[at..];
    if *rest.first().ok_or(Stop::More)? != b'<' {
        return Ok(None);
    }
    let is_closing = *rest.get(1).ok_or(Stop::More)? == b'/';
    let from = 1 + usize::from(is_closing);
    if !matches!(rest.get(from).ok_or(Stop::More)?, b'a'..=b'z' | b'A'..=b'Z' | b'_' | 0x80..) {
        return Ok(None);
    }
    let stop = rest[from..]
        .iter()
        .take(LONGEST)
        .position(|byte| matches!(byte, b'<' | b'>' | b'{' | b'\n'));
    match stop.map(|length| from + length) {
        Some(end) if rest[end] == b'>' => {
            Ok(Some(Tag { is_closing, inside: &text[at + from..at + end], span: at..at + end + 1 }))
        }
        None if rest.len() - from < LONGEST => Err(Stop::More),
        _ => Ok(None),
    }
}

impl<'a> Tag<'a> {
    /// Its first word, without a namespace: `parameter` for `<parameter=city>` and `<ns:parameter name="city">`.
    pub(crate) fn name(&self) -> &'a str {
        // DeepSeek V4.1 puts a space after its namespace.
        let own = self.inside.strip_prefix("｜DSML｜ ").unwrap_or(self.inside);
        let word = own.split([' ', '=']).next().unwrap_or_default();
        word.rsplit([':', '｜']).next().unwrap_or_default()
    }

    /// What it names: `city` for both of those.
    pub(crate) fn named(&self) -> Option<&'a str> {
        let (before, value) = self.inside.trim_start_matches("｜DSML｜ ").split_once('=')?;
        let value = value.trim_ascii();
        let name = match value.chars().next()? {
            quote @ ('"' | '\'') => value[1..].split(quote).next()?,
            _ => value,
        };
        let is_name = before
            .trim_ascii_end()
            .split_once(' ')
            .is_none_or(|(_, attribute)| attribute == "name");
        (is_name && !name.is_empty()).then_some(name)
    }
}
