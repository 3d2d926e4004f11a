//! Where each item of a list starts, when the words that it gives stand in its part more than once.
//!
//! Items are listed in the order of the text. So each is put as early as that order allows, and then
//! as late: its true place lies between the two.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::rc::Rc;

pub(in crate::documents) type Places = Rc<[Range<usize>]>;

/// An item that is to be placed.
pub(super) struct Sought<'a> {
    pub words: &'a str,
    /// Every place of those words, in order. There is at least one.
    pub places: Places,
    /// Its JSON, by which equal items are known.
    pub value: String,
}

/// The first and the last place that an item can have.
pub(super) type Bounds = [Range<usize>; 2];

/// When an item may start where the one before it does.
#[derive(Clone, Copy, PartialEq)]
enum Sharing {
    /// Its words have a place for each item that gives them.
    Never,
    /// A line holds several items, and stands several times.
    WithOtherValues,
    Always,
}

/// There are none if the items cannot be in the order of the text.
pub(super) fn in_order(items: &[Sought<'_>]) -> Option<Vec<Bounds>> {
    let (mut by_words, mut by_value) = (HashMap::new(), HashMap::new());
    for item in items {
        *by_words.entry(item.words).or_insert(0) += 1;
        *by_value.entry((item.words, item.value.as_str())).or_insert(0) += 1;
    }
    let sharing = |item: &Sought<'_>| match item.places.len() {
        1 => Sharing::Always,
        places if by_words[item.words] <= places => Sharing::Never,
        places if by_value[&(item.words, item.value.as_str())] <= places => {
            Sharing::WithOtherValues
        }
        _ => Sharing::Always,
    };
    let items = Vec::from_iter(items.iter().map(|item| (item, sharing(item))));
    let early = packed(
        items.iter(),
        |places, last, may_share| {
            places.get(places.partition_point(|it| it.start < last + usize::from(!may_share)))
        },
        0,
    )?;
    let late = packed(
        items.iter().rev(),
        |places, last, may_share| {
            places[..places.partition_point(|it| it.start < last + usize::from(may_share))].last()
        },
        usize::MAX - 1,
    )?;
    Some(early.into_iter().zip(late.into_iter().rev()).map(Into::into).collect())
}

/// Gives each item the place that is `nearest` to that of the one before it, starting from `edge`.
fn packed<'a>(
    items: impl Iterator<Item = &'a (&'a Sought<'a>, Sharing)>,
    nearest: impl Fn(&[Range<usize>], usize, bool) -> Option<&Range<usize>>,
    edge: usize,
) -> Option<Vec<Range<usize>>> {
    let (mut found, mut last, mut values_there) = (Vec::new(), edge, HashSet::new());
    for (item, sharing) in items {
        let may_share = match sharing {
            Sharing::Never => found.is_empty(),
            Sharing::WithOtherValues => !values_there.contains(&item.value),
            Sharing::Always => true,
        };
        let place = nearest(&item.places, last, may_share)?;
        if std::mem::replace(&mut last, place.start) != place.start {
            values_there.clear();
        }
        values_there.insert(&item.value);
        found.push(place.clone());
    }
    Some(found)
}

/// With no order to go by, repeated words are placed only if equal items fill all their places.
pub(super) fn by_count(items: &[Sought<'_>]) -> Vec<Bounds> {
    let mut groups = HashMap::<&str, Vec<usize>>::new();
    items.iter().enumerate().for_each(|(at, it)| groups.entry(it.words).or_default().push(at));
    let widest = |it: &Sought<'_>| [0, it.places.len() - 1].map(|at| it.places[at].clone());
    let mut bounds = Vec::from_iter(items.iter().map(widest));
    for group in groups.values() {
        let Sought { places, value, .. } = &items[group[0]];
        if group.len() == places.len() && group.iter().all(|at| items[*at].value == *value) {
            for (at, place) in group.iter().zip(places.iter()) {
                bounds[*at] = [place.clone(), place.clone()];
            }
        }
    }
    bounds
}
