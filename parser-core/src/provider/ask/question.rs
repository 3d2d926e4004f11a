//! What to ask, and how hard to try.

use crate::{Error, ErrorKind};

const MOST_ITERATIONS: usize = 1024;

/// The input for a model, with the task and the rules for asking again. A `&str`, `&String` or
/// `String` converts, as the input.
///
/// ```
/// # use replyform_core::Question;
/// let question = Question::new("Invoice 1042, due 3 March")
///     .instructions("Extract the invoice. Use null for what is absent.")
///     .max_iterations(2)?;
/// # Ok::<(), replyform_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Question {
    pub(super) input: String,
    pub(super) instructions: String,
    pub(super) source: Option<String>,
    pub(super) max_iterations: usize,
    pub(super) restating: Restating,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Restating {
    Never,
    UnreadableReply,
    Input,
}

impl Question {
    /// A question about `input`, which is sent as the user's message.
    pub fn new(input: impl Into<String>) -> Self {
        Self {
            input: input.into(),
            instructions: String::new(),
            source: None,
            max_iterations: 4,
            restating: Restating::Never,
        }
    }

    /// Asks the model to restate as JSON the answer that `text` gives in other words, such as a
    /// reply that you already have. If the model says that it gives none, the result is the error
    /// of parsing `text` itself.
    pub fn restatement(text: impl Into<String>) -> Self {
        Self { restating: Restating::Input, ..Self::new(text) }
    }

    /// The task. It goes in the system message, before the parser's own instructions.
    #[must_use]
    pub fn instructions(mut self, instructions: impl Into<String>) -> Self {
        self.instructions = instructions.into();
        self
    }

    /// The document that every quote must come from. The default is the input, and never the
    /// instructions or feedback.
    #[must_use]
    pub fn source(mut self, source: impl Into<String>) -> Self {
        self.source = Some(source.into());
        self
    }

    /// The most model turns, the first included. The default is 4.
    ///
    /// # Errors
    /// [`ErrorKind::Input`] unless `turns` is from 1 to 1024.
    pub fn max_iterations(mut self, turns: usize) -> Result<Self, Error> {
        if !(1..=MOST_ITERATIONS).contains(&turns) {
            let message =
                format!("max_iterations must be from 1 to {MOST_ITERATIONS}, not {turns}");
            return Err(Error::whole(ErrorKind::Input, message));
        }
        self.max_iterations = turns;
        Ok(self)
    }

    /// Whether a reply with no readable JSON is sent back alone, to be restated as JSON, in place
    /// of the usual feedback. Off by default. A [`restatement`](Self::restatement) stays one.
    #[must_use]
    pub fn restate(mut self, restate: bool) -> Self {
        if self.restating != Restating::Input {
            self.restating = if restate { Restating::UnreadableReply } else { Restating::Never };
        }
        self
    }
}

impl From<&str> for Question {
    fn from(input: &str) -> Self {
        Self::new(input)
    }
}

impl From<&String> for Question {
    fn from(input: &String) -> Self {
        Self::new(input)
    }
}

impl From<String> for Question {
    fn from(input: String) -> Self {
        Self::new(input)
    }
}
