//! What stands between two words: white space, hyphens and invisible characters.

use std::ops::Range;

use super::words::{is_in_word, is_mark};
use crate::base::text::is_space;

const SOFT_HYPHEN: char = '\u{ad}';

pub(super) fn is_gap(c: char) -> bool {
    is_blank(c) || is_hyphen(c)
}

pub(super) fn is_blank(c: char) -> bool {
    is_space(c) || c == SOFT_HYPHEN
}

pub(super) fn is_invisible(c: char) -> bool {
    is_blank(c) && !c.is_whitespace()
}

pub(super) fn is_hyphen(c: char) -> bool {
    matches!(c, '-' | '‐' | '‑')
}

pub(super) fn is_line_break(c: char) -> bool {
    matches!(c, '\n'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

/// A hyphen at a line's end, inside a word.
#[derive(PartialEq, Eq)]
pub(super) enum Break {
    /// It may be the word's own, or only the typesetter's.
    BetweenLetters,
    /// It is the text's own, as in `10-20`.
    BesideDigit,
}

impl Break {
    pub(super) fn at(text: &str, gap: Range<usize>) -> Option<Self> {
        let between = &text[gap.clone()];
        let (at, hyphen) =
            between.match_indices(is_hyphen).chain(between.match_indices(SOFT_HYPHEN)).next()?;
        let (before, after) = (&between[..at], &between[at + hyphen.len()..]);
        // A soft hyphen is only ever inside a word, even where the lines were joined by a space.
        let ends_line = after.contains(is_line_break)
            || (hyphen.starts_with(SOFT_HYPHEN) && after.contains(char::is_whitespace));
        let spaces = before.matches(char::is_whitespace).count();
        if !ends_line || after.contains(is_hyphen) || spaces > 1 || before.contains(is_line_break) {
            return None;
        }
        let left = text[..gap.start].chars().rfind(|c| !is_mark(*c)).filter(|c| is_in_word(*c))?;
        let mut next = text[gap.end..].chars().filter(|c| !is_mark(*c));
        let right = next.next().filter(|c| is_in_word(*c))?;
        let is_lettered = !left.is_numeric() && !right.is_numeric();
        // After a space or before a blank line it is a dash, unless the word plainly goes on.
        let is_apart = spaces > 0 || (after.matches('\n').count() > 1 && !after.contains('\x0c'));
        let is_capitalised = right.is_uppercase() && !next.next().is_some_and(char::is_uppercase);
        match (is_lettered, is_apart) {
            (true, true) if is_capitalised => None,
            (true, _) => Some(Self::BetweenLetters),
            (false, true) => None,
            (false, false) => Some(Self::BesideDigit),
        }
    }
}

/// Whether a passage may have `written` where the source `text` has `gap`.
pub(super) fn reads_as(text: &str, gap: Range<usize>, written: &str) -> bool {
    is_same(&text[gap.clone()], written)
        || Break::at(text, gap).is_some_and(|kind| match spelt(written, false).as_str() {
            "" => kind == Break::BetweenLetters,
            written => written.strip_prefix(is_hyphen).is_some_and(|rest| rest.trim().is_empty()),
        })
}

/// Where a passage starts that has `lead` before its first word, as `-5` and `- an item` do.
pub(super) fn start_of(lead: &str, text: &str, gap: Range<usize>) -> Option<usize> {
    let Some(more) = lead.matches(is_hyphen).count().checked_sub(1) else { return Some(gap.end) };
    let start = gap.start + text[gap.clone()].rmatch_indices(is_hyphen).nth(more)?.0;
    is_same(&text[start..gap.end], lead).then_some(start)
}

/// Where a passage ends that has `tail` after its last word.
pub(super) fn end_of(tail: &str, text: &str, gap: Range<usize>) -> Option<usize> {
    let Some(more) = tail.matches(is_hyphen).count().checked_sub(1) else { return Some(gap.start) };
    let (at, hyphen) = text[gap.clone()].match_indices(is_hyphen).nth(more)?;
    let end = gap.start + at + hyphen.len();
    is_same(&text[gap.start..end], tail).then_some(end)
}

/// A zero-width space can stand inside a word, or between two.
fn is_same(a: &str, b: &str) -> bool {
    a == b || [false, true].into_iter().any(|wide| spelt(a, wide) == spelt(b, wide))
}

/// The hyphens of `gap`, with one space for each run of spaces.
fn spelt(gap: &str, counts_zero_width: bool) -> String {
    let mut spelt = String::new();
    for c in gap.chars() {
        let is_space = c.is_whitespace() || (counts_zero_width && is_space(c));
        if is_hyphen(c) || (is_space && !spelt.ends_with(' ')) {
            spelt.push(if is_space { ' ' } else { c });
        }
    }
    spelt
}
