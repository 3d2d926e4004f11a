//! The model's turn when it has tools, and the way from there to the next question.

use std::fmt::Display;

use serde::Serialize;

use super::{Call, in_text};
use crate::{Error, ErrorKind, Message, Question};

/// What a model did with its tools: the calls that it made, or else its answer in words.
///
/// You own the loop. Run the [`values`](Self::values), and ask the question that
/// [`with_results`](Self::with_results) gives, until there are no calls.
///
/// It serializes as `{"calls", "text", "reasoning"}`.
#[derive(Clone, Debug, Serialize)]
pub struct Turn<T> {
    pub(super) calls: Vec<Call<T>>,
    pub(super) text: String,
    pub(super) reasoning: String,
    /// The question so far, whose history ends with this turn.
    #[serde(skip)]
    pub(super) question: Question,
    /// What quotes were checked against.
    #[serde(skip)]
    pub(super) source: Option<String>,
}

impl<T> Turn<T> {
    /// What the model said outside its calls and its reasoning, without their markup.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The model's reasoning, as far as the reply shows it.
    pub fn reasoning(&self) -> &str {
        &self.reasoning
    }

    /// Every call, in order. In a conversation's answer, one is faulty only if the turns ran out or
    /// the token cap cut it, and then another is sound.
    pub fn calls(&self) -> &[Call<T>] {
        &self.calls
    }

    /// The values of the sound calls, in order: what there is to run.
    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.calls.iter().filter_map(|call| call.value().ok())
    }

    /// The conversation up to and with this turn, for [`Question::history`].
    pub fn history(&self) -> &[Message] {
        &self.question.history
    }

    /// The question that sends back what the tools gave: an output or a failure for each of the
    /// [`values`](Self::values), in their order. A faulty call is answered with its faults.
    ///
    /// # Errors
    /// [`ErrorKind::Input`] if there were no calls, or the results are too few or too many.
    pub fn with_results(
        &self,
        results: impl IntoIterator<Item = Result<impl Display, impl Display>>,
    ) -> Result<Question, Error> {
        let in_words =
            |it: Result<_, _>| it.map(|ok| format!("{ok}")).map_err(|no| format!("{no}"));
        let results: Vec<_> = results.into_iter().map(in_words).collect();
        let (given, due) = (results.len(), self.values().count());
        let Some(asked) = self.history().last().filter(|_| given == due && due > 0) else {
            let message =
                format!("{given} results were given, and the turn has {due} calls to run");
            return Err(Error::new(ErrorKind::Input, message));
        };
        let mut question = self.question.clone();
        question.history.push(answers(asked, &self.calls, results.into_iter()));
        question.earlier_input.clone_from(&self.source);
        Ok(question)
    }

    /// The question that goes on with the user's next message, under the same instructions.
    ///
    /// # Errors
    /// [`ErrorKind::Input`] if the turn has calls, since providers want their results first.
    pub fn follow_up(&self, input: impl Into<Message>) -> Result<Question, Error> {
        if !self.calls.is_empty() {
            let message = "the turn has calls, so their results must be sent first";
            return Err(Error::new(ErrorKind::Input, message));
        }
        Ok(Question { input: input.into(), ..self.question.clone() })
    }
}

/// The message that answers every call in `asked`. The `results` are those of the sound ones.
pub(super) fn answers<T>(
    asked: &Message,
    calls: &[Call<T>],
    mut results: impl Iterator<Item = Result<String, String>>,
) -> Message {
    let results =
        calls.iter().filter_map(|call| call.feedback().map(Err).or_else(|| results.next()));
    if let Some(last) = asked.tool_calls().len().checked_sub(1) {
        // A call that was left in the text has no id to answer, so its faults join the last result.
        let mut results = Vec::from_iter(results);
        for faults in
            results.split_off(results.len().min(last + 1)).into_iter().filter_map(Result::err)
        {
            let (Ok(result) | Err(result)) = &mut results[last];
            result.extend(["\n\nAnother call stood in your text. ", &faults]);
        }
        return asked.answered(results.into_iter());
    }
    let written =
        calls.iter().zip(results).map(|(call, it)| in_text::result(call.written.name(), it));
    Message::user(written.collect::<Vec<_>>().join("\n"))
}
