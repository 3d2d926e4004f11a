//! Adds up what speaks against each leaf.

use super::FieldDoubt;
use super::words::Absence;

// Round weights, in units of what raises the flag on its own.
pub(super) const NOT_IN_SOURCE: f64 = 1.1;
pub(super) const WORDS_NOT_IN_SOURCE: f64 = 0.5;
const SIBLINGS_NOT_IN_SOURCE: f64 = 1.5;
pub(super) const EMPTY: f64 = 0.4;
/// For a choice, long text or a late item: no sign of a fault, but more room for one.
pub(super) const SLIGHT: f64 = 0.3;
/// The share of all the above that is forgiven when the other replies agree.
const CONFIRMED: f64 = 0.6;
const DISAGREEMENT: f64 = 1.7;
/// The share of a disagreement that is forgiven when half of the other replies say the very same.
const SECONDED: f64 = 0.5;
pub(super) const CHANGED: f64 = 1.0;
pub(super) const IMPROBABLE: f64 = 2.0;

pub(super) struct Leaf {
    pub field: FieldDoubt,
    /// Which list or object it is in.
    pub parent: usize,
    pub absence: Absence,
    /// A verdict, or what the model composes, is not made up because the values beside it are.
    pub stands_alone: bool,
    /// The weight of what other replies can outweigh, and of what they cannot.
    pub indirect: f64,
    pub direct: f64,
    pub votes: Option<Votes>,
}

/// What the other replies say of a leaf, each as a share of them.
#[derive(Clone, Copy, Default)]
pub(super) struct Votes {
    /// Those that differ at all.
    pub against: f64,
    /// The same, each by how far it differs.
    pub distance: f64,
}

/// Adds what each leaf's siblings say of it: an item that was made up is wrong throughout.
pub(super) fn scored(leaves: Vec<Leaf>, parents: usize) -> Vec<FieldDoubt> {
    let mut sums = vec![(0.0, 0.0, 0.0); parents + 1];
    for leaf in &leaves {
        let (count, absence, distance) = &mut sums[leaf.parent];
        *count += 1.0;
        *absence += leaf.absence.phrase;
        *distance += leaf.votes.unwrap_or_default().distance;
    }
    let score = |Leaf { mut field, parent, absence, stands_alone, indirect, direct, votes }| {
        let (count, absences, distances): (f64, f64, f64) = sums[parent];
        // One sibling alone says too little to raise the flag.
        let siblings = (count - 1.0).max(2.0);
        let of_siblings = |sum, own| if count > 1.0 { (sum - own) / siblings } else { own };
        let Votes { against, distance } = votes.unwrap_or_default();
        let absent = if stands_alone { 0.0 } else { of_siblings(absences, absence.phrase) };
        let confirmed = votes.map_or(0.0, |_| CONFIRMED * (1.0 - distance));
        let seconded = SECONDED * (2.0 * (1.0 - against)).min(1.0);
        let weight = (indirect + SIBLINGS_NOT_IN_SOURCE * absent) * (1.0 - confirmed)
            + (DISAGREEMENT * distance + SLIGHT * against) * (1.0 - seconded)
            + SLIGHT * of_siblings(distances, distance)
            + direct;
        field.doubt = (1e4 * weight / (1.0 + weight)).round().max(0.0) / 1e4;
        let is_unexplained = field.is_doubtful() && field.reasons.is_empty();
        if count > 1.0 && (absent > 0.5 || is_unexplained && absent > 0.0) {
            field.reasons.push("values beside it are not in the source".to_owned());
        } else if is_unexplained {
            field.reasons.push("other replies differ on the values beside it".to_owned());
        }
        field
    };
    leaves.into_iter().map(score).collect()
}
