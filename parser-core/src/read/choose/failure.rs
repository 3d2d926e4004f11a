//! Why no piece is the answer.

use super::Chooser;
use super::candidate::{Candidate, Eligibility};
use crate::read::layout::{Layout, Setting};
use crate::read::notation::Notation;
use crate::{Error, ErrorKind, IssueCode};

impl<'a> Chooser<'a> {
    /// The faults of the last candidate that looks most like an answer.
    #[cold]
    pub(super) fn failure(self, layout: &Layout, candidates: &[Candidate<'a>]) -> Error {
        let likeness = |one: &&Candidate<'a>| {
            let is_echo = one.eligibility == Eligibility::Echo || one.piece.sketch.is_some();
            let has_our_keys = self.has_our_keys(one);
            let is_json_attempt = has_our_keys
                && one.piece.notation == Notation::Json
                && one.eligibility == Eligibility::Eligible;
            let is_faulty = one.eligibility != Eligibility::Eligible
                || one.piece.fault.is_some()
                || self.fit(one).is_none();
            (
                !is_echo,
                is_json_attempt,
                has_our_keys,
                is_faulty,
                self.scope.target.types.meets(one.piece.kind().types()),
            )
        };
        let attempts = candidates
            .iter()
            .filter(|one| self.is_attempt(one) && one.eligibility != Eligibility::Barred);
        match (attempts.max_by_key(likeness), layout.passed_over) {
            (Some(candidate), _) => self.fault_of(candidate),
            (None, Some(fault)) => self.scope.syntax_error(fault, None),
            (None, None) if layout.is_blank(self.scope.text) => {
                Error::new(ErrorKind::NoJson, "the reply holds no answer")
            }
            (None, None) => Error::new(
                ErrorKind::NoJson,
                format!("the reply holds no JSON; expected {}", self.expected()),
            ),
        }
    }

    fn expected(self) -> String {
        self.context.shape.describe(self.context.shape.root)
    }

    pub(super) fn fault_of(self, candidate: &Candidate<'a>) -> Error {
        let piece = &candidate.piece;
        let refuse =
            |code, span, expected: &str| self.scope.error(ErrorKind::Invalid, code, span, expected);
        let copied = match candidate.eligibility {
            Eligibility::Echo if piece.fault.is_none() => Some(piece.span.clone()),
            _ => piece.fault.and(piece.sketch.clone()),
        };
        if let Some(span) = copied {
            let expected = "an answer with its values filled in, not the shape that was asked for";
            return refuse(IssueCode::Placeholder, span, expected);
        }
        if candidate.eligibility == Eligibility::OtherTool {
            let expected = match &*self.scope.allowed.tools {
                [tool] => format!("a call of {tool}, with all its arguments in one object"),
                _ => "the answer itself, not a call of another tool (`tool_name` can name the one whose call counts)".to_owned(),
            };
            return refuse(IssueCode::Type, piece.span.clone(), &expected);
        }
        if let Some(fault) = piece.fault {
            return self.scope.syntax_error(fault, Some((self.tape(candidate), piece.at)));
        }
        let by_itself =
            "the answer by itself, not as a part of a program, a table, a call or a document";
        match (self.read(candidate).checked(), candidate.eligibility) {
            (Err(error), _) => error,
            (Ok(_), Eligibility::Part) if piece.setting == Setting::Literal => {
                self.scope.error(ErrorKind::NoJson, IssueCode::Reply, piece.span.clone(), by_itself)
            }
            (Ok(_), Eligibility::Part) => refuse(IssueCode::Type, piece.span.clone(), by_itself),
            (Ok(_), _) => refuse(IssueCode::Type, piece.span.clone(), &self.expected()),
        }
    }
}
