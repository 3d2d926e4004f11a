//! The `replyform` binary, run as a user runs it.

mod ask;
mod capture;
mod diagnostics;
mod documents;
mod doubt;
mod eval;
mod extract;
mod files;
mod flows;
mod formats;
mod jsonl;
mod manual;
mod models;
mod parse;
mod pipes;
mod released;
mod reviews;
mod rows;
mod server;
mod shapes;
mod stream;
mod support;
mod tools;
mod usage;
