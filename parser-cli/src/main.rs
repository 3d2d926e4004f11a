//! The `replyform` command: a thin shell over the libraries.
//!
//! `commands` has one module for each command. The other modules are what they share.

mod commands;
mod diagnostic;
mod examples;
mod excerpt;
mod exit;
mod flow;
mod input;
mod output;
mod page;
mod progress;
mod shape;

use std::process::ExitCode;

use clap::Parser;

/// Typed answers from language models: a value that comes back is the value the model stated.
#[derive(Parser)]
#[command(name = "replyform", version, after_help = HELP)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

const HELP: &str = "\
Example:
  replyform prompt --schema invoice.yaml
  replyform parse --schema invoice.yaml reply.txt

Input is UTF-8, or UTF-16 with a byte order mark. Offsets count its bytes as UTF-8, with LF for CRLF.
Errors are in colour on a terminal, unless NO_COLOR is set. A reply's control characters are escaped.
A closed pipe ends a command quietly, with the status that it had so far.

Exit status: 0 done; 1 the reply or a check failed; 2 usage, schema or I/O.";

fn main() -> ExitCode {
    Cli::parse().command.run().unwrap_or_else(exit::Failure::report).into()
}
