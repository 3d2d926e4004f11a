//! What the root of a shape tells about where its answer can be in a reply.

use crate::read::fast::Plan;
use crate::read::layout::LooksFor;
use crate::schema::shape::{Kind, NodeId, Object, Shape, Types};

#[derive(Clone, Debug)]
pub(crate) struct Target {
    pub looks_for: LooksFor,
    pub types: Types,
    /// Any text would do, so prose can be the answer itself.
    pub free_text: bool,
    /// Some label, number or boolean would do, and can be stated in a sentence.
    pub sentences: bool,
    /// The objects that the answer can be, with those inside an assessed one.
    pub(super) objects: Vec<NodeId>,
    /// The item of the list that the answer can be, and the objects that the item can be.
    pub item: Option<NodeId>,
    pub(super) item_objects: Vec<NodeId>,
    pub has_quotes: bool,
    pub(super) plan: Plan,
    pub(super) has_fallibles: bool,
    plain_objects: bool,
}

impl Target {
    pub(crate) fn of(shape: &Shape) -> Self {
        let leaves = shape.alternatives(shape.root);
        let has = |wanted: fn(&Kind) -> bool| leaves.iter().any(|leaf| wanted(shape.kind(*leaf)));
        let objects_at =
            |id| shape.alternatives(id).into_iter().filter(|leaf| shape.object(*leaf).is_some());
        let mut objects: Vec<NodeId> = objects_at(shape.root).collect();
        let plain_objects = !objects.is_empty()
            && objects.iter().all(|id| {
                shape.object(*id).is_some_and(|object| {
                    !object.fields.is_empty() && object.rest.values().is_none()
                })
            });
        objects.extend(
            objects
                .clone()
                .iter()
                .filter_map(|id| shape.object(*id)?.assessed)
                .flat_map(objects_at),
        );
        let item = leaves.iter().find_map(|leaf| match shape.kind(*leaf) {
            Kind::List(list) => Some(list.at(0)),
            _ => None,
        });
        let (types, free_text) =
            (shape.types(shape.root), has(|kind| matches!(kind, Kind::Text(_))));
        Self {
            looks_for: match item {
                Some(_) => LooksFor::BracketsAndTuples,
                None if free_text && !types.meets(Types::CONTAINER) => LooksFor::Nothing,
                None => LooksFor::Brackets,
            },
            types,
            free_text,
            sentences: !free_text
                && has(|kind| {
                    matches!(kind, Kind::Labels(_) | Kind::Number(_) | Kind::Bool | Kind::Null)
                }),
            objects,
            item_objects: item.into_iter().flat_map(objects_at).collect(),
            item,
            has_quotes: shape
                .nodes
                .iter()
                .any(|node| matches!(&node.kind, Kind::Text(text) if text.quote)),
            has_fallibles: shape.nodes.iter().any(|node| matches!(node.kind, Kind::Fallible(_))),
            plain_objects,
            plan: Plan::of(shape),
        }
    }

    /// Whether an object, or else a list, that fits, with no undeclared key, can be nothing but an answer.
    pub(super) fn is_plain(&self, is_object: bool) -> bool {
        if is_object { self.plain_objects } else { self.item.is_some() }
    }

    /// Whether objects at the top of the reply are the items of the answer.
    pub(crate) fn takes_runs(&self) -> bool {
        !self.item_objects.is_empty() && !self.types.meets(Types::OBJECT)
    }
}

pub(super) fn resolved<'a>(shape: &'a Shape, ids: &[NodeId]) -> Vec<&'a Object> {
    ids.iter().filter_map(|id| shape.object(*id)).collect()
}
