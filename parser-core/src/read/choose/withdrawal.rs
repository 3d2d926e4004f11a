//! Statements in prose that give a key of the answer another value, after it or as a whole answer before it.

use std::collections::HashMap;

use serde_json::Value;

use super::Chooser;
use super::candidate::{Candidate, Eligibility};
use crate::base::digits::Digits;
use crate::base::json::same_json;
use crate::base::text::fold;
use crate::read::layout::{Blank, Statement, resolved};
use crate::read::tape::{Lexeme, Tape};
use crate::schema::shape::{Field, Kind, NodeId};
use crate::{Error, Path};

/// What the answer has for a key, in the forms that a statement is compared with.
struct Stated<'v> {
    node: NodeId,
    value: &'v Value,
    spelling: Option<String>,
    amount: Option<Digits>,
}

impl<'a> Chooser<'a> {
    pub(super) fn ensure_not_withdrawn(
        self,
        statements: &[Statement<'a>],
        candidates: &[Candidate<'a>],
        chosen: &Candidate<'a>,
        json: &Value,
    ) -> Result<(), Error> {
        let (span, mut stated) = (&chosen.piece.span, HashMap::new());
        let mut differs = |statement: &Statement<'a>| {
            let stated =
                stated.entry(statement.key).or_insert_with(|| self.stated(statement.key, json));
            stated.as_ref().and_then(|stated| self.other_value(statement, stated, candidates))
        };
        let later = statements.iter().filter(|statement| statement.span.start >= span.end);
        let mut changes: Vec<_> =
            later.filter_map(|statement| Some((statement, differs(statement)?))).collect();
        changes.sort_by_key(|(statement, _)| statement.key);
        let of_each_key = changes.chunk_by(|(a, _), (b, _)| a.key == b.key);
        if let Some([(statement, _), ..]) =
            of_each_key.into_iter().find(|changes| !is_series(changes))
        {
            return Err(
                self.conflict(statement.span.clone(), "one answer, with no correction after it")
            );
        }
        // Of earlier working, only the last word on each key counts.
        let earlier = statements
            .iter()
            .filter(|statement| statement.is_listed && statement.span.end < span.start);
        let listed: HashMap<&str, &Statement<'a>> =
            earlier.map(|statement| (statement.key, statement)).collect();
        let is_presented = chosen.piece.position.is_presented();
        let changed = listed.values().filter(|statement| {
            let is_wording = |given: &Value| {
                self.field_named(statement.key, json)
                    .is_none_or(|(field, _)| self.is_wording(field.node, given))
            };
            differs(statement)
                .is_some_and(|given| !(given.is_null() || is_presented && is_wording(&given)))
        });
        match changed
            .min_by_key(|statement| statement.span.start)
            .filter(|_| self.is_whole_answer(&listed))
        {
            Some(statement) => {
                Err(self.conflict(statement.span.clone(), "one answer, with no other before it"))
            }
            None => Ok(()),
        }
    }

    fn is_whole_answer(self, listed: &HashMap<&str, &Statement<'a>>) -> bool {
        resolved(self.context.shape, &self.scope.target.objects).any(|object| {
            let has_required = object.fields.iter().any(|field| field.required);
            let mut needed = object.fields.iter().filter(|field| field.required || !has_required);
            !object.fields.is_empty()
                && needed.all(|field| listed.contains_key(field.name.as_str()))
        })
    }

    /// The top-level field `key`, and what `json` has for it. An assessed value's fields count as top-level.
    pub(super) fn field_named<'v>(
        self,
        key: &str,
        json: &'v Value,
    ) -> Option<(&'a Field, &'v Value)> {
        let objects = resolved(self.context.shape, &self.scope.target.objects);
        let is_assessed = objects.clone().any(|object| object.assessed.is_some());
        let (object, field) = objects
            .into_iter()
            .find_map(|object| Some((object, &object.fields[object.names.find(key).index()?])))?;
        let holder = if is_assessed && object.assessed.is_none() { &json["value"] } else { json };
        Some((field, &holder[field.name.as_str()]))
    }

    /// Whether `given` is, or holds, free text, of which two wordings may say the same.
    pub(super) fn is_wording(self, id: NodeId, given: &Value) -> bool {
        let shape = self.context.shape;
        let is_free =
            |id| matches!(shape.kind(id), Kind::Text(_) | Kind::Any) && shape[id].checks.is_empty();
        given.is_object()
            || given.is_array()
            || (given.is_string() && shape.alternatives(id).into_iter().any(is_free))
    }

