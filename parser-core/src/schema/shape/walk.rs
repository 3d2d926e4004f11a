//! Goes over a shape rather than a value: each node once, however often it is used.

use std::collections::{HashMap, HashSet};
use std::fmt;

use super::{Field, Kind, NodeId, Shape};
use crate::Path;

/// The most characters of a place. A longer one keeps its end.
const LONGEST: usize = 400;

/// A place in a shape, such as `items[].qty`: `[]` is every item, and `*` every value of a map.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, serde::Serialize)]
pub(crate) struct Place(String);

/// The way from a node to one directly inside it.
#[derive(Clone, Copy)]
pub(crate) enum Step<'a> {
    /// Into a branch or through a wrapper, which stays at one place.
    Within,
    Field(&'a Field),
    Position(usize),
    Items,
    Values,
}

impl Place {
    pub(crate) fn then(&self, step: Step<'_>) -> Self {
        match step {
            Step::Within => self.clone(),
            Step::Field(field) => self.key(&field.name),
            Step::Position(index) => self.join(&format!("[{index}]")),
            Step::Items => self.join("[]"),
            Step::Values => self.join("*"),
        }
    }

    pub(crate) fn key(&self, name: &str) -> Self {
        self.join(&Path::root().key(name).to_string())
    }

    fn join(&self, next: &str) -> Self {
        let dot = if self.0.is_empty() || next.starts_with('[') { "" } else { "." };
        let whole = format!("{}{dot}{next}", self.0);
        match whole.char_indices().nth_back(LONGEST) {
            Some((cut, _)) => Self(format!("…{}", &whole[cut..])),
            None => Self(whole),
        }
    }

    /// What starts a message about this place: nothing at the root.
    pub(crate) fn prefix(&self) -> String {
        if self.0.is_empty() { String::new() } else { format!("{}: ", self.0) }
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

impl Shape {
    /// The nodes directly inside `id`, each with the way to it.
    pub(crate) fn steps(&self, id: NodeId) -> Vec<(Step<'_>, NodeId)> {
        let inside = self.children(id).into_iter().enumerate();
        let step = |index: usize| match self.kind(id) {
            Kind::List(list) if index < list.prefix.len() => Step::Position(index),
            Kind::List(_) => Step::Items,
            Kind::Object(object) => object.fields.get(index).map_or(Step::Values, Step::Field),
            _ => Step::Within,
        };
        inside.map(|(index, child)| (step(index), child)).collect()
    }

    /// Every node that the root leads to, in the order shown, with the first place where it stands.
    pub(crate) fn places(&self) -> Vec<(NodeId, Place)> {
        let (mut found, mut seen) = (Vec::new(), HashSet::new());
        let mut todo = vec![(self.root, Place::default())];
        while let Some((id, place)) = todo.pop() {
            if seen.insert(id) {
                let steps = self.steps(id).into_iter().rev();
                todo.extend(steps.map(|(step, child)| (child, place.then(step))));
                found.push((id, place));
            }
        }
        found
    }

    /// A step of each cycle that has only steps to `follow`: the place it leads to, and the node there.
    pub(crate) fn cycles(&self, follow: impl Fn(Step<'_>) -> bool) -> Vec<(Place, NodeId)> {
        let places = self.places();
        let place_of: HashMap<NodeId, &Place> = places.iter().map(|(id, at)| (*id, at)).collect();
        let (mut found, mut seen, mut open) = (Vec::new(), HashSet::new(), HashSet::new());
        let mut todo: Vec<_> = places.iter().rev().map(|(id, _)| (*id, false)).collect();
        while let Some((id, is_leaving)) = todo.pop() {
            if is_leaving {
                open.remove(&id);
            } else if seen.insert(id) {
                open.insert(id);
                todo.push((id, true));
                for (step, child) in self.steps(id).into_iter().rev() {
                    match (follow(step), open.contains(&child)) {
                        (true, true) => found.push((place_of[&id].then(step), child)),
                        (true, false) => todo.push((child, false)),
                        (false, _) => {}
                    }
                }
            }
        }
        found
    }

    /// `id`, then what each option or wrapper around its value holds.
    pub(crate) fn layers(&self, id: NodeId) -> impl Iterator<Item = NodeId> + '_ {
        std::iter::successors(Some(id), |id| match self.kind(*id) {
            Kind::Nullable(inner) | Kind::Fallible(inner) | Kind::Encoded { wire: inner, .. } => {
                Some(*inner)
            }
            _ => None,
        })
    }

    /// The innermost of the [layers](Self::layers).
    pub(crate) fn core(&self, id: NodeId) -> NodeId {
        self.layers(id).last().unwrap_or(id)
    }
}
