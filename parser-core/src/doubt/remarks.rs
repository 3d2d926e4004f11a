//! What reading and checking had to say of each place in an answer.

use std::collections::HashMap;

use super::weights::SLIGHT;
use crate::parser::evidence::Evidence;
use crate::{Attempt, Issue, IssueCode, Path, RepairKind};

/// A reason to doubt, with its weight.
pub(super) type Remark = (f64, String);

pub(super) struct Remarks<'a> {
    /// A repair of a list or an object, such as a comma, says nothing of the values in it.
    pub of_leaves: HashMap<&'a Path, Vec<Remark>>,
    /// A check's warning holds for all that is within its place.
    pub warnings: HashMap<&'a Path, Vec<Remark>>,
}

impl<'a> Remarks<'a> {
    pub(super) fn new(
        Evidence { report, reply, .. }: &'a Evidence,
        attempts: &'a [Attempt],
    ) -> Self {
        let repairs = report.repairs().iter().filter_map(|repair| {
            let weight = match repair.kind() {
                RepairKind::OtherLabel => 1.0,
                // These say how the reply is written, and nothing of one value.
                RepairKind::SurroundingText | RepairKind::BareKey | RepairKind::QuoteStyle => {
                    return None;
                }
                _ => SLIGHT,
            };
            Some((repair.path(), (weight, format!("needed the repair {}", repair.kind()))))
        });
        let faults = attempts.iter().filter_map(Attempt::error).flat_map(|error| error.issues());
        let faults = faults.map(|it| (it.path(), (SLIGHT, "had to be asked for again".to_owned())));
        let warning = |it: &'a Issue| (it.path(), (1.0, it.message().to_owned()));
        let caveats = reply.caveats().iter().filter(|it| it.code() != IssueCode::Reply);
        Self {
            of_leaves: by_place(repairs.chain(faults)),
            warnings: by_place(report.warnings().iter().chain(caveats).map(warning)),
        }
    }
}

fn by_place<'a>(all: impl Iterator<Item = (&'a Path, Remark)>) -> HashMap<&'a Path, Vec<Remark>> {
    /// Every leaf within a place repeats its remarks.
    const MOST_AT_ONE_PLACE: usize = 8;
    let mut places = HashMap::<_, Vec<_>>::new();
    for (path, remark) in all {
        let known = places.entry(path).or_default();
        if known.len() < MOST_AT_ONE_PLACE && !known.contains(&remark) {
            known.push(remark);
        }
    }
    places
}
