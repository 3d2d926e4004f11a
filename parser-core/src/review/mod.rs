//! Judgements on a schema, and on an answer that has been read.

pub(crate) mod diff;
pub(crate) mod doubt;
pub(crate) mod lint;
