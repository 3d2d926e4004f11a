//! Other pieces that show that the one which fits may not be the model's last word.

use serde_json::Value;

use super::candidate::{Candidate, Eligibility};
use super::{Chooser, Chosen};
use crate::base::json::same_json;
use crate::read::layout::{Bounds, Position, Setting, resolved};
use crate::read::notation::Notation;
use crate::read::tape::Lexeme;
use crate::schema::shape::{Field, NodeId, Object, Types};
use crate::{Error, ErrorKind, IssueCode, Path};

impl<'a> Chooser<'a> {
    pub(super) fn ensure_same(self, json: &Value, other: &Chosen<'_>) -> Result<(), Error> {
        if same_json(json, &self.view(other).json(0)) {
            return Ok(());
        }
        Err(self.conflict(other.span.clone(), "one answer, not a second and different one"))
    }

    pub(super) fn conflict(self, span: std::ops::Range<usize>, expected: &str) -> Error {
        self.scope.error(ErrorKind::Ambiguous, IssueCode::Conflict, span, expected)
    }

    /// `json` is the value of the candidate at `index`, and of every other of its rank that fits.
    pub(super) fn ensure_unrivalled(
        self,
        candidates: &[Candidate<'a>],
        index: usize,
        json: &Value,
    ) -> Result<(), Error> {
        let chosen = &candidates[index];
        let is_presented = candidates[index..].iter().any(|one| {
            one.eligibility == Eligibility::Eligible && one.piece.position.is_presented()
        });
        if let Some(attempt) = candidates[..index]
            .iter()
            .rfind(|one| !is_presented && self.is_faulty_attempt(one, json))
        {
            return Err(self.fault_of(attempt));
        }
        let rival = candidates.iter().enumerate().find(|(place, other)| {
            let is_later = *place > index;
            let is_inside = chosen.piece.bounds == Bounds::Loose
                && chosen.piece.span.contains(&other.piece.span.start);
            // The members of loose YAML are weighed as statements, since they may be notes.
            let is_loose = other.piece.bounds == Bounds::Loose;
            if *place == index || other.eligibility == Eligibility::Echo || is_inside || is_loose {
                return false;
            }
            let is_rival = match json {
                _ if self.is_rival_tool(chosen, other) => return true,
                _ if self.is_sibling(chosen, other) => true,
                _ if !is_later && self.is_earlier_answer(other, json, is_presented) => return true,
                Value::Object(_) => is_later && self.withdraws(other, json),
                Value::Array(_) => {
                    (chosen.is_run() && self.could_be_item(other))
                        || self.continues_list(other, is_later)
                }
                _ => {
                    is_later
                        && self.declares(
                            self.tape(other),
                            other.piece.at,
                            &self.scope.target.objects,
                        )
                }
            };
            is_rival && self.json_of(other).is_none_or(|other| !same_json(json, &other))
        });
        match rival {
            None => Ok(()),
            Some((_, other))
                if other.piece.fault.is_some_and(|fault| fault.kind == ErrorKind::Truncated) =>
            {
                Err(self.fault_of(other))
            }
            Some((_, other)) => Err(self.conflict(
                other.piece.span.clone(),
                "one answer, with nothing beside it that changes it",
            )),
        }
    }

    fn json_of(self, other: &Candidate<'a>) -> Option<Value> {
        other.piece.fault.is_none().then(|| self.fit(other))?.map(|fit| self.view(&fit).json(0))
    }

    /// A faulty answer on lines of its own, which a value mentioned in passing does not correct.
    fn is_faulty_attempt(self, one: &Candidate<'a>, json: &Value) -> bool {
        let is_whole_answer = one.piece.bounds == Bounds::Closer || one.piece.fault.is_some();
        let is_argument =
            one.eligibility == Eligibility::OtherTool && one.piece.notation == Notation::Python;
        (one.eligibility == Eligibility::Eligible || is_argument)
            && one.piece.position == Position::Apart
            && one.piece.sketch.is_none()
            && is_whole_answer
            && if json.is_array() {
                self.has_like_list(one)
            } else {
                self.answers_within(one).next().is_some()
            }
            && self.json_of(one).is_none()
    }

    /// A different answer in another form. Beside a value that is presented, only one that stands alone
    /// counts, and not for its wording.
    fn is_earlier_answer(self, other: &Candidate<'a>, json: &Value, is_presented: bool) -> bool {
        let stands_alone = other.piece.notation != Notation::Json
            && matches!(other.eligibility, Eligibility::Eligible | Eligibility::Barred)
            && (other.piece.position.is_presented() || other.piece.notation == Notation::Python);
        let counts = stands_alone
            || (!is_presented
                && matches!(other.eligibility, Eligibility::Eligible | Eligibility::Part));
        let Some(earlier) = counts.then(|| self.json_of(other)).flatten() else { return false };
        let Some(members) = earlier.as_object().filter(|_| json.is_object()) else {
            return !same_json(json, &earlier);
        };
        let tape = self.tape(other);
        let is_only_reasoning = other.piece.kind() == Lexeme::Object
            && tape.keys(other.piece.at).all(|key| other.piece.is_reasoning(self.scope.text, key));
        !is_only_reasoning
            && members.iter().any(|(key, given)| {
                self.field_named(key, json).is_some_and(|(field, stated)| {
                    !(same_json(given, stated)
                        || (is_presented && self.is_wording(field.node, given)))
                })
            })
    }

    /// The top-level field `key`, and what `json` has for it. An assessed value's fields count as top-level.
    fn field_named<'v>(self, key: &str, json: &'v Value) -> Option<(&'a Field, &'v Value)> {
        let mut objects = resolved(self.context.shape, &self.scope.target.objects);
        let is_assessed = objects.clone().any(|object| object.assessed.is_some());
        let (object, field) = objects
            .find_map(|object| Some((object, &object.fields[object.names.find(key).index()?])))?;
        let holder = if is_assessed && object.assessed.is_none() { &json["value"] } else { json };
        Some((field, &holder[field.name.as_str()]))
    }

