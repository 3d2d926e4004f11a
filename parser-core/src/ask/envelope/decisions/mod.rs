//! Decision models, which answer closed questions with probabilities and write no text.
//!
//! `questions` makes a schema into such questions, `wire` spells them and their answers as each API
//! does, and `written` makes the answers into JSON, which the parser then reads like any reply.

mod questions;
mod wire;
mod written;

use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::ask::question::Restating;
use crate::{Answer, AskError, Conversation, Error, Logprob, Parser, Path, Provider, Question};
use questions::{Closed, Part};

/// One question as a decision model is asked it.
#[derive(Debug, PartialEq)]
pub(super) struct Decisions {
    provider: Provider,
    /// What the questions are about.
    input: Value,
    questions: Vec<Closed>,
    root: Part,
}

impl Decisions {
    pub(super) fn open<T: DeserializeOwned>(
        provider: Provider,
        parser: &Parser<T>,
        question: Question,
    ) -> Result<(Conversation<T>, Arc<Self>), AskError> {
        let parser = parser.without_dialect();
        let (root, questions) = questions::of(parser.plain.shape()?, &question.instructions)?;
        let decisions = Self { provider, input: input(&question)?, questions, root };
        // It reads no feedback, and says the same each time. Its choices are judgements, so doubt
        // does not look for them in the input.
        let samples = question.samples.map(|_| 1);
        let once = Question { max_iterations: 1, restating: Restating::Never, samples, ..question };
        Ok((Conversation::new(&parser, once.source(""))?, Arc::new(decisions)))
    }

    pub(super) fn fields(&self) -> Map<String, Value> {
        wire::request(self)
    }
}

/// The input's text, or a list of messages if there is a history. Both APIs take either.
fn input(question: &Question) -> Result<Value, Error> {
    let turns = Vec::from_iter(question.turns());
    let what = match &turns[..] {
        _ if !question.examples.is_empty() => "worked examples; put them in the descriptions",
        all if all.iter().any(|it| !it.attachments().is_empty()) => "attachments",
        all if !all.iter().all(|it| it.is_only_text()) => "tool calls",
        [only] => return Ok(only.content().into()),
        all => {
            return Ok(all
                .iter()
                .map(|it| json!({"role": it.role(), "content": it.content()}))
                .collect());
        }
    };
    Err(Error::schema(format_args!("a decision model cannot be sent {what}")))
}

impl<T> Answer<T> {
    /// How likely the model found the label, boolean or number at `path`. A decision model always
    /// says, and another if its reply has [log-probabilities](crate::Reply::logprobs).
    pub fn probability(&self, path: impl Into<Path>) -> Option<f64> {
        let (span, reply) = (self.report().span(path)?, self.attempts().last()?.reply());
        let is_within = |it: &&Logprob| it.span().start < span.end && it.span().end > span.start;
        let sum =
            reply.logprobs().iter().filter(is_within).map(Logprob::logprob).reduce(|a, b| a + b)?;
        // A log-probability is kept to about seven digits.
        Some((sum.exp() * 1e6).round() / 1e6)
    }
}
