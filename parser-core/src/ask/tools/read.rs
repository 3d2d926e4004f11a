//! From a reply to its calls, its words and its reasoning.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::reasoning::reasoning_in_body;
use super::{Call, Maker, Tool, Tools, Turn};
use crate::ask::reader::may_lack_opener;
use crate::outcome::reply::not_offered;
use crate::parser::calls::CallFinder;
use crate::read::{Arguments, WrittenCall};
use crate::{Error, ErrorKind, Finish, IssueCode, Message, Question, Reply, Report, ToolCall};

const LEFT_IN_TEXT: &str = "the server left this call in the text, and did not take it for one";

/// All that the model said in one reply.
pub(super) struct Said<T> {
    pub calls: Vec<Call<T>>,
    pub text: String,
    pub reasoning: String,
}

impl<T: DeserializeOwned> Tools<T> {
    /// The calls in `reply`, each with its value or its own error. See [`read`](Self::read).
    ///
    /// # Errors
    /// As for that method.
    pub fn parse<'a>(&self, reply: impl Into<Reply<'a>>) -> Result<Vec<Call<T>>, Error> {
        Ok(self.said(&reply.into())?.calls)
    }

    /// The calls in `reply`, the words outside them, and the reasoning.
    ///
    /// In a response body only the provider's own calls count, and call markup that is left in its
    /// text is a faulty call. Any other text is read for calls in every known format. Those that
    /// stand amid words do not count: they are [`Ambiguous`](ErrorKind::Ambiguous), and come last.
    ///
    /// A tool that was not offered is [`Invalid`](ErrorKind::Invalid). At the token cap the last
    /// call is [`Truncated`](ErrorKind::Truncated), and those before it stand.
    ///
    /// The turn's history is this reply alone.
    ///
    /// # Errors
    /// If no call may be used: the provider failed, the model refused, or the reply was cut off
    /// before any call or by its connection.
    pub fn read<'a>(&self, reply: impl Into<Reply<'a>>) -> Result<Turn<T>, Error> {
        let reply = reply.into();
        let question = Question::new("").history([Message::from(&reply)]);
        let source = reply.source_text().map(str::to_owned);
        let Said { calls, text, reasoning } = self.said(&reply)?;
        Ok(Turn { calls, text, reasoning, question, source })
    }

    pub(super) fn said(&self, reply: &Reply<'_>) -> Result<Said<T>, Error> {
        let is_capped = reply.finish_reason() == Some(Finish::Truncated) && !reply.is_interrupted();
        if !is_capped {
            reply.ensure_complete()?;
        }
        let (by_name, own) = (self.by_name(), reply.tool_calls());
        let is_native = !own.is_empty() || (reply.original().is_some() && !self.is_in_prompt);
        let may_lack_opener = self.is_in_prompt || may_lack_opener(reply);
        let found = self.finder()?.read(reply.prose(), may_lack_opener)?;
        let counted = if own.is_empty() { found.calls.len() } else { own.len() };
        let mut written = found.calls;
        written.extend(found.uncounted);
        // A server that takes calls out of the text leaves no tokens in it, so any there are words.
        let is_all_words = is_native && !written.iter().any(WrittenCall::is_markup);
        if is_native {
            left_in_text(&mut written, own, &by_name);
        }
        let own =
            own.iter().map(|call| self.call(&by_name, call.clone(), Ok(Arguments::Json), reply));
        let mut calls: Vec<_> = own.collect();
        calls.extend(written.into_iter().map(|call| self.written_call(&by_name, call, reply)));
        match calls.iter_mut().take(counted).next_back() {
            Some(last) => reply.ensure_complete().unwrap_or_else(|cut| last.fail(cut)),
            None => reply.ensure_complete()?,
        }
        if calls.is_empty() && found.is_cut_in_reasoning {
            return Err(Error::new(
                ErrorKind::Truncated,
                "the reply is cut off inside its reasoning",
            ));
        }
        let reasoning = [reasoning_in_body(reply), found.reasoning.text];
        let reasoning =
            Vec::from_iter(reasoning.into_iter().filter(|it| !it.is_empty())).join("\n");
        let text = match is_all_words {
            true => crate::ask::reader::words(reply).unwrap_or(&found.words.text).to_owned(),
            false => found.words.text,
        };
        Ok(Said { calls, text, reasoning })
    }

    fn written_call(
        &self,
        by_name: &HashMap<&str, &Tool>,
        written: WrittenCall,
        reply: &Reply<'_>,
    ) -> Call<T> {
        let is_doubtful = written.is_doubtful();
        let WrittenCall { name, id, text, arguments, .. } = written;
        let arguments = arguments.map_err(|error| unless_complete(error, reply));
        let call = ToolCall { name, id, arguments: text };
        Call { is_doubtful, ..self.call(by_name, call, arguments, reply) }
    }

    fn call(
        &self,
        by_name: &HashMap<&str, &Tool>,
        call: ToolCall,
        arguments: Result<Arguments, Error>,
        reply: &Reply<'_>,
    ) -> Call<T> {
        let tool = by_name.get(call.name()).copied();
        let checked = match (tool, arguments) {
            (Some(tool), Ok(arguments)) => self
                .check(tool, &call, &arguments, reply.source_text())
                .map_err(|error| unless_complete(error, reply)),
            (None, Err(error)) if call.name().is_empty() || !error.is_retryable() => Err(error),
            (Some(_), Err(error)) => Err(error),
            (None, _) => Err(not_offered(call.name(), self.tools.iter().map(|it| &*it.sent_name))),
        };
        Call::new(tool.map_or(call.name(), |tool| &tool.name).to_owned(), call, checked)
    }

    fn check(
        &self,
        tool: &Tool,
        call: &ToolCall,
        arguments: &Arguments,
        source: Option<&str>,
    ) -> Result<Report<T>, Error> {
        let text = source.into_iter().fold(Reply::new(call.arguments()), Reply::source);
        let named = tool.parser.clone().tool_name(call.name());
        let report = named.report_arguments(&text, arguments);
        match &self.maker {
            Maker::Arguments(identity) => Ok(report?.map(identity)),
            Maker::Variant(parser, tagging) => {
                let report = match report {
                    // A field can hold what a `Value` cannot, such as a `u128`.
                    Err(error) if error.issues()[0].code() == IssueCode::Deserialize => {
                        named.without_value().report_arguments(&text, arguments)?.map(drop)
                    }
                    report => report?.map(drop),
                };
                // Clean JSON parses again to the same value, which serde can make only with its tag.
                let whole = Reply::new(tagging.wrap(tool, report.json().clone()).to_string());
                let whole = parser.report(whole.source(source.unwrap_or_default()));
                let whole = whole.map_err(|error| tagging.unwrap_error(tool, &error))?;
                let warnings = whole.warnings().iter().map(|it| tagging.unwrap_issue(tool, it));
                Ok(report.warning(warnings).map(|()| whole.into_value()))
            }
        }
    }
}

