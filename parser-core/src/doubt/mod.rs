//! Which fields of an answer to doubt. It annotates, and never chooses a value.

mod labels;
mod likeness;
mod numbers;
mod remarks;
pub(super) mod signals;
mod tokens;
mod words;

use serde::de::DeserializeOwned;
use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};

use crate::parser::evidence::Evidence;
use crate::{Answer, Error, Parser, Path, Reply, Report};

/// What speaks against each field of an answer. It serializes as `{"fields", "notes"}`.
#[derive(Clone, Debug, Serialize)]
pub struct Doubt {
    fields: Vec<FieldDoubt>,
    notes: Vec<String>,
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

impl Serialize for FieldDoubt {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let has_alternatives = !self.alternatives.is_empty();
        let mut field = serializer.serialize_struct("Field", 4 + usize::from(has_alternatives))?;
        field.serialize_field("pointer", &self.path.to_pointer())?;
        field.serialize_field("doubt", &self.doubt)?;
        field.serialize_field("doubtful", &self.is_doubtful())?;
        field.serialize_field("reasons", &self.reasons)?;
        if has_alternatives {
            let labels = self.alternatives();
            field.serialize_field("alternatives", &serde_json::Value::from_iter(labels))?;
        }
        field.end()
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
