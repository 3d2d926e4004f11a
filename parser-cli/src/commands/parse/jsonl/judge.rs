//! Turns lines of input into lines of results.

use rayon::prelude::*;
use replyform::{Error, Parser, Reply, Report, load};
use serde::Serialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::line::{Line, salvaged_id};
use super::schemas::Schemas;
use super::summary::Summary;
use crate::commands::parse::record::Record;
use crate::commands::parse::single::report;
use crate::output;

pub(super) struct Judge {
    /// For lines without a schema of their own.
    pub(super) parser: Option<Parser<Value>>,
    pub(super) schemas: Schemas,
}

#[derive(Default)]
pub(super) struct Results {
    pub(super) lines: String,
    pub(super) summary: Summary,
}

#[derive(Serialize)]
struct ResultLine<'a> {
    id: Option<&'a RawValue>,
    #[serde(flatten)]
    record: Record<'a>,
}

impl Judge {
    pub(super) fn all(&self, batch: &[load::Line]) -> Result<Results, Error> {
        let parts = batch.par_iter().try_fold(Results::default, |mut results, raw| {
            let (id, result) = match raw.json::<Line<'_>>() {
                Ok(line) => (line.id, self.one(&line, raw.number())),
                Err(error) => (salvaged_id(raw), Err(error)),
            };
            results.lines += &output::json_line(&ResultLine { id, record: (&result).into() })?;
            results.summary.count(&result);
            Ok(results)
        });
        parts.try_reduce(Results::default, |mut results, next| {
            results.lines += &next.lines;
            results.summary.merge(next.summary);
            Ok(results)
        })
    }

    fn one(&self, line: &Line<'_>, number: usize) -> Result<Report<Value>, Error> {
        let parser = &self.schemas.for_line(line.schema, self.parser.as_ref(), number)?;
        let named =
            line.tool.as_ref().and_then(Value::as_str).map(|name| parser.clone().tool_name(name));
        let parser = named.as_ref().unwrap_or(parser);
        let reply = Reply::new(&line.reply);
        let reply = match line.finish {
            Some(finish) => reply.finish(finish),
            None => reply,
        };
        report(parser, &reply, line.source.as_deref())
    }
}
