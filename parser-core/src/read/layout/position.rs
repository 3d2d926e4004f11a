//! How a value stands in the prose around it, and which brackets only belong to their sentence.

use std::ops::Range;

use super::{Piece, Scope};
use crate::base::text::is_space;
use crate::read::tape::{Lexeme, Tape};
use crate::schema::shape::{Kind, Types};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Position {
    /// On lines of its own.
    Apart,
    /// After a colon, an `is` or the like.
    Introduced,
    /// At the start of a line that goes on.
    Leading,
    InSentence,
}

impl Position {
    /// Whether the value is put forward, and not mentioned in passing.
    pub(crate) fn is_presented(self) -> bool {
        matches!(self, Self::Apart | Self::Introduced)
    }
}

impl Scope<'_> {
    /// Whether the value at `span` is mentioned in a sentence, and not put forward.
    pub(crate) fn is_in_passing(self, span: &Range<usize>) -> bool {
        !position(self.text, 0, span).is_presented()
    }
}

/// The position of `span` in the text that starts at `from`.
pub(super) fn position(text: &str, from: usize, span: &Range<usize>) -> Position {
    let before =
        text[from..span.start].trim_end_matches(|c| c == '*' || (c != '\n' && is_space(c)));
    if before.is_empty() || before.ends_with('\n') {
        if ends_line(&text[span.end..]) { Position::Apart } else { Position::Leading }
    } else if before.ends_with([':', '：', '=', '(', '`', '>'])
        || [" is", " are", "`json"].iter().any(|word| before.ends_with(word))
    {
        Position::Introduced
    } else {
        Position::InSentence
    }
}

/// Whether the JSON is prose: `[1]`, `[Smith, 2020]`, `row["id"]`, `{}`, a link, or a mark such as `[[B]]`.
pub(super) fn is_citation(scope: Scope<'_>, piece: &Piece<'_>) -> bool {
    let (text, tape, at, span) = (scope.text, piece.tape(scope.text), piece.at, &piece.span);
    let is_mark = text[span.clone()].starts_with("[[")
        && tape.after(at) == at + 5
        && !scope.target.types.meets(Types::LIST)
        && (scope.target.sentences || scope.target.is_one_scalar_field(scope.shape));
    if is_mark || is_remark(scope, tape, at) {
        return true;
    }
    if piece.position == Position::Apart || text.as_bytes()[span.start] == b'(' {
        return piece.position != Position::Apart;
    }
    if piece.position == Position::Introduced && !text[span.end..].starts_with('(') {
        return false;
    }
    let first = tape.tokens[at + 1].kind;
    let goes_on = text[span.end..].starts_with(|c| !matches!(c, '\r' | '\n'));
    let is_surrounded = goes_on && piece.position != Position::Leading;
    if piece.kind() == Lexeme::Object {
        return is_surrounded && first == Lexeme::End;
    }
    if tape.items(at).nth(1).is_none() {
        let is_subscript = text[..span.start].ends_with(|c: char| c.is_ascii_alphanumeric());
        return matches!(first, Lexeme::Bare | Lexeme::Integer | Lexeme::End)
            || (is_subscript && first.is_quoted());
    }
    // Any words fit a list of text, where only the right ones fit a list of labels.
    let is_labels = |item| matches!(scope.shape.kind(item), Kind::Labels(_));
    is_surrounded && first == Lexeme::Bare && !scope.target.item.is_some_and(is_labels)
}

/// Whether it is unquoted words in tight brackets, such as `[none found]`, where any text is an item.
fn is_remark(scope: Scope<'_>, tape: Tape<'_>, at: usize) -> bool {
    let is_text = |id| matches!(scope.shape.kind(id), Kind::Text(_));
    let [list, item, end, ..] = tape.tokens[at..] else { return false };
    (list.kind, item.kind, end.kind) == (Lexeme::List, Lexeme::Bare, Lexeme::End)
        && item.start == list.start + u32::from(list.quote)
        && tape.written(at + 1).starts_with(char::is_alphabetic)
        && scope.target.item.is_some_and(|id| scope.shape.alternatives(id).into_iter().any(is_text))
}

/// Whether no word stands between the start of `text` and the end of its line, a tag or a comment.
pub(super) fn ends_line(text: &str) -> bool {
    // Linear overall: only a value after a line break or a mark is asked, and the next of either ends the search.
    text.chars().take_while(|c| !matches!(c, '\n' | '<' | '/')).all(|c| !c.is_alphanumeric())
}
