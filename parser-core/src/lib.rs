//! The parser, schemas and instructions behind `replyform`. Use them through that crate.

mod base;
#[cfg(feature = "load")]
mod load;
mod outcome;
mod parser;
mod prompt;
mod provider;
mod read;
mod review;
mod schema;

pub use base::path::{Path, Segment};
pub use base::source::{Place, Source};
pub use outcome::error::{Error, ErrorKind, Issue, IssueCode, SchemaError};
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
pub use provider::ask::{
    Answer, AskError, AskErrorKind, Attachment, Attempt, Conversation, Message, Question, Role,
    ToolResult,
};
pub use provider::envelope::{Delta, Envelope, EnvelopeReader, ReplyEvent};
pub use provider::tools::{Call, ToolConversation, Tools, Turn};
pub use read::{Event, Notation};
#[cfg(feature = "load")]
pub use review::diff::assert_schema;
pub use review::diff::{Change, ChangeKind, Impact};
pub use review::doubt::{Doubt, FieldDoubt};
pub use review::lint::{Lint, LintRule, LintWarning};
pub use schema::assessed::Assessed;
pub use schema::fallible::Fallible;
pub use schema::partial::{Partial, PartialAssessed};
pub use schema::quote::Quote;
pub use {schemars, serde_json};

/// Long documents: one answer from many parts.
#[cfg(feature = "documents")]
pub mod documents {
    pub use crate::review::document::{Conflict, Extraction, Part, Parts, Statement, Unread};
}

/// For the code that `#[derive(Structured)]` writes. Not a public API.
#[doc(hidden)]
pub mod __private {
    pub use crate::schema::derive_support::*;
}

/// For the other crates of this project. Not a public API.
#[doc(hidden)]
pub mod __internal {
    /// Reading what users save.
    #[cfg(feature = "load")]
    pub mod files {
        pub use crate::load::{
            checked_text, confined, decode_stream, decode_text, parse_document, parse_exact_json,
            parse_json, parser_from_document, read_document, read_text,
        };
    }

    /// Showing and comparing text and JSON.
    pub mod text {
        pub use crate::base::json::same_json;
        pub use crate::base::text::{is_unprintable, nearest, printable};
        pub use crate::parser::extract::dot_path;
    }

    /// Making and counting errors.
    pub mod errors {
        pub use crate::outcome::error::{unlisted_issues, whole_error};
        pub use crate::provider::envelope::cut_short;
    }
}
