//! The assessed convention: the flag decides whether the value must be whole, or is never seen.

use super::object::Tally;
use super::{Aligner, Trail};
use crate::base::text::trim;
use crate::read::align::cells::CellKind;
use crate::read::tape::Tape;
use crate::schema::shape::{Field, NodeId, Object, Rest};
use crate::{ErrorKind, IssueCode, RepairKind};

pub(super) enum Verdict {
    /// The value is of this type, under its key.
    Answered(NodeId),
    /// The value is of this type, and its fields stand beside the flag.
    Flat(NodeId),
    Unable,
    /// The flag is missing or faulty, which is the one thing to report.
    Unknown,
}

impl Verdict {
    /// Whether keys beside the flag belong to the value, or to its placeholder.
    pub(super) fn claims_undeclared_keys(&self, object: &Object) -> bool {
        match self {
            Self::Flat(_) => true,
            Self::Unable => object.rest == Rest::Unstated,
            Self::Answered(_) | Self::Unknown => false,
        }
    }
}

impl Aligner<'_> {
    pub(super) fn verdict(&self, at: usize, object: &Object, inner: NodeId) -> Verdict {
        let name = |key: usize| {
            self.context.field_at(self.tape, key, object).map(|field| field.name.as_str())
        };
        let flag = self.tape.keys(at).find(|key| name(*key) == Some("assessed"));
        let is_flat = || {
            let may_be = object.rest.values().is_none() && !self.context.options.strict;
            may_be
                && self.tape.keys(at).all(|key| name(key) != Some("value"))
                && self.tape.keys(at).any(|key| name(key).is_none())
        };
        match flag.and_then(|key| self.spelt_boolean(key + 1)) {
            Some(true) if is_flat() => Verdict::Flat(inner),
            Some(true) => Verdict::Answered(inner),
            Some(false) => Verdict::Unable,
            None => Verdict::Unknown,
        }
    }

    pub(super) fn assessed_member(
        &mut self,
        at: usize,
        field: &Field,
        verdict: &Verdict,
        trail: &Trail<'_>,
    ) {
        let is_blank = || {
            self.lexeme(at).is_text()
                && self.tape.text_of(at).is_some_and(|reason| trim(&reason).is_empty())
        };
        match (field.name.as_str(), verdict) {
            ("value", Verdict::Answered(inner)) => self.value(at, *inner, trail),
            ("value", _) => self.push(CellKind::Null, 0, at),
            ("reason", Verdict::Unable) if is_blank() => {
                self.reject(IssueCode::Assessed, at, trail, || {
                    "the reason why it could not be assessed".to_owned()
                });
            }
            _ => self.needed_value(at, field.node, trail),
        }
    }

    /// Adds the `value` member where the reply need not have one.
    pub(super) fn conclude(
        &mut self,
        at: usize,
        object: &Object,
        verdict: &Verdict,
        tally: &mut Tally,
        trail: &Trail<'_>,
    ) {
        let Some(index) = object.fields.iter().position(|field| field.name == "value") else {
            return;
        };
        if let Verdict::Answered(inner) = verdict {
            return self.refuse_rival_fields(at, object, *inner, trail);
        }
        if tally.has(index) {
            return;
        }
        self.push(CellKind::Key, object.fields[index].id.into(), at);
        tally.give(index);
        tally.count += 1;
        let Verdict::Flat(inner) = verdict else { return self.push(CellKind::Null, 0, at) };
        self.convert(RepairKind::FlatAssessed, at, trail);
        let beside = self
            .tape
            .keys(at)
            .filter(|key| self.context.field_at(self.tape, *key, object).is_none());
        let whole = self.tape.tokens[at];
        let tokens = self.tape.regrouped(
            whole,
            beside.map(|key| key..self.tape.after(key + 1)),
            self.tape.tokens[whole.end as usize],
        );
        self.value_of(
            Tape { tokens: &tokens, ..self.tape },
            self.host.clone(),
            *inner,
            &trail.key("value"),
        );
    }

    /// A field of the value that also stands beside the flag must say the same there.
    fn refuse_rival_fields(
        &mut self,
        at: usize,
        object: &Object,
        inner: NodeId,
        trail: &Trail<'_>,
    ) {
        let (context, tape) = (self.context, self.tape);
        let mut beside =
            tape.keys(at).filter(|key| context.field_at(tape, *key, object).is_none()).peekable();
        if beside.peek().is_none() || context.options.strict {
            return;
        }
        let value = tape.keys(at).find(|key| {
            context.field_at(tape, *key, object).is_some_and(|field| field.name == "value")
        });
        let Some(stated) = value.and_then(|key| context.clean_json(tape, key + 1, inner)) else {
            return;
        };
        let objects: Vec<&Object> = context
            .shape
            .alternatives(inner)
            .into_iter()
            .filter_map(|id| context.shape.object(id))
            .collect();
        if let Some(key) = beside.find(|key| context.contradicts(tape, *key, &objects, &stated)) {
            self.escalate(ErrorKind::Ambiguous);
            self.fault(IssueCode::DuplicateField, key, trail, || {
                "this field only once, inside \"value\"".to_owned()
            });
        }
    }
}
