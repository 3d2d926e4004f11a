//! The parser, schemas and instructions behind `replyform`. Use them through that crate.

mod ask;
mod base;
#[cfg(feature = "documents")]
pub mod documents;
mod doubt;
#[cfg(feature = "load")]
pub mod load;
mod outcome;
mod parser;
mod prompt;
mod read;
mod review;
mod schema;

pub use ask::envelope::{
    Delta, Effort, Envelope, EnvelopeReader, Mode, ModelSettings, Provider, ReplyEvent, Request,
    RequestWriter,
};
pub use ask::tools::{Call, TextReader, Tools, Turn};
pub use ask::{
    Answer, AskError, AskErrorKind, Attachment, Attempt, Conversation, Message, Question, Role,
    ToolResult,
};
pub use base::path::{Path, Segment};
pub use base::source::{Place, Source};
pub use doubt::{Doubt, FieldDoubt};
pub use outcome::error::{Error, ErrorKind, Issue, IssueCode};
pub use outcome::findings::Findings;
pub use outcome::repair::{Repair, RepairKind};
pub use outcome::reply::{Finish, Logprob, Reply, ToolCall, Usage};
pub use outcome::report::Report;
pub use parser::Parser;
pub use parser::extract::{Extracted, extract, extract_all};
#[cfg(feature = "futures")]
pub use parser::stream::Events;
pub use parser::stream::{Batch, Stream};
pub use parser::structured::{Structured, instructions, parse, schema};
pub use prompt::dialect::Dialect;
pub use read::{CallFormat, Event, Notation};
#[cfg(feature = "load")]
pub use review::diff::assert_schema;
pub use review::diff::{Change, ChangeKind, Impact};
pub use review::lint::{Lint, LintRule, LintWarning};
pub use schema::assessed::Assessed;
pub use schema::fallible::Fallible;
pub use schema::partial::{Partial, PartialAssessed};
pub use schema::quote::Quote;
pub use {schemars, serde_json};

/// Showing and comparing what a model or a user wrote.
pub mod text {
    pub use crate::base::json::same_json;
    pub use crate::base::text::{escape_html, is_unprintable, nearest, printable};
    pub use crate::doubt::pair_items;
    pub use crate::parser::extract::dot_path;
}

/// For the code that `#[derive(Structured)]` writes. Not a public API.
#[doc(hidden)]
pub mod __private {
    pub use crate::parser::example::holds;
    pub use crate::schema::derive_support::*;
}
