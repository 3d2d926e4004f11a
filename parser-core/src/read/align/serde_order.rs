//! Foresees serde's choice in an untagged enum.
//!
//! serde takes the first variant that deserializes, and knows nothing of ranges, patterns or
//! dropped keys. It cannot be steered, so where it could pick another variant than the one that
//! fits, the value is refused. In doubt, a variant is held to take the value.

use std::collections::HashMap;

use crate::base::digits::Digits;
use crate::read::align::cells::{CellKind, View};
use crate::schema::shape::{Encoding, Kind, Length, Node, NodeId, Object, Repr, Rest, Tag};

/// serde reads a value afresh for each variant, so nested untagged enums take exponential time.
pub(super) const MOST_READINGS: usize = 1000;

/// What serde makes of the variants before the one that fits.
pub(super) enum Foreseen {
    Passed,
    Taken,
    TooSlow,
}

/// Whether serde could read the value at `cell` as one of `branches`.
pub(super) fn foresee(view: View<'_>, branches: &[NodeId], cell: usize) -> Foreseen {
    let mut serde = Serde { view, steps: 0, known: HashMap::new() };
    if branches.iter().any(|branch| serde.takes(*branch, cell)) {
        Foreseen::Taken
    } else if serde.steps / MOST_READINGS > view.aligned.cells[cell].size() + branches.len() {
        Foreseen::TooSlow
    } else {
        Foreseen::Passed
    }
}

/// The keys of the object at `cell` that one of `branches` could drop, if others of them are
/// aliases of the fields that it misses. Only a type that derives `Structured` tells its aliases.
pub(super) fn lost_by_an_alias(view: View<'_>, branches: &[NodeId], cell: usize) -> Vec<String> {
    let (cells, mut lost) = (&view.aligned.cells, Vec::new());
    let objects = branches.iter().filter_map(|branch| view.shape.object(*branch));
    let is_open = |object: &&Object| object.rest == Rest::Unstated;
    for object in objects.filter(is_open).filter(|_| cells[cell].tag == CellKind::Object) {
        let (mut missed, mut others) = (object.required, Vec::new());
        for key in view.aligned.keys(cell).filter(|key| cells[*key].tag == CellKind::Key) {
            match object.field(&view.text(key)) {
                Some(field) => missed = missed.saturating_sub(field.required.into()),
                None => others.push(view.text(key).into_owned()),
            }
        }
        if (1..others.len()).contains(&missed) {
            lost.append(&mut others);
        }
    }
    lost
}

struct Serde<'a> {
    view: View<'a>,
    /// The values that serde would have looked at.
    steps: usize,
    /// Whether a union takes a container, and in how many steps, which keeps the foresight linear.
    known: HashMap<(NodeId, usize), (bool, usize)>,
}

