//! `replyform prompt`.

use crate::exit::{Exit, Outcome};
use crate::output;
use crate::shape::Shape;

/// Print the instructions that ask a model for the answer
#[derive(clap::Args)]
#[command(after_help = "Example:\n  replyform prompt --schema invoice.yaml --assessed")]
pub(crate) struct Args {
    #[command(flatten)]
    shape: Shape,
}

pub(crate) fn run(args: Args) -> Outcome {
    output::print(args.shape.parser()?.instructions())?;
    Ok(Exit::Done)
}
