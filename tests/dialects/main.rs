//! Each provider's schema keeps that provider's rules, and replies to it parse back.

mod decoding;
mod derived;
mod generated;
mod refusals;
mod rules;
mod writer;

use replyform::Dialect;

const DIALECTS: [Dialect; 4] =
    [Dialect::OpenAi, Dialect::Anthropic, Dialect::Gemini, Dialect::LlamaCpp];
