//! How a command ends.

use std::fmt::Display;
use std::process::ExitCode;

use replyform::{AskError, AskErrorKind, Error, ErrorKind};

use crate::{diagnostic, output};

/// What every command returns.
pub(crate) type Outcome = Result<Exit, Failure>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Exit {
    Done = 0,
    /// The reply, or a check, failed.
    Failed = 1,
    /// Usage, schema or I/O: no other reply would help.
    Unusable = 2,
}

impl Exit {
    pub(crate) fn failed_if(failed: bool) -> Self {
        if failed { Self::Failed } else { Self::Done }
    }
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}

/// A message for standard error, which starts with `error[KIND]`, and the status to go with it.
#[derive(Debug)]
pub(crate) struct Failure {
    exit: Exit,
    rendered: String,
}

impl Failure {
    pub(crate) fn new(exit: Exit, kind: impl Display, message: impl Display) -> Self {
        Self { exit, rendered: diagnostic::error(kind, message) }
    }

    /// Shows where the issues of `error` are in `reply`, which was read from `origin`.
    pub(crate) fn in_reply(error: &Error, origin: &str, reply: &str) -> Self {
        let exit = match error.kind() {
            ErrorKind::Schema | ErrorKind::Input => Exit::Unusable,
            _ => Exit::Failed,
        };
        Self { exit, rendered: diagnostic::issues(error, origin, reply) }
    }

    pub(crate) fn report(self) -> Exit {
        output::tell(&self.rendered);
        self.exit
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::in_reply(&error, "", "")
    }
}

impl From<AskError> for Failure {
    fn from(error: AskError) -> Self {
        let Some(cause) =
            error.parse_error().filter(|_| error.kind() == AskErrorKind::InvalidOutput)
        else {
            return Self::new(Exit::Unusable, error.kind(), error.message());
        };
        match error.attempts().iter().enumerate().rfind(|(_, turn)| turn.error() == Some(cause)) {
            Some((index, turn)) => {
                Self::in_reply(cause, &diagnostic::turn(index), turn.reply().text())
            }
            None => cause.clone().into(),
        }
    }
}
