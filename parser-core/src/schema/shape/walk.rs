//! Goes over a shape rather than a value: each node once, however often it is used.

use std::collections::HashSet;
use std::fmt;

use super::{Field, Kind, NodeId, Rest, Shape, Union};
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

    /// Every node that the root leads to, in the order shown.
    pub(crate) fn reachable(&self) -> Vec<NodeId> {
        let (mut found, mut seen, mut todo) =
            (Vec::new(), vec![false; self.nodes.len()], vec![self.root]);
        while let Some(id) = todo.pop() {
            if !std::mem::replace(&mut seen[id.index()], true) {
                todo.extend(self.children(id).into_iter().rev());
                found.push(id);
            }
        }
        found
    }

    /// The same, each with the first place where it stands.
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

    /// A node of each cycle.
    pub(crate) fn cycles(&self) -> Vec<NodeId> {
        let (mut found, mut seen, mut open) = (Vec::new(), HashSet::new(), HashSet::new());
        let mut todo = vec![(self.root, false)];
        while let Some((id, is_leaving)) = todo.pop() {
            if is_leaving {
                open.remove(&id);
            } else if seen.insert(id) {
                open.insert(id);
                todo.push((id, true));
                for child in self.children(id).into_iter().rev() {
                    if open.contains(&child) {
                        found.push(child)
                    } else {
                        todo.push((child, false))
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

    /// Adds a copy of each node of `other`, whose keys must be among these. Gives their new ids.
    pub(crate) fn append(&mut self, other: &Self) -> impl Fn(NodeId) -> NodeId + use<> {
        let offset = self.nodes.len() as u32;
        let moved = move |id: NodeId| if id > NodeId::NULL { NodeId(id.0 + offset) } else { id };
        for mut node in other.nodes.iter().cloned() {
            node.kind.children_mut().into_iter().for_each(|id| *id = moved(*id));
            match &mut node.kind {
                Kind::Object(object) => object.assessed = object.assessed.map(moved),
                Kind::Union(Union { tag: Some(tag), .. }) => {
                    tag.branches.iter_mut().for_each(|id| *id = moved(*id))
                }
                _ => {}
            }
            self.nodes.push(node);
        }
        moved
    }

    /// What can stand at `id`, seen through every union, option and wrapper.
    pub(crate) fn alternatives(&self, id: NodeId) -> Vec<NodeId> {
        let (mut found, mut seen, mut todo) = (Vec::new(), HashSet::new(), vec![id]);
        while let Some(id) = todo.pop() {
            match self.kind(id) {
                _ if !seen.insert(id) => {}
                Kind::Nullable(inner) => todo.extend([NodeId::NULL, *inner]),
                Kind::Fallible(inner) | Kind::Encoded { wire: inner, .. } => todo.push(*inner),
                Kind::Union(union) => todo.extend(union.branches.iter().rev()),
                _ => found.push(id),
            }
        }
        found
    }

    /// The nodes directly inside `id`.
    pub(crate) fn children(&self, id: NodeId) -> Vec<NodeId> {
        match self.kind(id) {
            Kind::Nullable(inner) | Kind::Fallible(inner) | Kind::Encoded { wire: inner, .. } => {
                vec![*inner]
            }
            Kind::Union(union) => union.branches.clone(),
            Kind::List(list) => list.prefix.iter().copied().chain([list.item]).collect(),
            Kind::Object(object) => {
                object.fields.iter().map(|field| field.node).chain(object.rest.values()).collect()
            }
            _ => Vec::new(),
        }
    }
}

impl Kind {
    /// The same nodes as [`Shape::children`] gives.
    pub(crate) fn children_mut(&mut self) -> Vec<&mut NodeId> {
        match self {
            Self::Nullable(inner) | Self::Fallible(inner) | Self::Encoded { wire: inner, .. } => {
                vec![inner]
            }
            Self::Union(union) => union.branches.iter_mut().collect(),
            Self::List(list) => list.prefix.iter_mut().chain([&mut list.item]).collect(),
            Self::Object(object) => {
                let rest =
                    if let Rest::Values(node) = &mut object.rest { Some(node) } else { None };
                object.fields.iter_mut().map(|field| &mut field.node).chain(rest).collect()
            }
            _ => Vec::new(),
        }
    }
}
