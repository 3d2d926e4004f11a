//! Strict mode: the reply is one JSON document, or it is nothing.

use serde::de::IgnoredAny;

use super::{Answer, Search};
use crate::read::layout::{Layout, Step};
use crate::read::notation::json::{Lone, lone_scalar};
use crate::read::tape::{Lexeme, Token};
use crate::{Error, ErrorKind, Issue, IssueCode, Path};

impl<'a> Search<'a> {
    pub(super) fn strict_answer(
        self,
        layout: &'a Layout,
        overrun: Option<Step>,
    ) -> Result<Answer<'a>, Error> {
        if self.text.trim_ascii().is_empty() {
            return Err(Error::whole(ErrorKind::NoJson, "the reply holds no answer"));
        }
        serde_json::from_str::<IgnoredAny>(self.text).map_err(|error| self.not_json(&error))?;
        let span =
            self.text.len() - self.text.trim_ascii_start().len()..self.text.trim_ascii_end().len();
        let answer = if self.text[span.clone()].starts_with(['{', '[']) {
            self.ensure_finished(layout, overrun)?;
            let tape = layout.tape(self.text);
            let outcome = self.context.align(tape, 0, self.context.shape.root, &Path::root());
            Answer { outcome, tokens: tape.tokens.into(), span, taken_by: None }
        } else {
            self.scalar(match lone_scalar(self.text, span.clone()) {
                Lone::Scalar(token) => token,
                Lone::Unclosed | Lone::SeveralStrings => {
                    Token { quote: 1, ..Token::new(Lexeme::Escaped, span) }
                }
            })
        };
        super::checked(answer)
    }

    fn not_json(self, error: &serde_json::Error) -> Error {
        let line: usize = self
            .text
            .split_inclusive('\n')
            .take(error.line().saturating_sub(1))
            .map(str::len)
            .sum();
        let near = (line + error.column().saturating_sub(1)).min(self.text.len());
        let at = (0..=near).rfind(|at| self.text.is_char_boundary(*at)).unwrap_or(0);
        let span = at..at + self.text[at..].chars().next().map_or(0, char::len_utf8);
        let kind = if error.is_eof() { ErrorKind::Truncated } else { ErrorKind::Malformed };
        Error::new(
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
