//! The pieces of a reply that could be its answer, and those that only look so.

use super::{Chooser, Chosen};
use crate::read::align::Alignment;
use crate::read::layout::{Piece, Position, Setting, resolved};
use crate::read::notation::Notation;
use crate::read::tape::{Lexeme, Tape};
use crate::schema::shape::{NodeId, Types};
use crate::{Path, RepairKind};

#[derive(Clone)]
pub(super) struct Candidate<'a> {
    /// Its `at` is the value itself, within any call or wrapper.
    pub piece: Piece<'a>,
    pub taken_by: Vec<RepairKind>,
    pub eligibility: Eligibility,
    pub rank: Rank,
    pub call: Option<super::call::Invocation<'a>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Eligibility {
    Eligible,
    /// A bracket, a call or a tag that belongs to its sentence.
    Citation,
    /// The schema, the sketch, an example or a template, repeated from the prompt.
    Echo,
    /// A call of another tool. It cannot answer, but it can object.
    OtherTool,
    /// A part of a program, a table, a call or a document. It can object too.
    Part,
    /// It is in a notation that the parser does not take. So can this.
    Barred,
}

/// A candidate answers only if none of an earlier rank fits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rank {
    Json,
    /// JSON in a wrapper that adds no meaning.
    Wrapped,
    OtherNotation,
}

impl Candidate<'_> {
    pub(super) fn can_answer(&self) -> bool {
        self.eligibility == Eligibility::Eligible && self.piece.fault.is_none()
    }

    pub(super) fn is_run(&self) -> bool {
        self.call.is_none() && self.taken_by.contains(&RepairKind::ObjectRun)
    }
}

