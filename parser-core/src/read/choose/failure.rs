//! Why no piece is the answer.

use super::Chooser;
use super::candidate::{Candidate, Eligibility};
use crate::read::align::is_way_out;
use crate::read::layout::{Layout, Setting, unframed};
use crate::read::notation::Notation;
use crate::schema::shape::NONE_OF_THESE;
use crate::{Error, ErrorKind, Issue, IssueCode, Path};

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

    /// `error`, unless a reply with no JSON in it takes the way out of the whole answer.
    #[cold]
    pub(super) fn or_not_stated(self, error: Error) -> Error {
        let (shape, text, node) = (self.context.shape, self.scope.text, self.scalar_node());
        let is_taken = is_way_out(unframed(text.trim()))
            || shape.has_labels(node) && text.to_lowercase().contains(NONE_OF_THESE);
        let is_offered = shape.way_out_of_answer().is_some()
            || node != shape.root && shape.way_out(node).is_some();
        if !(is_taken && is_offered && error.kind() == ErrorKind::NoJson) {
            return error;
        }
        let fields = self.scope.target.objects.iter().filter_map(|id| shape.object(*id));
        let field = fields.flat_map(|it| &it.fields).find(|_| node != shape.root);
        let path = field.map_or_else(Path::root, |field| Path::root().key(&field.name));
        let issue = Issue::not_stated(path, 0..text.len(), &shape.describe(node), text.trim());
        Error::of_issues(ErrorKind::Invalid, vec![issue], 0)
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
