//! One expected field beside what was found.

use std::collections::{HashMap, HashSet};

use replyform_core::{Doubt, FieldDoubt, Path, Segment};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::cases::Expected;
use super::items::Items;
use super::values::agrees;

pub(super) const COMPLETED: &str = "completed";
pub(super) const NOT_STATED: &str = "not_stated";
const MOST_REASONS: usize = 8;

/// It is part of a results file: its keys never change.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Verdict {
    pub field: String,
    pub status: Value,
    pub expected: Value,
    pub found: Value,
    pub right: bool,
    /// That of its most doubted leaf.
    pub doubt: Option<f64>,
    pub reasons: Vec<String>,
    /// Where the field is, and how a list's items differ. Both are worked out, and not stored.
    #[serde(skip)]
    pub keys: Vec<String>,
    #[serde(skip)]
    pub items: Option<Items>,
}

impl Verdict {
    /// A set is right in any order.
    pub(super) fn new(
        expected: &Expected,
        status: &str,
        found: Option<&Value>,
        is_set: bool,
    ) -> Self {
        let mut verdict = Self {
            field: expected.name(),
            status: status.into(),
            expected: expected.value.clone(),
            found: json!(found),
            right: found.is_some_and(|found| agrees(&expected.value, found)),
            doubt: None,
            reasons: Vec::new(),
            keys: expected.keys.clone(),
            items: None,
        };
        verdict.pair_items();
        let all_match = verdict.items.as_ref().is_some_and(Items::all_match);
        verdict.right |= is_set && verdict.found.is_array() && all_match;
        verdict
    }

    pub(super) fn pair_items(&mut self) {
        let found = self.found.as_array().map_or(&[][..], Vec::as_slice);
        self.items = self.expected.as_array().map(|expected| Items::new(expected, found));
    }

    /// What was found as `show` writes it, or why there is nothing.
    pub(super) fn shown(&self, show: impl Fn(&Value) -> String) -> String {
        match self.status == COMPLETED || self.right || !self.found.is_null() {
            true => show(&self.found),
            false if self.status == NOT_STATED => "(not stated)".to_owned(),
            false => "(no answer)".to_owned(),
        }
    }

    /// Higher for a better result, also where a list is not yet wholly right.
    pub(super) fn merit(&self) -> isize {
        isize::from(self.right) + self.items.as_ref().map_or(0, Items::merit)
    }
}

/// The verdicts where the model said that the fields at `paths` are not stated, which is right for
/// a field that is expected to be null. If that was all to be expected, no value was due, and the
/// other fields are not counted. Otherwise they are wrong, since the program got none of them.
pub(super) fn of_unstated(expected: &[Expected], paths: &[Path]) -> Vec<Verdict> {
    let declined = HashSet::<_>::from_iter(paths.iter().cloned());
    let within = HashSet::<_>::from_iter(paths.iter().flat_map(|path| steps_to(path.segments())));
    let is_declined = |field: &Expected| {
        let steps = steps_to_field(&field.keys);
        steps.iter().any(|it| declined.contains(it))
            || steps.last().is_some_and(|it| within.contains(it))
    };
    let (named, others): (Vec<_>, Vec<_>) = expected.iter().partition(|field| is_declined(field));
    let was_due = !named.is_empty() && named.iter().all(|field| field.value.is_null());
    let named =
        named.iter().map(|field| Verdict::new(field, NOT_STATED, Some(&Value::Null), false));
    let others =
        others.iter().filter(|_| !was_due).map(|it| Verdict::new(it, "failed", None, false));
    named.chain(others).collect()
}

/// Gives each verdict the doubt and the reasons of the leaves within its field.
pub(super) fn add_doubt(verdicts: &mut [Verdict], doubt: &Doubt) {
    let mut within = HashMap::<Path, Vec<&FieldDoubt>>::new();
    for leaf in doubt.fields() {
        for path in steps_to(leaf.path().segments()) {
            within.entry(path).or_default().push(leaf);
        }
    }
    for verdict in verdicts {
        let steps = steps_to_field(&verdict.keys);
        // A leaf above the field, such as a null for its object, also stands for it.
        let nearest = steps.iter().rev().enumerate().find_map(|(up, path)| {
            within.get(path).filter(|leaves| up == 0 || leaves[0].path() == path)
        });
        let mut leaves = nearest.cloned().unwrap_or_default();
        leaves.sort_by(|a, b| b.doubt().total_cmp(&a.doubt()));
        // A field that was left out has no leaf to flag, so in use it would pass unseen.
        verdict.doubt = Some(leaves.first().map_or(0.0, |leaf| leaf.doubt()));
        let reasons = leaves.iter().flat_map(|leaf| {
            let is_field = steps.last() == Some(leaf.path());
            let at = if is_field { String::new() } else { format!("{}: ", leaf.path()) };
            leaf.reasons().iter().map(move |reason| format!("{at}{reason}"))
        });
        verdict.reasons = reasons.take(MOST_REASONS).collect();
    }
}

/// The root, and each path on the way down.
fn steps_to<'a>(segments: impl Iterator<Item = &'a Segment>) -> Vec<Path> {
    let below = segments.scan(Path::root(), |path, segment| {
        *path = match segment {
            Segment::Key(key) => path.key(key),
            Segment::Index(at) => path.index(*at),
        };
        Some(path.clone())
    });
    std::iter::once(Path::root()).chain(below).collect()
}

fn steps_to_field(keys: &[String]) -> Vec<Path> {
    steps_to(Vec::from_iter(keys.iter().cloned().map(Segment::Key)).iter())
}
