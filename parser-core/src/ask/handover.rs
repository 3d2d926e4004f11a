//! The record of a question that went from one model to another.

use crate::{Answer, AskError, Question, Usage};

/// Whose outcome it is, and what else the question cost.
#[derive(Clone, Debug, Default)]
pub(super) struct Asked {
    pub model: Option<String>,
    /// The tokens of requests that failed, and so are in no attempt.
    pub lost: Usage,
    pub passed_over: Vec<AskError>,
}

impl Asked {
    pub(super) fn usage(&self) -> Usage {
        self.passed_over.iter().map(AskError::usage).sum::<Usage>() + self.lost
    }
}

impl<T> Answer<T> {
    /// The model that answered, as `PROVIDER/NAME`, if a client asked it. With a fallback this
    /// tells which one did.
    pub fn model(&self) -> Option<&str> {
        self.asked.model.as_deref()
    }

    /// Why each other model that was asked does not give the answer. Their tokens are in the
    /// [usage](Self::usage), and their turns are not among the [attempts](Self::attempts).
    pub fn passed_over(&self) -> &[AskError] {
        &self.asked.passed_over
    }

    /// Records which model gave this, and the tokens that it `lost` on requests that failed.
    #[must_use]
    pub fn by(mut self, model: impl Into<String>, lost: Usage) -> Self {
        (self.asked.model, self.asked.lost) = (Some(model.into()), lost);
        self
    }

    /// Records the models that were [passed over](Self::passed_over).
    #[must_use]
    pub fn passing_over(mut self, others: Vec<AskError>) -> Self {
        self.asked.passed_over = others;
        self
    }

    /// `error`, with this answer's attempts and tokens.
    pub(crate) fn set_aside(&self, error: AskError) -> AskError {
        let mut error = error.after(self.attempts.clone(), self.sampled.clone());
        *error.asked_mut() = self.asked.clone();
        error
    }
}

impl AskError {
    /// The model whose failure this is, as `PROVIDER/NAME`, if a client asked it.
    pub fn model(&self) -> Option<&str> {
        self.asked().model.as_deref()
    }

    /// The failures of the other models that were asked. Their tokens are in the
    /// [usage](Self::usage).
    pub fn passed_over(&self) -> &[Self] {
        &self.asked().passed_over
    }

    /// As [`Answer::by`].
    #[must_use]
    pub fn by(mut self, model: impl Into<String>, lost: Usage) -> Self {
        let asked = self.asked_mut();
        (asked.model, asked.lost) = (Some(model.into()), lost);
        self
    }

    /// As [`Answer::passing_over`]. The message then names each model with its cause.
    #[must_use]
    pub fn passing_over(mut self, others: Vec<Self>) -> Self {
        /// So that one long message does not push out the rest.
        const LONGEST_EACH: usize = 500;
        if others.is_empty() {
            return self;
        }
        let told = |error: &Self, cause: &str| {
            let cause = crate::base::text::printable(cause, LONGEST_EACH);
            format!("{}: {cause}", error.model().unwrap_or("a model"))
        };
        let rest = Vec::from_iter(others.iter().map(|it| told(it, &it.to_string())));
        let message = format!("{} (also asked: {})", told(&self, self.message()), rest.join("; "));
        self.asked_mut().passed_over = others;
        self.with_message(message)
    }

    /// Whether the model said that the input [does not state](crate::Error::is_not_stated) a value.
    pub fn is_not_stated(&self) -> bool {
        self.parse_error().is_some_and(crate::Error::is_not_stated)
    }
}

impl Question {
    /// Whether it asks [which fields to doubt](Self::doubt).
    pub fn wants_doubt(&self) -> bool {
        self.samples.is_some()
    }
}
