//! Which fields of an answer to doubt. It annotates, and never chooses a value.

mod likeness;
mod numbers;
mod remarks;
pub(super) mod signals;
mod slots;
mod stored;
mod tokens;
mod weights;
mod words;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub use likeness::pair_items;

use crate::parser::evidence::Evidence;
use crate::{Answer, Error, Parser, Path, Reply, Report};

/// What speaks against each field of an answer. It serializes as
/// `{"fields", "notes", "signals"}`, with `"lost_samples"` if there are any, and reads back.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Doubt {
    fields: Vec<FieldDoubt>,
    notes: Vec<String>,
    #[serde(default)]
    signals: Vec<String>,
    #[serde(default, skip_serializing_if = "is_zero")]
    lost_samples: usize,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

/// The doubt about one leaf: a string, number, boolean, null, empty list or empty object.
///
/// It serializes as `{"pointer", "doubt", "doubtful", "reasons"}`, with `"alternatives"` if any.
#[derive(Clone, Debug)]
pub struct FieldDoubt {
    path: Path,
    doubt: f64,
    reasons: Vec<String>,
    alternatives: Vec<(String, f64)>,
}

impl Doubt {
    /// One for each leaf of the answer's [clean JSON](Report::json), in order.
    pub fn fields(&self) -> &[FieldDoubt] {
        &self.fields
    }

    /// What belongs to no leaf: items and fields that only another reply has, and replies with no
    /// value.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// Whether any field [is doubtful](FieldDoubt::is_doubtful).
    pub fn is_doubtful(&self) -> bool {
        self.fields.iter().any(FieldDoubt::is_doubtful)
    }

    /// Which of `source`, `replies` and `logprobs` were there to judge by. The source alone cannot
    /// show a value that was taken from the wrong place in it.
    pub fn signals(&self) -> impl Iterator<Item = &str> {
        self.signals.iter().map(String::as_str)
    }

    /// How many further replies were lost to a technical failure, and so say nothing.
    pub fn lost_samples(&self) -> usize {
        self.lost_samples
    }
}

impl FieldDoubt {
    /// Where the leaf is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// From 0 to 1. It ranks fields, and is not the probability of a mistake.
    pub fn doubt(&self) -> f64 {
        self.doubt
    }

    /// Whether the doubt is 0.5 or more.
    pub fn is_doubtful(&self) -> bool {
        self.doubt >= 0.5
    }

    /// The grounds, for a person to read. A doubtful field has at least one.
    pub fn reasons(&self) -> &[String] {
        &self.reasons
    }

    /// For a label, the others that the reply's [log-probabilities](Reply::logprobs) show, each
    /// with the probability that the model would have begun it, the likeliest first.
    pub fn alternatives(&self) -> impl Iterator<Item = (&str, f64)> {
        self.alternatives.iter().map(|(label, probability)| (label.as_str(), *probability))
    }
}

impl<T: DeserializeOwned> Parser<T> {
    /// As [`report`](Self::report), and says which fields to doubt: by the reply's source,
    /// log-probabilities and repairs, and by `others`, which answer the same question.
    ///
    /// ```
    /// # use replyform_core::{Parser, Reply};
    /// let reply = Reply::new("[38, 120]").source("We stock sizes 38 and 210.");
    /// let (report, doubt) = Parser::<Vec<u8>>::new().doubt(reply, &["[210, 38]".into()])?;
    /// assert_eq!(report.value(), &[38, 120]);
    /// assert!(doubt.fields()[1].is_doubtful());
    /// assert_eq!(doubt.fields()[1].reasons()[0], "not in the source");
    /// # Ok::<(), replyform_core::Error>(())
    /// ```
    ///
    /// # Errors
    /// If `reply` gives no value. One of the `others` that gives none is only [noted](Doubt::notes).
    pub fn doubt<'a>(
        &self,
        reply: impl Into<Reply<'a>>,
        others: &[Reply<'_>],
    ) -> Result<(Report<T>, Doubt), Error> {
        let reply = reply.into();
        let report = self.report(&reply)?;
        let mut evidence = Evidence::new(self, &reply, &report);
        for other in others {
            let other = reply.source_text().into_iter().fold(Reply::from(other), Reply::source);
            evidence.others.push(self.report(other).map(|report| report.json().clone()));
        }
        Ok((report, signals::weigh(&evidence, &[])))
    }
}

impl<T> Answer<T> {
    /// Works out which fields to doubt, if the question [asked for that](crate::Question::doubt)
    /// and has a schema.
    pub fn doubt(&self) -> Option<Doubt> {
        self.evidence.as_deref().map(|evidence| signals::weigh(evidence, self.attempts()))
    }
}

fn sorted<T: Ord>(mut set: Vec<T>) -> Vec<T> {
    set.sort_unstable();
    set.dedup();
    set
}