impl<'a> Chooser<'a> {
    pub(super) fn candidates(self, pieces: Vec<Piece<'a>>) -> Vec<Candidate<'a>> {
        self.joined(self.weighed(pieces))
    }

    /// What each piece is by itself, and by the tools that are called beside it.
    pub(super) fn weighed(self, pieces: Vec<Piece<'a>>) -> Vec<Candidate<'a>> {
        let mut candidates = Vec::with_capacity(pieces.len());
        for piece in pieces {
            self.add_with_calls(self.candidate(piece), &mut candidates);
        }
        self.weigh_calls(&mut candidates);
        for candidate in candidates.iter_mut().filter(|one| one.piece.fault.is_none()) {
            // What another tool has under a key is one of its arguments.
            let is_ours = candidate.call.as_ref().is_none_or(|call| {
                self.scope.is_our_tool(call.name) || self.scope.only_delivers(call.name)
            });
            if candidate.eligibility == Eligibility::Eligible && is_ours {
                self.unwrap(candidate);
            }
            if self.is_template(candidate) {
                candidate.eligibility = Eligibility::Echo;
            }
        }
        candidates
    }

    pub(super) fn candidate(self, piece: Piece<'a>) -> Candidate<'a> {
        let (rank, taken_by) = match piece.notation {
            Notation::ToolTags => (Rank::OtherNotation, vec![RepairKind::ToolTags]),
            Notation::Python => (Rank::OtherNotation, vec![RepairKind::PythonCall]),
            Notation::Yaml => (Rank::OtherNotation, vec![RepairKind::Yaml]),
            Notation::Xml => (Rank::OtherNotation, vec![RepairKind::Xml]),
            _ => (Rank::Json, Vec::new()),
        };
        let eligibility = match piece.setting {
            Setting::Echo => Eligibility::Echo,
            _ if piece.fault.is_none() && self.is_schema(&piece) => Eligibility::Echo,
            Setting::Citation => Eligibility::Citation,
            _ if piece.notation == Notation::Xml
                && !piece.ends_line
                && self.is_empty_tag(&piece) =>
            {
                Eligibility::Citation
            }
            Setting::Literal | Setting::Member => Eligibility::Part,
            Setting::Free if self.scope.allowed.notation(piece.notation) => Eligibility::Eligible,
            Setting::Free => Eligibility::Barred,
        };
        Candidate { piece, taken_by, eligibility, rank, call: None }
    }

    /// As in: put it in `<answer></answer>` tags.
    fn is_empty_tag(self, piece: &Piece<'a>) -> bool {
        matches!(piece.tokens[piece.at..], [_, _, text, _] if text.kind.is_text() && text.start == text.end)
    }

    pub(super) fn tape<'t>(self, candidate: &'t Candidate<'a>) -> Tape<'t> {
        candidate.piece.tape(self.scope.text)
    }

    pub(super) fn fit(self, candidate: &Candidate<'a>) -> Option<Chosen<'a>> {
        let (piece, root) = (&candidate.piece, self.context.shape.root);
        // A schema with no `type` allows a citation, but nobody who wrote one is asking for it.
        let is_asked_for = !candidate.taken_by.is_empty()
            || self.scope.target.types.meets(piece.kind().types())
            || piece.is_whole_reply;
        let (tape, path) = (self.tape(candidate), Path::root());
        let alignment = match is_asked_for {
            false => None,
            // Most replies have one value, which fits, so a report does not align it twice.
            true if self.context.record_repairs => {
                Some(self.align(candidate)).filter(Alignment::fits)
            }
            true => self.context.fit(tape, piece.at, root, &path),
        };
        alignment.map(|alignment| candidate.chosen(alignment))
    }

    /// `candidate` with its issues and its repairs, whether it fits or not.
    pub(super) fn read(self, candidate: &Candidate<'a>) -> Chosen<'a> {
        candidate.chosen(self.align(candidate))
    }

    fn align(self, candidate: &Candidate<'a>) -> Alignment {
        self.context.align(
            self.tape(candidate),
            candidate.piece.at,
            self.context.shape.root,
            &Path::root(),
        )
    }

    /// Whether `candidate` could be an attempt at the answer, and is not plainly part of the prose.
    pub(super) fn is_attempt(self, candidate: &Candidate<'a>) -> bool {
        let piece = &candidate.piece;
        let is_data = || {
            piece.tokens[piece.at..].iter().any(|token| token.kind.is_quoted())
                || (piece.kind() == Lexeme::List && self.scope.target.types.meets(Types::LIST))
        };
        candidate.eligibility != Eligibility::Citation
            && (piece.position == Position::Apart || is_data() || self.has_our_keys(candidate))
    }

    pub(super) fn has_our_keys(self, candidate: &Candidate<'a>) -> bool {
        let (tape, at) = (self.tape(candidate), candidate.piece.at);
        self.declares(tape, at, &self.scope.target.objects) || self.holds_items(tape, at)
    }

    /// Whether the value at `at` is an object with a key that one of `objects` declares.
    pub(super) fn declares(self, tape: Tape<'_>, at: usize, objects: &[NodeId]) -> bool {
        tape.tokens[at].kind.types() == Types::OBJECT
            && tape.keys(at).any(|key| self.is_field(tape, key, objects))
    }

    pub(super) fn is_field(self, tape: Tape<'_>, key: usize, objects: &[NodeId]) -> bool {
        tape.tokens[key].kind == Lexeme::ImpliedKey
            || resolved(self.context.shape, objects)
                .any(|object| self.context.field_at(tape, key, object).is_some())
    }

    /// Whether the value at `at` is an item of the list that is asked for, or a list with one.
    pub(super) fn holds_items(self, tape: Tape<'_>, at: usize) -> bool {
        let is_item = |at| self.declares(tape, at, &self.scope.target.item_objects);
        is_item(at) || (tape.tokens[at].kind.types() == Types::LIST && tape.items(at).any(is_item))
    }
}

impl<'a> Candidate<'a> {
    fn chosen(&self, alignment: Alignment) -> Chosen<'a> {
        let (tokens, span) = (self.piece.tokens.clone(), self.piece.span.clone());
        Chosen { alignment, tokens, span, taken_by: self.taken_by.clone() }
    }
}
