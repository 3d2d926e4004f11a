//! The last item of a part, which may go on beyond the part's end.
//!
//! It is asked about again, in a part that opens with it. If another item follows it there, it is
//! whole. If none does, it is whole once more text is seen to add nothing to it.

use std::ops::Range;

use serde_json::Value;

use super::reading::Reading;
use super::split::{Stretch, end_near};
use super::stated::{Item, Stated};
use crate::schema::shape::{Kind, NodeId, Shape};
use crate::{Path, Source};

/// An item has ended if an eighth of a part adds nothing to it.
const MARGIN: usize = 8;

#[derive(Clone)]
pub(super) struct Unfinished {
    pub list: Path,
    /// The passage at which it starts.
    pub start: Range<usize>,
    /// Where the text ended from which it was last read.
    pub seen_to: usize,
    /// How many values it had then.
    weight: usize,
    has_list: bool,
    /// Whether it has been read from a whole part, and is now read from less, to compare.
    is_compared: bool,
}

pub(super) enum Next {
    Nothing,
    Ask(Stretch, Unfinished),
    TooLong,
}

impl Unfinished {
    /// Of each list, the last item, if the part owns it and it has room for more.
    pub(super) fn all(reading: &mut Reading<'_>) -> Vec<Self> {
        let mut found = Vec::new();
        for (list, id) in reading.lists.clone() {
            let last = last_items(reading, &list);
            let has_list = last.iter().any(|it| has_list(reading.shape, id, it));
            let is_open = |it| lacks_field(reading.shape, id, it) || cut_text(reading, it) > 0;
            if let Some(Item { start: Some(start), .. }) = last.first()
                && (has_list || last.iter().any(is_open))
            {
                let (start, seen_to, weight) =
                    (start.clone(), reading.stretch.seen.end, weight(&last));
                found.push(Self { list, start, seen_to, weight, has_list, is_compared: false });
            }
        }
        found
    }

    /// What is left to do after `reading`, which opens with the item.
    pub(super) fn next(&self, reading: &mut Reading<'_>) -> Next {
        let (seen, last) = (reading.stretch.seen.clone(), last_items(reading, &self.list));
        let weight = reading.stated.items_at(&self.list).map_or(0, |items| weight(items));
        if weight == 0 && self.has_list {
            reading.fault(&self.list, "the input opens with an item; list that too");
        }
        if self.is_compared {
            return if weight >= self.weight { Next::Nothing } else { Next::TooLong };
        }
        let margin = seen.len() / MARGIN;
        if last.iter().any(|it| cut_text(reading, it) > margin) {
            return Next::TooLong;
        }
        let id = reading.lists.first().map_or(NodeId::ANY, |(_, id)| *id);
        let has_ended = weight <= self.weight && self.seen_to + margin <= seen.end;
        if has_ended || !last.iter().any(|it| has_list(reading.shape, id, it)) {
            return Next::Nothing;
        }
        let end = end_near(reading.document, seen.start..seen.end - margin).max(self.start.end);
        let again = Self { weight, has_list: true, is_compared: true, ..self.clone() };
        Next::Ask(Stretch { seen: seen.start..end, owned: self.start.clone() }, again)
    }

    /// Puts the item as it was read `again` in its place in `listed`, unless that has more of it.
    pub(super) fn complete(&self, listed: &mut Stated, mut again: Stated) {
        let (Some(items), Some(new)) = (listed.items_at(&self.list), again.items_at(&self.list))
        else {
            return;
        };
        if self.is_compared || weight(new) < self.weight.max(1) {
            return;
        }
        items.retain(|it| it.start.as_ref().is_none_or(|it| it.start != self.start.start));
        let start = Some(self.start.clone());
        items.extend(
            new.drain(..).filter(|it| it.is_owned).map(|it| Item { start: start.clone(), ..it }),
        );
    }

    /// Less text to ask about, after the reply for `stretch` was cut off.
    pub(super) fn shorter(&self, source: &Source, stretch: &Stretch) -> Option<Stretch> {
        let Range { start, end } = stretch.seen;
        let end = end_near(source, start..self.seen_to.midpoint(end));
        let is_of_use = !self.is_compared && end > self.seen_to;
        is_of_use.then(|| Stretch { seen: start..end, owned: self.start.clone() })
    }
}

/// The items at the last place of a list, if the part owns that and the document goes on.
fn last_items(reading: &mut Reading<'_>, list: &Path) -> Vec<Item> {
    let goes_on = reading.stretch.seen.end < reading.document.text().len();
    let Some(items) = reading.stated.items_at(list).filter(|_| goes_on) else { return Vec::new() };
    let start = |item: &Item| item.start.as_ref().map(|it| it.start);
    let last = items.iter().filter_map(start).max();
    let is_last = |it: &&Item| last.is_some() && start(it) == last && it.is_owned;
    items.iter().filter(is_last).cloned().collect()
}

/// How many values the owned items hold, counting each item as one more.
fn weight(items: &[Item]) -> usize {
    let values = |item: &Item| item.value.leaves().iter().filter(|it| !it.is_empty()).count();
    items.iter().filter(|it| it.is_owned).map(|item| 1 + values(item)).sum()
}

/// Whether `item` holds a list or a map, which more text can always add to.
fn has_list(shape: &Shape, id: NodeId, item: &Item) -> bool {
    let (mut todo, mut seen) = (vec![id], std::collections::HashSet::new());
    while let Some(id) = todo.pop() {
        match shape.kind(id) {
            Kind::List(list) if list.length.max != Some(list.length.min) => break,
            Kind::Object(object) if object.rest.values().is_some_and(|it| it != NodeId::ANY) => {
                break;
            }
            Kind::Any => break,
            _ => todo.extend(shape.children(id).into_iter().filter(|it| seen.insert(*it))),
        }
        if todo.is_empty() {
            return false;
        }
    }
    matches!(item.value, Stated::List(_) | Stated::Object(_))
}

fn lacks_field(shape: &Shape, id: NodeId, item: &Item) -> bool {
    let Stated::Object(members) = &item.value else { return false };
    let declared = shape.object(shape.core(id)).map_or(0, |it| it.fields.len());
    members.len() < declared || item.value.leaves().iter().any(|it| it.is_empty())
}

/// The length of the longest text of `item` that the part ends with, or else 0.
fn cut_text(reading: &Reading<'_>, item: &Item) -> usize {
    let before = &reading.document.text()[..reading.stretch.seen.end];
    let part = &before[reading.stretch.seen.start..];
    let end =
        reading.stretch.seen.start + part.trim_end_matches(|c: char| !c.is_alphanumeric()).len();
    let length = |leaf: &Stated| match leaf {
        Stated::Quote(text, _) | Stated::Plain(Value::String(text)) => {
            reading.find(text).last().filter(|it| it.end >= end).map(Range::len)
        }
        _ => None,
    };
    item.value.leaves().into_iter().filter_map(length).max().unwrap_or_default()
}
