//! Talking to a model, without I/O: the providers' bodies, and the loop that asks again.

pub(crate) mod ask;
pub(crate) mod envelope;
