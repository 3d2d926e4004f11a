//! One request's worth of a document.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use super::examples::with_starts;
use super::role::{ITEM, STARTS};
use crate::doubt::signals::{Basis, weigh_on};
use crate::parser::compiled::Compiled;
use crate::{Answer, Doubt, Message, Question, Source};

/// A stretch of the document, to ask about and then give back to its [`Parts`](super::Parts).
#[derive(Clone)]
pub struct Part {
    pub(super) source: Source,
    pub(super) range: Range<usize>,
    pub(super) number: usize,
    pub(super) context: Option<String>,
    /// An earlier answer for this text, and the feedback on it.
    pub(super) correction: Option<[String; 2]>,
    /// The schema of the whole answer, in whose form the user's examples are written.
    pub(super) whole: Arc<Compiled>,
}

impl Part {
    /// The input for the model.
    pub fn text(&self) -> &str {
        &self.source.text()[self.range()]
    }

    /// Its bytes in the document.
    pub fn range(&self) -> Range<usize> {
        self.range.clone()
    }

    /// Completes a question whose input is the part's [text](Self::text).
    ///
    /// The document's opening lines and the current heading go before the input, in a message of
    /// their own. The items in examples gain their `starts`. If the part is being asked about again,
    /// the earlier answer and the feedback follow the input.
    pub fn question(&self, question: impl Into<Question>) -> Question {
        let mut question = question.into().history(self.context.clone().map(Message::user));
        for (input, answer) in &mut question.examples {
            let shape = self.whole.shape().ok();
            if let Some(placed) = shape.and_then(|it| with_starts(it, input.content(), answer)) {
                *answer = placed;
            }
        }
        let Some([answer, feedback]) = self.correction.clone() else { return question };
        question.source.get_or_insert_with(|| self.text().to_owned());
        let input = std::mem::replace(&mut question.input, Message::user(feedback));
        question.history([input, Message::assistant(answer)])
    }

    /// The doubt about `answer`, if its question [asked for that](Question::doubt), to give to
    /// [`Parts::add_doubt`](super::Parts::add_doubt). Its source is all that the model was shown.
    pub fn doubt<T>(&self, answer: &Answer<T>) -> Option<Doubt> {
        let evidence = answer.evidence.as_deref()?;
        let shown = format!("{}\n{}", self.context.as_deref().unwrap_or_default(), self.text());
        let (shape, wrapper) = (self.whole.shape().ok(), Some([ITEM, STARTS]));
        Some(weigh_on(Basis { shape, source: Some(&shown), wrapper }, evidence, answer.attempts()))
    }
}

impl fmt::Debug for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Part").field("range", &self.range).finish_non_exhaustive()
    }
}