    /// Whether `given` is, or holds, free text, of which two wordings may say the same.
    fn is_wording(self, id: NodeId, given: &Value) -> bool {
        given.is_object() || given.is_array() || (given.is_string() && self.scope.is_free_text(id))
    }

    /// Whether `one` has our keys, at its top or further in.
    pub(super) fn holds_answer(self, one: &Candidate<'a>) -> bool {
        self.has_our_keys(one) || self.answers_within(one).next().is_some()
    }

    /// The outermost objects in `other` that have a declared key, whatever is wrapped around them.
    pub(super) fn answers_within<'c>(
        self,
        other: &'c Candidate<'a>,
    ) -> impl Iterator<Item = usize> {
        let (tape, mut next) = (self.tape(other), other.piece.at);
        std::iter::from_fn(move || {
            let found = (next..tape.tokens.len())
                .find(|at| self.declares(tape, *at, &self.scope.target.objects))?;
            next = tape.after(found);
            Some(found)
        })
    }

    /// Whether `other` is or holds a list with an item of the type that is asked for.
    fn has_like_list(self, other: &Candidate<'a>) -> bool {
        let tape = self.tape(other);
        let types =
            self.scope.target.item.map_or(Types::ALL, |item| self.context.shape.types(item));
        let is_like = |item: usize| {
            tape.tokens[item].kind == Lexeme::Untyped || types.meets(tape.tokens[item].kind.types())
        };
        (other.piece.at..tape.tokens.len())
            .any(|at| tape.tokens[at].kind.types() == Types::LIST && tape.items(at).any(is_like))
    }

    /// Whether `other` gives a key of the answer another value, even a faulty or unfinished one.
    fn withdraws(self, other: &Candidate<'a>, json: &Value) -> bool {
        let (tape, piece) = (self.tape(other), &other.piece);
        if piece.fault.is_some() && (piece.sketch.is_some() || piece.has_unread_key) {
            return piece.sketch.is_none();
        }
        let objects: Vec<&Object> =
            resolved(self.context.shape, &self.scope.target.objects).collect();
        let wrappers = objects.iter().rposition(|object| object.assessed.is_some());
        let (outer, inner) = objects.split_at(wrappers.map_or(objects.len(), |last| last + 1));
        let is_map = objects.iter().all(|object| object.fields.is_empty());
        let map = (is_map && piece.kind().types() == Types::OBJECT).then_some(piece.at);
        self.answers_within(other).chain(map).flat_map(|at| tape.keys(at)).any(|key| {
            let kind = tape.tokens.get(key + 1).map(|value| value.kind);
            let is_code = piece.notation == Notation::Python || piece.setting == Setting::Literal;
            let is_expression = is_code && kind == Some(Lexeme::Bare);
            let is_notation = piece.sketch.is_some()
                && kind.is_some_and(|kind| !kind.is_quoted())
                && self.scope.sketch_in(&tape.span(key + 1)).is_some();
            let changes_entry = || {
                let given = || {
                    tape.is_whole(key + 1)
                        .then(|| self.context.clean_json(tape, key + 1, NodeId::ANY))?
                };
                json.get(tape.written(key))
                    .is_some_and(|stated| !given().is_some_and(|given| same_json(&given, stated)))
            };
            let changes_field = || {
                self.context.contradicts(tape, key, outer, json)
                    || self.context.contradicts(tape, key, inner, &json["value"])
            };
            !(is_expression || is_notation || piece.is_reasoning(self.scope.text, key))
                && if is_map { changes_entry() } else { changes_field() }
        })
    }

    /// A run has no brackets to say where it ends, so any other value beside it may belong to it.
    fn could_be_item(self, other: &Candidate<'a>) -> bool {
        let fits = |item| {
            self.context.fit(self.tape(other), other.piece.at, item, &Path::root()).is_some()
        };
        matches!(other.eligibility, Eligibility::Eligible | Eligibility::Part)
            && other.piece.sketch.is_none()
            && (other.piece.fault.is_some()
                || self.is_attempt(other)
                || self.scope.target.item.is_some_and(fits))
    }

    /// Whether `other` is more of the list, or a later version of it.
    fn continues_list(self, other: &Candidate<'a>, is_later: bool) -> bool {
        let (tape, at) = (self.tape(other), other.piece.at);
        if other.piece.sketch.is_some() {
            return false;
        }
        if other.eligibility == Eligibility::Citation && tape.items(at).nth(1).is_none() {
            // `[1]` after a list of numbers could be a citation or a correction.
            let takes_numbers = self
                .scope
                .target
                .item
                .is_some_and(|item| self.context.shape.types(item).meets(Types::NUMBER));
            return is_later && takes_numbers && tape.tokens[at + 1].kind == Lexeme::Integer;
        }
        self.holds_items(tape, at) || (is_later && self.has_like_list(other))
    }
}
