//! What a dialect cannot express. Below the top of the answer, most of it can travel as text.

use super::encode::{is_map, is_tuple, position_name};
use super::{Dialect, Obstacle, keywords};
use crate::schema::shape::{Encoding, Kind, NodeId, Object, Place, Rest, Shape, Step, Types};

const GIVE_A_TYPE: &str = "give it a type, or use the instructions without a dialect";

/// What cannot be written, and the remedy.
type Lack = (&'static str, &'static str);

pub(super) fn find(shape: &Shape, dialect: Dialect) -> Vec<Obstacle> {
    let mut found = Vec::new();
    let mut add = |place: Place, lack: Option<Lack>| {
        found.extend(lack.map(|(what, remedy)| Obstacle {
            place,
            problem: format!("the {dialect} dialect cannot express {what}"),
            remedy,
        }));
    };
    add(Place::default(), untyped(shape, dialect, shape.root, true));
    for (id, place) in shape.places() {
        add(place.clone(), structural(shape, dialect, id));
        // The node for any value is shared by the whole shape, so each use of it is looked at.
        for (step, child) in shape.steps(id) {
            let is_needed = matches!(step, Step::Field(field) if field.required);
            let lack = untyped(shape, dialect, child, is_needed);
            if lack.is_some() && is_asked_for(shape, dialect, id, step) {
                add(place.then(step), lack);
            }
        }
    }
    found
}

/// The places where a provider is asked only for a string.
pub(super) fn unenforced(shape: &Shape, dialect: Dialect) -> Vec<Obstacle> {
    let mut found = Vec::new();
    let mut add = |place, what: &str, remedy| {
        let problem = format!(
            "the {dialect} dialect does not enforce {what}, which is checked only on return"
        );
        found.push(Obstacle { place, problem, remedy });
    };
    for (id, place) in shape.places() {
        if matches!(shape.kind(id), Kind::Labels(labels) if !keywords::has_texts(labels, dialect)) {
            add(
                place.clone(),
                "this list of labels",
                "write them without a double quote or a line break",
            );
        }
        for (step, child) in shape.steps(id) {
            if let Kind::Encoded { form: Encoding::Text(_), .. } = shape.kind(child) {
                let remedy = "give it a type that the dialect has, or ask for the answer in parts";
                add(place.then(step), "this value, sent as JSON text in a string", remedy);
            }
        }
    }
    found
}

/// Whether the provider's schema must spell out a value of any type that `step` leads to from `id`.
pub(super) fn is_asked_for(shape: &Shape, dialect: Dialect, id: NodeId, step: Step<'_>) -> bool {
    match (step, shape.kind(id)) {
        (Step::Values, Kind::Object(object)) => object.fields.is_empty() && !dialect.has_maps(),
        (Step::Items, Kind::List(list)) => list.prefix.is_empty(),
        _ => true,
    }
}

fn untyped(shape: &Shape, dialect: Dialect, id: NodeId, is_needed: bool) -> Option<Lack> {
    match shape.kind(id) {
        Kind::Any if dialect != Dialect::LlamaCpp => Some(("a value of any type", GIVE_A_TYPE)),
        Kind::Never if is_needed => {
            Some(("a value that nothing fits", "remove it, or the keywords that conflict"))
        }
        _ => None,
    }
}

pub(super) fn structural(shape: &Shape, dialect: Dialect, id: NodeId) -> Option<Lack> {
    match shape.kind(id) {
        Kind::Object(object) if !dialect.has_maps() => open_keys(shape, id, object),
        Kind::List(list) if !dialect.has_tuples() && !list.prefix.is_empty() && !is_tuple(list) => {
            Some((
                "a tuple whose length varies",
                "set `minItems` to the number of positions, and give further items a list of their own",
            ))
        }
        Kind::Labels(_)
            if dialect != Dialect::LlamaCpp && shape.types(id).meets(Types::CONTAINER) =>
        {
            Some(("a label that is a list or an object", "use strings or numbers as labels"))
        }
        Kind::Union(_) if has_lookalikes(shape, dialect, &shape.alternatives(id)) => Some((
            "this union, in which the stand-in for a map or a tuple looks like another branch",
            "give the branches a tag",
        )),
        _ => None,
    }
}

/// Whether it is an object that may have any members, with any values.
pub(super) fn is_free_form(shape: &Shape, id: NodeId) -> bool {
    shape.object(id).filter(|object| object.fields.is_empty()).is_some_and(|object| {
        match object.rest {
            Rest::Values(values) => matches!(shape.kind(values), Kind::Any),
            Rest::Unstated => {
                let is_empty =
                    object.lists_fields && object.length.min == 0 && shape[id].checks.is_empty();
                !shape.typed && !is_empty
            }
            Rest::Closed => false,
        }
    })
}

/// Closing an object is harmless only where its undeclared keys are not part of the answer.
fn open_keys(shape: &Shape, id: NodeId, object: &Object) -> Option<Lack> {
    let checks =
        |keyword| shape[id].checks.iter().any(|check| check.keywords.contains_key(keyword));
    let wants_keys = match object.rest {
        Rest::Values(NodeId::ANY) => {
            checks("patternProperties") || (shape.typed && !checks("unevaluatedProperties"))
        }
        Rest::Values(_) => true,
        Rest::Unstated | Rest::Closed => false,
    };
    (wants_keys && !is_map(object))
        .then_some(("free keys beside declared fields", "give the map a field of its own"))
}

/// Whether one reply could be both a stand-in and a plain branch, which decode differently.
pub(super) fn has_lookalikes(shape: &Shape, dialect: Dialect, branches: &[NodeId]) -> bool {
    let (mut pairs, mut lists, mut positions, mut takes_positions) = (false, false, false, false);
    for branch in branches {
        match shape.kind(*branch) {
            Kind::Object(object) if is_map(object) && !dialect.has_maps() => pairs = true,
            Kind::Object(object) => {
                takes_positions |= object.field(&position_name(0)).is_some()
                    || (object.rest != Rest::Closed
                        && object.fields.iter().all(|field| !field.required));
            }
            Kind::List(list) if is_tuple(list) && !dialect.has_tuples() => positions = true,
            Kind::List(_) => lists = true,
            Kind::Any => takes_positions = true,
            _ => {}
        }
    }
    (pairs && lists) || (positions && takes_positions)
}
