//! What asking gave, and the record of each turn.

use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};
use serde_json::Value;

use crate::parser::evidence::Evidence;
use crate::{Error, Issue, Path, Place, Repair, Reply, Report, Usage};

/// The value that a model gave, with every attempt that led to it.
#[derive(Clone, Debug)]
pub struct Answer<T> {
    pub(super) report: Report<T>,
    pub(super) attempts: Vec<Attempt>,
    /// There is some if the question asked for doubt.
    pub(crate) evidence: Option<Box<Evidence>>,
    /// The tokens of each further sample.
    pub(super) sampled: Vec<Usage>,
    pub(super) asked: super::handover::Asked,
}

impl<T> Answer<T> {
    /// The value, with the account of how the last reply was read.
    pub fn report(&self) -> &Report<T> {
        &self.report
    }

    /// The value.
    pub fn value(&self) -> &T {
        self.report.value()
    }

    /// The value, without the record.
    pub fn into_value(self) -> T {
        self.report.into_value()
    }

    /// The value as [clean JSON](crate::Report::json). For a plain-text question it is a string,
    /// and for one with tools `{"text", "calls": [{"name", "arguments"}]}`.
    pub fn json(&self) -> &Value {
        self.report.json()
    }

    /// What the parser's soft checks reported about the value.
    pub fn warnings(&self) -> &[Issue] {
        self.report.warnings()
    }

    /// Each quote's path, with [every place](crate::Report::quotes) where its passage stands.
    pub fn quotes(&self) -> impl Iterator<Item = (&Path, impl Iterator<Item = Place>)> {
        self.report.quotes()
    }

    /// Every model turn, in order. The last one gave the value.
    pub fn attempts(&self) -> &[Attempt] {
        &self.attempts
    }

    /// The fields that the last turn gave, if it was a [patch](crate::Question::patch). The others
    /// are from the turn before. Empty if one reply stated the whole value.
    pub fn patched(&self) -> &[String] {
        self.attempts.last().map_or(&[], |attempt| &attempt.patched)
    }

    /// All the tokens that the question took, as far as the providers reported them.
    pub fn usage(&self) -> Usage {
        usage_of(&self.attempts, &self.sampled) + self.asked.usage()
    }
}

/// As its [report](Self::report).
impl<T: Serialize> Serialize for Answer<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.report.serialize(serializer)
    }
}

/// One model turn: the reply, and the repairs that it needed or the error that it gave.
///
/// It serializes as `{"reply", "finish", "usage", "repairs", "error"}`, with `"patched"` if its
/// reply is a [patch](crate::Question::patch) joined to the other fields of the turn before.
#[derive(Clone, Debug)]
pub struct Attempt {
    pub(super) reply: Reply<'static>,
    pub(super) outcome: Result<Report<()>, Error>,
    pub(super) patched: Vec<String>,
}

impl Attempt {
    /// The reply, with its finish state and usage.
    pub fn reply(&self) -> &Reply<'static> {
        &self.reply
    }

    /// The repairs made to read the reply. Empty if it gave an error.
    pub fn repairs(&self) -> &[Repair] {
        self.outcome.as_ref().map_or(&[], Report::repairs)
    }

    /// Why the reply gave no value.
    pub fn error(&self) -> Option<&Error> {
        self.outcome.as_ref().err()
    }
}

impl Serialize for Attempt {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let is_patch = !self.patched.is_empty();
        let mut attempt = serializer.serialize_struct("Attempt", 5 + usize::from(is_patch))?;
        attempt.serialize_field("reply", self.reply.text())?;
        attempt.serialize_field("finish", &self.reply.finish_reason())?;
        attempt.serialize_field("usage", &self.reply.tokens_used())?;
        attempt.serialize_field("repairs", self.repairs())?;
        attempt.serialize_field("error", &self.error())?;
        if is_patch {
            attempt.serialize_field("patched", &self.patched)?;
        }
        attempt.end()
    }
}

pub(super) fn usage_of(attempts: &[Attempt], sampled: &[Usage]) -> Usage {
    let turns = attempts.iter().filter_map(|attempt| attempt.reply.tokens_used());
    turns.chain(sampled.iter().copied()).sum()
}
