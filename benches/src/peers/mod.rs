//! The sections that need other parsers, or a tokenizer.

mod baml;
mod contenders;
pub mod notations;
pub mod prompts;
pub mod speed;
pub mod streaming;
