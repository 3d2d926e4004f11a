//! A reply that is one plain JSON value in prose that says nothing of it, so that there is nothing to choose.
//!
//! This is the only reply that the fast reader is given. Each test here may say no needlessly, but
//! says yes only where laying out all the pieces would find one free value and nothing else.

use std::ops::Range;

use super::setting::Around;
use super::{Layout, Mode, Scope, Setting};
use crate::read::tape::Lexeme;

impl Layout {
    /// Reads a whole reply as far as its first value, and gives the place of that if it may be plain.
    #[inline]
    pub(crate) fn plain_opener(&mut self, scope: Scope<'_>) -> Option<usize> {
        let start = self.first_opener(scope.text, Some(scope)).filter(|_| !self.in_call)?;
        let opener = scope.text.as_bytes()[start];
        (matches!(opener, b'{' | b'[') && scope.target.is_plain(opener == b'{')).then_some(start)
    }

    /// Whether the value at `span`, which has `count` members, is all that the reply has to say.
    #[inline]
    pub(crate) fn is_alone(&mut self, scope: Scope<'_>, span: Range<usize>, count: usize) -> bool {
        let (text, bytes) = (scope.text, scope.text.as_bytes());
        let Ok(from) = self.after_leading_marks(text) else { return false };
        let (before, after) =
            (text[from..span.start].trim_ascii_end(), text[span.end..].trim_ascii_start());
        let is_short_list = bytes[span.start] == b'[' && count < 2;
        let opens_as_data =
            || matches!(bytes[span.start + 1..].trim_ascii_start(), [b'"' | b'{', ..]);
        if from == 0 && before.is_empty() && after.is_empty() {
            return !is_short_list || opens_as_data();
        }
        let may_be_citation =
            is_short_list || !(opens_as_data() || bytes.get(span.end) == Some(&b'\n'));
        let may_go_on = before.ends_with("\":") || after.starts_with(',');
        let may_be_marked =
            scope.target.is_one_scalar_field(scope.shape) && after.contains(char::is_alphanumeric);
        let around = Around {
            before: &text[from..span.start],
            after: &text[span.end..],
            code_from: self
                .fence
                .filter(|fence| fence.is_code)
                .map(|fence| fence.content.checked_sub(from)),
            is_last: true,
            follows_member: false,
        };
        let types = if bytes[span.start] == b'{' { Lexeme::Object } else { Lexeme::List }.types();
        !(may_be_citation || may_go_on || may_be_marked)
            && scope.allowed.tools.is_empty()
            && scope.target.example.is_none()
            && !has_bracket_or(b'|', before.as_bytes())
            && !has_bracket_or(b'"', after.as_bytes())
            && (around.is_plainly_free() || around.setting(scope, types) == Setting::Free)
            && !scope.may_state(before, after)
            && self.is_prose_from(scope, span.end)
    }

    /// Whether the reply is nothing but prose from `at` on, with no opener and no mark.
    #[inline]
    fn is_prose_from(&mut self, scope: Scope<'_>, at: usize) -> bool {
        let found = self.found.len();
        (self.start, self.at, self.mode) = (at, at, Mode::Prose);
        self.first_opener(scope.text, Some(scope));
        matches!(self.mode, Mode::Prose)
            && self.at == scope.text.len()
            && self.start == at
            && self.found.len() == found
    }
}

/// Compares 16 bytes at once, which on a line or two of prose beats three calls to `memchr`.
#[inline(always)]
fn has_bracket_or(other: u8, prose: &[u8]) -> bool {
    let is_found = |byte: u8| (byte | 0x20 == b'{') | (byte | 0x20 == b'}') | (byte == other);
    let has = |block: &[u8; 16]| block.iter().fold(false, |found, byte| found | is_found(*byte));
    match prose.last_chunk() {
        Some(last) => has(last) || prose.as_chunks().0.iter().any(has),
        None => prose.iter().copied().any(is_found),
    }
}
