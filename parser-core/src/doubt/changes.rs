//! What the model changed after feedback. It may have bent a fact to make the answer fit.

use std::collections::HashMap;

use serde_json::Value;

use super::likeness::pair_items;
use super::words::{self, Source};
use crate::{Attempt, Parser, Path};

/// How the answer differs from the first reply that was JSON but did not fit.
#[derive(Default)]
pub(super) struct Changes {
    /// What stood in the place of a leaf, unless it was the same value in another spelling.
    pub replaced: HashMap<Path, Value>,
    /// The items that are gone, each with the path of its list.
    pub dropped: Vec<(Path, Value)>,
}

impl Changes {
    pub(super) fn new(answer: &Value, attempts: &[Attempt]) -> Self {
        let mut changes = Self::default();
        let mut refused = attempts.iter().filter(|attempt| attempt.error().is_some());
        let read = |attempt: &Attempt| {
            Parser::from_schema(&Value::Bool(true)).ok()?.parse(attempt.reply()).ok()
        };
        if let Some(earlier) = refused.find_map(read) {
            changes.compare(&earlier, answer, &Path::root());
        }
        changes
    }

    fn compare(&mut self, earlier: &Value, now: &Value, path: &Path) {
        match (earlier, now) {
            (Value::Object(earlier), Value::Object(members)) => {
                for (key, member) in members {
                    earlier
                        .get(key)
                        .into_iter()
                        .for_each(|it| self.compare(it, member, &path.key(key)));
                }
            }
            (Value::Array(earlier), Value::Array(items)) => {
                let partners = pair_items(items, earlier);
                let mut left = Vec::from_iter(earlier.iter().map(Some));
                partners.iter().flatten().for_each(|at| left[*at] = None);
                let mut left = left.into_iter().flatten();
                for (at, (item, partner)) in items.iter().zip(partners).enumerate() {
                    // An item that is like no earlier one stands for the next that is gone.
                    if let Some(old) = partner.map(|it| &earlier[it]).or_else(|| left.next()) {
                        self.compare(old, item, &path.index(at));
                    }
                }
                self.dropped.extend(left.map(|item| (path.clone(), item.clone())));
            }
            (_, Value::Object(_) | Value::Array(_)) => {}
            _ if is_respelt(earlier, now) => {}
            _ => drop(self.replaced.insert(path.clone(), earlier.clone())),
        }
    }
}

/// Such as `12` for `"twelve guests"`, or `2026-03-31` for `"31 March 2026"`.
fn is_respelt(earlier: &Value, now: &Value) -> bool {
    match (earlier, now) {
        (Value::Number(old), Value::Number(new)) => old.as_f64() == new.as_f64(),
        (Value::String(old), Value::String(_) | Value::Number(_)) => {
            !Source::new(old).absence(now, &words::of_leaf(now)).is_any()
        }
        // A decimal is text in clean JSON.
        (Value::Number(old), Value::String(new)) => old.as_f64() == new.parse().ok(),
        (Value::Bool(_), Value::String(new)) => earlier.to_string() == *new,
        (Value::String(old), Value::Bool(new)) => old.eq_ignore_ascii_case(&new.to_string()),
        _ => earlier == now,
    }
}
