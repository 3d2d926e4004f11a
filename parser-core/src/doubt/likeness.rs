//! How alike two values are, and which items of two lists stand for the same thing.

use std::collections::{HashMap, VecDeque};
use std::hash::Hash;

use serde_json::Value;

use super::sorted;
use super::words::{self, Word, digest};
use crate::base::json::same_json;

/// The most that two values are alike if they differ only in spelling, in their words or the order
/// of those, or in a sign such as `+`, `<` or `€`.
const RESPELT: f64 = 0.9;
const REWORDED: f64 = 0.8;
const OTHER_SIGNS: f64 = 0.4;
/// Items that share less are not the same thing.
const LEAST_LIKENESS: f64 = 0.2;
/// Each item is compared with at most this many, which keeps pairing linear.
const MOST_CANDIDATES: usize = 24;

/// From 0 to 1, and 1 only for the same value. `own` are the words of `leaf`.
pub(super) fn of_leaves(leaf: &Value, own: &[Word], other: &Value) -> f64 {
    if same_json(leaf, other) {
        return 1.0;
    }
    let has_members = other.as_array().is_some_and(|items| !items.is_empty())
        || other.as_object().is_some_and(|members| !members.is_empty());
    if has_members || leaf.is_number() && other.is_number() {
        return 0.0;
    }
    let (ours, theirs) = (spelling(leaf), spelling(other));
    if ours == theirs {
        return RESPELT;
    }
    let signs = |text: &str| {
        String::from_iter(text.chars().filter(|c| !c.is_alphanumeric() && !".,:".contains(*c)))
    };
    let most = if signs(&ours) == signs(&theirs) { REWORDED } else { OTHER_SIGNS };
    of_words(own, words::of_leaf(other)).min(most)
}

/// A leaf without what seldom changes its meaning: case, accents, spaces and the punctuation of
/// prose. A dash at the start or the end of a word is a sign, and stays.
fn spelling(leaf: &Value) -> String {
    let text = match leaf {
        Value::String(text) => text.clone(),
        Value::Number(_) | Value::Bool(_) => leaf.to_string(),
        _ => String::new(),
    };
    let text = Vec::from_iter(words::folded(&text).chars());
    let is_between = |at: usize, kind: fn(&char) -> bool| {
        text[..at].last().is_some_and(kind) && text.get(at + 1).is_some_and(kind)
    };
    let is_kept = |at: &usize| match text[*at] {
        '.' | ',' | ':' => is_between(*at, char::is_ascii_digit),
        '-' | '–' | '—' => {
            !is_between(*at, |c| c.is_alphanumeric()) && !is_between(*at, |c| *c == ' ')
        }
        c => !c.is_whitespace() && !";!?'\"‘’“”()[]_".contains(c),
    };
    (0..text.len()).filter(is_kept).map(|at| text[at]).collect()
}

fn of_words(own: &[Word], theirs: Vec<Word>) -> f64 {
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

/// For each of `own`, the place of its partner in `theirs`, if one shares enough of its words. The
/// most alike are paired first, and among equals the nearest. It takes linear time.
pub fn pair_items(own: &[Value], theirs: &[Value]) -> Vec<Option<usize>> {
    let features = |item| {
        let mut features = Vec::new();
        add_features(item, 0, &mut features);
        sorted(features)
    };
    let (mut paired, mut is_taken) = (vec![None; own.len()], vec![false; theirs.len()]);
    // `A+` and `A-` have the same words, so the very same items go first.
    pair_equal(own, theirs, &mut paired, &mut is_taken);
    let [own, theirs] = [own, theirs].map(|items| Vec::from_iter(items.iter().map(features)));
    pair_equal(&own, &theirs, &mut paired, &mut is_taken);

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

fn pair_equal<T: Hash + Eq>(
    own: &[T],
    theirs: &[T],
    paired: &mut [Option<usize>],
    is_taken: &mut [bool],
) {
    let mut equal: HashMap<&T, VecDeque<usize>> = HashMap::new();
    for (at, item) in theirs.iter().enumerate().filter(|(at, _)| !is_taken[*at]) {
        equal.entry(item).or_default().push_back(at);
    }
    for (item, partner) in own.iter().zip(paired).filter(|(_, partner)| partner.is_none()) {
        *partner = equal.get_mut(item).and_then(VecDeque::pop_front);
        partner.iter().for_each(|at| is_taken[*at] = true);
    }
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
