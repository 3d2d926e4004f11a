//! Signs in the text around a value that it is only part of a larger, broken one.

use std::ops::Range;

use super::{Layout, Piece, Scope};
use crate::base::text::{ellipsis, find_byte, is_space, trim};
use crate::read::notation::Notation;
use crate::read::notation::tag::tag_at;
use crate::read::tape::Lexeme;
use crate::{Error, ErrorKind, IssueCode};

const ENDED_EARLY: &str =
    "the reply to end with the value (is a quote unescaped, or a bracket closed too soon?)";
const FRAGMENT: &str = "one whole value, not part of a broken one";

/// `text` after the spaces, commas and comments that it starts with. A comment with an ellipsis stays.
pub(super) fn after_separators(mut text: &str) -> &str {
    loop {
        text = text.trim_start_matches(|c| c == ',' || is_space(c));
        let comment = match text.get(..2) {
            Some("//") => Some(text.split_once('\n').unwrap_or((text, ""))),
            Some("/*") => text.split_once("*/"),
            _ => None,
        };
        match comment {
            Some((comment, rest)) if ellipsis(comment).is_none() => text = rest,
            _ => return text,
        }
    }
}

impl Scope<'_> {
    /// `is_run` says that `piece` is several objects that were joined.
    pub(crate) fn ensure_no_debris(
        self,
        layout: &Layout,
        piece: &Piece<'_>,
        is_run: bool,
    ) -> Result<(), Error> {
        match piece.notation {
            Notation::Json => self.around_json(layout, piece, is_run),
            Notation::Xml => self.after_xml(layout, piece.span.start),
            _ => Ok(()),
        }
    }

    /// A field's closing tag with text and no opener before it shows that an earlier one was part of that text.
    fn after_xml(self, layout: &Layout, start: usize) -> Result<(), Error> {
        for gap in layout.gaps(self.text, |_| true).filter(|gap| gap.start > start) {
            let prose = &self.text[gap.clone()];
            let mut tags = prose.match_indices('<').filter_map(|(at, _)| tag_at(prose, at).ok()?);
            if let Some(tag) = tags.find(|tag| self.shape.declares(tag.element()))
                && tag.is_closing
                && !trim(&prose[..tag.span.start]).is_empty()
            {
                let span = gap.start + tag.span.start..gap.start + tag.span.end;
                return Err(self.error(
                    ErrorKind::Ambiguous,
                    IssueCode::Syntax,
                    span,
                    "one closing tag for each field",
                ));
            }
        }
        Ok(())
    }

    fn around_json(self, layout: &Layout, piece: &Piece<'_>, is_run: bool) -> Result<(), Error> {
        let span = &piece.span;
        let (before, after) = (
            self.text[layout.start..span.start].trim_end_matches(is_space),
            self.text[span.end..].trim_start_matches(is_space),
        );
        let refuse = |at: usize, expected| {
            let rest = self.text[at..].lines().next().unwrap_or_default();
            Err(self.error(ErrorKind::Malformed, IssueCode::Syntax, at..at + rest.len(), expected))
        };
        let mut open = Vec::new();
        let all_gaps = || layout.gaps(self.text, |_| true);
        for byte in all_gaps()
            .take_while(|gap| gap.end <= span.start)
            .filter(|gap| has_bracket(&self.text[gap.clone()]))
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
            return Err(Error::new(
                ErrorKind::Truncated,
                "the reply is cut off after an item of the list",
            ));
        }
        let was_closed_for_it =
            piece.tokens[piece.at..].iter().any(|token| token.kind == Lexeme::SuppliedEnd);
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
            if gap.end == self.text.len() && !has_bracket(text) {
                break;
            }
            let first = text.trim_start_matches(|c| is_space(c) || matches!(c, '}' | ']'));
            // A quote that only closes a quoted document is no sign; a closer after it is.
            is_structure |= first.starts_with([',', '"', '\'', ':'])
                || first.split_once(':').is_some_and(|(key, _)| self.shape.declares(key));
            let before = previous;
            let last_of = |text: &str| text.trim_end_matches(is_space).chars().next_back();
            let mut from = 0;
            while let Some(length) =
                find_byte(&text.as_bytes()[from..], |it| is_bracket(it) | (it == b':'))
            {
                let offset = from + length;
                let c = char::from(text.as_bytes()[offset]);
                (from, previous) = (offset + 1, last_of(&text[..offset]).unwrap_or(before));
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
            }
            previous = last_of(text).unwrap_or(before);
        }
        None
    }

    /// Whether `text` ends with a declared key in double quotes, and its colon.
    fn ends_in_key(self, text: &str) -> bool {
        let quoted = text.strip_suffix(':').and_then(|rest| trim(rest).strip_suffix('"'));
        quoted
            .and_then(|rest| rest.rsplit_once('"'))
            .is_some_and(|(_, key)| self.shape.declares(key))
    }
}

fn is_bracket(byte: u8) -> bool {
    (byte | 0x20 == b'{') | (byte | 0x20 == b'}')
}

fn has_bracket(text: &str) -> bool {
    text.bytes().fold(false, |found, byte| found | is_bracket(byte))
}

/// Whether `text` starts with `"key":`, after a comma or not.
fn starts_with_member(text: &str) -> bool {
    let key =
        text.trim_start_matches(|c| matches!(c, ',' | '}' | ']') || is_space(c)).strip_prefix('"');
    key.and_then(|rest| rest.split_once('"'))
        .is_some_and(|(key, rest)| !key.contains('\n') && rest.trim_start().starts_with(':'))
}
