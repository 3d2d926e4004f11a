//! A set of tools: offering them to a model, and reading its calls.
//!
//! `variants` makes the set from an enum and `definitions` from JSON. `offer` fits it to a
//! provider, and `in_text` to a model that has only text. `call` is one call once read, `conversation` asks again, and `turn` carries
//! results back.

mod call;
mod conversation;
mod definitions;
mod in_text;
mod offer;
mod turn;
mod variants;

use std::collections::HashMap;
use std::fmt;

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::outcome::reply::not_offered;
use crate::schema::shape::Types;
use crate::{Error, Finish, IssueCode, Parser, Reply, Report, Structured, ToolCall};
pub use call::Call;
pub(crate) use offer::Offer;
pub use turn::Turn;
use variants::Tagging;

/// The tools that a model may call, and the reader of its calls.
///
/// An enum is a set: each variant is a tool, its doc comment the description, and its fields the
/// arguments. [`from_definitions`](Tools::from_definitions) makes one at run time.
///
/// ```
/// # use replyform_core::{Envelope, Tools};
/// #[derive(Debug, PartialEq, serde::Deserialize, schemars::JsonSchema)]
/// #[serde(rename_all = "snake_case")]
/// enum Action {
///     /// Reads a file.
///     ReadFile { path: String },
///     /// Lists the files.
///     ListFiles,
/// }
///
/// let reply = Envelope::Anthropic.read(r#"{"stop_reason": "tool_use", "content": [
///     {"type": "tool_use", "id": "t1", "name": "read_file", "input": {"path": "a.txt"}},
///     {"type": "tool_use", "id": "t2", "name": "delete_file", "input": {"path": "a.txt"}}
/// ]}"#)?;
/// let calls = Tools::<Action>::new()?.parse(&reply)?;
/// assert_eq!(calls[0].value(), Ok(&Action::ReadFile { path: "a.txt".into() }));
/// assert!(calls[1].value().is_err());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Tools<T> {
    tools: Vec<Tool>,
    maker: Maker<T>,
    is_in_prompt: bool,
}

#[derive(Clone, Debug)]
struct Tool {
    name: String,
    /// The name as it is sent, which differs where a provider would refuse `name`.
    sent_name: String,
    description: Option<String>,
    /// Reads the arguments.
    parser: Parser<Value>,
    /// Whether it is a variant that holds nothing, not even `{}`.
    is_unit: bool,
}

/// How checked arguments become a `T`.
enum Maker<T> {
    /// `T` is `Value`, which only the constructor knows.
    Arguments(fn(Value) -> T),
    Variant(Parser<T>, Tagging),
}

impl<T: Structured> Tools<T> {
    /// The variants of the enum `T`, under the names that serde gives them. The enum may be tagged
    /// in any way.
    ///
    /// # Errors
    /// If `T` is no such enum, or a variant holds anything but named fields or one struct.
    pub fn new() -> Result<Self, Error> {
        Self::from_parser(&Parser::new())
    }
}

impl<T: DeserializeOwned> Tools<T> {
    /// As [`new`](Self::new), with the parser's options, checks and run-time labels.
    ///
    /// # Errors
    /// As for that function.
    pub fn from_parser(parser: &Parser<T>) -> Result<Self, Error> {
        let parser = parser.without_dialect();
        let (tools, tagging) = variants::split(&parser)?;
        Self::checked(tools, Maker::Variant(parser, tagging))
    }

