//! Two runs on the same cases.

use std::collections::HashMap;
use std::fmt;

use indexmap::IndexMap;
use replyform_core::text::printable;
use serde::{Serialize, Serializer};
use serde_json::json;

use super::Score;
use super::share::{Share, sign_test};
use super::tally::LONGEST_NAME;
use super::trial::Trial;

const SIGNIFICANCE: f64 = 0.05;

/// How a run differs from an earlier one, case by case, from [`Score::compare`]. `Display` says so
/// in words, and it serializes with the counts for each field.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Comparison {
    paired: usize,
    /// Of the fields of the shared cases.
    accuracy: Share,
    baseline_accuracy: Share,
    cases: Changes,
    fields: IndexMap<String, Changes>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Changes {
    better: usize,
    worse: usize,
}

impl Score {
    /// Compares this run with `baseline` on the cases that both ran to an end: those with the same
    /// input and expected values.
    pub fn compare(&self, baseline: &Self) -> Comparison {
        let ended = baseline.trials.iter().filter(|trial| !trial.is_lost());
        let earlier = HashMap::<_, _>::from_iter(ended.map(|trial| (&trial.case, trial)));
        let right = |trial: &Trial| trial.fields.iter().filter(|it| it.right).count();
        let mut comparison = Comparison::default();
        for now in self.trials.iter().filter(|trial| !trial.is_lost()) {
            let Some(before) = earlier.get(&now.case) else { continue };
            comparison.paired += 1;
            comparison.cases.add(right(now), right(before));
            for (now, before) in now.fields.iter().zip(&before.fields) {
                comparison.accuracy.add(now.right);
                comparison.baseline_accuracy.add(before.right);
                let changes = comparison.fields.entry(now.field.clone()).or_default();
                changes.add(now.right.into(), before.right.into());
            }
        }
        comparison
    }
}

impl Comparison {
    /// How many cases the runs share.
    pub fn paired(&self) -> usize {
        self.paired
    }

    /// Whether more cases gained right fields than lost some, beyond noise: by a two-sided sign
    /// test at 5%.
    pub fn is_better(&self) -> bool {
        self.cases.is_beyond_noise() && self.cases.better > self.cases.worse
    }

    /// The same for a loss.
    pub fn is_worse(&self) -> bool {
        self.cases.is_beyond_noise() && !self.is_better()
    }
}

impl Changes {
    fn add(&mut self, now: usize, before: usize) {
        self.better += usize::from(now > before);
        self.worse += usize::from(now < before);
    }

    fn p_value(self) -> f64 {
        sign_test(self.better, self.worse)
    }

    fn is_beyond_noise(self) -> bool {
        self.p_value() < SIGNIFICANCE
    }
}

impl fmt::Display for Changes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verdict = if self.is_beyond_noise() { "more than noise" } else { "could be noise" };
        let p = match self.p_value() {
            ..0.001 => "< 0.001".to_owned(),
            p => format!("= {p:.3}"),
        };
        write!(f, "{} better, {} worse: {verdict} (p {p})", self.better, self.worse)
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.paired == 0 {
            return f.write_str("the baseline has no case with the same input and expected values");
        }
        write!(f, "against the baseline, on {} shared cases: {}", self.paired, self.cases)?;
        write!(f, "\n  right: {} before, {} now", self.baseline_accuracy, self.accuracy)?;
        let mut fields = self.fields.iter().filter(|_| self.fields.len() > 1);
        fields.try_for_each(|(name, it)| write!(f, "\n  {}: {it}", printable(name, LONGEST_NAME)))
    }
}

impl Serialize for Changes {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (p, beyond_noise) = (self.p_value(), self.is_beyond_noise());
        json!({"better": self.better, "worse": self.worse, "p": p, "beyond_noise": beyond_noise})
            .serialize(serializer)
    }
}
