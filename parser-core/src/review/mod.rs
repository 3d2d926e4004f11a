//! Judgements on a schema, and on an answer that has been read.

pub(crate) mod diff;
#[cfg(feature = "documents")]
pub(crate) mod document;
pub(crate) mod doubt;
pub(crate) mod lint;
