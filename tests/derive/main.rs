//! The three ways to state a shape: the derive, field lists and schema files.

mod markers;
mod mistakes;
