//! The record of a question that went from one model to another.

use crate::{Answer, AskError, AskErrorKind, FieldDoubt, IssueCode, Question, Usage};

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

    /// The error, of kind [`Doubtful`](AskErrorKind::Doubtful), that stands for this answer if it
    /// is passed over for its [doubt](Self::doubt). There is none if no field is doubtful.
    pub fn as_doubtful(&self) -> Option<AskError> {
        let doubt = self.doubt()?;
        // An `Unable` is final, and a reason is in the model's own words.
        let is_assessed = |parent: &str| {
            let object = self.json().pointer(parent).and_then(|it| it.as_object())?;
            let has_form = object.len() == 3 && object.contains_key("reason");
            object.get("assessed").filter(|_| has_form)?.as_bool()
        };
        let counts = |field: &&FieldDoubt| {
            let pointer = field.path().to_pointer();
            let (parent, key) = pointer.rsplit_once('/').unwrap_or_default();
            field.is_doubtful() && is_assessed(parent).is_none_or(|it| it && key == "value")
        };
        let field = doubt.fields().iter().find(counts)?;
        let place =
            if field.path().is_root() { "the answer".into() } else { field.path().to_string() };
        let message = format!("{place}: {}", field.reasons().join("; "));
        let error = AskError::new(AskErrorKind::Doubtful, message);
        let mut error = error.after(self.attempts.clone(), self.sampled.clone());
        *error.asked_mut() = self.asked.clone();
        Some(error)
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
            let cause = crate::text::printable(cause, LONGEST_EACH);
            format!("{}: {cause}", error.model().unwrap_or("a model"))
        };
        let rest = Vec::from_iter(others.iter().map(|it| told(it, &it.to_string())));
        let message = format!("{} (also asked: {})", told(&self, self.message()), rest.join("; "));
        self.asked_mut().passed_over = others;
        self.with_message(message)
    }

    /// Whether the model said that the input does not state a value. That is its answer, and
    /// asking another model would only press for an invention.
    pub fn is_not_stated(&self) -> bool {
        let issues = self.parse_error().map_or(&[][..], |error| error.issues());
        issues.iter().any(|issue| issue.code() == IssueCode::NotStated)
    }
}

impl Question {
    /// Whether it asks [which fields to doubt](Self::doubt).
    pub fn wants_doubt(&self) -> bool {
        self.samples.is_some()
    }
}
