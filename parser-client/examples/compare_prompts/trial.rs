//! One question to the model, with either prompt.

use replyform_client::BlockingClient;
use replyform_core::{
    Answer, AskError, AskErrorKind, Attempt, Finish, Parser, Question, Structured,
};
use serde::Serialize;
use serde_json::Value;

pub(crate) type Failure = Box<dyn std::error::Error + Send + Sync>;

#[derive(Clone, Copy)]
pub(crate) enum Prompt {
    /// The parser's instructions, and the loop that asks again.
    Instructions,
    /// The minified JSON Schema, for one turn.
    Schema,
}

pub(crate) struct Trial {
    pub client: BlockingClient,
    pub prompt: Prompt,
    pub turns: usize,
}

#[derive(Serialize)]
pub(crate) struct Turn {
    reply: String,
    pub hit_cap: bool,
    pub value: Option<Value>,
    error: Option<String>,
}

impl Trial {
    /// Each turn that the question took. The same parser reads the replies to both prompts.
    pub(crate) fn ask<T: Structured>(&self, task: &str, input: &str) -> Result<Vec<Turn>, Failure> {
        let (parser, question) = (Parser::<T>::new(), Question::new(input));
        let attempts = match self.prompt {
            Prompt::Instructions => {
                let question = question.instructions(task).max_iterations(self.turns)?;
                attempts(self.client.ask_with(&parser, question))
            }
            Prompt::Schema => {
                let schema = parser.schema();
                let task =
                    format!("{task}\n\nReply with only JSON that fits this JSON Schema:\n{schema}");
                attempts(self.client.ask_text(question.instructions(task)))
            }
        }?;
        let turn = |attempt: &Attempt| {
            let report = parser.report(attempt.reply());
            Turn {
                reply: attempt.reply().text().to_owned(),
                hit_cap: attempt.reply().finish_reason() == Some(Finish::Truncated),
                value: report.as_ref().ok().map(|report| report.json().clone()),
                error: report.err().map(|error| error.to_string()),
            }
        };
        Ok(attempts.iter().map(turn).collect())
    }
}

/// A failure of the server must end the run, or it would count against the prompt.
fn attempts<T>(result: Result<Answer<T>, AskError>) -> Result<Vec<Attempt>, AskError> {
    match result {
        Ok(answer) => Ok(answer.attempts().to_vec()),
        Err(error) if error.kind() == AskErrorKind::InvalidOutput => Ok(error.attempts().to_vec()),
        Err(error) => Err(error),
    }
}
