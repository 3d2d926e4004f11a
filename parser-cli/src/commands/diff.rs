//! `replyform diff`.

use std::path::PathBuf;

use replyform::{Impact, Parser};

use crate::exit::{Exit, Outcome};
use crate::output;

/// List what changed between two schemas; exits 1 if a change is breaking
#[derive(clap::Args)]
#[command(after_help = "Example:\n  replyform diff released/invoice.yaml invoice.yaml")]
pub(crate) struct Args {
    /// The earlier JSON Schema or field list
    old: PathBuf,
    /// The later one
    new: PathBuf,
    /// Print each change as a JSON line
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: Args) -> Outcome {
    let changes = Parser::from_file(&args.old)?.diff(&Parser::from_file(&args.new)?)?;
    output::print_each(&changes, args.json)?;
    Ok(Exit::failed_if(changes.iter().any(|change| change.impact() == Impact::Breaking)))
}
