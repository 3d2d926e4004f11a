//! Judgements on a schema, and on a change to one.

pub(crate) mod diff;
pub(crate) mod lint;
