//! How alike two values are, and which items of two lists stand for the same thing.

use std::collections::{HashMap, VecDeque};

use serde_json::Value;

use super::sorted;
use super::words::{self, Word, digest};
use crate::base::json::same_json;

/// Items that share less are not the same thing.
const LEAST_LIKENESS: f64 = 0.2;
/// Each item is compared with at most this many, which keeps pairing linear.
const MOST_CANDIDATES: usize = 24;

/// From 0 to 1. `own` are the words of `leaf`.
pub(super) fn of_leaves(leaf: &Value, own: &[Word], other: &Value) -> f64 {
    if same_json(leaf, other) {
        return 1.0;
    }
    let has_members = other.as_array().is_some_and(|items| !items.is_empty())
        || other.as_object().is_some_and(|members| !members.is_empty());
    if has_members || leaf.is_number() && other.is_number() {
        return 0.0;
    }
    let theirs = words::of_leaf(other);
    if own == theirs {
        // Words leave out signs and symbols, which may be all that a value is.
        let is_negative = |it: &Value| it.to_string().trim_start_matches('"').starts_with('-');
        let are_symbols = own.is_empty() && leaf.is_string() && other.is_string();
        return f64::from(!are_symbols && is_negative(leaf) == is_negative(other));
    }
    let (own, theirs) = (sorted(own.to_vec()), sorted(theirs));
    let has_own_number =
        |a: &[Word], b: &[Word]| a.iter().any(|it| it.is_number && b.binary_search(it).is_err());
    // Two dates or amounts that differ in one number are not nearly the same.
    let is_numeric = own.iter().all(|word| word.is_number) && own == theirs;
    if is_numeric || has_own_number(&own, &theirs) && has_own_number(&theirs, &own) {
        return if is_numeric { 0.5 } else { 0.0 };
    }
    overlap(&own, &theirs)
}

/// Dice's coefficient of two sorted sets.
fn overlap<T: Ord>(a: &[T], b: &[T]) -> f64 {
    let (small, large) = if a.len() < b.len() { (a, b) } else { (b, a) };
    let shared = small.iter().filter(|it| large.binary_search(it).is_ok()).count();
    2.0 * shared as f64 / (a.len() + b.len()).max(1) as f64
}

/// Each word within `value`, with the key that it stands under.
fn add_features(value: &Value, key: u64, features: &mut Vec<u64>) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| add_features(item, key, features)),
        Value::Object(members) => {
            members.iter().for_each(|(key, member)| add_features(member, digest(key), features));
        }
        leaf => match words::of_leaf(leaf).as_slice() {
            [] => features.push(key),
            words => features.extend(words.iter().map(|word| digest((key, word)))),
        },
    }
}

/// For each of `own`, the place of its partner in `theirs`. The most alike are paired first, and
/// among equals the nearest.
pub(super) fn partners(own: &[Value], theirs: &[Value]) -> Vec<Option<usize>> {
    let features = |item| {
        let mut features = Vec::new();
        add_features(item, 0, &mut features);
        sorted(features)
    };
    let [own, theirs] = [own, theirs].map(|items| Vec::from_iter(items.iter().map(features)));
    let mut equal: HashMap<&[u64], VecDeque<usize>> = HashMap::new();
    for (at, item) in theirs.iter().enumerate() {
        equal.entry(item).or_default().push_back(at);
    }
    let mut paired: Vec<_> = own.iter().map(|it| equal.get_mut(&it[..])?.pop_front()).collect();
    let mut is_taken = vec![false; theirs.len()];
    paired.iter().flatten().for_each(|at| is_taken[*at] = true);

    let mut holders: HashMap<u64, Vec<usize>> = HashMap::new();
    for (at, item) in theirs.iter().enumerate().filter(|(at, _)| !is_taken[*at]) {
        item.iter().for_each(|feature| holders.entry(*feature).or_default().push(at));
    }
    let mut pairs = Vec::new();
    for (at, item) in own.iter().enumerate().filter(|(at, _)| paired[*at].is_none()) {
        let likeness = |other: usize| (overlap(item, &theirs[other]), at, other);
        let alike = candidates(at, item, &holders).into_iter().map(likeness);
        pairs.extend(alike.filter(|(likeness, ..)| *likeness >= LEAST_LIKENESS));
    }
    pairs.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.abs_diff(a.2).cmp(&b.1.abs_diff(b.2))));
    for (_, at, other) in pairs {
        if paired[at].is_none() && !is_taken[other] {
            (paired[at], is_taken[other]) = (Some(other), true);
        }
    }
    paired
}

/// Those that share the item's rarest features; of many that share one, the nearest.
fn candidates(at: usize, item: &[u64], holders: &HashMap<u64, Vec<usize>>) -> Vec<usize> {
    let mut lists = Vec::from_iter(item.iter().filter_map(|feature| holders.get(feature)));
    lists.sort_by_key(|list| list.len());
    let mut found = Vec::new();
    for list in lists {
        let from = list.partition_point(|other| *other < at).saturating_sub(MOST_CANDIDATES / 2);
        for other in list[from..].iter().take(MOST_CANDIDATES) {
            if found.len() < MOST_CANDIDATES && !found.contains(other) {
                found.push(*other);
            }
        }
    }
    found
}
