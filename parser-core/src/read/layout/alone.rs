//! A reply that is one JSON value in prose that says nothing of it, so that there is nothing to choose.
//!
//! Only such a reply is given to the fast reader. Each test here may say no needlessly, but says yes
//! only where laying the reply out would find one free value and nothing else.

use std::ops::Range;

use super::lexicon::Pairs;
use super::special_tokens::STRIPPED_FINAL;
use super::{Layout, Scope};
use crate::read::notation::is_in_name;

/// Where the only value may start, and the prose before it.
pub(crate) struct Opening {
    pub start: usize,
    from: usize,
    has_key: bool,
}

/// Adds each pair of bytes at which [`Scope::plain_length`] must look closer, beside those that start a key.
pub(super) fn add_signs(pairs: &mut Pairs) {
    b"{}[]<>|=(`\"\xef".iter().for_each(|sign| pairs.add_any_after(*sign));
    // The rarest pair in `assistantfinal`.
    pairs.add(b't', b'f');
}

impl Scope<'_> {
    #[inline]
    pub(crate) fn plain_opening(self) -> Option<Opening> {
        let opening = match self.text.as_bytes() {
            [b'{' | b'[', ..] => Opening { start: 0, from: 0, has_key: false },
            [b'<', ..] | [b'a', b'n', ..] => self.opening_after_reasoning()?,
            _ => self.opening_from(0).or_else(|| self.opening_after_reasoning())?,
        };
        self.target.is_plain(self.text.as_bytes()[opening.start] == b'{').then_some(opening)
    }

    #[inline(never)]
    fn opening_after_reasoning(self) -> Option<Opening> {
        let mut layout = Layout::default();
        layout.first_opener(self.text, Some(self)).filter(|_| !layout.in_call)?;
        self.opening_from(layout.after_leading_marks(self.text).ok()?)
    }

    #[inline]
    fn opening_from(self, from: usize) -> Option<Opening> {
        let (length, has_key) = self.plain_length(&self.text[from..], true);
        let rest = &self.text.as_bytes()[from + length..];
        let fenced =
            rest.strip_prefix(b"```").map(|rest| rest.strip_prefix(b"json").unwrap_or(rest));
        let value = fenced.map_or(rest, <[u8]>::trim_ascii_start);
        matches!(value, [b'{' | b'[', ..]).then(|| Opening {
            start: self.text.len() - value.len(),
            from,
            has_key,
        })
    }

    /// Whether the value from `opening` to `end`, which has `count` members, is all that the reply has to say.
    #[inline]
    pub(crate) fn is_alone(self, opening: &Opening, end: usize, count: usize) -> bool {
        let (bytes, start) = (self.text.as_bytes(), opening.start);
        let is_short_list = bytes[start] == b'[' && count < 2;
        let opens_as_data = || matches!(bytes[start + 1..].trim_ascii_start(), [b'"' | b'{', ..]);
        if start == 0 && bytes[end..].trim_ascii_start().is_empty() {
            return !is_short_list || opens_as_data();
        }
        let may_be_citation = is_short_list || !(opens_as_data() || bytes.get(end) == Some(&b'\n'));
        !may_be_citation && self.says_nothing_around(opening, start..end)
    }

    #[inline]
    fn says_nothing_around(self, opening: &Opening, span: Range<usize>) -> bool {
        let (before, after) = (&self.text[opening.from..span.start], &self.text[span.end..]);
        let (head, rest) = (before.trim_ascii_end(), after.trim_ascii_start());
        let is_on_own_lines = (before.is_empty() || before.ends_with('\n'))
            && (after.is_empty() || after.starts_with(['\n', '\r']));
        let ends_only_line = || {
            matches!(rest, "" | ".")
                && head.ends_with(':')
                && !head.contains('\n')
                && !head.starts_with("assert ")
        };
        let may_go_on = head.ends_with("\":") || rest.starts_with(',');
        let rest = rest
            .strip_prefix("```")
            .filter(|rest| !rest.starts_with(['`', ' ', 'y', 'Y']))
            .unwrap_or(rest);
        let (length, has_key) = self.plain_length(rest, false);
        (is_on_own_lines || ends_only_line())
            && length == rest.len()
            && !may_go_on
            && self.allowed.tools.is_empty()
            && self.target.example.is_none()
            && (rest.is_empty() || !self.target.is_one_scalar_field(self.shape))
            && !((opening.has_key || has_key) && self.may_state(before, after))
    }

    /// How much of `prose` can open no piece and no fence, and whether a key stands in that.
    #[inline]
    fn plain_length(self, prose: &str, is_before: bool) -> (usize, bool) {
        let (bytes, keys) = (prose.as_bytes(), self.target.keys(self.shape));
        let (mut at, mut has_key) = (0, false);
        while let Some(next) = keys.pairs.find(bytes, at) {
            let is_plain = match bytes[next] {
                b'{' | b'}' | b'[' | b']' | b'<' | b'>' | b'|' | b'=' => false,
                b'(' => self.target.item.is_none() && !prose[..next].ends_with(is_in_name),
                b'`' => !prose[next..].starts_with("``"),
                b'"' => is_before,
                0xef if prose[next..].starts_with(['｛', '｝', '［', '］']) => false,
                _ => {
                    has_key = has_key || keys.word_at(prose, next).is_some();
                    !(prose[next..].starts_with(&STRIPPED_FINAL[8..])
                        && prose[..next].ends_with(&STRIPPED_FINAL[..8]))
                }
            };
            if !is_plain {
                return (next, has_key);
            }
            at = next + 1;
        }
        (prose.len(), has_key)
    }
}
