//! What a model sent, and what the caller knows about it.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::{Error, ErrorKind};

/// A model's text, with what the caller knows about it. A `&str`, `&String` or `String` converts.
///
/// Give the finish reason when you have it: a reply that was cut off can still hold a whole value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reply<'a> {
    text: Cow<'a, str>,
    finish: Option<Finish>,
    detail: Option<String>,
    source: Option<Cow<'a, str>>,
    usage: Option<Usage>,
    interrupted: bool,
}

/// Why a model stopped writing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Finish {
    /// It ended its answer.
    Complete,
    /// It was cut off, by a token limit or a dropped connection.
    Truncated,
    /// It declined to answer.
    Refused,
    /// The provider withheld the answer.
    Filtered,
    /// The provider failed, or gave a reason that is not known to mean complete.
    Error,
}

/// The tokens that one or more model turns used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Usage {
    input_tokens: u64,
    output_tokens: u64,
}

impl<'a> Reply<'a> {
    /// A reply of which only the text is known.
    pub fn new(text: impl Into<Cow<'a, str>>) -> Self {
        let text = text.into();
        Self { text, finish: None, detail: None, source: None, usage: None, interrupted: false }
    }

    /// Says why the model stopped. Anything but [`Finish::Complete`] fails the parse.
    #[must_use]
    pub fn finish(mut self, finish: Finish) -> Self {
        self.finish = Some(finish);
        self
    }

    /// Gives the provider's own words on why the reply is not complete, for the error.
    #[must_use]
    pub fn detail(mut self, detail: impl Into<String>) -> Self {
        self.detail = Some(detail.into());
        self
    }

    /// Gives the document that every quote in the answer must come from.
    #[must_use]
    pub fn source(mut self, source: impl Into<Cow<'a, str>>) -> Self {
        self.source = Some(source.into());
        self
    }

    /// Records the tokens that the turn used.
    #[must_use]
    pub fn usage(mut self, usage: Usage) -> Self {
        self.usage = Some(usage);
        self
    }

    /// The answer text, or the arguments of a tool call. Spans in errors and repairs point into it.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Why the model stopped, if known.
    pub fn finish_reason(&self) -> Option<Finish> {
        self.finish
    }

    /// The tokens that the turn used, if known.
    pub fn tokens_used(&self) -> Option<Usage> {
        self.usage
    }

    /// The provider's own words on why the reply is not complete, if it gave any.
    pub fn finish_detail(&self) -> Option<&str> {
        self.detail.as_deref()
    }

    /// Whether the response body stopped before its end marker. Such a reply is
    /// [`Finish::Truncated`], but by the connection, so the same request may yet succeed.
    pub fn is_interrupted(&self) -> bool {
        self.interrupted
    }

    pub(crate) fn interrupted(self) -> Self {
        Self { interrupted: true, ..self }
            .finish(Finish::Truncated)
            .detail("the response body stops before its end marker")
    }

    /// A copy to keep, without the source, which would otherwise be stored once for each turn.
    pub(crate) fn into_record(self) -> Reply<'static> {
        let Self { text, finish, detail, usage, interrupted, source: _ } = self;
        Reply { text: text.into_owned().into(), finish, detail, usage, interrupted, source: None }
    }

    pub(crate) fn source_text(&self) -> Option<&str> {
        self.source.as_deref()
    }

    /// Fails unless the reply is complete, or not known to be otherwise. Parsing does this first.
    ///
    /// # Errors
    /// [`ErrorKind::Truncated`], [`ErrorKind::Refused`] or [`ErrorKind::Provider`].
    pub fn ensure_complete(&self) -> Result<(), Error> {
        let (kind, what) = match self.finish {
            None | Some(Finish::Complete) => return Ok(()),
            Some(Finish::Truncated) => {
                (ErrorKind::Truncated, "the reply was cut off before the model finished")
            }
            Some(Finish::Refused) => (ErrorKind::Refused, "the model refused to answer"),
            Some(Finish::Filtered) => (ErrorKind::Refused, "the provider filtered the answer"),
            Some(Finish::Error) => (ErrorKind::Provider, "the provider did not finish the answer"),
        };
        Err(match &self.detail {
            Some(detail) => Error::whole(kind, format!("{what}: {detail}")),
            None => Error::whole(kind, what),
        })
    }
}

impl<'a> From<&'a str> for Reply<'a> {
    fn from(text: &'a str) -> Self {
        Self::new(text)
    }
}

impl<'a> From<&'a String> for Reply<'a> {
    fn from(text: &'a String) -> Self {
        Self::new(text)
    }
}

impl From<String> for Reply<'_> {
    fn from(text: String) -> Self {
        Self::new(text)
    }
}

impl<'a> From<&'a Reply<'_>> for Reply<'a> {
    fn from(reply: &'a Reply<'_>) -> Self {
        Self {
            text: reply.text().into(),
            source: reply.source_text().map(Cow::from),
            detail: reply.detail.clone(),
            finish: reply.finish,
            usage: reply.usage,
            interrupted: reply.interrupted,
        }
    }
}

impl Usage {
    /// Counts for the prompt and for what the model wrote.
    pub fn new(input_tokens: u64, output_tokens: u64) -> Self {
        Self { input_tokens, output_tokens }
    }

    /// Tokens in the prompt, cached ones included.
    pub fn input_tokens(&self) -> u64 {
        self.input_tokens
    }

    /// Tokens that the model wrote, reasoning included.
    pub fn output_tokens(&self) -> u64 {
        self.output_tokens
    }
}

impl std::ops::Add for Usage {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(
            self.input_tokens.saturating_add(other.input_tokens),
            self.output_tokens.saturating_add(other.output_tokens),
        )
    }
}

impl std::iter::Sum for Usage {
    fn sum<I: Iterator<Item = Self>>(turns: I) -> Self {
        turns.fold(Self::default(), std::ops::Add::add)
    }
}
