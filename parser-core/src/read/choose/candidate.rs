//! The values in a reply that could be its answer, and those that only look so.

use std::borrow::Cow;

use super::standing::Standing;
use super::wanted::resolved;
use super::{Answer, Search};
use crate::base::text::trim;
use crate::read::layout::{Layout, Piece};
use crate::read::tape::{Lexeme, Tape, Token};
use crate::schema::shape::{NodeId, Object, Types};
use crate::{Error, ErrorKind, IssueCode, Path, RepairKind};

pub(super) struct Candidate<'a> {
    pub piece: Piece,
    pub tokens: Cow<'a, [Token]>,
    /// The token of the value itself, which is within the piece's if that is a wrapper.
    pub at: usize,
    pub taken_by: Option<RepairKind>,
    pub role: Role,
    pub standing: Standing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Value,
    /// A bracket that belongs to its sentence: `[1]`, `[note]`, `[ ]`.
    Aside,
    /// The schema, or a branch of the sketch, repeated from the prompt.
    Echo,
    /// A call of some tool with our keys among its arguments. The tool's name is no field's value.
    Call,
}

impl Candidate<'_> {
    pub(super) fn can_answer(&self) -> bool {
        self.role == Role::Value && self.piece.fault.is_none()
    }

    pub(super) fn kind(&self) -> Lexeme {
        self.tokens[self.at].kind
    }
}

