//! One list from the lists of all parts: in the document's order, and each item once.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;

use serde_json::Value;

use super::split::Stretch;
use super::stated::Item;

/// `lists` has each part's items, with the parts in order. Also gives those that were [`passed_over`].
pub(super) fn joined(
    mut lists: Vec<(Stretch, Vec<Item>)>,
    is_set: bool,
) -> (Vec<Item>, Vec<(Range<usize>, Value)>) {
    for at in 1..lists.len() {
        if let [.., before, after] = &mut lists[..=at] {
            settle_border(before, after);
        }
    }
    if lists.iter().flat_map(|(_, items)| items).any(|item| item.is_plain) {
        settle_plain(&mut lists);
    }
    let pairs = lists.windows(2).filter(|_| !is_set);
    let passed_over = pairs.flat_map(|pair| passed_over(&pair[0], &pair[1])).collect();
    let mut kept = Vec::new();
    for (stretch, items) in lists {
        // An item with no place follows the one before it.
        let mut position = stretch.owned.start;
        for item in items {
            position = item.start.as_ref().map_or(position, |it| it.start);
            kept.extend(item.is_owned.then_some((position, item)));
        }
    }
    kept.sort_by_key(|(position, _)| *position);
    let mut seen = HashSet::new();
    let items = kept.into_iter().map(|(_, item)| item);
    (items.filter(|item| !is_set || seen.insert(item.value.clean())).collect(), passed_over)
}

/// The items that a part lists in the text of the next, if that one lists fewer there. An item at the
/// part's very end is left out, since the edge may have made it look like one.
fn passed_over(
    (first, before): &(Stretch, Vec<Item>),
    (second, after): &(Stretch, Vec<Item>),
) -> Vec<(Range<usize>, Value)> {
    let shared = second.owned.start..first.seen.end.min(second.owned.end);
    let there = |items: &[Item]| {
        let start = |it: &Item| it.stated_start().filter(|start| shared.contains(&start.start));
        Vec::from_iter(items.iter().filter_map(|it| Some((start(it)?, it.value.clean()))))
    };
    let (mut ours, theirs) = (there(before), there(after));
    ours.retain(|(start, _)| start.end < first.seen.end);
    if ours.len() <= theirs.len() {
        return Vec::new();
    }
    ours.retain(|(own, _)| theirs.iter().all(|(it, _)| it.end <= own.start || own.end <= it.start));
    ours
}

/// Two parts may start one item at different lines, such as its heading and its first sentence, with
/// their border in between. Each then lists it once in the text that both see, and so it counts once.
fn settle_border(
    (first, before): &mut (Stretch, Vec<Item>),
    (second, after): &mut (Stretch, Vec<Item>),
) {
    if first.owned.end != second.owned.start {
        return;
    }
    let shared = second.seen.start.max(first.owned.start)..first.seen.end.min(second.owned.end);
    let mut by_value = HashMap::<_, [Vec<&mut Item>; 2]>::new();
    for (side, items) in [before, after].into_iter().enumerate() {
        let is_shared =
            |it: &&mut Item| it.start.as_ref().is_some_and(|it| shared.contains(&it.start));
        for item in items.iter_mut().filter(is_shared) {
            by_value.entry(item.value.clean()).or_default()[side].push(item);
        }
    }
    for [mut ours, mut theirs] in by_value.into_values() {
        if ours.iter().chain(&theirs).any(|it| it.is_plain || !it.is_certain) {
            continue;
        }
        let starts =
            |items: &[&mut Item]| HashSet::<_>::from_iter(items.iter().map(|it| it.start.clone()));
        let agreed = &starts(&ours) & &starts(&theirs);
        ours.retain(|it| !agreed.contains(&it.start));
        theirs.retain(|it| !agreed.contains(&it.start));
        if let ([one], [other]) = (&mut ours[..], &mut theirs[..])
            && one.is_owned == other.is_owned
        {
            (one.is_owned, other.is_owned) = (true, false);
        }
    }
}

/// A plain item's quote need not be at its start, so the owner of that place may not have seen the
/// item. It is kept unless another part's item that is kept quotes the same text.
fn settle_plain(lists: &mut [(Stretch, Vec<Item>)]) {
    let mut quoted = Vec::new();
    for (part, (_, items)) in lists.iter_mut().enumerate() {
        for item in items.iter_mut().filter(|it| it.is_certain && (it.is_plain || it.is_owned)) {
            let quote = item.value.passages().next().map(|(_, range)| range.clone());
            quoted.extend(quote.map(|quote| (part, quote, item)));
        }
    }
    quoted.sort_by_key(|(_, _, item)| (item.is_plain, !item.is_owned));
    let longest = quoted.iter().map(|(_, quote, _)| quote.len()).max().unwrap_or_default();
    let mut ends = BTreeMap::<(usize, usize), usize>::new();
    for (part, Range { start, end }, item) in quoted {
        let mut near = ends.range((start.saturating_sub(longest), 0)..(end, 0));
        item.is_owned =
            !item.is_plain || !near.any(|((_, other), to)| *other != part && *to > start);
        if item.is_owned {
            let to = ends.entry((start, part)).or_default();
            *to = end.max(*to);
        }
    }
}
