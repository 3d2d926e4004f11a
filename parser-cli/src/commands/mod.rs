//! The commands. Each is a module with a clap `Args` and a `run`, and has a line in each list here.

mod ask;
mod capture;
mod diff;
mod documents;
mod doubt;
mod eval;
mod extract;
mod lint;
pub(crate) mod model;
mod parse;
mod prompt;
mod rows;
mod run;
mod schema;
mod score;
mod seal;
mod setup;
mod sheet;

use crate::exit::Outcome;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Parse(parse::Args),
    Schema(schema::Args),
    Prompt(prompt::Args),
    Extract(extract::Args),
    Capture(capture::Args),
    Ask(Box<ask::Args>),
    Doubt(doubt::Args),
    Eval(Box<eval::Args>),
    Lint(lint::Args),
    Diff(diff::Args),
    Run(run::Args),
    Score(score::Args),
}

impl Command {
    pub(crate) fn run(self) -> Outcome {
        match self {
            Self::Parse(args) => parse::run(args),
            Self::Schema(args) => schema::run(args),
            Self::Prompt(args) => prompt::run(args),
            Self::Extract(args) => extract::run(args),
            Self::Capture(args) => capture::run(args),
            Self::Ask(args) => ask::run(*args),
            Self::Doubt(args) => doubt::run(args),
            Self::Eval(args) => eval::run(*args),
            Self::Lint(args) => lint::run(args),
            Self::Diff(args) => diff::run(args),
            Self::Run(args) => run::run(args),
            Self::Score(args) => score::run(args),
        }
    }
}