impl<'a> Search<'a> {
    pub(super) fn candidates(self, layout: &'a Layout) -> Vec<Candidate<'a>> {
        let tape = layout.tape(self.text);
        let pieces = layout.pieces.iter().filter(|piece| !piece.tokens.is_empty());
        let mut candidates: Vec<Candidate<'a>> =
            pieces.map(|piece| self.candidate(layout, piece)).collect();
        for next in 1..candidates.len() {
            let (before, after) = (&candidates[next - 1].piece.span, &candidates[next].piece.span);
            let is_alternative = trim(&self.text[before.end..after.start]) == "|";
            let closing_tag =
                self.text[after.clone()].strip_prefix("[/").filter(|_| after.len() < 64);
            let opener = closing_tag.and_then(|name| {
                (next.saturating_sub(8)..next)
                    .find(|one| self.text[candidates[*one].piece.span.clone()][1..] == *name)
            });
            if let Some(opener) = opener {
                (candidates[opener].role, candidates[next].role) = (Role::Aside, Role::Aside);
            } else if is_alternative {
                (candidates[next - 1].role, candidates[next].role) = (Role::Echo, Role::Echo);
            }
        }
        self.mark_echoed_remarks(&mut candidates);
        if self.wanted.takes_runs() { self.with_runs(tape, candidates) } else { candidates }
    }

    fn candidate(self, layout: &'a Layout, piece: &Piece) -> Candidate<'a> {
        let tape = Tape::new(self.text, &layout.scanner.tokens[..piece.tokens.end]);
        let standing = self.standing(layout, &piece.span);
        let whole = piece.tokens.start;
        let inner =
            if piece.fault.is_none() { self.unwrapped(tape, whole, piece.in_call) } else { None };
        let role = match piece.fault {
            None if self.is_schema(tape, whole) => Role::Echo,
            None if inner.is_none() && self.is_other_call(tape, whole) => Role::Call,
            None if self.is_aside(tape, whole, standing) => Role::Aside,
            _ => Role::Value,
        };
        Candidate {
            piece: piece.clone(),
            tokens: tape.tokens.into(),
            at: inner.unwrap_or(whole),
            taken_by: inner.map(|_| RepairKind::Unwrapped),
            role,
            standing,
        }
    }

    /// The answer that the one closed value `piece` gives by itself, if it fits.
    pub(crate) fn fit_piece(self, layout: &'a Layout, piece: &Piece) -> Option<Answer<'a>> {
        Some(self.candidate(layout, piece))
            .filter(Candidate::can_answer)
            .and_then(|candidate| self.fit(&candidate))
    }

    pub(super) fn tape_of(self, candidate: &'a Candidate<'_>) -> Tape<'a> {
        Tape::new(self.text, &candidate.tokens)
    }

    pub(super) fn fit(self, candidate: &Candidate<'a>) -> Option<Answer<'a>> {
        // A schema with no `type` allows a citation, but nobody who wrote one is asking for it.
        let is_asked_for = candidate.taken_by.is_some()
            || self.wanted.types.meets(candidate.kind().types())
            || self.is_all(&candidate.piece.span);
        let tape = Tape::new(self.text, &candidate.tokens);
        let outcome = is_asked_for.then(|| {
            self.context.fit(tape, candidate.at, self.context.shape.root, &Path::root())
        })??;
        Some(Answer {
            outcome,
            tokens: candidate.tokens.clone(),
            span: candidate.piece.span.clone(),
            taken_by: candidate.taken_by,
        })
    }

    /// Aligns `candidate` in full, with its issues and its repairs.
    pub(super) fn read(self, candidate: &Candidate<'a>) -> Answer<'a> {
        let tape = Tape::new(self.text, &candidate.tokens);
        let outcome =
            self.context.align(tape, candidate.at, self.context.shape.root, &Path::root());
        Answer {
            outcome,
            tokens: candidate.tokens.clone(),
            span: candidate.piece.span.clone(),
            taken_by: candidate.taken_by,
        }
    }

    pub(super) fn fault_of(self, candidate: &Candidate<'a>) -> Error {
        let copied = match candidate.role {
            Role::Echo => Some(candidate.piece.span.clone()),
            _ => candidate.piece.fault.and_then(|_| self.notation(&candidate.piece.span)),
        };
        if let Some(span) = copied {
            let expected = "an answer with its values filled in, not the shape that was asked for";
            return self.error(ErrorKind::Invalid, IssueCode::Placeholder, span, expected);
        }
        if candidate.role == Role::Call {
            let (span, expected) =
                (candidate.piece.span.clone(), "the answer itself, not a call of a tool");
            return self.error(ErrorKind::Invalid, IssueCode::Type, span, expected);
        }
        if let Some(fault) = candidate.piece.fault {
            return self.syntax_error(
                Tape::new(self.text, &candidate.tokens),
                Some(&candidate.piece),
                fault,
            );
        }
        let outcome = self.read(candidate).outcome;
        let expected = || self.context.shape.describe(self.context.shape.root);
        if outcome.fits() {
            self.error(
                ErrorKind::Invalid,
                IssueCode::Type,
                candidate.piece.span.clone(),
                &expected(),
            )
        } else {
            outcome.into_error()
        }
    }

    /// Whether `candidate` could be an attempt at the answer, and is not plainly part of the prose.
    pub(super) fn is_attempt(self, candidate: &Candidate<'a>) -> bool {
        let is_data = || {
            candidate.tokens[candidate.at..].iter().any(|token| token.kind.is_quoted())
                || (candidate.kind() == Lexeme::List && self.wanted.types.meets(Types::LIST))
        };
        candidate.role != Role::Aside
            && (candidate.standing == Standing::Apart || is_data() || self.has_our_keys(candidate))
    }

    /// How much `candidate` looks like the answer.
    pub(super) fn likeness(self, candidate: &Candidate<'a>) -> (bool, bool, bool) {
        let is_echo = candidate.role == Role::Echo || self.is_sketch(&candidate.piece.span);
        (!is_echo, self.has_our_keys(candidate), self.wanted.types.meets(candidate.kind().types()))
    }

    fn has_our_keys(self, candidate: &Candidate<'a>) -> bool {
        let tape = Tape::new(self.text, &candidate.tokens);
        self.declares(tape, candidate.at, &self.wanted.objects)
            || self.holds_items(tape, candidate.at)
    }

    /// Whether the value at `at` is an object with a key that one of `objects` declares.
    pub(super) fn declares(self, tape: Tape<'_>, at: usize, objects: &[NodeId]) -> bool {
        let objects = resolved(self.context.shape, objects);
        let is_declared = |key: usize| {
            objects
                .iter()
                .any(|object: &&Object| self.context.field_at(tape, key, object).is_some())
        };
        tape.tokens[at].kind.types() == Types::OBJECT && tape.keys(at).any(is_declared)
    }

    /// Whether the value at `at` is an item of the list that is asked for, or a list with one.
    pub(super) fn holds_items(self, tape: Tape<'_>, at: usize) -> bool {
        let is_item = |at| self.declares(tape, at, &self.wanted.item_objects);
        is_item(at) || (tape.tokens[at].kind.types() == Types::LIST && tape.items(at).any(is_item))
    }
}
