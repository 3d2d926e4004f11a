//! All that is known of how an answer came about, from which doubt is worked out.

use std::sync::Arc;

use serde_json::Value;

use super::compiled::Compiled;
use crate::schema::shape::Shape;
use crate::{Error, Parser, Reply, Report};

#[derive(Clone, Debug)]
pub(crate) struct Evidence {
    pub reply: Reply<'static>,
    pub report: Report<()>,
    pub source: Option<String>,
    plain: Arc<Compiled>,
    /// What further replies to the same question gave.
    pub others: Vec<Result<Value, Error>>,
}

impl Evidence {
    pub(crate) fn new<T>(parser: &Parser<T>, reply: &Reply<'_>, report: &Report<T>) -> Self {
        Self {
            reply: Reply::from(reply).into_record(),
            report: report.holding(()),
            // An image can be the whole input.
            source: reply.source_text().filter(|it| !it.trim().is_empty()).map(str::to_owned),
            plain: parser.plain.clone(),
            others: Vec::new(),
        }
    }

    /// That of the report's clean JSON, whatever the dialect.
    pub(crate) fn shape(&self) -> Option<&Shape> {
        self.plain.shape().ok()
    }
}
