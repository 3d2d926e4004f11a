//! Finds a quoted passage in its source, forgiving only white space, quote style and Unicode
//! normalisation.

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use memchr::memmem;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::passages::Passages;
use crate::base::text::{is_space, trim};

/// After this many searches, an index costs less than reading through the source for each.
const UNINDEXED: usize = 256;

#[derive(Debug)]
pub(crate) struct Source {
    normal: String,
    /// Where each character with its marks starts, in `normal` and in the source; then both ends.
    starts: Vec<(usize, usize)>,
    /// The places in `normal` of the narrow and no-break spaces, which can group digits.
    narrow_spaces: Vec<usize>,
    searches: AtomicUsize,
    index: OnceLock<Passages>,
}

impl Source {
    pub(crate) fn new(text: &str) -> Self {
        let (mut normal, mut starts) = (String::with_capacity(text.len()), Vec::new());
        let mut narrow_spaces = Vec::new();
        let mut bases =
            text.char_indices().filter(|(at, c)| *at == 0 || !is_combining_mark(*c)).peekable();
        while let Some((at, base)) = bases.next() {
            if is_space(base) && normal.ends_with(' ') {
                continue;
            }
            starts.push((normal.len(), at));
            if matches!(base, '\u{a0}' | '\u{2007}' | '\u{2009}' | '\u{202f}') {
                narrow_spaces.push(normal.len());
            }
            let end = bases.peek().map_or(text.len(), |(next, _)| *next);
            // Canonical forms only: the compatibility forms would equate `10²` with `102`.
            normal.extend(text[at..end].nfd().map(|c| match c {
                '"' | '\'' | '“' | '”' | '„' | '‟' | '‘' | '’' | '‚' | '‛' | '«' | '»' => {
                    '\''
                }
                c if is_space(c) => ' ',
                c => c,
            }));
        }
        starts.push((normal.len(), text.len()));
        Self {
            normal,
            starts,
            narrow_spaces,
            searches: AtomicUsize::new(0),
            index: OnceLock::new(),
        }
    }

    /// The byte range of the first place where `passage` stands as whole words.
    pub(super) fn find(&self, passage: &str) -> Option<Range<usize>> {
        let passage = Self::new(trim(passage)).normal;
        if passage.chars().all(|c| c.is_ascii_punctuation() || matches!(c, ' ' | '…' | '–' | '—'))
        {
            return None;
        }
        let whole =
            |start: usize| Some(self.boundary(start)?..self.boundary(start + passage.len())?);
        let from = |start: usize| &self.normal.as_bytes()[start..];
        if self.searches.fetch_add(1, Ordering::Relaxed) >= UNINDEXED
            && !passage.starts_with(is_combining_mark)
        {
            let starts = self.index.get_or_init(|| Passages::of(&self.normal)).starts(&passage);
            return starts
                .filter(|start| from(*start).starts_with(passage.as_bytes()))
                .find_map(whole);
        }
        let finder = memmem::Finder::new(&passage);
        let next = |start: usize| Some(start + finder.find(from(start))?);
        std::iter::successors(next(0), |start| next(start + 1)).find_map(whole)
    }

    /// The place in the source for `at`, unless a cut there would change a word or a number,
    /// as `legal` changes `illegal` and `non-legal`, `can` changes `can't`, and `100` changes `100.50`.
    fn boundary(&self, at: usize) -> Option<usize> {
        let index = self.starts.binary_search_by_key(&at, |(normal, _)| *normal).ok()?;
        let mut before = self.normal[..at].chars().rev().filter(|c| !is_combining_mark(*c));
        let mut after = self.normal[at..].chars();
        let [b1, b2, a1, a2] =
            [before.next(), before.next(), after.next(), after.next()].map(|c| c.unwrap_or(' '));
        let binds = |left: char, middle: char, right: char, place: usize| {
            let in_number = left.is_numeric() && right.is_numeric();
            match middle {
                '.' | ',' => in_number,
                ' ' => in_number && self.narrow_spaces.binary_search(&place).is_ok(),
                '\'' => in_number || (is_in_word(left) && right == 't'),
                '-' | '‐' | '‑' => is_in_word(left) && is_in_word(right),
                _ => false,
            }
        };
        let starts_number =
            matches!(b1, '-' | '−' | '.') && a1.is_numeric() && !b2.is_alphanumeric();
        let splits = (is_in_word(b1) && is_in_word(a1))
            || binds(b1, a1, a2, at)
            || binds(b2, b1, a1, at.saturating_sub(1))
            || starts_number;
        (!splits).then_some(self.starts[index].1)
    }
}

/// A digit, or a letter of a script that puts spaces between its words.
pub(super) fn is_in_word(c: char) -> bool {
    let is_unspaced = matches!(c, '\u{e00}'..='\u{11ff}' | '\u{1780}'..='\u{17ff}' | '\u{2e80}'..);
    c.is_numeric() || (c.is_alphabetic() && !is_unspaced)
}
