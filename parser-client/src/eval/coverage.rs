//! How accurate the least doubted fields are, and where to draw the line.

use std::fmt;

use indexmap::IndexSet;
use serde::Serialize;

use super::Score;
use super::share::Share;
use super::trial::Trial;

/// The doubt up to which fields can be accepted, from [`Score::threshold`]. It was chosen on half
/// of the cases, and its figures come from the others. `Display` is one sentence.
#[derive(Clone, Debug, Serialize)]
pub struct Threshold {
    doubt: f64,
    accuracy: Share,
    interval: [f64; 2],
    needs_review: Share,
    wanted: f64,
}

pub(super) struct Point {
    /// In percent of all fields.
    pub coverage: usize,
    pub right: Share,
}

/// The doubt of each field and whether it is right, the least doubted first. One with no doubt,
/// for want of an answer, comes last.
fn ranked<'a>(trials: impl Iterator<Item = &'a Trial>) -> Vec<(f64, bool)> {
    // A case that was rightly left without a value has nothing to accept or to review.
    let trials = trials.filter(|it| it.outcome.failure.is_none() || it.failure().is_some());
    let fields = trials.flat_map(|trial| &trial.fields);
    let mut ranked = Vec::from_iter(fields.map(|it| (it.doubt.unwrap_or(f64::INFINITY), it.right)));
    ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
    ranked
}

/// How many of the first `total` are right. Where the cut falls among equal doubts, their share of
/// right fields is taken, since their order means nothing.
fn least_doubted(ranked: &[(f64, bool)], total: usize) -> Share {
    let mut right = Share::default();
    for tied in ranked.chunk_by(|a, b| a.0 == b.0) {
        let taken = tied.len().min(total - right.total);
        let count = tied.iter().filter(|(_, is_right)| *is_right).count();
        right += Share { count: (count * taken + tied.len() / 2) / tied.len(), total: taken };
    }
    right
}

impl Score {
    /// Has the table, the JSON and the report give the [threshold](Self::threshold) for `accuracy`,
    /// or say that there is none.
    #[must_use]
    pub fn aiming_at(self, accuracy: f64) -> Self {
        Self { target: Some(accuracy), ..self }
    }

    pub(super) fn threshold_in_words(&self) -> Option<String> {
        let wanted = self.target?;
        let none =
            || format!("no threshold of doubt reaches an accuracy of {:.1}%", 100.0 * wanted);
        Some(self.threshold(wanted).map_or_else(none, |threshold| threshold.to_string()))
    }

    /// The signals that the doubt of any case had.
    pub(super) fn signals(&self) -> Vec<&str> {
        let doubts = self.trials.iter().filter_map(|trial| trial.outcome.doubt.as_ref());
        IndexSet::<_>::from_iter(doubts.flat_map(|doubt| doubt.signals())).into_iter().collect()
    }

    pub(super) fn signals_in_words(&self) -> String {
        Some(self.signals().join(", ")).filter(|it| !it.is_empty()).unwrap_or("none".to_owned())
    }

    /// The cases that were asked as planned.
    fn weighed(&self) -> impl Iterator<Item = &Trial> {
        self.trials.iter().filter(|trial| !trial.is_lost() && !trial.outcome.has_lost_samples())
    }

    /// Empty for a run without doubt.
    pub(super) fn curve(&self) -> Vec<Point> {
        let ranked = ranked(self.weighed());
        let point = |coverage: usize| Point {
            coverage,
            right: least_doubted(&ranked, (coverage * ranked.len()).div_ceil(100)),
        };
        let has_doubt = ranked.first().is_some_and(|(doubt, _)| doubt.is_finite());
        (5..=100).step_by(5).filter(|_| has_doubt).map(point).collect()
    }

    /// The highest doubt at which the accepted fields reach `accuracy`. There is none if no doubt
    /// does, or if the run was made without [doubt](super::Evaluation::doubt).
    pub fn threshold(&self, accuracy: f64) -> Option<Threshold> {
        let wanted = accuracy;
        // In the order of their digests, since files often take their labels in turn.
        let mut ended = Vec::from_iter(self.weighed());
        ended.sort_by_key(|trial| (&trial.subject, &trial.case));
        let half = |first| ended.iter().copied().skip(first).step_by(2);
        let (mut accepted, mut highest) = (Share::default(), None);
        for tied in ranked(half(0)).chunk_by(|a, b| a.0 == b.0) {
            tied.iter().for_each(|(_, right)| accepted.add(*right));
            if accepted.ratio() >= accuracy && tied[0].0.is_finite() {
                highest = Some(tied[0].0);
            }
        }
        let (doubt, unseen) = (highest?, ranked(half(1)));
        let accuracy = Share::from_iter(unseen.iter().filter(|it| it.0 <= doubt).map(|it| it.1));
        let needs_review = unseen.iter().map(|it| it.0 > doubt).collect();
        let interval = accuracy.interval(half(1).count());
        Some(Threshold { doubt, accuracy, interval, needs_review, wanted })
    }
}

impl Threshold {
    /// Accept a field whose doubt is at most this.
    pub fn doubt(&self) -> f64 {
        self.doubt
    }

    /// The share of the accepted fields that were right. It can be under what was wanted.
    pub fn accuracy(&self) -> f64 {
        self.accuracy.ratio()
    }

    /// The share of fields that were not accepted, and so need a person.
    pub fn needs_review(&self) -> f64 {
        self.needs_review.ratio()
    }
}

impl fmt::Display for Threshold {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { doubt, accuracy, interval, needs_review, wanted } = self;
        let [low, high] = interval.map(|end| 100.0 * end);
        write!(
            f,
            "accept a doubt of up to {doubt}: on the cases not used to choose that, {accuracy} of \
             accepted fields are right ({low:.1} to {high:.1}%), and {needs_review} need a person"
        )?;
        if accuracy.ratio() < *wanted {
            write!(f, "; that is short of the {:.1}% that was wanted", 100.0 * wanted)?;
        }
        Ok(())
    }
}
