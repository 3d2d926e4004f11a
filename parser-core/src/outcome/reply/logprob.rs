//! How likely the model found each token of its reply.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// One token of a reply's text, with its log-probability. See [`Reply::logprobs`](crate::Reply::logprobs).
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Logprob {
    span: Range<usize>,
    logprob: Bits,
    top: Vec<(String, Bits)>,
}

/// A number that is compared by its bits, so that a reply can be `Eq`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Bits(f32);

impl PartialEq for Bits {
    fn eq(&self, other: &Self) -> bool {
        self.0.to_bits() == other.0.to_bits()
    }
}

impl Eq for Bits {}

impl Bits {
    /// JSON cannot hold an infinity, and no probability is above 1.
    fn new(logprob: f64) -> Self {
        Self(logprob.clamp(-9999.0, 0.0) as f32)
    }
}

impl Logprob {
    pub(crate) fn new(span: Range<usize>, logprob: f64, top: Vec<(String, f64)>) -> Self {
        let top = top.into_iter().map(|(text, logprob)| (text, Bits::new(logprob))).collect();
        Self { span, logprob: Bits::new(logprob), top }
    }

    /// Its bytes in the reply's text. A token can hold part of a character.
    pub fn span(&self) -> Range<usize> {
        self.span.clone()
    }

    /// The natural logarithm of its probability.
    pub fn logprob(&self) -> f64 {
        f64::from(self.logprob.0).min(0.0)
    }

    /// The likeliest tokens at this place, which may include this one, with their log-probabilities.
    pub fn alternatives(&self) -> impl Iterator<Item = (&str, f64)> {
        self.top.iter().map(|(text, logprob)| (text.as_str(), f64::from(logprob.0).min(0.0)))
    }
}
