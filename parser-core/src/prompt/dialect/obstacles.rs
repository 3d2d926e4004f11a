//! What a dialect cannot express, even with a stand-in.

use super::encode::{is_map, is_tuple, position_name};
use super::{Dialect, Obstacle};
use crate::schema::shape::{Kind, NodeId, Object, Place, Rest, Shape, Step, Types};

const GIVE_A_TYPE: &str = "give it a type, or use the instructions without a dialect";

/// What cannot be written, and the way out.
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
            let is_asked_for = match (step, shape.kind(id)) {
                (Step::Values, Kind::Object(object)) => {
                    object.fields.is_empty() && !dialect.has_maps()
                }
                (Step::Items, Kind::List(list)) => list.prefix.is_empty(),
                _ => true,
            };
            let is_needed = matches!(step, Step::Field(field) if field.required);
            let lack = untyped(shape, dialect, child, is_needed).filter(|_| is_asked_for);
            add(place.then(step), lack);
        }
    }
    let (lack, skips_optional) = match dialect {
        Dialect::Anthropic => (
            (
                "a type that contains itself",
                "use a flat list whose items name their parent, or the instructions without a dialect",
            ),
            false,
        ),
        Dialect::Gemini => (
            (
                "a type that contains itself through required fields only",
                "make one of them optional, as `#[serde(default)]` does",
            ),
            true,
        ),
        Dialect::OpenAi | Dialect::LlamaCpp => return found,
    };
    let follow = |step: Step<'_>| !matches!(step, Step::Field(f) if skips_optional && !f.required);
    shape.cycles(follow).into_iter().for_each(|(place, _)| add(place, Some(lack)));
    found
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

fn structural(shape: &Shape, dialect: Dialect, id: NodeId) -> Option<Lack> {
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
        Kind::Union(_) if has_lookalikes(shape, dialect, id) => Some((
            "this union, in which the stand-in for a map or a tuple looks like another branch",
            "give the branches a tag",
        )),
        _ => None,
    }
}

/// Closing an object is harmless only where its undeclared keys are not part of the answer.
fn open_keys(shape: &Shape, id: NodeId, object: &Object) -> Option<Lack> {
    let checks =
        |keyword| shape[id].checks.iter().any(|check| check.keywords.contains_key(keyword));
    let wants_keys = match object.rest {
        Rest::Unstated if object.fields.is_empty() && !shape.typed => {
            return Some(("an object with any members", GIVE_A_TYPE));
        }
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
fn has_lookalikes(shape: &Shape, dialect: Dialect, id: NodeId) -> bool {
    let (mut pairs, mut lists, mut positions, mut takes_positions) = (false, false, false, false);
    for branch in shape.alternatives(id) {
        match shape.kind(branch) {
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
