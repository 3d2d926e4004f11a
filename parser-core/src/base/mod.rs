//! Small rules about text, numbers, JSON and paths, which know nothing of schemas or replies.

pub(crate) mod digits;
pub(crate) mod json;
pub(crate) mod path;
pub(crate) mod text;
