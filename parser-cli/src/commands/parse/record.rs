//! The result of one reply, as the members of a JSON line.

use replyform::Error;
use serde::Serialize;

use crate::output;

#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum Record<'a, T> {
    Read(&'a T),
    Failed { error: &'a Error },
}

impl<'a, T> From<&'a Result<T, Error>> for Record<'a, T> {
    fn from(result: &'a Result<T, Error>) -> Self {
        match result {
            Ok(read) => Self::Read(read),
            Err(error) => Self::Failed { error },
        }
    }
}

#[derive(Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
enum Line<'a, T> {
    Result(Record<'a, T>),
}

/// The line after a stream's events.
pub(super) fn last_line<T: Serialize>(result: &Result<T, Error>) -> Result<String, Error> {
    output::json_line(&Line::Result(result.into()))
}
