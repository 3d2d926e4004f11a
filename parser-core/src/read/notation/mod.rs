//! One reader for each notation. All of them write the same tape.

pub(super) mod json;
