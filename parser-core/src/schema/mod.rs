//! What an answer must look like: the sources of a JSON Schema, and its compiled shape.

pub(crate) mod assessed;
pub(crate) mod derive_support;
pub(crate) mod fallible;
pub(crate) mod fields;
pub(crate) mod marker;
pub(crate) mod partial;
pub(crate) mod quote;
pub(crate) mod shape;
pub(crate) mod tool;
