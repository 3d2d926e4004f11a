//! Which place an answer means, where its part has the same words more than once.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::rc::Rc;

use serde_json::Value;

use super::stated::Stated;
use crate::Source;

/// Words with at most this many bytes between them may belong to one item.
const NEAR: usize = 80;
/// How many places are tried for one that has all of an item's words beside it.
const TRIED: usize = 64;

type Places = Rc<[Range<usize>]>;

/// Gives each leaf of `stated` its bytes in the document, where `part` starts at `offset`.
pub(super) fn place(stated: &mut Stated, part: Source, offset: usize) {
    Placing { part, offset, places: HashMap::new() }.all(stated);
}

struct Placing {
    part: Source,
    offset: usize,
    places: HashMap<String, Places>,
}

impl Placing {
    fn all(&mut self, stated: &mut Stated) {
        match stated {
            Stated::Object(members) => members.iter_mut().for_each(|(_, it)| self.all(it)),
            Stated::List(items) => {
                let (mut from, mut taken) = (0, HashMap::new());
                for item in items {
                    let taken = taken.entry(item.clean()).or_default();
                    from = self.one(item, from, taken).unwrap_or(from);
                }
            }
            leaf => drop(self.one(leaf, 0, &mut HashSet::new())),
        }
    }

    /// Places `item`, and says from where to look for the next, since models list items in the
    /// order of the text. Its quotes, or else its words, gather round a place of the rarest.
    fn one(&mut self, item: &mut Stated, from: usize, taken: &mut HashSet<usize>) -> Option<usize> {
        let leaves = item.leaves_mut().into_iter().map(|leaf| (self.places(leaf), leaf));
        let mut leaves = Vec::from_iter(leaves.filter(|(places, _)| !places.is_empty()));
        let words = Vec::from_iter(leaves.iter().map(|(places, _)| Rc::clone(places)));
        if leaves.iter().any(|(_, leaf)| matches!(leaf, Stated::Quote(..))) {
            leaves.retain(|(_, leaf)| matches!(leaf, Stated::Quote(..)));
        }
        leaves.sort_by_key(|(places, _)| places.len());
        let centre = self.centre(&leaves.first()?.0, &words, from, taken)?;
        taken.insert(centre.start);

        let (mut used, mut last) = (HashSet::new(), centre.start);
        for (places, leaf) in leaves {
            // What is near, and belongs to no other leaf and no earlier item, goes first.
            let chosen = around(&places, &centre).min_by_key(|place| {
                let is_free = !used.contains(*place) && place.start >= from.min(centre.start);
                let gap = self.gap(place, &centre).filter(|_| is_free);
                (gap.is_none(), gap, place.start.abs_diff(centre.start))
            })?;
            used.insert(chosen.clone());
            if self.gap(chosen, &centre).is_some() {
                last = last.max(chosen.start);
            }
            match leaf {
                Stated::Quote(_, range) => *range = chosen.clone(),
                Stated::Plain(_, range) => *range = Some(chosen.clone()),
                Stated::List(_) | Stated::Object(_) => {}
            }
        }
        Some(last + 1)
    }

    fn places(&mut self, leaf: &Stated) -> Places {
        let passage = match leaf {
            Stated::Quote(text, _) | Stated::Plain(Value::String(text), _) => text.clone(),
            Stated::Plain(Value::Number(number), _) => number.to_string(),
            _ => return Rc::new([]),
        };
        let shifted = |place: Range<usize>| place.start + self.offset..place.end + self.offset;
        let found = self.places.entry(passage);
        Rc::clone(found.or_insert_with_key(|it| self.part.find(it).map(shifted).collect()))
    }

    /// The first of `places`, counted round from `from`, that no equal item has `taken`. One that
    /// has all the item's `words` beside it goes before the others.
    fn centre(
        &self,
        places: &[Range<usize>],
        words: &[Places],
        from: usize,
        taken: &HashSet<usize>,
    ) -> Option<Range<usize>> {
        let (earlier, later) = places.split_at(places.partition_point(|it| it.start < from));
        let mut all = later.iter().chain(earlier);
        let mut free = all.clone().filter(|place| !taken.contains(&place.start));
        let has_all = |place: &&Range<usize>| {
            let is_beside = |word: &Range<usize>| {
                let least = around(places, word).filter_map(|it| self.gap(it, word)).min();
                least.is_some() && least == self.gap(place, word)
            };
            words.iter().all(|word| around(word, place).any(is_beside))
        };
        free.clone().take(TRIED).find(has_all).or_else(|| free.next()).or(all.next()).cloned()
    }

    /// If they are near: whether a line ends between them, and how many bytes stand there.
    fn gap(&self, a: &Range<usize>, b: &Range<usize>) -> Option<(bool, usize)> {
        let gap = a.end.min(b.end) - self.offset..a.start.max(b.start) - self.offset;
        let between = self.part.text().get(gap).unwrap_or_default();
        (between.len() <= NEAR).then(|| (between.contains('\n'), between.len()))
    }
}

/// The last of `places` before `centre`, and the first two from it on.
fn around<'a>(
    places: &'a [Range<usize>],
    centre: &Range<usize>,
) -> impl Iterator<Item = &'a Range<usize>> + use<'a> {
    let next = places.partition_point(|place| place.start < centre.start);
    places[next.saturating_sub(1)..].iter().take(3)
}
