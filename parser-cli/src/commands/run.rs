//! `run`: a flow on one payload.

use std::path::{Path, PathBuf};

use replyform::load::{parse_document, parse_exact_json};
use replyform::{AskErrorKind, ErrorKind};
use replyform_flow::StepError;
use serde_json::Value;

use crate::exit::{Exit, Failure, Outcome};
use crate::flow::{FlowFolder, block_on};
use crate::input::{INPUT_BYTES, Input};
use crate::{diagnostic, output};

/// Run a flow's steps on a payload, and print the record
#[derive(clap::Args)]
#[command(after_help = HELP)]
pub(crate) struct Args {
    #[command(flatten)]
    flow: FlowFolder,
    /// The JSON that /payload points to, or a .yaml file; `-` for standard input
    #[arg(long, value_name = "FILE", required_unless_present = "check")]
    payload: Option<PathBuf>,
    /// Only load and check the flow. No key is read and no model is called
    #[arg(long)]
    check: bool,
}

const HELP: &str = "\
Example:
  replyform run support-triage --check
  replyform run support-triage --payload email.json

The record is printed even if a step fails.";

pub(crate) fn run(args: Args) -> Outcome {
    let flow = args.flow.load()?;
    let Some(path) = args.payload.filter(|_| !args.check) else {
        output::tell(&diagnostic::note("the flow passes every check"));
        return Ok(Exit::Done);
    };
    let payload = payload(&path)?;
    let record = block_on(args.flow.connect(&flow)?.run(&payload))?;
    output::print_json(&record)?;

    let Some((id, error)) = record.failure() else {
        return Ok(Exit::Done);
    };
    let exit = match error {
        StepError::Ask(error) if error.kind() == AskErrorKind::InvalidOutput => Exit::Failed,
        StepError::MissingField(_) => Exit::Failed,
        _ => Exit::Unusable,
    };
    Err(Failure::new(exit, error.code(), format!("step `{id}`: {error}")))
}

fn payload(path: &Path) -> Result<Value, Failure> {
    let input = Input::file_or_stdin(path);
    let text = input.read(INPUT_BYTES)?;
    // Almost any text is YAML, so broken JSON must not get a second reading.
    let is_yaml = path.extension().is_some_and(|it| it == "yaml" || it == "yml");
    let (payload, format) =
        if is_yaml { (parse_document(&text), "YAML") } else { (parse_exact_json(&text), "JSON") };
    payload.map_err(|error| {
        let why = format!("{}: {error}; the payload must be {format}", input.name());
        Failure::new(Exit::Unusable, ErrorKind::Input, why)
    })
}
