//! The loop: messages out, a reply in, and then a value, an error or more messages.

use std::fmt;
use std::ops::ControlFlow;

use serde::de::DeserializeOwned;

use super::answer::{Answer, Attempt};
use super::error::AskError;
use super::message::{Message, Role};
use super::question::{Question, Restating};
use super::restate::{self, Restatement};
use crate::base::text::trim;
use crate::read::after_reasoning;
use crate::{Error, ErrorKind, Parser, Repair, Reply};

/// Asks a model until its reply gives a value, with any client, sync or async: send
/// [`messages`](Self::messages), and give the result to [`reply`](Self::reply) or
/// [`fail`](Self::fail).
///
/// A reply with a retryable fault goes back with its feedback. A refusal, a truncation and a
/// provider's error end the asking, and an `Unable` answer is a value like any other.
///
/// ```
/// # use replyform_core::{Conversation, Message, Parser};
/// use std::ops::ControlFlow;
///
/// # let send = |messages: &[Message]| if messages.len() == 2 { "[2, 3.5]" } else { "[2, 3]" };
/// let parser = Parser::<Vec<u32>>::new();
/// let mut conversation = Conversation::new(&parser, "List the primes below 5.")?;
/// let answer = loop {
///     let reply = send(conversation.messages());
///     match conversation.reply(reply) {
///         ControlFlow::Continue(next) => conversation = next,
///         ControlFlow::Break(result) => break result?,
///     }
/// };
/// assert_eq!(answer.value(), &[2, 3]);
/// assert_eq!(answer.attempts().len(), 2);
/// # Ok::<(), replyform_core::AskError>(())
/// ```
pub struct Conversation<T> {
    reader: Reader<T>,
    question: Question,
    messages: Vec<Message>,
    attempts: Vec<Attempt>,
    restatement: Option<Restatement>,
}

enum Reader<T> {
    Parser(Parser<T>),
    /// `T` is `String`, which only the constructor knows.
    Text(fn(String) -> T),
}

impl Conversation<String> {
    /// A question with no schema, whose answer is the reply's text as it stands. It takes one
    /// turn, and fails if the reply is not complete.
    pub fn text(question: impl Into<Question>) -> Self {
        Self::open(Reader::Text(|text| text), question.into())
    }
}

impl<T: DeserializeOwned> Conversation<T> {
    /// A question whose answer `parser` describes and reads.
    ///
    /// # Errors
    /// [`AskErrorKind::Schema`](crate::AskErrorKind::Schema) if the parser's schema is unusable,
    /// so that no model is asked in vain.
    pub fn new(parser: &Parser<T>, question: impl Into<Question>) -> Result<Self, AskError> {
        parser.compiled.shape()?;
        let mut conversation = Self::open(Reader::Parser(parser.clone()), question.into());
        if conversation.question.restating == Restating::Input {
            let text = conversation.question.input.clone();
            let parsed = parser.parse(Reply::new(&text).source(conversation.source()));
            let original = parsed.err().unwrap_or_else(|| {
                Error::whole(ErrorKind::NoJson, "the model finds no answer in the text")
            });
            conversation.start_restating(&text, original);
        }
        Ok(conversation)
    }

    fn open(reader: Reader<T>, question: Question) -> Self {
        let messages = opening(&[&question.instructions, reader.format()], &question.input);
        Self { reader, question, messages, attempts: Vec::new(), restatement: None }
    }

    /// What to send for the next turn.
    pub fn messages(&self) -> &[Message] {
        &self.messages
    }

    /// The parser whose schema the provider may enforce on the next turn. There is none for plain
    /// text, nor for a restatement, where the model must be free to say that there is no answer.
    pub fn constraint(&self) -> Option<&Parser<T>> {
        match &self.reader {
            Reader::Parser(parser) if self.restatement.is_none() => Some(parser),
            _ => None,
        }
    }

    /// The document that quotes are checked against.
    pub fn source(&self) -> &str {
        self.question.source.as_ref().unwrap_or(&self.question.input)
    }

