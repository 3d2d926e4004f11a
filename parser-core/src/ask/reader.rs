//! What makes a conversation's replies into its answer: a parser, a set of tools, or nothing.

use serde::de::DeserializeOwned;

use super::envelope::wire_name;
use super::{Message, Question};
use crate::base::text::fold;
use crate::outcome::reply::not_offered;
use crate::parser::calls::CallFinder;
use crate::read::{Marks, after_reasoning};
use crate::{Envelope, Error, ErrorKind, Parser, Reply, Report};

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

pub(crate) type Reading<T> = Result<Report<T>, Fault>;
type ReadTurn<T> = dyn Fn(Exchange<'_>) -> Reading<T> + Send + Sync;

/// The functions carry what only a constructor knows of `T`.
pub(super) enum Reader<T> {
    Parser(Parser<T>, fn(&Parser<T>, &Reply<'_>) -> Result<Report<T>, Error>),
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
            Self::Parser(parser, read) => Ok(read(parser, &exchange.reply)?),
            Self::Text(identity) => {
                let text = plain_text(&exchange.reply)?;
                Ok(Report::plain(identity(text.to_owned()), text.into()))
            }
            Self::Tools { read, .. } => read(exchange),
        }
    }
}

/// What the model said, less any reasoning before it.
pub(crate) fn plain_text<'a>(reply: &'a Reply<'_>) -> Result<&'a str, Error> {
    reply.ensure_complete()?;
    words(reply).ok_or_else(|| {
        Error::new(ErrorKind::Truncated, "the reply is cut off inside its reasoning")
    })
}

/// The same for a reply that may be cut off. None if its reasoning never ends.
pub(crate) fn words<'a>(reply: &'a Reply<'_>) -> Option<&'a str> {
    after_reasoning(reply.prose(), may_lack_opener(reply))
}

/// Whether the prompt may have opened reasoning that the text closes. Only a server that hands on a
/// chat template's output as it is leaves reasoning in the text.
pub(crate) fn may_lack_opener(reply: &Reply<'_>) -> bool {
    reply.original().is_none_or(|original| {
        let is_api = |envelope: &Envelope| envelope.to_string() == original.api;
        let has_reasoning =
            original.json[0].as_object().into_iter().flatten().any(|(_, it)| it != "");
        [Envelope::OpenAiChat, Envelope::Ollama].iter().any(is_api) && !has_reasoning
    })
}

/// Only a call of the tool that stands for the parser's type is its answer.
pub(super) fn parse<T: DeserializeOwned>(
    parser: &Parser<T>,
    reply: &Reply<'_>,
) -> Result<Report<T>, Error> {
    let name = wire_name(parser.tool());
    let named = parser.clone().tool_name(&name).report(reply);
    if named.is_ok() || !reply.tool_calls().is_empty() {
        return named;
    }
    // The text may call another tool, or spell the type's name another way.
    reply.ensure_complete()?;
    let calls =
        CallFinder::new([(&*name, parser)], Marks::known())?.read(reply.text(), true)?.calls;
    let mut others = calls.iter().filter(|call| !call.name.is_empty());
    match (parser.report(reply), others.find(|call| fold(&call.name) != fold(&name))) {
        (_, Some(other)) => Err(not_offered(&other.name, [&*name])),
        (unnamed, _) => unnamed,
    }
}
