//! The parser, schemas and instructions behind `replyform`. Use them through that crate.

mod error;
mod marker;
mod path;
mod reply;
mod text;

pub use error::{Error, ErrorKind, Issue, IssueCode, SchemaError};
pub use path::{Path, Segment};
pub use reply::{Finish, Reply, Usage};
pub use {schemars, serde_json};
