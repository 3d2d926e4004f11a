//! The results file of a run over rows.

use std::path::Path;

use replyform_core::{Doubt, Error, Reply, Usage};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::runs::{Entry, Journal};

/// A line of the file: its keys never change.
#[derive(Serialize, Deserialize)]
pub(super) struct Finished {
    /// The fingerprint of the asking.
    pub(super) request: String,
    #[serde(flatten)]
    pub(super) outcome: Outcome,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) doubt: Option<Doubt>,
    /// Only where the value may hold a `Fallible`, whose fault the clean JSON does not show.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) reply: Option<Reply<'static>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) fallback: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) changed: Vec<replyform_core::Path>,
    pub(super) usage: Usage,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Outcome {
    /// The clean JSON.
    Value(Value),
    /// Why the model's replies gave none.
    Error(Error),
}

impl Entry for Finished {
    const NAME: &str = "result of a row";
    const VERSION: u64 = 1;
}

/// The results stay on disk, so that memory does not grow with them.
pub(super) struct Kept {
    pub(super) journal: Journal<Finished>,
    /// For each line of earlier runs, the start of its fingerprint and its offset; sorted.
    index: Vec<(u64, u64)>,
}

impl Kept {
    pub(super) fn open(path: &Path) -> Result<Self, Error> {
        let mut index = Vec::new();
        let note = |line: Finished, offset| index.push((short(&line.request), offset));
        let journal = Journal::open(path, false, note)?;
        index.sort_unstable();
        Ok(Self { journal, index })
    }

    /// The latest result of `request` from an earlier run.
    pub(super) fn get(&mut self, request: &str) -> Result<Option<Finished>, Error> {
        let wanted = short(request);
        let up_to = &self.index[..self.index.partition_point(|(start, _)| *start <= wanted)];
        let offset = up_to.last().filter(|(start, _)| *start == wanted).map(|(_, offset)| *offset);
        let line = offset.map(|offset| self.journal.entry_at(offset)).transpose()?;
        Ok(line.filter(|line| line.request == request))
    }
}

fn short(request: &str) -> u64 {
    request.get(..16).and_then(|start| u64::from_str_radix(start, 16).ok()).unwrap_or_default()
}
