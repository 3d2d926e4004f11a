//! Small rules about text, numbers, JSON, paths and sources, which know nothing of schemas or replies.

pub(crate) mod digits;
pub(crate) mod json;
pub(crate) mod path;
pub(crate) mod source;
pub(crate) mod text;