    fn stated<'v>(self, key: &str, json: &'v Value) -> Option<Stated<'v>> {
        let field = self.field_named(key, json).map(|(field, value)| (field.node, value));
        let (node, value) = field.or_else(|| Some((NodeId::ANY, json.get(key)?)))?;
        let spelling = (!value.is_object() && !value.is_array()).then(|| spelling_of(value));
        Some(Stated {
            node,
            value,
            amount: amount_of(value),
            spelling: spelling.as_deref().map(fold),
        })
    }

    /// What `statement` gives, if that is a value and not the one stated. Null for a faulty one.
    fn other_value(
        self,
        statement: &Statement<'a>,
        stated: &Stated<'_>,
        candidates: &[Candidate<'a>],
    ) -> Option<Value> {
        let Some(token) = statement.value else {
            let next = candidates
                .get(candidates.partition_point(|one| one.piece.span.start < statement.span.end))?;
            let is_value = next.piece.span.start == statement.span.end
                && next.piece.fault.is_none()
                && next.taken_by.is_empty();
            let is_free = !matches!(next.eligibility, Eligibility::Citation | Eligibility::Echo);
            let given = (is_value && is_free && stated.node != NodeId::ANY)
                .then(|| self.context.clean_json(self.tape(next), next.piece.at, stated.node))??;
            return (!same_json(&given, stated.value)).then_some(given);
        };
        let (tokens, types) = ([token], self.context.shape.types(stated.node));
        let tape = Tape::new(self.scope.text, &tokens);
        if token.kind.is_text() && Blank::of(tape.written(0)).is_some() {
            return None;
        }
        let fit = self
            .context
            .fit(tape, 0, stated.node, &Path::root())
            .filter(|fit| !fit.took_other_label());
        let Some(given) = fit.map(|fit| self.context.view(&fit, tape).json(0)) else {
            let is_nothing =
                matches!(stated.spelling.as_deref(), None | Some("null" | "false" | "0" | ""));
            let is_faulty_value = match token.kind {
                Lexeme::Bare => is_other_rating(tape.written(0), stated.value),
                Lexeme::Null => !is_nothing,
                kind => statement.is_json || types.meets(kind.types()),
            };
            return is_faulty_value.then_some(Value::Null);
        };
        let amounts = amount_of(&given).zip(stated.amount.as_ref());
        let is_same = match amounts {
            Some((given, stated)) => given.compare(stated).is_eq(),
            None => {
                same_json(&given, stated.value)
                    || stated.spelling.as_deref() == Some(fold(&spelling_of(&given)).as_str())
            }
        };
        // Unquoted text explains, unless it is called a correction, or it and the answer are both numbers.
        let is_value = token.kind.is_quoted()
            || statement.is_correction
            || (statement.is_json && token.kind != Lexeme::Bare);
        let explains = !is_value
            && self.is_wording(stated.node, &given)
            && (stated.amount.is_none() || amount_of(&given).is_none());
        (!is_same && !explains).then_some(given)
    }
}

/// Whether several values for one key are of different things, as `Line 1 total: 100` and `Line 2 total: 20` are.
fn is_series(changes: &[(&Statement<'_>, Value)]) -> bool {
    changes.len() > 1
        && changes.windows(2).all(|pair| {
            let [(a, first), (b, second)] = pair else { return false };
            let is_numbered = |name: &str| name.contains(|c: char| c.is_ascii_digit());
            a.qualifier
                .zip(b.qualifier)
                .is_some_and(|(a, b)| a != b && (first != second || is_numbered(a)))
        })
}

/// Whether `written` is like `6/10`, and `stated` is neither its 6, its quotient nor its percentage.
fn is_other_rating(written: &str, stated: &Value) -> bool {
    let number = |text: &str| text.trim().parse::<f64>().ok();
    let pair = written.split_once('/').and_then(|(a, b)| number(a).zip(number(b)));
    pair.zip(stated.as_f64()).is_some_and(|((points, most), stated)| {
        let rounding = if stated.fract() == 0.0 { 0.5 } else { 0.05 };
        let is_near = |worked_out: f64| (stated - worked_out).abs() <= rounding;
        // A larger first number is a division, which may be rounded in any way.
        points <= most
            && stated != points
            && !is_near(points / most)
            && !is_near(100.0 * points / most)
    })
}

fn spelling_of(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), |text| text.trim_end_matches('.').to_owned())
}

fn amount_of(value: &Value) -> Option<Digits> {
    match value {
        Value::Number(number) => Some(Digits::of(number)),
        Value::String(text) => Digits::parse(text.trim_start_matches(['$', '€', '£', '¥'])),
        _ => None,
    }
}
