//! Changes to the fields of an object.

use std::collections::HashMap;

use super::{ChangeKind, Differ};
use crate::schema::shape::{Field, NodeId, Object, Place, Rest, Step};

impl Differ<'_> {
    pub(super) fn objects(&mut self, old: &Object, new: &Object, place: &Place) {
        let indexed = new.fields.iter().enumerate();
        let mut added: HashMap<_, _> = indexed.map(|(index, field)| (&field.name, index)).collect();
        let kept: Vec<_> = old.fields.iter().map(|field| added.remove(&field.name)).collect();
        let mut order = Vec::new();
        for (position, (before, kept)) in old.fields.iter().zip(kept).enumerate() {
            let place = place.key(&before.name);
            let renamed = || {
                let is_new = |field: &&Field| added.contains_key(&field.name);
                let aliased = new.fields.iter().find(|it| it.aliases.contains(&before.name));
                let in_its_place = new.fields.get(position).filter(|it| self.is_alike(before, it));
                added.get(&aliased.filter(is_new).or(in_its_place)?.name).copied()
            };
            match kept.or_else(renamed) {
                Some(index) => {
                    order.push(index);
                    added.remove(&new.fields[index].name);
                    self.fields(before, &new.fields[index], place);
                }
                None => self.note(ChangeKind::FieldRemoved, &place, "the field is gone"),
            }
        }
        for field in new.fields.iter().filter(|field| added.contains_key(&field.name)) {
            let (kind, message) = match old.rest {
                _ if field.required => (ChangeKind::RequiredFieldAdded, "a new required field"),
                Rest::Values(values) if values != NodeId::ANY => {
                    (ChangeKind::ReadingChanged, "a key of the map is now a field")
                }
                _ => (ChangeKind::OptionalFieldAdded, "a new optional field"),
            };
            self.note(kind, &place.key(&field.name), message);
        }
        if !order.is_sorted() {
            self.note(ChangeKind::OrderChanged, place, "the fields are in another order");
        }
        self.undeclared_keys(old, new, place);
        self.lengths(old.length, new.length, "key", place);
        match (old.assessed, new.assessed) {
            // The field itself is always nullable, and hides whether an answer may be.
            (Some(old), Some(new)) => self.nullability(old, new, &place.key("value")),
            (None, None) => {}
            _ => {
                self.note(ChangeKind::ReadingChanged, place, "whether it is assessed is different")
            }
        }
    }

    fn is_alike(&self, old: &Field, new: &Field) -> bool {
        old.required == new.required
            && self.old.shape.describe(old.node) == self.new.shape.describe(new.node)
    }

    fn fields(&mut self, old: &Field, new: &Field, place: Place) {
        if old.name == new.name {
            self.aliases(&old.aliases, &new.aliases, &place);
        } else {
            self.note(ChangeKind::FieldRenamed, &place, format!("it is now named {:?}", new.name));
        }
        match (old.required, new.required) {
            (false, true) => self.note(ChangeKind::NowRequired, &place, "it must now be given"),
            (true, false) => self.note(ChangeKind::NowOptional, &place, "it may now be left out"),
            (false, false) if old.null_if_absent != new.null_if_absent => {
                let message = "whether it is null when left out is different";
                self.note(ChangeKind::ReadingChanged, &place, message);
            }
            _ => {}
        }
        if old.combine != new.combine {
            let message = "how the parts of a document combine it is different";
            self.note(ChangeKind::ReadingChanged, &place, message);
        }
        self.descend_with((&old.notes, old.node), (&new.notes, new.node), place);
    }

    fn undeclared_keys(&mut self, old: &Object, new: &Object, place: &Place) {
        let values = |object: &Object| object.rest.values().unwrap_or(NodeId::ANY);
        match (old.rest == Rest::Closed, new.rest == Rest::Closed) {
            (true, true) => {}
            (false, true) => {
                self.note(ChangeKind::ConstraintAdded, place, "other keys are refused")
            }
            (true, false) => {
                self.note(ChangeKind::ConstraintRemoved, place, "other keys are allowed");
            }
            (false, false) => {
                if old.integer_keys != new.integer_keys {
                    self.note(ChangeKind::TypeChanged, place, "its keys are of another type");
                }
                self.descend(values(old), values(new), place.then(Step::Values));
            }
        }
    }
}
