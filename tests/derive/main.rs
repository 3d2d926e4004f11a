//! The three ways to state a shape: the derive, field lists and schema files.

mod constraints;
mod docs;
mod examples;
mod field_lists;
mod files;
mod lints;
mod markers;
mod mistakes;
mod round_trip;
mod serde_alone;
mod sources;
mod support;
mod traps;
mod validation;
mod variants;
mod wrappers;