impl Serde<'_> {
    fn any_takes(&mut self, id: NodeId, branches: &[NodeId], cell: usize) -> bool {
        if let Some((takes, steps)) = self.known.get(&(id, cell)) {
            self.steps = self.steps.saturating_add(*steps);
            return *takes;
        }
        let before = self.steps;
        let takes = branches.iter().any(|branch| self.takes(*branch, cell));
        if self.view.aligned.cells[cell].size() > 1 {
            self.known.insert((id, cell), (takes, self.steps - before));
        }
        takes
    }

    /// Under a tag, serde reads only the variant that it names.
    fn named_by<'t>(&self, tag: &'t Tag, cell: usize) -> Option<&'t NodeId> {
        let view = self.view;
        (view.aligned.cells[cell].tag == CellKind::Object).then_some(())?;
        let key = view.aligned.keys(cell).find(|key| view.text(*key) == tag.key)?;
        tag.branches.get(tag.labels.names.exact(view.text(key + 1).as_bytes())?.index()?)
    }

    fn takes(&mut self, id: NodeId, cell: usize) -> bool {
        self.steps = self.steps.saturating_add(1);
        let (view, node) = (self.view, &self.view.shape[id]);
        let (tag, count) = (view.aligned.cells[cell].tag, view.aligned.cells[cell].count());
        let is_text = matches!(tag, CellKind::Slice | CellKind::Owned);
        match &node.kind {
            Kind::Any => true,
            Kind::Encoded { form, wire } => self.takes_decoded(*form, *wire, cell),
            Kind::Never => false,
            Kind::Null => tag == CellKind::Null,
            Kind::Bool => tag == CellKind::Bool,
            Kind::Fallible(_) => matches!(tag, CellKind::Context | CellKind::Failure),
            Kind::Nullable(inner) => tag == CellKind::Null || self.takes(*inner, cell),
            Kind::Union(union) => {
                let named = union.tag.as_ref().and_then(|tag| self.named_by(tag, cell));
                self.any_takes(id, named.map_or(&union.branches, std::slice::from_ref), cell)
            }
            Kind::Number(number) => match (number.repr, tag) {
                (Repr::Integer { min, max }, CellKind::Unsigned | CellKind::Signed) => view
                    .text(cell)
                    .parse::<i128>()
                    .is_ok_and(|value| value >= min && (value < 0 || value.unsigned_abs() <= max)),
                (Repr::Integer { .. }, CellKind::Float) => false,
                (Repr::Decimal, _) if is_text => {
                    !view.text(cell).contains(',') && Digits::parse(&view.text(cell)).is_some()
                }
                _ => {
                    matches!(
                        tag,
                        CellKind::Unsigned
                            | CellKind::Signed
                            | CellKind::Float
                            | CellKind::Wide
                            | CellKind::Json
                    )
                }
            },
            Kind::Text(text) if text.quote => tag == CellKind::Context,
            Kind::Text(text) => {
                // A format that no attribute declared comes from a type that parses it, such as a date.
                let parsed = || {
                    node.checks
                        .iter()
                        .filter(|check| !node.declared && check.keywords.contains_key("format"))
                };
                is_text
                    && fixed_length_allows(node, text.length, view.text(cell).chars().count())
                    && parsed().all(|check| check.passes(&view.json(cell)))
            }
            Kind::Labels(labels) if is_text => {
                labels.names.exact(view.text(cell).as_bytes()).is_some() || labels.other.is_some()
            }
            // A unit variant is also read from `{"Name": null}`.
            Kind::Labels(labels) if tag == CellKind::Object => {
                count == 1
                    && view.aligned.cells[cell + 2].tag == CellKind::Null
                    && labels.names.exact(view.text(cell + 1).as_bytes()).is_some()
            }
            Kind::Labels(labels) => {
                view.aligned.cells[cell].size() == 1 && labels.position(&view.json(cell)).is_some()
            }
            Kind::List(list) => {
                tag == CellKind::List
                    && fixed_length_allows(node, list.length, count)
                    && view
                        .aligned
                        .inside(cell)
                        .enumerate()
                        .all(|(index, item)| self.takes(list.at(index), item))
            }
            Kind::Object(object) if tag == CellKind::List => {
                self.takes_positions(object, cell, count)
            }
            Kind::Object(object) => {
                matches!(tag, CellKind::Object | CellKind::Context)
                    && self.takes_members(object, cell)
            }
        }
    }

    /// serde sees the map or the tuple, and not the stand-in `wire`.
    fn takes_decoded(&mut self, form: Encoding, wire: NodeId, cell: usize) -> bool {
        let (aligned, shape) = (self.view.aligned, self.view.shape);
        let (tag, inner) = (aligned.cells[cell].tag, shape.children(wire));
        match form {
            Encoding::Pairs(_) => {
                let values = shape.children(inner[0])[1];
                matches!(tag, CellKind::Object | CellKind::Context)
                    && aligned.keys(cell).all(|key| self.takes(values, key + 1))
            }
            Encoding::Positions => {
                tag == CellKind::List
                    && aligned.cells[cell].count() == inner.len()
                    && aligned.inside(cell).zip(inner).all(|(item, node)| self.takes(node, item))
            }
            Encoding::Text(value) => self.takes(value, cell),
            Encoding::Wrapped => self.takes(inner[0], cell),
        }
    }

    /// A derived struct also reads a list of its fields' values.
    fn takes_positions(&mut self, object: &Object, cell: usize, count: usize) -> bool {
        let view = self.view;
        let is_defaulted = |field: &crate::schema::shape::Field| {
            field.absent_if_null
                || (!field.required && !matches!(view.shape.kind(field.node), Kind::Nullable(_)))
        };
        object.fields.get(count..).is_some_and(|rest| rest.iter().all(is_defaulted))
            && !object.fields.is_empty()
            && view
                .aligned
                .inside(cell)
                .zip(&object.fields)
                .all(|(item, field)| self.takes(field.node, item))
    }

    fn takes_members(&mut self, object: &Object, cell: usize) -> bool {
        let (view, mut required) = (self.view, 0);
        let all_taken = view.aligned.keys(cell).all(|key| {
            match object.names.exact(view.text(key).as_bytes()).and_then(|found| found.index()) {
                Some(index) => {
                    required += usize::from(object.fields[index].required);
                    self.takes(object.fields[index].node, key + 1)
                }
                None => {
                    object.rest != Rest::Closed
                        && object.rest.values().is_none_or(|node| self.takes(node, key + 1))
                }
            }
        });
        all_taken && required >= object.required
    }
}

/// A single length that no attribute declared is that of an array, a tuple or a `char`.
fn fixed_length_allows(node: &Node, length: Length, count: usize) -> bool {
    node.declared || length.max != Some(length.min) || count == length.min
}
