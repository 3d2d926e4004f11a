//! A reply that is one JSON document as it stands, which is all that strict mode takes.

use serde::de::IgnoredAny;

use super::{Chooser, Chosen};
use crate::read::layout::Layout;
use crate::read::notation::json::{Lone, Scanner, lone_scalar};
use crate::read::tape::{Lexeme, Tape, Token};
use crate::schema::shape::{NodeId, Types};
use crate::{Error, ErrorKind, Issue, IssueCode, Path};

impl<'a> Chooser<'a> {
    pub(super) fn strict_answer(self, layout: &'a Layout) -> Result<Chosen<'a>, Error> {
        if self.scope.text.trim_ascii().is_empty() {
            return Err(Error::new(ErrorKind::NoJson, "the reply holds no answer"));
        }
        serde_json::from_str::<IgnoredAny>(self.scope.text)
            .map_err(|error| self.not_json(&error))?;
        let span = self.scope.text.len() - self.scope.text.trim_ascii_start().len()
            ..self.scope.text.trim_ascii_end().len();
        let answer = if self.scope.text[span.clone()].starts_with(['{', '[']) {
            layout.ensure_finished(self.scope, None)?;
            let tape = layout.tape(self.scope.text);
            let alignment = self.context.align(tape, 0, self.context.shape.root, &Path::root());
            Chosen { alignment, tokens: tape.tokens.into(), span, taken_by: Vec::new() }
        } else {
            self.scalar(
                match lone_scalar(self.scope.text, span.clone()) {
                    Lone::Scalar(token) => token,
                    Lone::Unclosed | Lone::SeveralStrings => {
                        Token { quote: 1, ..Token::new(Lexeme::Escaped, span) }
                    }
                },
                false,
            )
        };
        answer.checked()
    }

    /// A schema with no `type` that speaks only of text still allows a list or an object, if that is the whole reply.
    pub(super) fn container_for_text(self) -> Option<Chosen<'a>> {
        let (shape, text) = (self.context.shape, self.scope.text);
        let span = self.scope.span_of(text.trim_ascii());
        let is_allowed = |id: &NodeId| shape[*id].unconstrained.meets(Types::CONTAINER);
        let may_be = self.scope.target.is_only_text()
            && text[span.clone()].starts_with(['{', '['])
            && shape.alternatives(shape.root).iter().any(is_allowed);
        may_be.then(|| serde_json::from_str::<IgnoredAny>(text).ok())??;
        let mut scanner = Scanner::new(self.context.options.max_depth, false);
        scanner.begin(text, span.start).and_then(|()| scanner.scan(text, shape)).ok()?;
        let alignment =
            self.context.align(Tape::new(text, &scanner.tokens), 0, shape.root, &Path::root());
        Chosen { alignment, tokens: scanner.tokens.into(), span, taken_by: Vec::new() }
            .checked()
            .ok()
    }

    fn not_json(self, error: &serde_json::Error) -> Error {
        let line: usize = self
            .scope
            .text
            .split_inclusive('\n')
            .take(error.line().saturating_sub(1))
            .map(str::len)
            .sum();
        let near = (line + error.column().saturating_sub(1)).min(self.scope.text.len());
        let at = (0..=near).rfind(|at| self.scope.text.is_char_boundary(*at)).unwrap_or(0);
        let span = at..at + self.scope.text[at..].chars().next().map_or(0, char::len_utf8);
        let kind = if error.is_eof() { ErrorKind::Truncated } else { ErrorKind::Malformed };
        Error::of_issues(
            kind,
            vec![Issue::new(
                IssueCode::Syntax,
                Path::root(),
                Some(span),
                &format!("not plain JSON: {error}"),
            )],
            0,
        )
    }
}
