//! The full-width punctuation of Chinese and Japanese, where it stands between tokens.

use super::inner_quote::LONGEST_KEY;
use super::string::is_quote;
use super::{Inside, Scanner, Source, Stop};
use crate::RepairKind;
use crate::base::text::is_space;

/// The length in bytes of each such character.
pub(crate) const WIDE: usize = 3;

/// The JSON punctuation that `c` is the full-width form of.
pub(crate) fn narrow(c: char) -> Option<u8> {
    match c {
        '｛' | '｝' | '［' | '］' | '：' | '，' => Some((c as u32 - 0xfee0) as u8),
        '、' => Some(b','),
        _ => None,
    }
}

impl Scanner {
    /// The place after the punctuation that is next, in whichever width.
    #[inline(always)]
    pub(super) fn after_punctuation(&mut self, source: Source<'_>) -> usize {
        if source.text.as_bytes()[self.at].is_ascii() {
            return self.at + 1;
        }
        self.repair(RepairKind::FullWidth, self.at..self.at + WIDE);
        self.at + WIDE
    }
}

impl Source<'_> {
    /// Whether a full-width comma or closer at `at` ends a value, and is not part of a sentence.
    pub(super) fn is_wide_delimiter(self, at: usize, inside: Inside) -> Result<bool, Stop> {
        match narrow(self.char(at)?) {
            Some(b'}') => Ok(true),
            Some(b']') => Ok(inside == Inside::List),
            Some(b',') if inside == Inside::Object => self.starts_member(at + WIDE),
            Some(b',') => Ok(true),
            _ => Ok(false),
        }
    }

    /// Whether the object's closer, a quoted key or a declared one comes next.
    fn starts_member(self, at: usize) -> Result<bool, Stop> {
        let (start, first) = self.after_space(at)?;
        let is_quoted = is_quote(first);
        let from = start + if is_quoted { first.len_utf8() } else { 0 };
        for (count, (offset, c)) in self.text[from..].char_indices().enumerate() {
            match c {
                '}' | '｝' if count == 0 => return Ok(!is_quoted),
                ':' | '：' if !is_quoted => {
                    return Ok(self.shape.declares(&self.text[from..from + offset]));
                }
                c if is_quoted && is_quote(c) => {
                    return Ok(matches!(
                        self.after_space(from + offset + c.len_utf8())?.1,
                        ':' | '：'
                    ));
                }
                c if count == LONGEST_KEY
                    || (c != ' ' && is_space(c))
                    || matches!(c, ',' | '，' | '}') =>
                {
                    return Ok(false);
                }
                _ => {}
            }
        }
        Err(Stop::More)
    }
}