impl<T> Tools<T> {
    pub(super) fn finder(&self) -> Result<CallFinder, Error> {
        let names =
            self.tools.iter().flat_map(|it| [&it.name, &it.sent_name].map(|name| (name, it)));
        let parsers = names.map(|(name, tool)| (name.as_str(), &tool.parser));
        CallFinder::new::<Value>(parsers, Arc::clone(&self.marks))
    }
}

/// A call that ends early in a complete reply was left so by the model, and is worth asking for again.
fn unless_complete(error: Error, reply: &Reply<'_>) -> Error {
    match (error.kind(), reply.finish_reason()) {
        (ErrorKind::Truncated, Some(Finish::Complete)) => {
            Error::of_issues(ErrorKind::Malformed, error.issues().to_vec(), 0)
        }
        _ => error,
    }
}

/// Keeps, as faulty, those of the `written` calls that a server should have taken and did not.
fn left_in_text(written: &mut Vec<WrittenCall>, own: &[ToolCall], by_name: &HashMap<&str, &Tool>) {
    let identity = |name: &str, json: &str| {
        WrittenCall::identity(by_name.get(name).map_or(name, |tool| &tool.name), json)
    };
    let taken: HashSet<_> = own.iter().filter_map(|it| identity(&it.name, &it.arguments)).collect();
    written.retain(|call| {
        call.is_markup() && identity(&call.name, &call.json).is_none_or(|it| !taken.contains(&it))
    });
    for call in written.iter_mut().filter(|call| call.arguments.is_ok()) {
        call.arguments = Err(Error::new(ErrorKind::Malformed, LEFT_IN_TEXT));
    }
}
