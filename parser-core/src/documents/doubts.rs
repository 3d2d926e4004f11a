//! Carries the doubt about each part's answer over to the combined answer.

use std::collections::HashMap;

use serde_json::Value;

use crate::base::json::same_json;
use crate::{Doubt, FieldDoubt, Path, Place};

/// The number of a part, and the path of an item in its answer.
pub(super) type Origin = (usize, Path);

/// One part's clean JSON, with the doubt about it.
pub(super) struct Doubted {
    pub number: usize,
    pub place: Place,
    pub json: Value,
    pub doubt: Doubt,
}

/// What `parts` doubt of the leaves of `combined`. `origins` says where each item that was kept went.
/// A value that several parts state is there once for each.
pub(super) fn carried(
    parts: Vec<Doubted>,
    origins: &HashMap<Origin, Path>,
    combined: &Value,
) -> Vec<Doubt> {
    let carry = |Doubted { number, place, json, doubt }| {
        let in_item = |path: &Path| {
            let mut above = Path::root();
            path.segments().find_map(|segment| {
                above = above.join(segment.clone());
                let item = origins.get(&(number, above.clone()))?;
                Some(path.below(&above)?.under(item))
            })
        };
        let stated = |path: &Path| {
            let [own, kept] = [&json, combined].map(|it| it.pointer(&path.to_pointer()));
            same_json(own?, kept?).then(|| path.clone())
        };
        let moved = |field: &FieldDoubt| in_item(field.path()).or_else(|| stated(field.path()));
        doubt.moved(moved, &format!("in the part from {place}"))
    };
    parts.into_iter().map(carry).collect()
}
