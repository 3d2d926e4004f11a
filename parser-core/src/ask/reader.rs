//! What makes a conversation's replies into its answer: a parser, a set of tools, or nothing.

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Answer, Message, Question};
use crate::ask::envelope::wire_name;
use crate::base::text::fold;
use crate::outcome::reply::not_offered;
use crate::parser::calls::written_calls;
use crate::parser::evidence::Evidence;
use crate::read::after_reasoning;
use crate::{Error, ErrorKind, Parser, Repair, Reply};

/// The model's latest reply, and all that led to it.
pub(crate) struct Exchange<'a> {
    pub reply: Reply<'a>,
    pub question: &'a Question,
    /// The messages after the instructions and the examples.
    pub history: &'a [Message],
    pub is_last_turn: bool,
}

/// Why a reply gives no answer.
pub(crate) struct Fault {
    pub error: Error,
    /// The model's turn and the answer to it, where those are more than its text and the feedback.
    pub messages: Vec<Message>,
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self { error, messages: Vec::new() }
    }
}

pub(crate) type Reading<T> = Result<(Answer<T>, Vec<Repair>), Fault>;
type ReadTurn<T> = dyn Fn(Exchange<'_>) -> Reading<T> + Send + Sync;

/// The functions carry what only a constructor knows of `T`.
pub(super) enum Reader<T> {
    Parser(Parser<T>, fn(&Parser<T>, &Exchange<'_>) -> Reading<T>),
    Text(fn(String) -> T),
    Tools { instructions: String, read: Box<ReadTurn<T>> },
}

impl<T> Reader<T> {
    pub(super) fn format(&self) -> &str {
        match self {
            Self::Parser(parser, _) => parser.instructions(),
            Self::Text(_) => "",
            Self::Tools { instructions, .. } => instructions,
        }
    }

    pub(super) fn read(&self, exchange: Exchange<'_>) -> Reading<T> {
        match self {
            Self::Parser(parser, read) => read(parser, &exchange),
            Self::Text(identity) => {
                let text = plain_text(&exchange.reply)?;
                Ok((Answer::new(identity(text.to_owned()), text.into(), Vec::new()), Vec::new()))
            }
            Self::Tools { read, .. } => read(exchange),
        }
    }
}

/// What the model said, less any reasoning before it.
pub(crate) fn plain_text<'a>(reply: &'a Reply<'_>) -> Result<&'a str, Error> {
    reply.ensure_complete()?;
    after_reasoning(reply.text()).ok_or_else(|| {
        Error::new(ErrorKind::Truncated, "the reply is cut off inside its reasoning")
    })
}

/// Only a call of the tool that stands for the parser's type is its answer.
pub(super) fn parse<T: DeserializeOwned>(
    parser: &Parser<T>,
    exchange: &Exchange<'_>,
) -> Reading<T> {
    let reply = &exchange.reply;
    let name = wire_name(parser.tool());
    let named = || parser.clone().tool_name(&name).report(reply);
    let report = match reply.tool_calls() {
        [] => {
            // Naming the tool narrows what is read, so it is done only where another is called.
            let report = parser.report(reply)?;
            let any = parser.for_schema(true.into(), false).map_err(Error::from)?;
            let calls = written_calls(reply, &[(&name, &any)]).unwrap_or_default();
            match calls.iter().find(|call| fold(&call.name) != fold(&name)) {
                Some(other) => named().map_err(|_| not_offered(&other.name, [&*name]))?,
                None => report,
            }
        }
        _ => named()?,
    };
    let (warnings, repairs) = (report.warnings().to_vec(), report.repairs().to_vec());
    let json: Value = report.json().clone();
    let evidence = exchange.question.samples.map(|_| {
        let mut evidence = Evidence::new(parser, reply, &report);
        evidence.source.take_if(|_| exchange.question.is_only_a_caption());
        evidence.into()
    });
    let quotes = report.quotes.clone();
    Ok((Answer { evidence, quotes, ..Answer::new(report.into_value(), json, warnings) }, repairs))
}
