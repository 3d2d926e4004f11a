//! How a value of an answer is spread over the parts of a document.

use crate::schema::shape::{Combine, Field, Kind, List, NodeId, Object, Shape};

/// The two keys under which a part gives an item of a list.
pub(super) const ITEM: &str = "item";
pub(super) const STARTS: &str = "starts";

#[derive(Clone, Copy)]
pub(super) enum Role<'a> {
    /// Each part adds its items.
    List(&'a List),
    /// Each part lists the amounts that it holds, so that none in an overlap counts twice.
    Sum,
    /// Each field may come from another part.
    Group(&'a Object),
    /// An inner object of single values with one quote, which is their evidence.
    Claim(&'a Object, &'a Field),
    /// The assessed convention around a value of this node.
    Assessed(NodeId),
    /// A part states it whole, or not at all.
    Single,
}

impl<'a> Role<'a> {
    pub(super) fn of(shape: &'a Shape, id: NodeId, is_root: bool) -> Self {
        match present(shape, id) {
            // A tuple or an array of fixed length is one value.
            Kind::List(list)
                if list.prefix.is_empty() && list.length.max != Some(list.length.min) =>
            {
                Self::List(list)
            }
            Kind::Object(object) => match (object.assessed, evidence(shape, object)) {
                (Some(value), _) => Self::Assessed(value),
                (None, Some(quote)) if !is_root => Self::Claim(object, quote),
                _ => Self::Group(object),
            },
            _ => Self::Single,
        }
    }

    /// Every rule but the sum takes the value of one part, whole.
    pub(super) fn of_field(shape: &'a Shape, field: &Field) -> Self {
        match field.combine {
            Some(Combine::Sum) => Self::Sum,
            Some(_) => Self::Single,
            None => Self::of(shape, field.node, false),
        }
    }

    /// The role of what an answer in this role has under `key`.
    pub(super) fn member(self, shape: &'a Shape, key: &str, is_root: bool) -> Self {
        match self {
            Self::Group(object) => match (object.field(key), object.rest.values()) {
                (Some(field), _) => Self::of_field(shape, field),
                (None, Some(values)) => Self::of(shape, values, false),
                (None, None) => Self::Single,
            },
            Self::Assessed(value) if key == "value" => Self::of(shape, value, is_root),
            _ => Self::Single,
        }
    }
}

pub(super) fn takes_null(shape: &Shape, id: NodeId) -> bool {
    matches!(shape.kind(id), Kind::Nullable(_) | Kind::Null | Kind::Any)
}

fn present(shape: &Shape, id: NodeId) -> &Kind {
    match shape.kind(id) {
        Kind::Nullable(inner) => shape.kind(*inner),
        kind => kind,
    }
}

fn evidence<'a>(shape: &Shape, object: &'a Object) -> Option<&'a Field> {
    let kinds = || object.fields.iter().map(|field| (field, present(shape, field.node)));
    let mut quotes = kinds().filter(|(_, kind)| matches!(kind, Kind::Text(text) if text.quote));
    let is_flat = !kinds().any(|(_, kind)| matches!(kind, Kind::List(_) | Kind::Object(_)));
    let has_sum = object.fields.iter().any(|field| field.combine == Some(Combine::Sum));
    let (quote, _) = quotes.next()?;
    (is_flat && !has_sum && object.fields.len() > 1 && quotes.next().is_none()).then_some(quote)
}
