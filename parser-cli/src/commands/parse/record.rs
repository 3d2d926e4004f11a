//! The result of one reply, as the members of a JSON line.

use replyform::{Error, Report};
use serde::Serialize;
use serde_json::Value;

#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum Record<'a> {
    Read(&'a Report<Value>),
    Failed { error: &'a Error },
}

impl<'a> From<&'a Result<Report<Value>, Error>> for Record<'a> {
    fn from(result: &'a Result<Report<Value>, Error>) -> Self {
        match result {
            Ok(report) => Self::Read(report),
            Err(error) => Self::Failed { error },
        }
    }
}
