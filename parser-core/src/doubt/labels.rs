//! Which labels the schema offers at each place of an answer.

use std::collections::HashMap;
use std::rc::Rc;

use crate::schema::shape::{Kind, NodeId, Shape};

/// Follows the shape down an answer. A place has several nodes where a union leads to it.
pub(super) struct Labels<'a> {
    shape: Option<&'a Shape>,
    /// So that a long list sorts its labels once.
    known: HashMap<Vec<NodeId>, Rc<[&'a str]>>,
}

impl<'a> Labels<'a> {
    pub(super) fn new(shape: Option<&'a Shape>) -> Self {
        Self { shape, known: HashMap::new() }
    }

    pub(super) fn root(&self) -> Vec<NodeId> {
        Vec::from_iter(self.shape.map(|shape| shape.root))
    }

    pub(super) fn member(&self, nodes: &[NodeId], key: &str) -> Vec<NodeId> {
        self.inside(nodes, |kind| match kind {
            Kind::Object(object) => object.field(key).map(|it| it.node).or(object.rest.values()),
            _ => None,
        })
    }

    pub(super) fn item(&self, nodes: &[NodeId], index: usize) -> Vec<NodeId> {
        self.inside(nodes, |kind| match kind {
            Kind::List(list) => Some(list.at(index)),
            _ => None,
        })
    }

    /// The sorted labels of a place, if `text` is one of them.
    pub(super) fn around(&mut self, nodes: &[NodeId], text: &str) -> Option<Rc<[&'a str]>> {
        if !self.known.contains_key(nodes) {
            let labels = self.kinds(nodes).flat_map(|kind| match kind {
                Kind::Labels(labels) => &labels.all[..],
                _ => &[],
            });
            let names = super::sorted(labels.filter_map(|it| it.value.as_str()).collect());
            self.known.insert(nodes.to_vec(), names.into());
        }
        self.known.get(nodes).filter(|names| names.binary_search(&text).is_ok()).cloned()
    }

    fn inside(&self, nodes: &[NodeId], step: impl Fn(&Kind) -> Option<NodeId>) -> Vec<NodeId> {
        super::sorted(self.kinds(nodes).filter_map(step).collect())
    }

    fn kinds(&self, nodes: &[NodeId]) -> impl Iterator<Item = &'a Kind> {
        self.shape.into_iter().flat_map(move |shape| {
            nodes.iter().flat_map(|node| shape.alternatives(*node)).map(|node| shape.kind(node))
        })
    }
}
