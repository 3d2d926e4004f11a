//! The parser, schemas and instructions behind `replyform`. Use them through that crate.

mod envelope;
mod error;
mod marker;
mod path;
mod reply;
mod text;

pub use envelope::{Delta, Envelope, EnvelopeReader};
pub use error::{Error, ErrorKind, Issue, IssueCode, SchemaError};
pub use path::{Path, Segment};
pub use reply::{Finish, Reply, Usage};
pub use {schemars, serde_json};
