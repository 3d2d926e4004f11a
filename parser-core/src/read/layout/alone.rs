//! Lays out a reply whose one value is read by the fast reader, which leaves no tokens.
//!
//! The prose takes the usual walk and the usual tests. Whatever could be a second candidate, or
//! makes the value anything but free, sends the reply to the tape.

use std::ops::Range;

use super::{Found, Layout, Mode, Scope, Setting, Step};
use crate::read::align::cells::Cells;
use crate::read::notation::Notation;
use crate::read::tape::{Lexeme, Token};

impl Scope<'_> {
    /// Where the value starts, if nothing but a plain fence comes before it.
    #[inline]
    pub(crate) fn bare_start(self) -> Option<usize> {
        let value = match self.text.as_bytes().trim_ascii_start() {
            [b'`', b'`', b'`', b'\n', rest @ ..] => rest,
            [b'`', b'`', b'`', b'j', b's', b'o', b'n', b'\n', rest @ ..] => rest,
            [b'`', b'`', b'`', b' ', b'j', b's', b'o', b'n', b'\n', rest @ ..] => rest,
            value => value,
        };
        matches!(value, [b'{' | b'[', ..]).then(|| self.text.len() - value.len())
    }

    /// Whether nothing but that fence's closer follows the value at `span`, which has `count` members.
    #[inline]
    pub(crate) fn is_bare(self, span: Range<usize>, count: usize) -> bool {
        matches!(self.text.as_bytes()[span.end..].trim_ascii(), b"" | b"```")
            && self.is_data(span.start, count)
    }

    /// Whether the value at `start` is more than a bracket of prose, such as `[1]`, could be.
    fn is_data(self, start: usize, count: usize) -> bool {
        let bytes = self.text.as_bytes();
        count > usize::from(bytes[start] == b'[')
            || matches!(bytes[start + 1..].trim_ascii_start(), [b'"' | b'{', ..])
    }
}

impl Layout {
    /// Lays out the whole reply, with `read` for its only value. Gives that value and its place.
    #[inline]
    pub(crate) fn around_only_value(
        &mut self,
        scope: Scope<'_>,
        mut read: impl FnMut(usize) -> Option<(Cells, usize)>,
    ) -> Option<(Cells, Range<usize>)> {
        let text = scope.text;
        let (cells, span) = loop {
            let start = self.next_opener(text, Some(scope))?;
            if let Some((cells, end)) = read(start) {
                break (cells, start..end);
            }
            let is_data = matches!(text.as_bytes()[start + 1..].trim_ascii_start(), [b'"', ..]);
            (!is_data && self.step(scope, true) != Step::Drained).then_some(())?;
        };
        // A container with one quoted member stands in for it, as no test of the prose looks further.
        let (first, index) = (self.scanner.tokens.len(), self.found.len());
        let kind = if text.as_bytes()[span.start] == b'{' { Lexeme::Object } else { Lexeme::List };
        self.scanner.tokens.extend([
            Token::new(kind, span.start..first + 2),
            Token::new(Lexeme::Verbatim, span.start..span.start),
            Token::new(Lexeme::End, span.end..span.end),
        ]);
        self.closed(self.value_at(span.clone(), first, Notation::Json));
        self.drain(scope);
        let own = self.found.get(index).filter(|own| own.span == span && !own.in_call)?;
        let is_apart = text[..span.start].ends_with('\n') && text[span.end..].starts_with('\n');
        let opens_as_data =
            matches!(text.as_bytes()[span.start + 1..].trim_ascii_start(), [b'"' | b'{', ..]);
        let (target, shape) = (scope.target, scope.shape);
        // Only an object that needs a key cannot be rivalled by brackets that have none.
        let takes_no_brackets = || {
            kind == Lexeme::Object
                && target.item.is_none()
                && target.only_field.is_none()
                && super::resolved(shape, &target.objects).all(|object| object.required > 0)
        };
        let is_no_rival = |other: &Found| {
            other.span == own.span
                || other.tokens.is_empty()
                || (other.is_inert && takes_no_brackets())
        };
        let may_have_marks = || {
            let mut prose = self.prose_in(text, span.end..text.len());
            target.is_one_scalar_field(shape) && prose.next().is_some()
        };
        let is_only = matches!(self.mode, Mode::Prose)
            && !self.has_overrun()
            && scope.is_data(span.start, cells.cells[0].count())
            && (opens_as_data || is_apart || kind == Lexeme::Object)
            && scope.allowed.tools.is_empty()
            && target.example.is_none()
            && self.found.iter().all(is_no_rival)
            && !may_have_marks();
        if !is_only {
            return None;
        }
        let is_only_value = self.found.iter().all(|other| !other.is_inert);
        let piece = match is_only_value {
            true => self.piece(scope, index, None),
            false => {
                self.pieces(scope, false).ok()?.into_iter().find(|piece| piece.span == span)?
            }
        };
        let is_free = piece.setting == Setting::Free
            && piece.tool.is_none()
            && piece.position.is_presented()
            && scope.ensure_no_debris(self, &piece, false).is_ok()
            && self.ensure_fence_closed(text, span.end, false).is_ok();
        is_free.then_some((cells, span))
    }
}
