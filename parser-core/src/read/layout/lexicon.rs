//! Finds known keys in prose, as whole words and in any case or spacing.

use std::ops::Range;

use super::words::is_ideograph;
use crate::base::text::fold;

#[derive(Clone, Debug)]
pub(super) struct Lexicon {
    /// Each spelling in lower case with no separators, sorted, and the key that it spells.
    spellings: Vec<(Vec<u8>, String)>,
    /// For each first byte of a spelling, a bit for each second one. It spares most words the search.
    starts: Box<[u32; 256]>,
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
        let (mut spellings, mut starts) = (Vec::new(), Box::new([0; 256]));
        for (key, written) in keys.flat_map(|key| [(key, key.to_lowercase()), (key, fold(key))]) {
            let spelling = written.replace(is_joint, "").into_bytes();
            match (spelling.as_slice(), written.as_bytes()) {
                ([first, second, ..], [_, written, ..]) if first.is_ascii() => {
                    let bits = [*second, *written, b'_', b'-', b' '].map(|byte| 1 << (byte % 32));
                    for first in [*first, first.to_ascii_uppercase()] {
                        starts[first as usize] |= bits.into_iter().fold(0, |all, bit| all | bit);
                    }
                }
                ([first, ..], _) if first.is_ascii() => {
                    (starts[*first as usize], starts[first.to_ascii_uppercase() as usize]) =
                        (!0, !0);
                }
                ([_, ..], _) => starts[0xc0..].fill(!0),
                ([], _) => continue,
            }
            spellings.push((spelling, key.to_owned()));
        }
        spellings.sort();
        spellings.dedup_by(|a, b| a.0 == b.0);
        Self { spellings, starts }
    }

    /// The first key in `text` from the byte `from` on, and its place.
    #[inline]
    pub(super) fn find(&self, text: &str, from: usize) -> Option<(&str, Range<usize>)> {
        let mut pairs = text.as_bytes().get(from..)?.windows(2).enumerate();
        pairs.find_map(|(offset, pair)| {
            let at = from + offset;
            if self.starts[pair[0] as usize] >> (pair[1] % 32) & 1 == 0 {
                return None;
            }
            self.word_at(text, at).map(|(key, length)| (key, at..at + length))
        })
    }

    #[inline(never)]
    fn word_at(&self, text: &str, at: usize) -> Option<(&str, usize)> {
        let (before, rest) = text.split_at(at);
        let is_within = !rest.starts_with(is_ideograph) && continues_word(before.chars().rev());
        if is_within { None } else { self.longest_prefix(rest) }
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
