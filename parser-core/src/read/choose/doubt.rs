//! Signs in the text around a value that it is only part of a larger one.

use std::ops::Range;

use super::Search;
use super::candidate::Candidate;
use super::run::after_separators;
use crate::base::text::{is_space, trim};
use crate::read::layout::{Layout, Piece};
use crate::read::tape::Lexeme;
use crate::{Error, ErrorKind, IssueCode, RepairKind};

const ENDED_EARLY: &str =
    "the reply to end with the value (is a quote unescaped, or a bracket closed too soon?)";
const FRAGMENT: &str = "one whole value, not part of a broken one";

/// The stretches of prose between `pieces`, from `start` to `end`.
pub(super) fn gaps<'a>(
    pieces: impl Iterator<Item = &'a Piece>,
    start: usize,
    end: usize,
) -> impl Iterator<Item = Range<usize>> {
    let mut from = start;
    pieces
        .map(|piece| piece.span.clone())
        .chain(std::iter::once(end..end))
        .map(move |next| std::mem::replace(&mut from, next.end)..next.start)
}

impl Search<'_> {
    /// Whether nothing around the only value needs a closer look.
    #[inline]
    pub(super) fn stands_clear(self, start: usize, span: &Range<usize>, is_slight: bool) -> bool {
        let bytes = self.text.as_bytes();
        let (before, after) =
            (bytes[start..span.start].trim_ascii_end(), bytes[span.end..].trim_ascii_start());
        let is_slight_list = bytes[span.start] == b'[' && is_slight;
        let opens_as_data =
            || matches!(bytes[span.start + 1..].trim_ascii_start(), [b'"' | b'{', ..]);
        if before.is_empty() && after.is_empty() {
            return !is_slight_list || opens_as_data();
        }
        let could_be_aside = bytes[span.start] == b'('
            || is_slight_list
            || !(opens_as_data() || bytes.get(span.end) == Some(&b'\n'));
        let could_go_on = before.ends_with(b"\":") || after.starts_with(b",");
        !(self.wanted.sentences
            || self.wanted.free_text
            || could_be_aside
            || could_go_on
            || has_bracket_or(b'{', before)
            || has_bracket_or(b'"', after))
    }

    pub(super) fn ensure_whole(self, layout: &Layout, chosen: &Candidate<'_>) -> Result<(), Error> {
        let span = &chosen.piece.span;
        let (before, after) = (
            self.text[layout.start..span.start].trim_end_matches(is_space),
            self.text[span.end..].trim_start_matches(is_space),
        );
        let refuse = |at: usize, expected| {
            let rest = self.text[at..].lines().next().unwrap_or_default();
            Err(self.error(ErrorKind::Malformed, IssueCode::Syntax, at..at + rest.len(), expected))
        };
        let is_run = chosen.taken_by == Some(RepairKind::ObjectRun);
        let mut open = Vec::new();
        let all_gaps = || gaps(layout.pieces.iter(), layout.start, self.text.len());
        for byte in all_gaps()
            .take_while(|gap| gap.end <= span.start)
            .flat_map(|gap| self.text[gap].bytes())
        {
            match byte {
                b'{' | b'[' => open.push(byte),
                b'}' | b']' => drop(open.pop()),
                _ => {}
            }
        }
        let is_enclosed = !open.is_empty();
        let is_item = is_enclosed
            && (before.ends_with(',')
                || after.starts_with(',')
                || (is_run && open.last() == Some(&b'[')));
        // A reply whose first brace was in the prompt has members around a nested value.
        let is_member = before
            .strip_suffix("\":")
            .is_some_and(|earlier| after.starts_with('}') || earlier.contains("\":"));
        if is_item
            || is_member
            || self.ends_in_key(before)
            || (is_run && before.trim_end_matches(|c| c == ',' || is_space(c)).ends_with('}'))
        {
            return refuse(span.start, FRAGMENT);
        }
        if is_run && after.trim_end_matches(is_space) == "," {
            return Err(Error::whole(
                ErrorKind::Truncated,
                "the reply is cut off after an item of the list",
            ));
        }
        let was_closed_for_it =
            chosen.tokens[chosen.at..].iter().any(|token| token.kind == Lexeme::SuppliedEnd);
        let goes_on = starts_with_member(after) || (was_closed_for_it && after.starts_with(','));
        if goes_on
            || (is_run
                && ["{", "]", "...", "…", "//", "/*"]
                    .iter()
                    .any(|more| after_separators(after).starts_with(more)))
        {
            return refuse(self.text.len() - after.len(), ENDED_EARLY);
        }
        match self.stray_closer(
            all_gaps().filter(|gap| gap.start >= span.end),
            is_enclosed && before.ends_with(':'),
        ) {
            Some(at) => refuse(at, ENDED_EARLY),
            None => Ok(()),
        }
    }

    /// The place where the text after the value reads as the rest of a larger one.
    fn stray_closer(
        self,
        gaps: impl Iterator<Item = Range<usize>>,
        mut is_structure: bool,
    ) -> Option<usize> {
        let (mut depth, mut previous) = (0_usize, ' ');
        for gap in gaps {
            let text = &self.text[gap.clone()];
            let first = text.trim_start_matches(|c| is_space(c) || matches!(c, '}' | ']'));
            // A quote that only closes a quoted document is no sign; a closer after it is.
            is_structure |= first.starts_with([',', '"', '\'', ':'])
                || first.split_once(':').is_some_and(|(key, _)| self.context.shape.declares(key));
            for (offset, c) in text.char_indices().filter(|(_, c)| !is_space(*c)) {
                match c {
                    '{' | '[' => depth += 1,
                    '}' | ']' if depth > 0 => depth -= 1,
                    '}' | ']' if is_structure || matches!(previous, '"' | '\'') => {
                        return Some(gap.start + offset);
                    }
                    ':' if previous == '"' && depth > 0 && self.ends_in_key(&text[..=offset]) => {
                        return Some(gap.start + offset);
                    }
                    ':' if previous == '"' => is_structure = true,
                    _ => {}
                }
                previous = c;
            }
        }
        None
    }

    /// Whether `text` ends with a declared key in double quotes, and its colon.
    fn ends_in_key(self, text: &str) -> bool {
        let quoted = text.strip_suffix(':').and_then(|rest| trim(rest).strip_suffix('"'));
        quoted
            .and_then(|rest| rest.rsplit_once('"'))
            .is_some_and(|(_, key)| self.context.shape.declares(key))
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

/// Whether `text` starts with `"key":`, after a comma or not.
fn starts_with_member(text: &str) -> bool {
    let key =
        text.trim_start_matches(|c| matches!(c, ',' | '}' | ']') || is_space(c)).strip_prefix('"');
    key.and_then(|rest| rest.split_once('"'))
        .is_some_and(|(key, rest)| !key.contains('\n') && rest.trim_start().starts_with(':'))
}
