//! One list from the lists of all parts: in the document's order, and each item once.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::ops::Range;

use serde_json::Value;

use super::stated::Stated;

struct Item {
    stated: Stated,
    evidence: Vec<Range<usize>>,
    /// Where it goes in the list. An item that cannot be placed follows the one before it.
    position: (usize, usize),
    /// The number of each part that lists it.
    parts: Vec<usize>,
}

/// `lists` has the start of each part, and its items.
pub(super) fn joined(lists: Vec<(usize, Vec<Stated>)>, is_set: bool) -> Vec<Stated> {
    let (mut alike, mut count) = (HashMap::<Value, Vec<Item>>::new(), 0);
    for (part, (mut start, items)) in lists.into_iter().enumerate() {
        for stated in items {
            let evidence = stated.evidence();
            start = evidence.iter().map(|range| range.start).min().unwrap_or(start);
            count += 1;
            let alike = alike.entry(stated.json(|_, _| Value::Null)).or_default();
            alike.push(Item { stated, evidence, position: (start, count), parts: vec![part] });
        }
    }
    let mut items = Vec::from_iter(alike.into_values().flat_map(once_each));
    items.sort_by_key(|item| item.position);
    let mut seen = HashSet::new();
    let items = items.into_iter().map(|item| item.stated);
    items.filter(|item| !is_set || seen.insert(item.clean())).collect()
}

/// Of items that differ at most in their quotes, two from different parts are one if they stand at
/// one place. A part's edge can cut a passage short, so a place within another is the same.
fn once_each(mut items: Vec<Item>) -> Vec<Item> {
    let length = |item: &Item| item.evidence.iter().map(Range::len).sum::<usize>();
    items.sort_by_key(|item| (item.position.0, Reverse(length(item))));
    let (mut done, mut near) = (Vec::new(), Vec::<Item>::new());
    for item in items {
        let is_past = |old: &mut Item| old.evidence.iter().all(|it| it.end <= item.position.0);
        done.extend(near.extract_if(.., is_past));
        // A part that lists one passage twice means two items, but may list two pieces of one.
        let part = item.parts[0];
        let others = near.iter_mut().filter(|old| match old.evidence == item.evidence {
            true => !old.parts.contains(&part),
            false => old.parts[0] != part,
        });
        match others
            .filter(|old| covers(&old.evidence, &item.evidence))
            .min_by_key(|old| length(old))
        {
            Some(same) => same.parts.extend(item.parts),
            None => near.push(item),
        }
    }
    done.extend(near);
    done
}

pub(super) fn covers(outer: &[Range<usize>], inner: &[Range<usize>]) -> bool {
    let holds = |(a, b): (&Range<usize>, &Range<usize>)| a.start <= b.start && b.end <= a.end;
    !inner.is_empty() && outer.len() == inner.len() && outer.iter().zip(inner).all(holds)
}
