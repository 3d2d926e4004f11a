//! Pairs the branches of two unions. What is not a union counts as one with a single branch.

use std::collections::{HashMap, VecDeque};

use super::{ChangeKind, Differ};
use crate::schema::shape::{Kind, NodeId, Place, Rest, Shape, Types};

/// What two branches have in common if one became the other.
type Likeness = fn(&Shape, NodeId) -> Option<String>;

impl Differ<'_> {
    pub(super) fn unions(&mut self, old: NodeId, new: NodeId, place: &Place) {
        let (before, after) = (self.old.shape, self.new.shape);
        let (olds, news) = (branches(before, old), branches(after, new));
        let partners = self.paired(&olds, &news);
        if partners.iter().all(Option::is_none) {
            return self.type_changed(old, new, place);
        }
        let mut is_added = vec![true; news.len()];
        for (old, partner) in olds.iter().zip(&partners) {
            if let Some(index) = partner {
                is_added[*index] = false;
                self.descend(*old, news[*index], place.clone());
            } else {
                let message = format!("it can no longer be {}", shown(before, *old));
                self.note(ChangeKind::VariantRemoved, place, message);
            }
        }
        for (new, _) in news.iter().zip(is_added).filter(|(_, is_added)| *is_added) {
            let message = format!("it can now be {}", shown(after, *new));
            self.note(ChangeKind::VariantAdded, place, message);
        }
        if !partners.iter().flatten().is_sorted() {
            let kind = if first_fit_wins(after, &news) {
                ChangeKind::ReadingChanged
            } else {
                ChangeKind::OrderChanged
            };
            self.note(kind, place, "the branches are in another order");
        }
        self.constraints_around_branches(old, new, place);
    }

    /// For each old branch, the index of the new one that it became.
    fn paired(&self, olds: &[NodeId], news: &[NodeId]) -> Vec<Option<usize>> {
        let (mut partners, mut is_taken) = (vec![None; olds.len()], vec![false; news.len()]);
        let surest_first: [Likeness; 4] = [tag, outline, name, untagged_kind];
        for likeness in surest_first {
            let mut free: HashMap<String, VecDeque<usize>> = HashMap::new();
            for (index, new) in news.iter().enumerate().filter(|(index, _)| !is_taken[*index]) {
                if let Some(key) = likeness(self.new.shape, *new) {
                    free.entry(key).or_default().push_back(index);
                }
            }
            for (old, partner) in olds.iter().zip(&mut partners).filter(|(_, it)| it.is_none()) {
                let key = likeness(self.old.shape, *old);
                *partner = key.and_then(|key| free.get_mut(&key)?.pop_front());
                partner.iter().for_each(|index| is_taken[*index] = true);
            }
        }
        partners
    }
}

fn branches(shape: &Shape, id: NodeId) -> Vec<NodeId> {
    match shape.kind(shape.core(id)) {
        Kind::Union(union) => union.branches.clone(),
        _ => vec![shape.core(id)],
    }
}

/// The first field that has a single label, with that label.
fn tag(shape: &Shape, id: NodeId) -> Option<String> {
    shape.object(shape.core(id))?.fields.iter().find_map(|field| match shape.kind(field.node) {
        Kind::Labels(labels) if labels.all.len() == 1 => {
            Some(format!("{:?}: {}", field.name, labels.all[0].value))
        }
        _ => None,
    })
}

fn outline(shape: &Shape, id: NodeId) -> Option<String> {
    tag(shape, id).is_none().then(|| shape.describe(id))
}

fn name(shape: &Shape, id: NodeId) -> Option<String> {
    shape[shape.core(id)].name.clone()
}

fn untagged_kind(shape: &Shape, id: NodeId) -> Option<String> {
    let kind = std::mem::discriminant(shape.kind(shape.core(id)));
    (tag(shape, id).is_none() && !is_keyed(shape, id)).then(|| format!("{kind:?}"))
}

/// Whether the branch is `{"Name": content}`, in which the key is the tag.
fn is_keyed(shape: &Shape, id: NodeId) -> bool {
    shape.object(id).is_some_and(|object| {
        object.rest == Rest::Closed && matches!(&object.fields[..], [only] if only.required)
    })
}

fn shown(shape: &Shape, id: NodeId) -> String {
    tag(shape, id).map_or_else(|| shape.describe(id), |tag| format!("an object with {tag}"))
}

/// Whether one value could fit two branches, so that their order decides.
fn first_fit_wins(shape: &Shape, branches: &[NodeId]) -> bool {
    let (tagged, untagged): (Vec<NodeId>, Vec<NodeId>) =
        branches.iter().partition(|id| tag(shape, **id).is_some() || is_keyed(shape, **id));
    let mut taken = if tagged.is_empty() { Types::NONE } else { Types::OBJECT };
    untagged.into_iter().map(|id| shape.types(id)).any(|types| {
        let overlaps = taken.meets(types);
        taken = taken | types;
        overlaps
    })
}
