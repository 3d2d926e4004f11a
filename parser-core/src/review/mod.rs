//! Judgements on a schema, as opposed to a reply.

pub(crate) mod diff;
pub(crate) mod lint;
