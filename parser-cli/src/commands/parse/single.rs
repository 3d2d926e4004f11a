//! One reply, read whole.

use replyform::{Error, Parser, Reply, Report};
use serde_json::Value;

use super::args::Args;
use crate::exit::{Exit, Failure, Outcome};
use crate::page::PageFile;
use crate::{diagnostic, output};

pub(super) fn run(args: &Args, parser: &Parser<Value>, source: Option<&str>) -> Outcome {
    let (page, reply) = (PageFile::new(args.html.as_deref())?, read(args)?);
    if args.explain || page.is_some() {
        let report = explained(args, reply.text(), report(parser, &reply, source))?;
        output::print_json(report.value())?;
        if let (Some(page), Some(source), Some(file)) = (page, source, &args.source) {
            let file = crate::input::Input::file(file);
            page.write_review(report.review(source).parser(parser), &file, None)?;
        }
    } else {
        // A report holds the value twice.
        let value = parser.parse(sourced(&reply, source));
        output::print_json(
            &value.map_err(|it| Failure::in_reply(&it, &origin(args), reply.text()))?,
        )?;
    }
    Ok(Exit::Done)
}

pub(super) fn read(args: &Args) -> Result<Reply<'static>, Error> {
    let reply = match args.envelope {
        Some(envelope) => envelope.read(args.input.read(args.max_input_bytes)?)?,
        None => Reply::new(args.input.read(args.rules.max_bytes)?),
    };
    Ok(finished(args, reply))
}

/// `reply` with what the flags say of its end.
pub(super) fn finished(args: &Args, reply: Reply<'static>) -> Reply<'static> {
    let reply = args.finish.into_iter().fold(reply, Reply::finish);
    if args.allow_missing_finish { reply.allow_missing_finish() } else { reply }
}

pub(super) fn report(
    parser: &Parser<Value>,
    reply: &Reply<'_>,
    source: Option<&str>,
) -> Result<Report<Value>, Error> {
    parser.report(sourced(reply, source))
}

pub(super) fn sourced<'a>(reply: &'a Reply<'_>, source: Option<&'a str>) -> Reply<'a> {
    source.into_iter().fold(Reply::from(reply), Reply::source)
}

/// Lines and columns count from the start of the answer, which in a body is not the file's.
fn origin(args: &Args) -> String {
    let part = if args.envelope.is_some() { "the answer in " } else { "" };
    format!("{part}{}", args.input.name())
}

/// Points into `reply` at what went wrong or, under `--explain`, at what was repaired.
pub(super) fn explained(
    args: &Args,
    reply: &str,
    result: Result<Report<Value>, Error>,
) -> Result<Report<Value>, Failure> {
    let origin = origin(args);
    let report = result.map_err(|error| Failure::in_reply(&error, &origin, reply))?;
    if args.explain {
        output::tell(&diagnostic::repairs(report.repairs(), &origin, reply));
        diagnostic::quotes(report.quotes()).for_each(|note| output::tell(&note));
    }
    Ok(report)
}
