//! `replyform doubt`.

use std::path::PathBuf;

use rayon::prelude::*;
use replyform::{Doubt, Error, ErrorKind, Finish, Parser, Reply, load};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use super::parse::Rules;
use super::parse::jsonl::line::{finish, salvaged_id};
use super::parse::jsonl::schemas::Schemas;
use crate::exit::{Exit, Outcome};
use crate::input::{INPUT_BYTES, Input};
use crate::output;
use crate::shape::Form;

const EXAMPLES: &str = r#"Example:
  replyform doubt --jsonl --schema invoice.yaml tasks.jsonl

A line of tasks.jsonl has up to 64 replies, and the first gives the value:
  {"id": 1, "source": "Due: 210", "replies": ["{\"total\": 120}", "{\"total\": 210}"]}"#;

/// Say which fields of a reply to doubt, by its source and by other replies
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Read {"id", "schema"?, "source"?, "finish"?, "replies"} lines, and write one result for each
    #[arg(long, required = true)]
    jsonl: bool,
    /// A JSON Schema or a field list, for lines that have none
    #[arg(long, value_name = "FILE")]
    schema: Option<PathBuf>,
    #[command(flatten)]
    form: Form,
    #[command(flatten)]
    rules: Rules,
    /// The longest JSON line, in bytes
    #[arg(long, value_name = "N", default_value_t = INPUT_BYTES, help_heading = "Limits")]
    max_input_bytes: usize,
    #[command(flatten)]
    input: Input,
}

/// Each further reply costs a walk of the whole answer.
const MOST_REPLIES: usize = 64;

/// Other keys are the user's own, and are passed over.
#[derive(Deserialize)]
struct Line<'a> {
    #[serde(borrow)]
    id: Option<&'a RawValue>,
    #[serde(borrow)]
    schema: Option<&'a RawValue>,
    source: Option<String>,
    replies: Vec<String>,
    /// Of the first reply.
    #[serde(default, deserialize_with = "finish")]
    finish: Option<Finish>,
}

#[derive(Serialize)]
pub(super) struct Doubted {
    pub(super) value: Value,
    #[serde(flatten)]
    pub(super) doubt: Doubt,
}

#[derive(Serialize)]
struct ResultLine<'a> {
    id: Option<&'a RawValue>,
    #[serde(flatten)]
    doubted: Option<&'a Doubted>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<&'a Error>,
}

pub(crate) fn run(args: Args) -> Outcome {
    let parser = args.schema.as_deref().map(|schema| args.form.load(schema)).transpose()?;
    let parser = parser.map(|parser| args.rules.apply(parser));
    let schemas = Schemas::new(args.form, args.rules.clone(), None);
    let answer = |raw: &load::Line| {
        let (id, result) = match raw.json::<Line<'_>>() {
            Ok(line) => (line.id, doubted(&line, raw.number(), &schemas, parser.as_ref())),
            Err(error) => (salvaged_id(raw), Err(error)),
        };
        let line = ResultLine { id, doubted: result.as_ref().ok(), error: result.as_ref().err() };
        Ok((output::json_line(&line)?, result.is_err()))
    };
    let (mut has_failed, mut is_read) = (false, Ok(true));
    args.input.batches(args.max_input_bytes, |batch| {
        let answers: Result<(String, Vec<bool>), Error> = batch.par_iter().map(answer).collect();
        is_read = answers.and_then(|(lines, failures)| {
            has_failed |= failures.contains(&true);
            output::send(&lines)
        });
        is_read == Ok(true)
    })?;
    is_read?;
    Ok(Exit::failed_if(has_failed))
}

fn doubted(
    line: &Line<'_>,
    number: usize,
    schemas: &Schemas,
    given: Option<&Parser<Value>>,
) -> Result<Doubted, Error> {
    let parser = schemas.for_line(line.schema, given, number)?;
    let replies = Vec::from_iter(line.replies.iter().map(Reply::from));
    let (first, others) =
        replies.split_first().filter(|_| replies.len() <= MOST_REPLIES).ok_or_else(|| {
            let why =
                format!("`replies` must hold from 1 to {MOST_REPLIES}, not {}", replies.len());
            Error::new(ErrorKind::Input, format!("line {number}: {why}"))
        })?;
    let first = line.finish.into_iter().fold(first.clone(), Reply::finish);
    let (report, doubt) = parser.doubt(line.source.iter().fold(first, Reply::source), others)?;
    Ok(Doubted { value: report.json().clone(), doubt })
}
