//! `replyform schema`.

use crate::exit::{Exit, Outcome};
use crate::output;
use crate::shape::Shape;

/// Print the JSON Schema of the answer
#[derive(clap::Args)]
#[command(after_help = "Example:\n  replyform schema --schema invoice.yaml --dialect openai")]
pub(crate) struct Args {
    #[command(flatten)]
    shape: Shape,
}

pub(crate) fn run(args: Args) -> Outcome {
    output::print_json(args.shape.parser()?.schema())?;
    Ok(Exit::Done)
}
