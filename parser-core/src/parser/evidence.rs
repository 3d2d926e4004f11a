//! All that is known of how an answer came about, from which doubt is worked out.

use serde_json::Value;

use crate::schema::shape::Kind;
use crate::{Error, Parser, Reply, Report};

#[derive(Clone, Debug)]
pub(crate) struct Evidence {
    pub reply: Reply<'static>,
    pub report: Report<()>,
    pub source: Option<String>,
    /// Each set of labels in the schema, sorted.
    pub labels: Vec<Vec<String>>,
    /// What further replies to the same question gave.
    pub others: Vec<Result<Value, Error>>,
}

impl Evidence {
    pub(crate) fn new<T>(parser: &Parser<T>, reply: &Reply<'_>, report: &Report<T>) -> Self {
        let nodes = parser.compiled.shape().into_iter().flat_map(|shape| &shape.nodes);
        let labels = nodes.filter_map(|node| {
            let Kind::Labels(labels) = &node.kind else { return None };
            let names = labels.all.iter().filter_map(|label| label.value.as_str());
            let mut names = Vec::from_iter(names.map(str::to_owned));
            names.sort();
            Some(names)
        });
        Self {
            reply: Reply::from(reply).into_record(),
            report: report.holding(()),
            // An image can be the whole input.
            source: reply.source_text().filter(|it| !it.trim().is_empty()).map(str::to_owned),
            labels: labels.collect(),
            others: Vec::new(),
        }
    }
}
