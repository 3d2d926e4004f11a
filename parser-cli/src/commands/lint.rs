//! `replyform lint`.

use std::path::PathBuf;

use replyform::{Dialect, Lint, LintRule, Parser};

use crate::exit::{Exit, Outcome};
use crate::output;

const EXAMPLE: &str = "\
Example:
  replyform lint --schema invoice.yaml --dialect openai --allow missing_description";

/// Warn of what in a schema invites a model to guess; exits 1 if there is any
#[derive(clap::Args)]
#[command(after_help = EXAMPLE)]
pub(crate) struct Args {
    /// A JSON Schema or a field list, as JSON or YAML
    #[arg(long, value_name = "FILE")]
    schema: PathBuf,
    /// Also warn of what openai, anthropic, gemini or llamacpp cannot take or enforce; may be repeated
    #[arg(long, value_delimiter = ',')]
    dialect: Vec<Dialect>,
    /// Turn off a rule, named as in its warnings; may be repeated
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    allow: Vec<LintRule>,
    /// Print each warning as a JSON line
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: Args) -> Outcome {
    let lint = Parser::from_file(&args.schema)?.lint();
    let lint = args.dialect.into_iter().fold(lint, Lint::dialect);
    let warnings = args.allow.into_iter().fold(lint, Lint::allow).warnings()?;
    output::print_each(&warnings, args.json)?;
    Ok(Exit::failed_if(!warnings.is_empty()))
}
