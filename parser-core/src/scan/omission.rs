//! Signs that a model left members out.

use std::ops::Range;

use super::{Scanner, Source, Stop};
use crate::ErrorKind;

/// What a comment at the end of a list says when it stands for the rest.
const OMISSIONS: [&str; 9] =
    ["omitted", "truncated", "remaining", "rest of", "so on", "etc", "more", "others", "brevity"];

impl Scanner {
    /// An ellipsis stands for members that were left out, so what remains is not the whole value.
    pub(super) fn refuse_ellipsis(
        &mut self,
        source: Source<'_>,
        span: Range<usize>,
    ) -> Result<(), Stop> {
        if let Some(offset) = crate::text::ellipsis(&source.text[span.clone()]) {
            return Err(self.left_out(span.start + offset));
        }
        Ok(())
    }

    pub(super) fn left_out(&mut self, at: usize) -> Stop {
        self.fail(at, ErrorKind::Invalid, "every item and field written out, with no ellipsis")
    }

    /// Refuses a list whose last comment, on a line of its own or after a comma, says that there is more.
    pub(super) fn refuse_omission(&mut self, source: Source<'_>) -> Result<(), Stop> {
        let start = self.last_end();
        let Some(own) = source.text[start..self.at].find([',', '\n']) else { return Ok(()) };
        let comments = source.text[start + own + 1..self.at].trim_ascii().to_ascii_lowercase();
        let is_whole_word = |(at, word): (usize, &str)| {
            !comments[..at].ends_with(char::is_alphabetic)
                && !comments[at + word.len()..].starts_with(char::is_alphabetic)
        };
        if !comments.is_empty()
            && OMISSIONS.iter().any(|word| comments.match_indices(word).any(is_whole_word))
        {
            return Err(self.left_out(start + own));
        }
        Ok(())
    }
}
