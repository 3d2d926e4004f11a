//! The parser, schemas and instructions behind `replyform`. Use them through that crate.

mod derive_support;
mod envelope;
#[cfg(feature = "load")]
mod load;
mod align;
mod aligned;
mod digits;
mod error;
mod json;
mod locate;
mod marker;
mod path;
mod repair;
mod reply;
mod scan;
mod shape;
mod text;

pub use envelope::{Delta, Envelope, EnvelopeReader};
pub use error::{Error, ErrorKind, Issue, IssueCode, SchemaError};
pub use path::{Path, Segment};
pub use repair::{Repair, RepairKind};
pub use reply::{Finish, Reply, Usage};
pub use {schemars, serde_json};

/// For the code that `#[derive(Structured)]` writes. Not a public API.
#[doc(hidden)]
pub mod __private {
    pub use crate::derive_support::*;
}

/// For the other crates of this project. Not a public API.
#[doc(hidden)]
pub mod __internal {
    #[cfg(feature = "load")]
    pub use crate::load::{decode_stream, decode_text, parse_document, read_document, read_text};
    pub use crate::text::{nearest, printable};
}
