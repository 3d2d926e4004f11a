//! Several pieces that are one value: objects or calls of one tool where a list is asked, and XML fields with no root.

use super::Chooser;
use super::candidate::{Candidate, Eligibility};
use crate::RepairKind;
use crate::read::layout::{Bounds, Joint, Piece, Position};
use crate::read::notation::Notation;
use crate::read::tape::{Lexeme, Token};

impl<'a> Chooser<'a> {
    pub(super) fn joined(self, candidates: Vec<Candidate<'a>>) -> Vec<Candidate<'a>> {
        if self.scope.target.takes_runs() {
            return self.with_runs(candidates);
        }
        let is_split = candidates.iter().filter(|one| is_rootless(one)).count() > 1;
        let mut joined = if is_split { self.with_fields_joined(candidates) } else { candidates };
        // A field in the middle of a sentence is only being spoken of.
        let is_mention = |one: &&mut Candidate<'a>| {
            is_rootless(one) && one.piece.position == Position::InSentence && !one.piece.ends_line
        };
        joined.iter_mut().filter(is_mention).for_each(|one| one.eligibility = Eligibility::Part);
        joined
    }

    fn with_runs(self, candidates: Vec<Candidate<'a>>) -> Vec<Candidate<'a>> {
        let is_item = |one: &Candidate<'a>| {
            let is_object = one.piece.kind() == Lexeme::Object;
            one.can_answer()
                && if one.call.is_some() {
                    is_object || one.piece.kind().is_quoted()
                } else {
                    is_object && one.taken_by.is_empty()
                }
        };
        let joins = |last: &Candidate<'a>, next: &Candidate<'a>| {
            let reach = match (&last.call, &next.call) {
                (None, None) => Joint::Separators,
                (Some(last), Some(next)) if last.name == next.name => Joint::Markup,
                _ => return false,
            };
            is_item(last) && is_item(next) && next.piece.joint <= reach && last.rank == next.rank
        };
        let groups = candidates.chunk_by(joins).map(|group| match group {
            [only] if !(is_item(only) && (only.call.is_some() || self.is_lone_item(only))) => {
                only.clone()
            }
            items => {
                let tokens =
                    |item: &Candidate<'a>| item.piece.at..self.tape(item).after(item.piece.at);
                let mut list = self.container(Lexeme::List, items, tokens);
                list.taken_by.push(RepairKind::ObjectRun);
                list
            }
        });
        groups.collect()
    }

    /// One object alone is an item only if its keys say so, since any object is a map; and not if it wraps the list.
    fn is_lone_item(self, only: &Candidate<'a>) -> bool {
        let (tape, at, objects) = (self.tape(only), only.piece.at, &self.scope.target.item_objects);
        let wraps_items = |key: usize| {
            tape.tokens[key + 1].kind == Lexeme::List
                && !self.is_field(tape, key, objects)
                && self.holds_items(tape, key + 1)
                && self.scope.says_nothing(tape.written(key))
        };
        self.holds_items(tape, at) && !tape.keys(at).any(wraps_items)
    }

    /// Prose may stand between fields, but no other attempt at the answer.
    fn with_fields_joined(self, mut candidates: Vec<Candidate<'a>>) -> Vec<Candidate<'a>> {
        candidates.retain(|one| {
            is_rootless(one)
                || (one.eligibility != Eligibility::Echo
                    && (self.is_attempt(one) && self.answers_within(one).next().is_some()))
        });
        let groups = candidates.chunk_by(|last, next| is_rootless(last) && is_rootless(next));
        let joined = groups.map(|group| match group {
            [only] => only.clone(),
            parts => self.container(Lexeme::Object, parts, |part| {
                part.piece.at + 1..self.tape(part).after(part.piece.at) - 1
            }),
        });
        joined.collect()
    }

    /// One container of the `tokens` of each of `parts`, which are all on the layout's tape.
    fn container(
        self,
        kind: Lexeme,
        parts: &[Candidate<'a>],
        tokens: impl Fn(&Candidate<'a>) -> std::ops::Range<usize>,
    ) -> Candidate<'a> {
        let (first, last) = (&parts[0], &parts[parts.len() - 1]);
        let span = first.piece.span.start..last.piece.span.end;
        let (opener, end) =
            (Token::new(kind, span.clone()), Token::new(Lexeme::End, span.end..span.end));
        let tokens = self.tape(last).regrouped(opener, parts.iter().map(tokens), end);
        let piece = Piece {
            decoded: last.piece.decoded.clone(),
            position: if parts.len() > 1 { Position::Apart } else { first.piece.position },
            bounds: first.piece.bounds,
            ..Piece::new(span, tokens.into(), first.piece.notation)
        };
        Candidate { piece, taken_by: first.taken_by.clone(), call: first.call.clone(), ..*first }
    }
}

fn is_rootless(one: &Candidate<'_>) -> bool {
    one.can_answer() && one.piece.notation == Notation::Xml && one.piece.bounds == Bounds::Rootless
}
