//! The parser, schemas and instructions behind `replyform`. Use them through that crate.

mod align;
mod aligned;
mod answer;
mod ask;
mod assessed;
mod compiled;
mod derive_support;
mod dialect;
mod diff;
mod digits;
mod direct;
mod envelope;
mod error;
mod extract;
mod fallible;
mod fields;
mod findings;
mod json;
mod lint;
#[cfg(feature = "load")]
mod load;
mod locate;
mod marker;
mod parser;
mod path;
mod quote;
mod repair;
mod reply;
mod report;
mod scan;
mod shape;
mod sketch;
mod stream;
mod structured;
mod text;

pub use ask::{Answer, AskError, AskErrorKind, Attempt, Conversation, Message, Question, Role};
pub use assessed::Assessed;
pub use dialect::Dialect;
#[cfg(feature = "load")]
pub use diff::assert_schema;
pub use diff::{Change, ChangeKind, Impact};
pub use envelope::{Delta, Envelope, EnvelopeReader};
pub use error::{Error, ErrorKind, Issue, IssueCode, SchemaError};
pub use extract::{Extracted, extract, extract_all};
pub use fallible::Fallible;
pub use findings::Findings;
pub use lint::{Lint, LintRule, LintWarning};
pub use parser::Parser;
pub use path::{Path, Segment};
pub use quote::Quote;
pub use repair::{Repair, RepairKind};
pub use reply::{Finish, Reply, Usage};
pub use report::Report;
#[cfg(feature = "futures")]
pub use stream::Events;
pub use stream::{Batch, Event, Stream};
pub use structured::{Structured, instructions, parse, schema};
pub use {schemars, serde_json};

/// For the code that `#[derive(Structured)]` writes. Not a public API.
#[doc(hidden)]
pub mod __private {
    pub use crate::derive_support::*;
}

/// For the other crates of this project. Not a public API.
#[doc(hidden)]
pub mod __internal {
    pub use crate::envelope::cut_short;
    pub use crate::error::{unlisted_issues, whole_error};
    pub use crate::extract::dot_path;
    pub use crate::json::same_json;
    #[cfg(feature = "load")]
    pub use crate::load::{
        checked_text, confined, decode_stream, decode_text, parse_document, parse_exact_json,
        parse_json, parser_from_document, read_document, read_text,
    };
    pub use crate::text::{is_unprintable, nearest, printable};
}
