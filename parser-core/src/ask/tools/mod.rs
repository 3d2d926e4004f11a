//! A set of tools: offering them to a model, and reading its calls.
//!
//! `variants` makes the set from an enum and `definitions` from JSON. `offer` fits it to a
//! provider, and `in_text` to a model that has only text. `read` takes a reply apart, `reasoning`
//! finds that of a body, and `text_reader` shows text as it arrives. `call` is one call once read,
//! `conversation` asks again, and `turn` carries results back.

mod call;
mod conversation;
mod definitions;
mod in_text;
mod offer;
mod read;
mod reasoning;
mod text_reader;
mod turn;
mod variants;

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::read::Marks;
use crate::schema::shape::Types;
use crate::{CallFormat, Error, Parser, Structured};
pub use call::Call;
pub(crate) use offer::Offer;
pub use text_reader::TextReader;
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
    /// The formats in which calls are read from text.
    marks: Arc<Marks>,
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
}

impl Tools<Value> {
    /// Tools that are known only at run time, whose calls give their arguments as JSON.
    ///
    /// `definitions` is a list in OpenAI's, Anthropic's or MCP's form, alone or under `tools`, or an
    /// object of name to JSON Schema. Beside `tools`, a list under `formats` adds [`CallFormat`]s, each
    /// as `{"call": [opener, closer], "argument"?: [opener, closer], "on_own_lines"?: true}`.
    ///
    /// # Errors
    /// If there is no tool, one has no name or an unusable schema, or two share a name.
    pub fn from_definitions(definitions: &Value) -> Result<Self, Error> {
        let tools = Self::checked(definitions::read(definitions)?, Maker::Arguments(|it| it))?;
        definitions::formats(definitions)?.into_iter().try_fold(tools, Self::with_format)
    }
}

impl<T> Tools<T> {
    fn checked(tools: Vec<Tool>, maker: Maker<T>) -> Result<Self, Error> {
        let tools = Self { tools, maker, is_in_prompt: false, marks: Marks::known() };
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

    /// Also reads calls that are written in `format`.
    ///
    /// # Errors
    /// If a part of the format starts with a hole, or lacks one that it needs.
    pub fn with_format(self, format: CallFormat) -> Result<Self, Error> {
        Ok(Self { marks: Arc::new(self.marks.with(format)?), ..self })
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
        let (is_in_prompt, marks) = (self.is_in_prompt, Arc::clone(&self.marks));
        Self { tools: self.tools.clone(), maker, is_in_prompt, marks }
    }
}

impl<T> fmt::Debug for Tools<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.tools.iter().map(|tool| &tool.name)).finish()
    }
}
