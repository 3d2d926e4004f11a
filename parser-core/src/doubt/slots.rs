//! What the schema says of each position in an answer: its labels, its description, and whether
//! the model composes it.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::rc::Rc;

use serde_json::Value;

use super::sorted;
use super::words::Source;
use crate::base::digits::Digits;
use crate::schema::shape::{Field, Kind, NodeId, Notes, Shape};

/// One position. All the items of a list share one, so a long list looks at its schema once.
#[derive(Default)]
pub(super) struct Slot<'a> {
    /// There are several where a union leads here.
    kinds: Vec<&'a Kind>,
    /// Sorted.
    labels: Vec<&'a str>,
    fields: HashMap<&'a str, Vec<&'a Field>>,
    /// The schemas of the members that no field declares.
    rest: Vec<NodeId>,
    notes: Vec<&'a Notes>,
    described: OnceCell<Source>,
    pub is_composed: bool,
}

/// Follows the shape down an answer.
pub(super) struct Slots<'a> {
    shape: Option<&'a Shape>,
    /// By the address of the slot around it, which this map or the caller keeps alive.
    known: HashMap<(*const Slot<'a>, Step<'a>), Rc<Slot<'a>>>,
}

#[derive(PartialEq, Eq, Hash)]
enum Step<'a> {
    Field(&'a str),
    OtherMember,
    Item(Vec<NodeId>),
}

impl<'a> Slots<'a> {
    pub(super) fn new(shape: Option<&'a Shape>) -> Self {
        Self { shape, known: HashMap::new() }
    }

    pub(super) fn root(&self) -> Slot<'a> {
        Slot::new(self.shape, Vec::from_iter(self.shape.map(|it| it.root)), Vec::new(), false)
    }

    pub(super) fn member(&mut self, outer: &Slot<'a>, key: &str) -> Rc<Slot<'a>> {
        let (step, fields) = match outer.fields.get_key_value(key) {
            Some((name, fields)) => (Step::Field(name), &fields[..]),
            None => (Step::OtherMember, &[][..]),
        };
        let slot = self.known.entry((outer, step)).or_insert_with(|| {
            let nodes = fields.iter().map(|it| it.node).chain(outer.rest.iter().copied());
            let notes = fields.iter().map(|field| &field.notes).collect();
            let is_assessed = |it: &&Kind| matches!(it, Kind::Object(it) if it.assessed.is_some());
            let is_composed = outer.is_composed
                || fields.iter().any(|field| field.composed)
                || key == "reason" && outer.kinds.iter().any(is_assessed);
            Rc::new(Slot::new(self.shape, nodes.collect(), notes, is_composed))
        });
        Rc::clone(slot)
    }

    /// An item is described by what is said of its list, too.
    pub(super) fn item(&mut self, outer: &Slot<'a>, index: usize) -> Rc<Slot<'a>> {
        let nodes = Vec::from_iter(outer.kinds.iter().filter_map(|kind| match kind {
            Kind::List(list) => Some(list.at(index)),
            _ => None,
        }));
        let slot = self.known.entry((outer, Step::Item(nodes.clone()))).or_insert_with(|| {
            Rc::new(Slot::new(self.shape, nodes, outer.notes.clone(), outer.is_composed))
        });
        Rc::clone(slot)
    }
}

impl<'a> Slot<'a> {
    fn new(
        shape: Option<&'a Shape>,
        nodes: Vec<NodeId>,
        notes: Vec<&'a Notes>,
        is_composed: bool,
    ) -> Self {
        let mut slot = Self { notes, is_composed, ..Self::default() };
        let Some(shape) = shape else { return slot };
        let nodes = sorted(nodes);
        let forms = sorted(nodes.iter().flat_map(|node| shape.alternatives(*node)).collect());
        slot.notes.extend(nodes.iter().chain(&forms).map(|node| &shape[*node].notes));
        for kind in forms.into_iter().map(|node| shape.kind(node)) {
            slot.kinds.push(kind);
            match kind {
                Kind::Labels(labels) => {
                    slot.labels.extend(labels.all.iter().filter_map(|it| it.value.as_str()));
                }
                Kind::Object(object) => {
                    slot.rest.extend(object.rest.values());
                    for field in &object.fields {
                        slot.fields.entry(&field.name).or_default().push(field);
                    }
                }
                _ => {}
            }
        }
        Self { labels: sorted(slot.labels), rest: sorted(slot.rest), ..slot }
    }

    /// The sorted labels, if `text` is one of them.
    pub(super) fn labels_around(&self, text: &str) -> Option<&[&'a str]> {
        self.labels.binary_search(&text).is_ok().then_some(&self.labels)
    }

    /// Whether both are the same decimal, which is text in clean JSON: `2.5` and `2.50`.
    pub(super) fn has_same_decimal(&self, one: &Value, other: &Value) -> bool {
        let digits = |it: &Value| it.as_str().and_then(Digits::parse);
        self.kinds.iter().any(|kind| matches!(kind, Kind::Number(it) if it.is_decimal()))
            && digits(one).zip(digits(other)).is_some_and(|(a, b)| a.compare(&b).is_eq())
    }

    /// The words that the model was told about this field.
    pub(super) fn description(&self) -> &Source {
        self.described.get_or_init(|| {
            let texts = self.notes.iter().flat_map(|notes| [&notes.description, &notes.missing]);
            Source::new(&sorted(texts.flatten().map(String::as_str).collect()).join("\n"))
        })
    }
}
