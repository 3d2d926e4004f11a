//! Tokens that need no decision, found a word at a time.

use crate::base::text::eight_bytes;

/// Up to this length, a word at a time beats the set-up cost of `memchr`.
const SHORT: usize = 96;

/// The first byte from `at` on that is not JSON's white space, and its place. Zero at the end.
#[inline(always)]
pub(super) fn significant(bytes: &[u8], mut at: usize) -> (usize, u8) {
    loop {
        match bytes.get(at) {
            Some(byte) if *byte > b' ' => return (at, *byte),
            Some(b' ' | b'\n' | b'\r' | b'\t') => at += 1,
            _ => return (at, 0),
        }
    }
}

/// The short string or the word at `at`, if a colon follows at once, and the place of that colon.
#[inline(always)]
pub(super) fn key(bytes: &[u8], (at, first): (usize, u8)) -> Option<(&[u8], usize)> {
    let (name, colon) = if first == b'"' || first == b'\'' {
        short_string_end(bytes, at, first).map(|end| (&bytes[at + 1..end], end + 1))?
    } else {
        let length = bytes[at..]
            .iter()
            .position(|byte| !IN_WORD[*byte as usize])
            .filter(|length| *length > 0)?;
        (&bytes[at..at + length], at + length)
    };
    (bytes.get(colon) == Some(&b':')).then_some((name, colon))
}

pub(super) fn is_word(name: &[u8]) -> bool {
    !name.is_empty() && name.iter().all(|byte| IN_WORD[*byte as usize])
}

/// The place of the word, string or object after the `//` comment at `at`, unless the comment may hold an ellipsis.
#[inline(always)]
pub(super) fn after_plain_comment(bytes: &[u8], at: usize) -> Option<usize> {
    let comment = bytes[at..].strip_prefix(b"//")?;
    let length = comment.iter().position(|byte| *byte == b'.' || (*byte as i8) < b' ' as i8)?;
    let (next, first) = significant(bytes, at + 2 + length);
    let is_plain = IN_WORD[first as usize] || matches!(first, b'"' | b'\'' | b'{' | b'}');
    (comment[length] == b'\n' && is_plain).then_some(next)
}

static IN_WORD: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0_u8);
    while byte.is_ascii() {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
        byte += 1;
    }
    table
};

/// The place of the `quote` that follows the one at `start`, if it comes soon and before any backslash.
#[inline(always)]
pub(super) fn short_string_end(bytes: &[u8], start: usize, quote: u8) -> Option<usize> {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    let quotes = ONES * u64::from(quote);
    let mut at = start + 1;
    loop {
        let word = match bytes.get(at..)?.first_chunk() {
            Some(word) => u64::from_le_bytes(*word),
            None => eight_bytes(bytes, at),
        };
        // A byte that equals either becomes zero, and borrows into its high bit.
        let borrows = (word ^ quotes).wrapping_sub(ONES)
            | (word ^ (ONES * u64::from(b'\\'))).wrapping_sub(ONES);
        let stops = borrows & !word & (ONES << 7);
        if stops != 0 {
            at += stops.trailing_zeros() as usize / 8;
            break;
        }
        at += 8;
        if at > start + SHORT {
            return None;
        }
    }
    (bytes.get(at) == Some(&quote)).then_some(at)
}
