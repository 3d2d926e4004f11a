//! How a value stands in the prose around it, and which brackets only belong to their sentence.

use std::ops::Range;

use super::Search;
use crate::base::text::is_space;
use crate::read::layout::Layout;
use crate::read::tape::{Lexeme, Tape};
use crate::schema::shape::Kind;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Standing {
    /// On lines of its own.
    Apart,
    /// After a colon, an `is` or the like.
    Introduced,
    /// At the start of a line that goes on.
    Leading,
    InSentence,
}

impl Search<'_> {
    pub(super) fn standing(self, layout: &Layout, span: &Range<usize>) -> Standing {
        // The end of reasoning, or a special token, starts the text afresh.
        let earlier = layout.pieces.partition_point(|piece| piece.span.start < span.start);
        let mark = layout.pieces[..earlier].last().filter(|piece| piece.tokens.is_empty());
        let from = mark.map_or(layout.start, |mark| mark.span.end);
        let before = self.text[from..span.start]
            .trim_end_matches(|c| c == '*' || (c != '\n' && is_space(c)));
        if before.is_empty() || before.ends_with('\n') {
            if ends_line(&self.text[span.end..]) { Standing::Apart } else { Standing::Leading }
        } else if before.ends_with([':', '：', '=', '(', '`', '>'])
            || [" is", " are", "`json"].iter().any(|word| before.ends_with(word))
        {
            Standing::Introduced
        } else {
            Standing::InSentence
        }
    }

    /// Whether the value at `at` is prose: `[1]`, `[Smith, 2020]`, `row["id"]`, `{}`, or a link.
    pub(super) fn is_aside(self, tape: Tape<'_>, at: usize, standing: Standing) -> bool {
        let span = tape.span(at);
        if self.is_remark(tape, at) {
            return true;
        }
        if standing == Standing::Apart || self.text.as_bytes()[span.start] == b'(' {
            return standing != Standing::Apart;
        }
        if standing == Standing::Introduced && !self.text[span.end..].starts_with('(') {
            return false;
        }
        let first = tape.tokens[at + 1].kind;
        let goes_on = self.text[span.end..].starts_with(|c| !matches!(c, '\r' | '\n'));
        let is_surrounded = goes_on && standing != Standing::Leading;
        if tape.tokens[at].kind == Lexeme::Object {
            return is_surrounded && first == Lexeme::End;
        }
        if tape.items(at).nth(1).is_none() {
            let is_subscript =
                self.text[..span.start].ends_with(|c: char| c.is_ascii_alphanumeric());
            return matches!(first, Lexeme::Bare | Lexeme::Integer | Lexeme::End)
                || (is_subscript && first.is_quoted());
        }
        // Any words fit a list of text, where only the right ones fit a list of labels.
        let is_labels = |item| matches!(self.context.shape.kind(item), Kind::Labels(_));
        is_surrounded && first == Lexeme::Bare && !self.wanted.item.is_some_and(is_labels)
    }

    /// Whether it is unquoted words in tight brackets, such as `[none found]`, where any text is an item.
    fn is_remark(self, tape: Tape<'_>, at: usize) -> bool {
        let shape = self.context.shape;
        let is_text = |id| matches!(shape.kind(id), Kind::Text(_));
        let [list, item, end, ..] = tape.tokens[at..] else { return false };
        (list.kind, item.kind, end.kind) == (Lexeme::List, Lexeme::Bare, Lexeme::End)
            && item.start == list.start + 1
            && tape.written(at + 1).starts_with(char::is_alphabetic)
            && self.wanted.item.is_some_and(|id| shape.alternatives(id).into_iter().any(is_text))
    }
}

/// Whether no word stands between the start of `text` and the end of its line, a tag or a comment.
fn ends_line(text: &str) -> bool {
    // Linear overall: only a value after a line break or a mark is asked, and the next of either ends the search.
    text.chars().take_while(|c| !matches!(c, '\n' | '<' | '/')).all(|c| !c.is_alphanumeric())
}
