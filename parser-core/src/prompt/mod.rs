//! What the model is shown: the instructions, and the schema in each provider's dialect.

pub(crate) mod dialect;
pub(crate) mod sketch;
