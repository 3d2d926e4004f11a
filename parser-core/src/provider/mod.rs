//! Talking to a model, without I/O: the providers' bodies, tools, and the loop that asks again.

pub(crate) mod ask;
pub(crate) mod envelope;
pub(crate) mod tools;
