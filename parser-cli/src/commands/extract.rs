//! `replyform extract`.

use replyform::text::is_unprintable;
use replyform::{Error, Extracted};
use serde_json::Value;

use crate::exit::{Exit, Failure, Outcome};
use crate::input::{Input, REPLY_BYTES};
use crate::output;

const EXAMPLES: &str = "\
Example:
  replyform extract reply.txt
  replyform extract --field url --all reply.txt
  replyform extract --field url --first log.txt
  replyform extract --path order.id reply.txt

Names are case-sensitive. A string prints bare, unless it holds a control character other than a tab
or a line break, or a line break under --all. Anything else prints as JSON.
No JSON, cut-off JSON, a text over 16 MiB and an integer that a float would round are errors.
So are several different documents, except with --first and --all.";

/// Find the JSON in mixed text, with no schema
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Print the first value with this key, at any depth; `null` if there is none
    #[arg(long, value_name = "NAME", group = "pick")]
    field: Option<String>,
    /// Print every match of --field in every document, one a line
    #[arg(long, requires = "field", conflicts_with = "path")]
    all: bool,
    /// Print the first match of --field, even if the text holds several documents
    #[arg(long, requires = "field", conflicts_with_all = ["path", "all"])]
    first: bool,
    /// Print the value at this dot path; `null` if there is none
    #[arg(long, value_name = "A.B", group = "pick")]
    path: Option<String>,
    /// Print strings as JSON too, in quotes
    #[arg(long, requires = "pick")]
    json: bool,
    #[command(flatten)]
    input: Input,
}

pub(crate) fn run(args: Args) -> Outcome {
    let text = args.input.read(REPLY_BYTES)?;
    let located = |error| Failure::in_reply(&error, &args.input.name(), &text);
    if let (Some(name), true) = (&args.field, args.all || args.first) {
        let documents = replyform::extract_all(&text).map_err(located)?;
        let matches = documents.iter().flat_map(|document| document.fields(name));
        print_matches(&args, matches.take(if args.first { 1 } else { usize::MAX }))?;
    } else {
        print_one(&args, &replyform::extract(&text).map_err(located)?)?;
    }
    Ok(Exit::Done)
}

fn print_one(args: &Args, document: &Extracted) -> Result<(), Error> {
    match (&args.field, &args.path) {
        (Some(name), _) => print_matches(args, document.field(name)),
        (_, Some(path)) => print_matches(args, document.path(path)),
        _ => output::print_json(document.value()),
    }
}

fn print_matches<'a>(
    args: &Args,
    matches: impl IntoIterator<Item = &'a Value>,
) -> Result<(), Error> {
    let mut matches = matches.into_iter();
    let first = matches.next().unwrap_or(&Value::Null);
    for value in std::iter::once(first).chain(matches) {
        if !output::send(&line(args, value)?)? {
            break;
        }
    }
    Ok(())
}

/// A string is bare unless it could drive a terminal or pass for several matches.
fn line(args: &Args, value: &Value) -> Result<String, Error> {
    let is_harmless = |c| c == '\t' || c == '\n' && !args.all || !is_unprintable(c);
    match value.as_str() {
        Some(text) if !args.json && text.chars().all(is_harmless) => Ok(format!("{text}\n")),
        _ => output::json_line(value),
    }
}