    /// The calls in `reply`, in order, each with its value or its own error.
    ///
    /// In a response body only the provider's own calls count. Any other text is read for calls in
    /// JSON, in tags or in Python.
    ///
    /// A tool that was not offered is [`Invalid`](crate::ErrorKind::Invalid). At the token cap the
    /// last call is [`Truncated`](crate::ErrorKind::Truncated), and those before it stand.
    ///
    /// # Errors
    /// If no call may be used: the provider failed, the model refused, or the reply was cut off
    /// before any call or by its connection.
    pub fn parse<'a>(&self, reply: impl Into<Reply<'a>>) -> Result<Vec<Call<T>>, Error> {
        let reply = reply.into();
        let is_text = reply.original().is_none() || self.is_in_prompt;
        let calls = match reply.tool_calls() {
            [] if is_text => &self.written(&reply)?,
            calls => calls,
        };
        let is_capped = reply.finish_reason() == Some(Finish::Truncated) && !reply.is_interrupted();
        if !is_capped || calls.is_empty() {
            reply.ensure_complete()?;
        }
        let by_name = self.by_name();
        let read = |(at, call): (usize, &ToolCall)| {
            let tool = by_name.get(call.name()).copied();
            let whole = if at + 1 == calls.len() { reply.ensure_complete() } else { Ok(()) };
            let checked = whole.and_then(|()| self.check(tool, call, reply.source_text()));
            Call::new(tool.map_or(call.name(), |tool| &tool.name), call.clone(), checked)
        };
        Ok(calls.iter().enumerate().map(read).collect())
    }

    fn check(
        &self,
        tool: Option<&Tool>,
        call: &ToolCall,
        source: Option<&str>,
    ) -> Result<Report<T>, Error> {
        let offered = self.tools.iter().map(|tool| tool.sent_name.as_str());
        let tool = tool.ok_or_else(|| not_offered(call.name(), offered))?;
        let arguments = source.into_iter().fold(Reply::new(call.arguments()), Reply::source);
        let named = tool.parser.clone().tool_name(call.name());
        match &self.maker {
            Maker::Arguments(identity) => Ok(named.report(&arguments)?.map(identity)),
            Maker::Variant(parser, tagging) => {
                let report = match named.report(&arguments) {
                    // A field can hold what a `Value` cannot, such as a `u128`.
                    Err(error) if error.issues()[0].code() == IssueCode::Deserialize => {
                        named.without_value().report(&arguments)?.map(drop)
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

impl Tools<Value> {
    /// Tools that are known only at run time, whose calls give their arguments as JSON.
    ///
    /// `definitions` is a list in OpenAI's, Anthropic's or MCP's form, alone or under `tools`, or an
    /// object of name to JSON Schema.
    ///
    /// # Errors
    /// If there is no tool, one has no name or an unusable schema, or two share a name.
    pub fn from_definitions(definitions: &Value) -> Result<Self, Error> {
        Self::checked(definitions::read(definitions)?, Maker::Arguments(|value| value))
    }
}

impl<T> Tools<T> {
    fn checked(tools: Vec<Tool>, maker: Maker<T>) -> Result<Self, Error> {
        let tools = Self { tools, maker, is_in_prompt: false };
        let by_name = tools.by_name();
        let is_hidden = |tool: &&Tool| {
            [&tool.name, &tool.sent_name]
                .iter()
                .any(|name| !std::ptr::eq(by_name[name.as_str()], *tool))
        };
        match tools.tools.iter().find(is_hidden) {
            Some(tool) => {
                Err(tool_error(&tool.name, "another tool has this name, or is sent under it"))
            }
            None if by_name.is_empty() => Err(Error::schema("there are no tools")),
            None => Ok(tools),
        }
    }

    fn by_name(&self) -> HashMap<&str, &Tool> {
        let names = self.tools.iter().flat_map(|it| [(&*it.name, it), (&*it.sent_name, it)]);
        names.collect()
    }

    /// Changes the parser of each tool's arguments, given with the tool's name: to set options, or
    /// to add checks.
    #[must_use]
    pub fn map_parsers(
        mut self,
        mut change: impl FnMut(&str, Parser<Value>) -> Parser<Value>,
    ) -> Self {
        for tool in &mut self.tools {
            tool.parser = change(&tool.name, tool.parser.clone());
        }
        self
    }
}

impl Tool {
    fn new(
        name: &str,
        description: Option<&str>,
        parser: Result<Parser<Value>, Error>,
    ) -> Result<Self, Error> {
        let parser = parser.map_err(|error| tool_error(name, error))?;
        let shape = parser.compiled.shape()?;
        if !shape.types(shape.root).meets(Types::OBJECT) {
            return Err(tool_error(name, "its arguments must be an object of named fields"));
        }
        let (sent_name, description) = (offer::sent_name(name), description.map(str::to_owned));
        Ok(Self { name: name.to_owned(), sent_name, description, parser, is_unit: false })
    }
}

fn tool_error(name: &str, message: impl fmt::Display) -> Error {
    Error::schema_at(format_args!("tool `{name}`"), message)
}

impl<T> Clone for Tools<T> {
    fn clone(&self) -> Self {
        let maker = match &self.maker {
            Maker::Arguments(identity) => Maker::Arguments(*identity),
            Maker::Variant(parser, tagging) => Maker::Variant(parser.clone(), tagging.clone()),
        };
        Self { tools: self.tools.clone(), maker, is_in_prompt: self.is_in_prompt }
    }
}

impl<T> fmt::Debug for Tools<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.tools.iter().map(|tool| &tool.name)).finish()
    }
}
