//! The items of one list in one part: where each starts, and whether the part owns that place.

use std::cmp::Ordering;
use std::ops::Range;

use serde_json::Value;

use super::starts::{self, Bounds, Sought};
use super::{Reading, Taken, issue};
use crate::Path;
use crate::documents::role::{ITEM, STARTS};
use crate::documents::stated::Item;
use crate::schema::shape::NodeId;

const NO_STARTS: &str = "give it as {\"item\", \"starts\"}, where `starts` is the line or sentence \
    at which it begins, copied exactly";
const REPEATED: &str = "the words at which it starts stand several times in the input; copy more \
    words into `starts`, and leave out no item";
const OUT_OF_ORDER: &str =
    "list the items in the order of the input, each with the line or sentence at which it begins";

/// An item as the model wrote it.
pub(super) struct Entry<'j> {
    pub json: &'j Value,
    /// Its path in the part's answer.
    pub path: Path,
    /// Its `starts`, or else its first quote.
    pub words: Option<String>,
    pub is_plain: bool,
}

impl Reading<'_> {
    /// A set keeps equal items once, so an item of it needs no owner. The amounts of a sum have the
    /// `id` of null.
    pub(super) fn items(
        &mut self,
        list: &[Value],
        id: NodeId,
        is_set: bool,
        path: &Path,
    ) -> Vec<Item> {
        let entries = (0..).zip(list).map(|(at, json)| self.entry(json, id, path.index(at)));
        let entries = Vec::from_iter(entries);
        let bounds = self.bounds(&entries, is_set, path);
        let is_alone = self.stretch.owned.len() == self.document.text().len();
        let (mut items, mut taken) = (Vec::<Item>::new(), Taken::new());
        for (entry, bounds) in entries.iter().zip(bounds) {
            let sides = bounds.as_ref().map(|it| it.each_ref().map(|place| self.side(place)));
            let is_certain = bounds.as_ref().is_some_and(|[first, last]| first == last);
            let has_owner =
                sides.is_some_and(|[first, last]| first == last) && (is_certain || !entry.is_plain);
            if !has_owner && !is_alone && !is_set {
                self.fault(&entry.path, if entry.is_plain { NO_STARTS } else { REPEATED });
            }
            let start = bounds.map(|[first, _]| first);
            if entry.is_plain || items.last().is_some_and(|last| last.start != start) {
                taken.clear();
            }
            let from = start.as_ref().map_or(0, |it| it.start);
            let value = self.whole(entry.json, &entry.path, from, &mut taken);
            let is_owned = !has_owner || sides.is_some_and(|[side, _]| side.is_eq());
            let (origin, is_plain) = ((self.number, entry.path.clone()), entry.is_plain);
            items.push(Item { value, origin, start, is_certain, is_plain, is_owned });
        }
        if !is_set {
            self.note_repeats(&entries, &items);
            self.note_shared(&entries, &items);
        }
        if id == NodeId::NULL && !is_alone {
            self.note_subtotal(&entries, &items);
        }
        items
    }

    fn entry<'j>(&mut self, json: &'j Value, id: NodeId, path: Path) -> Entry<'j> {
        let members = json.as_object().filter(|it| it.len() == 2);
        if let Some((item, starts)) = members.and_then(|it| it.get(ITEM).zip(it.get(STARTS)))
            && self.quotes.contains(&path.key(STARTS))
        {
            let words = starts.as_str().map(str::to_owned);
            return Entry { json: item, path: path.key(ITEM), words, is_plain: false };
        }
        // A type that takes any keys would pass a faulty `{"item", "starts"}` off as an item.
        let is_stray = |key: &str| json.get(key).is_some() && !self.declares(id, key);
        if is_stray(STARTS) || is_stray(ITEM) && json.as_object().is_some_and(|it| it.len() == 1) {
            self.fault(&path, NO_STARTS);
        }
        let value = self.whole(json, &path, 0, &mut Taken::new());
        let words = value.passages().next().map(|(text, _)| text.to_owned());
        Entry { json, path, words, is_plain: true }
    }

    fn declares(&self, id: NodeId, key: &str) -> bool {
        let objects =
            self.shape.alternatives(id).into_iter().filter_map(|id| self.shape.object(id));
        objects.into_iter().any(|object| object.field(key).is_some())
    }

    /// There are none for an entry that has no words in the part.
    fn bounds(&mut self, entries: &[Entry<'_>], is_set: bool, path: &Path) -> Vec<Option<Bounds>> {
        let (mut numbers, mut sought) = (Vec::new(), Vec::new());
        for (at, entry) in entries.iter().enumerate() {
            let Some(words) = &entry.words else { continue };
            let places = self.places(words);
            if !places.is_empty() {
                numbers.push(at);
                sought.push(Sought { words, places, value: entry.json.to_string() });
            }
        }
        let found = starts::in_order(&sought).unwrap_or_else(|| {
            if !is_set && entries.iter().any(|it| !it.is_plain) {
                self.surprises.extend(sought.iter().map(|it| it.words.to_owned()));
                self.surprising.push(issue(path, OUT_OF_ORDER));
            }
            starts::by_count(&sought)
        });
        let mut bounds = vec![None; entries.len()];
        numbers.into_iter().zip(found).for_each(|(at, found)| bounds[at] = Some(found));
        bounds
    }

    /// Whether `place` is before, in or after the text that the part owns.
    pub(super) fn side(&self, place: &Range<usize>) -> Ordering {
        match &self.stretch.owned {
            owned if owned.contains(&place.start) => Ordering::Equal,
            owned => place.start.cmp(&owned.start).then(Ordering::Greater),
        }
    }
}
