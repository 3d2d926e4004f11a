//! Finds known keys in prose, as whole words and in any case or spacing.

use std::ops::Range;

use super::words::is_ideograph;
use crate::base::text::fold;

#[derive(Clone, Debug)]
pub(super) struct Lexicon {
    /// Each spelling in lower case with no separators, sorted, and the key that it spells.
    spellings: Vec<(Vec<u8>, String)>,
    /// The first two bytes of each. They spare most words the search.
    pub pairs: Pairs,
}

/// A set of pairs of bytes, which may hold some more than were added: the second byte counts only by its low bits.
#[derive(Clone, Debug)]
pub(super) struct Pairs(Box<[u32; 256]>);

impl Pairs {
    pub(super) fn add(&mut self, first: u8, second: u8) {
        self.0[first as usize] |= 1 << (second % 32);
    }

    pub(super) fn add_any_after(&mut self, first: u8) {
        self.0[first as usize] = !0;
    }

    /// The place of the first pair from `from` on. The last byte counts as followed by a space.
    #[inline(always)]
    pub(super) fn find(&self, bytes: &[u8], from: usize) -> Option<usize> {
        let bit = |first: u8, second: u8| self.0[first as usize] >> (second % 32);
        let mut at = from;
        while let Some([a, b, c, d, e]) = bytes.get(at..)?.first_chunk().copied()
            && (bit(a, b) | bit(b, c) | bit(c, d) | bit(d, e)) & 1 == 0
        {
            at += 4;
        }
        (at..bytes.len())
            .find(|at| bit(bytes[*at], bytes.get(at + 1).copied().unwrap_or(b' ')) & 1 == 1)
    }
}

fn is_joint(c: char) -> bool {
    matches!(c, '_' | '-' | ' ' | '\\')
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() && !is_ideograph(c)
}

/// Whether the characters that go away from a key, in `beside`, make it part of a longer word.
fn continues_word(mut beside: impl Iterator<Item = char>) -> bool {
    match beside.next() {
        Some('_' | '-' | '/') => beside.next().is_some_and(is_in_word),
        next => next.is_some_and(is_in_word),
    }
}

impl Lexicon {
    pub(super) fn new<'a>(keys: impl Iterator<Item = &'a str>) -> Self {
        let (mut spellings, mut pairs) = (Vec::new(), Pairs(Box::new([0; 256])));
        for (key, written) in keys.flat_map(|key| [(key, key.to_lowercase()), (key, fold(key))]) {
            let spelling = written.replace(is_joint, "").into_bytes();
            let Some(first) = spelling.first() else { continue };
            for first in [*first, first.to_ascii_uppercase()] {
                match (spelling.get(1), written.as_bytes().get(1)) {
                    // Another case of a letter beyond ASCII may start with another byte.
                    _ if !first.is_ascii() => {
                        (0xc0..=0xff).for_each(|first| pairs.add_any_after(first))
                    }
                    (Some(second), Some(written)) if second.is_ascii() && second == written => {
                        pairs.add(first, *second)
                    }
                    _ => pairs.add_any_after(first),
                }
            }
            spellings.push((spelling, key.to_owned()));
        }
        spellings.sort();
        spellings.dedup_by(|a, b| a.0 == b.0);
        Self { spellings, pairs }
    }

    /// The first key in `text` from the byte `from` on, and its place.
    pub(super) fn find(&self, text: &str, mut from: usize) -> Option<(&str, Range<usize>)> {
        loop {
            let at = self.pairs.find(text.as_bytes(), from)?;
            match self.word_at(text, at) {
                Some((key, length)) => return Some((key, at..at + length)),
                None => from = at + 1,
            }
        }
    }

    /// The key that starts a word at `at`, and its length there.
    pub(super) fn word_at(&self, text: &str, at: usize) -> Option<(&str, usize)> {
        let (before, rest) = text.split_at(at);
        let is_within = !rest.starts_with(is_ideograph) && continues_word(before.chars().rev());
        let is_sign =
            rest.starts_with(|c: char| c.is_ascii_punctuation() && !matches!(c, '$' | '@' | '#'));
        if is_within || is_sign { None } else { self.longest_prefix(rest) }
    }

    /// The longest key that `text` starts with, and its length there.
    pub(super) fn longest_prefix(&self, text: &str) -> Option<(&str, usize)> {
        let (mut left, mut depth, mut joints, mut longest) = (&self.spellings[..], 0, 0, None);
        for (at, c) in text.char_indices() {
            joints = if is_joint(c) { joints + 1 } else { 0 };
            if joints > 0 {
                if depth == 0 || joints > 2 {
                    break;
                }
                continue;
            }
            for lower in c.to_lowercase() {
                for byte in lower.encode_utf8(&mut [0; 4]).bytes() {
                    left = &left[left.partition_point(|(key, _)| key.get(depth) < Some(&byte))..];
                    left = &left[..left.partition_point(|(key, _)| key.get(depth) == Some(&byte))];
                    depth += 1;
                }
            }
            let Some((shortest, key)) = left.first() else { break };
            let end = at + c.len_utf8();
            if shortest.len() == depth && (is_ideograph(c) || !continues_word(text[end..].chars()))
            {
                longest = Some((key.as_str(), end));
            }
        }
        longest
    }
}
