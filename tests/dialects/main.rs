//! Each provider's schema keeps that provider's rules, and replies to it parse back.

mod collection;
mod decoding;
mod derived;
mod generated;
mod refusals;
mod rules;
mod text;
mod way_out;
mod writer;

use replyform::Dialect;

const DIALECTS: [Dialect; 4] =
    [Dialect::OpenAi, Dialect::Anthropic, Dialect::Gemini, Dialect::LlamaCpp];
