//! Values that do not fit, but show that the one that does may not be the model's last word.

use std::collections::HashMap;
use std::ops::Range;

use serde_json::Value;

use super::Search;
use super::candidate::{Candidate, Role};
use super::doubt::gaps;
use super::standing::Standing;
use super::wanted::resolved;
use crate::base::json::same_json;
use crate::base::text::fold;
use crate::read::layout::Layout;
use crate::read::tape::{Lexeme, Tape};
use crate::schema::shape::{NodeId, Types};
use crate::{Error, ErrorKind, IssueCode, Path, RepairKind};

impl<'a> Search<'a> {
    /// `json` is the value of the candidate at `chosen`, and of every other that fits.
    pub(super) fn ensure_unrivalled(
        self,
        candidates: &[Candidate<'a>],
        chosen: usize,
        json: &Value,
    ) -> Result<(), Error> {
        if let Some(attempt) = self.earlier_attempt(candidates, chosen, json) {
            return Err(self.fault_of(attempt));
        }
        let is_run = candidates[chosen].taken_by == Some(RepairKind::ObjectRun);
        let rival = candidates.iter().enumerate().find(|(index, other)| {
            let is_later = *index > chosen;
            let is_rival = match json {
                _ if *index == chosen || other.role == Role::Echo => false,
                Value::Object(_) => is_later && self.withdraws(other, json),
                Value::Array(_) => {
                    (is_run && self.could_be_item(other)) || self.continues_list(other, is_later)
                }
                _ => is_later && self.declares(self.tape_of(other), other.at, &self.wanted.objects),
            };
            let is_same = || {
                other.piece.fault.is_none()
                    && self.fit(other).is_some_and(|fit| same_json(json, &self.view(&fit).json(0)))
            };
            is_rival && !is_same()
        });
        match rival {
            None => Ok(()),
            Some((_, other))
                if other.piece.fault.is_some_and(|fault| fault.kind == ErrorKind::Truncated) =>
            {
                Err(self.fault_of(other))
            }
            Some((_, other)) => Err(self.error(
                ErrorKind::Ambiguous,
                IssueCode::Conflict,
                other.piece.span.clone(),
                "one answer, with nothing beside it that changes it",
            )),
        }
    }

    /// A faulty answer on lines of its own, which a value mentioned in passing does not correct.
    fn earlier_attempt<'c>(
        self,
        candidates: &'c [Candidate<'a>],
        chosen: usize,
        json: &Value,
    ) -> Option<&'c Candidate<'a>> {
        let (earlier, rest) = candidates.split_at(chosen);
        if rest.iter().any(|one| {
            one.role == Role::Value
                && matches!(one.standing, Standing::Apart | Standing::Introduced)
        }) {
            return None;
        }
        earlier.iter().rfind(|one| {
            let is_alike = || match json {
                Value::Array(_) => self.has_like_list(one),
                _ => self.answers_within(one).next().is_some(),
            };
            (one.role, one.standing) == (Role::Value, Standing::Apart)
                && !self.is_sketch(&one.piece.span)
                && is_alike()
        })
    }

    /// The outermost objects in `other` that have a declared key, whatever is wrapped around them.
    fn answers_within<'c>(self, other: &'c Candidate<'a>) -> impl Iterator<Item = usize> {
        let (tape, mut next) = (Tape::new(self.text, &other.tokens), other.at);
        std::iter::from_fn(move || {
            let found = (next..tape.tokens.len())
                .find(|at| self.declares(tape, *at, &self.wanted.objects))?;
            next = tape.after(found);
            Some(found)
        })
    }

    /// Whether `other` is or holds a list with an item of the type that is asked for.
    fn has_like_list(self, other: &Candidate<'a>) -> bool {
        let tape = Tape::new(self.text, &other.tokens);
        let types = self.wanted.item.map_or(Types::ALL, |item| self.context.shape.types(item));
        (other.at..tape.tokens.len()).any(|at| {
            tape.tokens[at].kind.types() == Types::LIST
                && tape.items(at).any(|item| types.meets(tape.tokens[item].kind.types()))
        })
    }

    /// Refuses an answer that later prose corrects in JSON's own notation: `Correction: "paid": false`.
    pub(super) fn ensure_uncorrected(
        self,
        layout: &Layout,
        answer: &Range<usize>,
        json: &Value,
    ) -> Result<(), Error> {
        let spelling =
            |value: &Value| fold(&value.as_str().map_or_else(|| value.to_string(), str::to_owned));
        let mut stated = HashMap::new();
        for gap in gaps(layout.pieces.iter(), layout.start, self.text.len())
            .filter(|gap| gap.start >= answer.end)
        {
            let prose = &self.text[gap.clone()];
            for (colon, _) in prose.match_indices("\":") {
                let Some((_, key)) = prose[..colon].rsplit_once('"') else { continue };
                let Some(value) = json.get(key).or_else(|| json.get("value")?.get(key)) else {
                    continue;
                };
                let rest = prose[colon + 2..].trim_start();
                let word = if rest.starts_with('"') {
                    rest
                } else {
                    rest.split(|c: char| !c.is_alphanumeric() && !matches!(c, '.' | '-'))
                        .next()
                        .unwrap_or(rest)
                        .trim_end_matches('.')
                };
                let Some(Ok(given)) =
                    serde_json::Deserializer::from_str(word).into_iter::<Value>().next()
                else {
                    continue;
                };
                if !same_json(&given, value)
                    && spelling(&given) != *stated.entry(key).or_insert_with(|| spelling(value))
                {
                    let span = gap.start + colon - key.len() - 1..gap.start + colon + 2;
                    return Err(self.error(
                        ErrorKind::Ambiguous,
                        IssueCode::Conflict,
                        span,
                        "one answer, with no correction after it",
                    ));
                }
            }
        }
        Ok(())
    }

    /// Whether `other` gives a key of the answer another value, even a faulty or unfinished one.
    fn withdraws(self, other: &Candidate<'a>, json: &Value) -> bool {
        let (tape, span) = (Tape::new(self.text, &other.tokens), &other.piece.span);
        if let Some(fault) = other.piece.fault {
            // What follows the fault cannot be read, so a key that is named there could say anything.
            let unread = self.text[fault.at.min(span.end)..span.end]
                .split(':')
                .map(|before| before.rsplit(['\n', ',', '{']).next().unwrap_or(before));
            let mut names = unread.map(|name| name.trim_matches([' ', '\t', '"', '\'']));
            if self.is_sketch(span) {
                return false;
            } else if names.any(|name| self.context.shape.declares(name)) {
                return true;
            }
        }
        let objects = resolved(self.context.shape, &self.wanted.objects);
        let (outer, inner) = objects.split_at(
            objects
                .iter()
                .rposition(|object| object.assessed.is_some())
                .map_or(objects.len(), |last| last + 1),
        );
        let is_map = objects.iter().all(|object| object.fields.is_empty());
        let map = (is_map && other.kind().types() == Types::OBJECT).then_some(other.at);
        self.answers_within(other).chain(map).flat_map(|at| tape.keys(at)).any(|key| {
            let is_notation = other.piece.fault.is_none()
                && !tape.tokens[key + 1].kind.is_quoted()
                && self.is_sketch(&tape.span(key + 1));
            let changes_entry = || {
                let given = || {
                    tape.tokens
                        .get(key + 1)
                        .filter(|value| !value.kind.is_open())
                        .and_then(|_| self.context.clean_json(tape, key + 1, NodeId::ANY))
                };
                json.get(tape.written(key))
                    .is_some_and(|stated| !given().is_some_and(|given| same_json(&given, stated)))
            };
            let changes_field = || {
                self.context.contradicts(tape, key, outer, json)
                    || self.context.contradicts(tape, key, inner, &json["value"])
            };
            !is_notation && if is_map { changes_entry() } else { changes_field() }
        })
    }

    /// A run has no brackets to say where it ends, so any other value beside it may belong to it.
    fn could_be_item(self, other: &Candidate<'a>) -> bool {
        let fits =
            |item| self.context.fit(self.tape_of(other), other.at, item, &Path::root()).is_some();
        other.role == Role::Value
            && !self.is_sketch(&other.piece.span)
            && (other.piece.fault.is_some()
                || self.is_attempt(other)
                || self.wanted.item.is_some_and(fits))
    }

    /// Whether `other` is more of the list, or a later version of it.
    fn continues_list(self, other: &Candidate<'a>, is_later: bool) -> bool {
        let tape = Tape::new(self.text, &other.tokens);
        if self.is_sketch(&other.piece.span) {
            return false;
        }
        if other.role == Role::Aside && tape.items(other.at).nth(1).is_none() {
            // `[1]` after a list of numbers could be a citation or a correction.
            let is_number = tape.tokens[other.at + 1].kind == Lexeme::Integer;
            return is_later
                && is_number
                && self
                    .wanted
                    .item
                    .is_some_and(|item| self.context.shape.types(item).meets(Types::NUMBER));
        }
        self.holds_items(tape, other.at) || (is_later && self.has_like_list(other))
    }
}