    /// Takes the model's reply, and either ends or continues with new messages.
    pub fn reply<'a>(
        mut self,
        reply: impl Into<Reply<'a>>,
    ) -> ControlFlow<Result<Answer<T>, AskError>, Self> {
        let reply = reply.into().into_record();
        let declined = self.restatement.as_ref().filter(|restatement| {
            reply.ensure_complete().is_ok() && restatement.is_declined_by(reply.text())
        });
        let (error, is_final) = match declined {
            Some(restatement) => (restatement.original.clone(), true),
            None => match self.reader.read(Reply::from(&reply).source(self.source())) {
                Ok((answer, repairs)) => {
                    self.attempts.push(Attempt { reply, outcome: Ok(repairs) });
                    return ControlFlow::Break(Ok(Answer { attempts: self.attempts, ..answer }));
                }
                Err(error) => (error, self.attempts.len() + 1 >= self.question.max_iterations),
            },
        };
        let goes_on = error.is_retryable() && !is_final;
        if goes_on {
            self.ask_again(reply.text(), &error);
        }
        self.attempts.push(Attempt { reply, outcome: Err(error.clone()) });
        if goes_on {
            ControlFlow::Continue(self)
        } else {
            ControlFlow::Break(Err(self.fail(error.into())))
        }
    }

    /// Ends with a failure to get a reply, and adds the attempts so far to it.
    pub fn fail(self, error: AskError) -> AskError {
        error.after(self.attempts)
    }

    fn ask_again(&mut self, text: &str, error: &Error) {
        let is_blank = trim(text).is_empty();
        let is_unreadable = matches!(error.kind(), ErrorKind::NoJson | ErrorKind::Malformed);
        let may_restate =
            self.question.restating == Restating::UnreadableReply && self.restatement.is_none();
        if may_restate && is_unreadable && !is_blank {
            return self.start_restating(text, error.clone());
        }
        let mut feedback = error.feedback();
        if self.restatement.is_some() {
            feedback = format!("{feedback}\n{}", Restatement::way_out());
        }
        // Providers reject a message with no text.
        self.messages
            .push(Message::new(Role::Assistant, if is_blank { "(no reply)" } else { text }));
        self.messages.push(Message::new(Role::User, feedback));
    }

    /// The first question and its task are left out, so that the model restates and does not
    /// answer anew. Instructions given for a restatement itself are kept.
    fn start_restating(&mut self, text: &str, original: Error) {
        let is_alone = self.question.restating == Restating::Input;
        let own = if is_alone { self.question.instructions.as_str() } else { "" };
        let system = [restate::TASK, own, self.reader.format(), &Restatement::way_out()];
        self.messages = opening(&system, text);
        self.restatement = Some(Restatement::new(text, original));
    }
}

fn opening(system: &[&str], input: &str) -> Vec<Message> {
    let parts: Vec<&str> = system.iter().map(|it| trim(it)).filter(|it| !it.is_empty()).collect();
    let system = (!parts.is_empty()).then(|| Message::new(Role::System, parts.join("\n\n")));
    system.into_iter().chain([Message::new(Role::User, input)]).collect()
}

impl<T: DeserializeOwned> Reader<T> {
    fn format(&self) -> &str {
        match self {
            Self::Parser(parser) => parser.instructions(),
            Self::Text(_) => "",
        }
    }

    fn read(&self, reply: Reply<'_>) -> Result<(Answer<T>, Vec<Repair>), Error> {
        let (json, warnings, repairs, value) = match self {
            Self::Parser(parser) => {
                let report = parser.report(reply)?;
                let (warnings, repairs) = (report.warnings().to_vec(), report.repairs().to_vec());
                (report.json().clone(), warnings, repairs, report.into_value())
            }
            Self::Text(identity) => {
                reply.ensure_complete()?;
                let text = after_reasoning(reply.text()).ok_or_else(|| {
                    Error::whole(ErrorKind::Truncated, "the reply is cut off inside its reasoning")
                })?;
                (text.into(), Vec::new(), Vec::new(), identity(text.to_owned()))
            }
        };
        Ok((Answer { value, json, warnings, attempts: Vec::new() }, repairs))
    }
}

impl<T> fmt::Debug for Conversation<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Conversation")
            .field("messages", &self.messages)
            .field("attempts", &self.attempts)
            .finish_non_exhaustive()
    }
}
