//! The loop for a question with tools.

use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Map, Value, json};

use super::call::IF_MEANT;
use super::read::Said;
use super::turn::answers;
use super::{Call, Maker, Tools, Turn, in_text};
use crate::ask::{Exchange, Fault, Reading, example, plain_text};
use crate::outcome::reply::not_offered;
use crate::{
    AskError, Conversation, Error, ErrorKind, Issue, Message, Path, Question, Reply, Report,
    ToolCall,
};

const EXAMPLE_RESULT: &str = "(an example, which was not run)";

/// What a sound call is told when its turn is asked again.
const HELD_BACK: &str = "This call was not run, because another in the same turn was faulty. \
                         Make it again, together with the corrected one.";

impl<T: DeserializeOwned + 'static> Conversation<Turn<T>> {
    /// A question that the model may answer by calling `tools`. Offer them with
    /// [`Envelope::tools`](crate::Envelope::tools), and send the messages with
    /// [`Envelope::messages`](crate::Envelope::messages).
    ///
    /// A turn with a faulty call is asked again whole: that call is answered with its faults, and
    /// the others are told that they were not run. A call that stands amid words is asked about once,
    /// and then taken for words.
    ///
    /// The model's turn goes back as its provider wrote it, with any signed reasoning. A quote among
    /// the arguments must come from the user's input, and not from a tool's result.
    ///
    /// # Errors
    /// [`AskErrorKind::Config`](crate::AskErrorKind::Config) if an example is no sound call.
    pub fn with_tools(tools: &Tools<T>, question: impl Into<Question>) -> Result<Self, AskError> {
        let question = question.into();
        let examples = question.examples_as(|input, answer| tools.example(input, answer))?;
        let tools = tools.clone();
        Ok(Self::of_turns(tools.instructions(), question, examples, move |it| tools.read_turn(it)))
    }
}

impl<T: DeserializeOwned> Tools<T> {
    fn read_turn(&self, exchange: Exchange<'_>) -> Reading<Turn<T>> {
        let Exchange { reply, question, history, is_last_turn } = exchange;
        let Said { mut calls, mut text, reasoning } = self.said(&reply)?;
        // A model that was asked about a call, and writes it amid words again, is only speaking of it.
        let was_asked = history.last().is_some_and(|message| message.content().contains(IF_MEANT));
        if was_asked && !calls.is_empty() && calls.iter().all(|call| call.is_doubtful) {
            plain_text(&reply)?.clone_into(&mut text);
            calls.clear();
        } else if was_asked {
            // Beside a call that counts, that of a tool which was not offered is meant as well.
            let is_invalid =
                |call: &Call<T>| call.value().is_err_and(|it| it.kind() == ErrorKind::Invalid);
            calls.retain(|call| !call.is_doubtful || is_invalid(call));
        }
        let mut said = Message::from(&reply);
        for (sent, call) in said.tool_calls.iter_mut().zip(&calls) {
            // A history must hold JSON, so a call that was repaired goes back as it was read.
            if let (Ok(checked), Err(_)) =
                (&call.checked, serde_json::from_str::<IgnoredAny>(&sent.arguments))
            {
                sent.arguments = checked.json().to_string();
            }
        }
        if let Some(error) = all_faults(&calls) {
            let is_final =
                is_last_turn || reply.ensure_complete().is_err() || !error.is_retryable();
            if !is_final || calls.iter().all(|call| call.value().is_err()) {
                let answer = answers(&said, &calls, std::iter::repeat(Err(HELD_BACK.to_owned())));
                return Err(Fault { error, messages: vec![said, answer] });
            }
        }
        let sound = || calls.iter().filter_map(|call| Some((call, call.checked.as_ref().ok()?)));
        let json = sound().map(|(call, it)| json!({"name": call.name(), "arguments": it.json()}));
        let json = json!({"text": text, "calls": json.collect::<Value>()});
        let warnings =
            sound().flat_map(|(call, it)| it.warnings().iter().map(|it| named(call, it)));
        let warnings = Vec::from_iter(warnings);
        let (source, history) =
            (reply.source_text().map(str::to_owned), [history, &[said]].concat());
        let question =
            Question { input: Message::user(""), history, earlier_input: None, ..question.clone() };
        Ok(Report::plain(Turn { calls, text, reasoning, question, source }, json).warning(warnings))
    }

    /// An example's messages after its input. A call needs a result, and some APIs then want the
    /// model to speak before the user does.
    fn example(&self, input: &str, answer: &Value) -> Result<Vec<Message>, Error> {
        let answers = answer.as_array().map_or(std::slice::from_ref(answer), Vec::as_slice);
        let mut reply = Reply::new("");
        for answer in answers {
            let (name, arguments) = self.name_and_arguments(answer).ok_or_else(|| {
                Error::new(ErrorKind::Invalid, r#"expected a call, as {"name", "arguments"}"#)
            })?;
            let tool = self.tools.iter().find(|tool| tool.name == name);
            let tool =
                tool.ok_or_else(|| not_offered(&name, self.tools.iter().map(|it| &*it.name)))?;
            let arguments = example::written(&tool.parser, &arguments, input)?;
            reply = reply.tool_call(ToolCall::new(&tool.sent_name, arguments));
        }
        let done = || Ok(EXAMPLE_RESULT.to_owned());
        let each = |write: &dyn Fn(&ToolCall) -> String| {
            reply.tool_calls().iter().map(write).collect::<Vec<_>>().join("\n")
        };
        let (calls, results) = match Message::from(&reply) {
            _ if answers.is_empty() => return Ok(vec![Message::assistant("No tool is needed.")]),
            _ if self.is_in_prompt => (
                Message::assistant(each(&in_text::call)),
                Message::user(each(&|call| in_text::result(call.name(), done()))),
            ),
            calls => (calls.clone(), calls.answered(std::iter::repeat_with(done))),
        };
        Ok(vec![calls, results, Message::assistant("Done.")])
    }

    fn name_and_arguments(&self, answer: &Value) -> Option<(String, Value)> {
        match &self.maker {
            Maker::Variant(_, tagging) => tagging.unwrap(answer),
            Maker::Arguments(_) => {
                let arguments = answer.get("arguments").or(answer.get("value")).cloned();
                Some((answer["name"].as_str()?.to_owned(), arguments.unwrap_or(Map::new().into())))
            }
        }
    }
}

/// The faults of all calls as one error. One that asking again cannot mend gives its kind.
fn all_faults<T>(calls: &[Call<T>]) -> Option<Error> {
    let errors = || calls.iter().filter_map(|call| Some((call, call.value().err()?)));
    let (_, worst) = errors().min_by_key(|(_, error)| error.is_retryable())?;
    let issues = errors().flat_map(|(call, error)| error.issues().iter().map(|it| named(call, it)));
    Some(Error::of_issues(worst.kind(), issues.collect(), 0))
}

/// `issue` under its tool's name. Its span is left out, since that points into one call alone.
fn named<T>(call: &Call<T>, issue: &Issue) -> Issue {
    issue.under(&Path::root().key(call.name()))
}
