//! The model turns of one step.

use replyform_client::Client;
use replyform_core::{
    Answer, AskError, AskErrorKind, Attempt, ErrorKind, Parser, Question, extract,
};
use serde_json::Value;

use super::step::Step;
use crate::lookup::field;

/// What a step's model gave.
pub(super) struct Answered {
    pub(super) result: Value,
    /// The whole text of the reply.
    pub(super) text: String,
    /// What stored paths reach into, where that is not the result.
    pub(super) json: Option<Value>,
}

/// Every turn is added to `attempts`, however the asking ends.
pub(super) async fn ask(
    client: &Client,
    step: &Step,
    question: Question,
    attempts: &mut Vec<Attempt>,
) -> Result<Answered, AskError> {
    if let Some(parser) = &step.parser {
        let result = recorded(client.ask_with(parser, question).await, attempts)?;
        let text = attempts.last().map_or("", |attempt| attempt.reply().text()).to_owned();
        return Ok(Answered { result, text, json: None });
    }
    let text = recorded(client.ask_text(question).await, attempts)?;
    let json = match step.stored_paths().next() {
        Some(_) => Some(json_in(&text, client, step, attempts).await?),
        None => None,
    };
    Ok(Answered { result: text.as_str().into(), text, json })
}

fn recorded<T>(
    asked: Result<Answer<T>, AskError>,
    attempts: &mut Vec<Attempt>,
) -> Result<T, AskError> {
    attempts.extend_from_slice(asked.as_ref().map_or_else(AskError::attempts, Answer::attempts));
    asked.map(Answer::into_value)
}

async fn json_in(
    text: &str,
    client: &Client,
    step: &Step,
    attempts: &mut Vec<Attempt>,
) -> Result<Value, AskError> {
    let error = match extract(text) {
        Ok(found) => return Ok(found.into_value()),
        Err(error) => error,
    };
    let is_unreadable = matches!(error.kind(), ErrorKind::NoJson | ErrorKind::Malformed);
    let turns_left = step.max_iterations.saturating_sub(attempts.len());
    if !is_unreadable || text.trim().is_empty() || turns_left == 0 {
        return Err(error.into());
    }
    if !step.restate {
        let message = format!("{error}; `store` needs JSON, and `restate: true` would ask for it");
        return Err(AskError::new(AskErrorKind::InvalidOutput, message));
    }
    let (parser, question) = restatement(text, step);
    recorded(client.ask_with(&parser, question.max_iterations(turns_left)?).await, attempts)
}

/// Asks for any JSON that has the step's stored paths.
fn restatement(text: &str, step: &Step) -> (Parser<Value>, Question) {
    let paths = Vec::from_iter(step.stored_paths().map(str::to_owned));
    let task = format!(
        "The JSON must have a value at each of these paths, in which a dot leads into an object or a list: {}",
        Value::from(paths.clone())
    );
    let parser = Parser::<Value>::new().check(move |json, findings| {
        for missing in paths.iter().filter_map(|path| field(json, path).err()) {
            findings.error("", missing.to_string());
        }
    });
    (parser, Question::restatement(text).instructions(task))
}
