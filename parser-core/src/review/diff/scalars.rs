//! Changes to numbers, text, labels and lengths.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use super::{ChangeKind, Differ, was_and_is};
use crate::base::digits::Digits;
use crate::schema::shape::{Bound, Labels, Length, Number, Place, Repr, Text};

impl Differ<'_> {
    pub(super) fn numbers(&mut self, old: &Number, new: &Number, place: &Place) {
        let kind = if (old.is_integer(), old.is_decimal()) != (new.is_integer(), new.is_decimal()) {
            Some(ChangeKind::TypeChanged)
        } else if old.is_integer() {
            range_change(&old.integers, &new.integers)
        } else {
            // Bounds that one float cannot tell apart are still different bounds.
            let is_same = is_same_bound(&old.min, &new.min) && is_same_bound(&old.max, &new.max);
            range_change(&old.floats, &new.floats).or(match (old.repr, new.repr) {
                (Repr::F32, Repr::F64) if is_same => Some(ChangeKind::BoundLoosened),
                (old, new) => (!is_same || old != new).then_some(ChangeKind::BoundTightened),
            })
        };
        if let Some(kind) = kind {
            self.note(kind, place, was_and_is(&exactly(old), &exactly(new)));
        }
    }

    pub(super) fn texts(&mut self, old: &Text, new: &Text, place: &Place) {
        self.lengths(old.length, new.length, "character", place);
        if old.quote != new.quote {
            let noun = |text: &Text| if text.quote { "a quote" } else { "free text" };
            self.note(ChangeKind::ReadingChanged, place, was_and_is(noun(old), noun(new)));
        }
    }

    pub(super) fn lengths(&mut self, old: Length, new: Length, unit: &str, place: &Place) {
        let range = |length: Length| length.min..=length.max.unwrap_or(usize::MAX);
        let words = |length: Length| length.describe(unit).unwrap_or("of any length".to_owned());
        if let Some(kind) = range_change(&range(old), &range(new)) {
            self.note(kind, place, was_and_is(&words(old), &words(new)));
        }
    }

    pub(super) fn labels(&mut self, old: &Labels, new: &Labels, place: &Place) {
        let indexed = new.all.iter().enumerate();
        let mut added: HashMap<_, _> =
            indexed.map(|(index, label)| (&label.value, index)).collect();
        let mut order = Vec::new();
        for before in &old.all {
            let label = &before.value;
            let Some(index) = added.remove(label) else {
                self.note(ChangeKind::LabelRemoved, place, format!("the label {label} is gone"));
                continue;
            };
            order.push(index);
            let after = &new.all[index];
            self.aliases(&before.aliases, &after.aliases, place);
            if before.other != after.other {
                let message = format!("whether {label} takes unknown labels is different");
                self.note(ChangeKind::ReadingChanged, place, message);
            }
            if before.notes != after.notes {
                let message = format!("what the model is told of {label} is different");
                self.note(ChangeKind::Reworded, place, message);
            }
        }
        for label in new.all.iter().filter(|label| added.contains_key(&label.value)) {
            self.note(ChangeKind::LabelAdded, place, format!("the label {} is new", label.value));
        }
        if !order.is_sorted() {
            self.note(ChangeKind::OrderChanged, place, "the labels are in another order");
        }
    }
}

fn range_change<N: PartialOrd>(
    old: &RangeInclusive<N>,
    new: &RangeInclusive<N>,
) -> Option<ChangeKind> {
    if new.start() > old.start() || new.end() < old.end() {
        Some(ChangeKind::BoundTightened)
    } else {
        (old != new).then_some(ChangeKind::BoundLoosened)
    }
}

fn is_same_bound(old: &Option<Bound>, new: &Option<Bound>) -> bool {
    match (old, new) {
        (Some(old), Some(new)) => {
            old.exclusive == new.exclusive
                && Digits::of(&old.value).compare(&Digits::of(&new.value)).is_eq()
        }
        _ => old == new,
    }
}

/// The number in words, with the limits of its Rust type.
fn exactly(number: &Number) -> String {
    match number.repr {
        Repr::Integer { .. } => {
            format!("an integer ({} to {})", number.integers.start(), number.integers.end())
        }
        Repr::F32 => format!("{} of 32 bits", number.describe()),
        Repr::F64 => number.describe(),
        Repr::Decimal => format!("{} with exact digits", number.describe()),
    }
}
