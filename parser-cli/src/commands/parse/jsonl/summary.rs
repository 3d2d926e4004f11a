//! The count of outcomes and repairs that ends a run.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::fmt::{self, Display};

use replyform::{Error, ErrorKind, Repair, RepairKind};

#[derive(Default)]
pub(super) struct Summary {
    clean: u64,
    repaired: u64,
    errors: HashMap<ErrorKind, u64>,
    repairs: HashMap<RepairKind, u64>,
}

impl Summary {
    pub(super) fn count(&mut self, repairs: Result<&[Repair], &Error>) {
        match repairs {
            Ok([]) => self.clean += 1,
            Ok(repairs) => {
                self.repaired += 1;
                for repair in repairs {
                    *self.repairs.entry(repair.kind()).or_default() += 1;
                }
            }
            Err(error) => *self.errors.entry(error.kind()).or_default() += 1,
        }
    }

    pub(super) fn merge(&mut self, other: Self) {
        self.clean += other.clean;
        self.repaired += other.repaired;
        for (kind, count) in other.errors {
            *self.errors.entry(kind).or_default() += count;
        }
        for (kind, count) in other.repairs {
            *self.repairs.entry(kind).or_default() += count;
        }
    }

    pub(super) fn failed(&self) -> u64 {
        self.errors.values().sum()
    }

    pub(super) fn lines(&self) -> u64 {
        self.clean + self.repaired + self.failed()
    }
}

impl Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (lines, failed) = (self.lines(), self.failed());
        let noun = if lines == 1 { "line" } else { "lines" };
        write!(
            f,
            "{lines} {noun}: {} clean, {} repaired, {failed} failed",
            self.clean, self.repaired
        )?;
        commonest_first(f, "errors", &self.errors)?;
        commonest_first(f, "repairs", &self.repairs)
    }
}

fn commonest_first(
    f: &mut fmt::Formatter<'_>,
    heading: &str,
    counts: &HashMap<impl Display, u64>,
) -> fmt::Result {
    let mut counts = Vec::from_iter(counts.iter().map(|(kind, n)| (Reverse(n), kind.to_string())));
    counts.sort();
    let listed = Vec::from_iter(counts.iter().map(|(Reverse(n), kind)| format!("{kind} {n}")));
    if listed.is_empty() { Ok(()) } else { write!(f, "\n{heading}: {}", listed.join(", ")) }
}
