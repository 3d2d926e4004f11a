//! Foresees serde's choice in an untagged enum.
//!
//! serde takes the first variant that deserializes, and knows nothing of ranges, patterns or
//! dropped keys. It cannot be steered, so where it could pick another variant than the one that
//! fits, the value is refused. In doubt, a variant is held to take the value.

use crate::base::digits::Digits;
use crate::base::json::same_json;
use crate::read::align::cells::{CellKind, View};
use crate::schema::shape::{Encoding, Kind, Length, Node, NodeId, Object, Repr, Rest};

/// Steps allowed for each cell, since nested unions could otherwise take exponential time.
const STEPS: usize = 64;

/// Whether serde could read the value at `cell` as one of `branches`.
pub(super) fn any_takes(view: View<'_>, branches: &[NodeId], cell: usize) -> bool {
    let mut serde =
        Serde { view, steps: STEPS * (view.aligned.cells[cell].size() + branches.len()) };
    branches.iter().any(|branch| serde.takes(*branch, cell))
}

struct Serde<'a> {
    view: View<'a>,
    steps: usize,
}

impl Serde<'_> {
    fn takes(&mut self, id: NodeId, cell: usize) -> bool {
        let Some(steps) = self.steps.checked_sub(1) else { return true };
        self.steps = steps;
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
            Kind::Union(union) => union.branches.iter().any(|branch| self.takes(*branch, cell)),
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
                labels.names.exact(view.text(cell).as_bytes()).is_some()
                    || labels.all.iter().any(|label| label.other)
            }
            Kind::Labels(labels) => {
                view.aligned.cells[cell].size() == 1
                    && labels.all.iter().any(|label| same_json(&label.value, &view.json(cell)))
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
        all_taken && required >= object.fields.iter().filter(|field| field.required).count()
    }
}

/// A single length that no attribute declared is that of an array, a tuple or a `char`.
fn fixed_length_allows(node: &Node, length: Length, count: usize) -> bool {
    node.declared || length.max != Some(length.min) || count == length.min
}
