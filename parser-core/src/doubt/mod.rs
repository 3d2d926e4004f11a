//! Which fields of an answer to doubt. It annotates, and never chooses a value.

mod changes;
mod handover;
mod likeness;
mod numbers;
#[cfg(feature = "documents")]
mod parts;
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

const SIGNALS: [&str; 3] = ["source", "replies", "logprobs"];

/// What speaks against each field of an answer. It serializes as
/// `{"fields", "notes", "signals"}`, with `"lost_samples"` if there are any, and reads back.
///
/// Whichever [signals](Self::signals) are at hand are added up, with fixed round weights.
///
/// - The source is the input, unless that has an attachment, or what [`Reply::source`] or
///   [`Question::source`](crate::Question::source) gives; `Parser::with_source` does not count. A
///   value is doubted if its words, or those of the values beside it, are not there. The source may
///   differ in case, accents, punctuation, plurals, digit grouping and the form of a date or time. It
///   may have English names for months and for numbers up to twelve, and scales such as `7%` or
///   `1.2 million`. Signs are not looked for. The reason of an `Assessed` counts as composed.
/// - A difference from another reply weighs by its size: a sign (`A+`, `A-`) more than a spelling.
/// - Log-probabilities give the probability of a label or boolean, and of the least likely token of
///   anything else. llama.cpp reports them from before the schema is enforced, so they need not add
///   up to 1.
/// - A repair, a second turn, an empty value, long text and a late place in a list count a little.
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

    /// What belongs to no leaf: items and fields that only another reply has, items that were dropped
    /// after feedback, and replies with no value. They raise no flag.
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
    /// with the probability that the model would have begun it, the likeliest first. Only the
    /// ten likeliest tokens show.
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
