//! One reply, read whole.

use replyform::{Error, Parser, Reply, Report};
use serde_json::Value;

use super::args::Args;
use crate::exit::{Exit, Failure, Outcome};
use crate::{diagnostic, output};

pub(super) fn run(args: &Args, parser: &Parser<Value>, source: Option<&str>) -> Outcome {
    let reply = read(args)?;
    let report = explained(args, reply.text(), report(parser, &reply, source))?;
    output::print_json(report.value())?;
    Ok(Exit::Done)
}

pub(super) fn read(args: &Args) -> Result<Reply<'static>, Error> {
    let reply = match args.envelope {
        Some(envelope) => envelope.read(args.input.read(args.max_input_bytes)?)?,
        None => Reply::new(args.input.read(args.rules.max_bytes)?),
    };
    Ok(if args.allow_missing_finish { reply.allow_missing_finish() } else { reply })
}

pub(super) fn report(
    parser: &Parser<Value>,
    reply: &Reply<'_>,
    source: Option<&str>,
) -> Result<Report<Value>, Error> {
    match source {
        Some(source) => parser.report(Reply::from(reply).source(source)),
        None => parser.report(reply),
    }
}

/// Points into `reply` at what went wrong or, under `--explain`, at what was repaired.
pub(super) fn explained(
    args: &Args,
    reply: &str,
    result: Result<Report<Value>, Error>,
) -> Result<Report<Value>, Failure> {
    // Lines and columns count from the start of the answer, which in a body is not the file's.
    let part = if args.envelope.is_some() { "the answer in " } else { "" };
    let origin = format!("{part}{}", args.input.name());
    let report = result.map_err(|error| Failure::in_reply(&error, &origin, reply))?;
    if args.explain {
        output::tell(&diagnostic::repairs(report.repairs(), &origin, reply));
    }
    Ok(report)
}
