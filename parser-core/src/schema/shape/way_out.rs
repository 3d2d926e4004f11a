//! Where a model may say that the input states no value, so that it never has to make one up.

use super::{Encoding, Field, Kind, Labels, NodeId, Object, Shape, Step, Types};
use crate::base::text::fold;

/// The label that a set gains.
pub(crate) const NONE_OF_THESE: &str = "none of these";

/// A set with one of these labels, folded, already has room for everything else.
const CATCH_ALLS: [&str; 4] = ["other", "others", "noneofthese", "noneoftheabove"];

/// What a model writes in place of a value that it does not have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum WayOut {
    Null,
    NoneOfThese,
}

impl Labels {
    pub(crate) fn has_catch_all(&self) -> bool {
        let mut texts = self.all.iter().filter_map(|label| label.value.as_str());
        self.other.is_some() || texts.any(|text| CATCH_ALLS.contains(&fold(text).as_str()))
    }
}

impl Shape {
    /// The way out of a value at `id` that cannot be left out. There is none where the type can
    /// say the truth already, as an option, an empty list and an `Assessed` can.
    pub(crate) fn way_out(&self, id: NodeId) -> Option<WayOut> {
        if self[id].forced || (self.types(id) | self[id].unconstrained).meets(Types::NULL) {
            return None;
        }
        let is_needed = match self.kind(id) {
            Kind::Encoded { form: Encoding::Text(inner), .. } => self.way_out(*inner).is_some(),
            Kind::Fallible(inner) | Kind::Encoded { wire: inner, .. } => {
                return self.way_out(*inner);
            }
            // One label is a tag or a constant, which states nothing of the input.
            Kind::Labels(labels) if labels.all.len() == 1 => false,
            Kind::Labels(labels) if !labels.has_catch_all() => return Some(WayOut::NoneOfThese),
            Kind::List(list) => list.length.min > 0,
            Kind::Object(object) => {
                object.assessed.is_none() && object.required + object.length.min > 0
            }
            kind => !matches!(kind, Kind::Never),
        };
        is_needed.then_some(WayOut::Null)
    }

    /// The way out that is shown beside a field of `object`.
    pub(crate) fn way_out_of_field(&self, object: &Object, field: &Field) -> Option<WayOut> {
        let node = match self.kind(field.node) {
            Kind::Nullable(inner) if field.absent_if_null => *inner,
            _ => field.node,
        };
        let needs_null = field.required && !field.composed && field.notes.missing.is_none();
        self.shown_way_out(node)
            .filter(|way| object.assessed.is_none() && (needs_null || *way != WayOut::Null))
    }

    /// The same for an item of a list or a value of a map. What is not stated is left out there, or
    /// voids the whole tuple, but what is stated may fit none of the choices.
    pub(crate) fn way_out_of_item(&self, id: NodeId) -> Option<WayOut> {
        let is_choice = matches!(self.kind(self.core(id)), Kind::Union(union) if union.tag.is_some())
            || self.alternatives(id).len() > 1 && self.has_labels(id);
        self.shown_way_out(id).filter(|way| is_choice || *way != WayOut::Null)
    }

    /// The same for the whole answer. Fields have their own, and in free text `null` is a word.
    pub(crate) fn way_out_of_answer(&self) -> Option<WayOut> {
        let is_text = |id| matches!(self.kind(id), Kind::Text(_));
        let is_exempt = matches!(self.kind(self.core(self.root)), Kind::Object(_))
            || self.alternatives(self.root).into_iter().any(is_text);
        self.shown_way_out(self.root).filter(|_| !is_exempt)
    }

    /// Each way out that is shown, once for each type that has it.
    pub(crate) fn ways_out(&self) -> impl Iterator<Item = WayOut> {
        let within = move |id| {
            self.steps(id).into_iter().filter_map(move |(step, child)| match step {
                Step::Field(field) => self.way_out_of_field(self.object(id)?, field),
                Step::Within => None,
                Step::Position(_) | Step::Items | Step::Values => self.way_out_of_item(child),
            })
        };
        self.way_out_of_answer().into_iter().chain(self.reachable().into_iter().flat_map(within))
    }

    pub(crate) fn has_labels(&self, id: NodeId) -> bool {
        self.alternatives(id).into_iter().any(|id| matches!(self.kind(id), Kind::Labels(_)))
    }

    fn shown_way_out(&self, id: NodeId) -> Option<WayOut> {
        self.way_out(id).filter(|_| self.unstated_list.is_none())
    }
}
