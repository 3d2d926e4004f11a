//! A worked example, rewritten in the form in which a part is answered.

use serde_json::{Value, json};

use super::role::{ITEM, Role, STARTS};
use super::stated::Stated;
use crate::Source;
use crate::schema::shape::Shape;

/// `answer` with each item beside the line of `input` that has most of its values. There is none
/// if an item has no value there, or already has its `starts`.
pub(super) fn with_starts(shape: &Shape, input: &str, answer: &Value) -> Option<Value> {
    let lines = Vec::from_iter(input.lines().map(|line| Source::new(line.trim())));
    rewritten(shape, Role::of(shape, shape.root, true), true, &lines, answer)
}

fn rewritten(
    shape: &Shape,
    role: Role<'_>,
    is_root: bool,
    lines: &[Source],
    json: &Value,
) -> Option<Value> {
    match (role, json) {
        (_, Value::Null) => Some(Value::Null),
        (Role::List(_), Value::Array(items)) => placed(items, lines),
        (Role::Sum, _) => placed(std::slice::from_ref(json), lines),
        (Role::Group(_) | Role::Assessed(_), Value::Object(members)) => {
            let member = |(key, it): (&String, _)| {
                let role = role.member(shape, key, is_root);
                Some((key.clone(), rewritten(shape, role, false, lines, it)?))
            };
            members.iter().map(member).collect()
        }
        _ => Some(json.clone()),
    }
}

fn placed(items: &[Value], lines: &[Source]) -> Option<Value> {
    let mut next = 0;
    let place = |item: &Value| {
        let is_placed = item.get(ITEM).is_some() && item.get(STARTS).is_some();
        let values = if is_placed { Vec::new() } else { own_values(item) };
        let count =
            |at: &usize| values.iter().filter(|it| !it.places_in(&lines[*at]).is_empty()).count();
        // Of equally good lines, the first after the previous item's.
        let order = (next..lines.len()).chain(0..next).rev();
        let best = order.max_by_key(count).filter(|best| count(best) > 0)?;
        next = best + 1;
        Some(json!({ITEM: item, STARTS: lines[best].text()}))
    };
    items.iter().map(place).collect()
}

/// The entries of an inner list stand after the item's start, so only the first of them counts.
fn own_values(json: &Value) -> Vec<Stated> {
    match json {
        Value::Object(members) => {
            let has_single = members.values().any(|it| !it.is_array());
            members
                .values()
                .filter(|it| !has_single || !it.is_array())
                .flat_map(own_values)
                .collect()
        }
        Value::Array(items) => items.first().map(own_values).unwrap_or_default(),
        single => vec![Stated::Plain(single.clone())],
    }
}
