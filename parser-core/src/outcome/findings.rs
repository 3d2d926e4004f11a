//! What a custom check reports.

use std::ops::Range;

use crate::{Error, ErrorKind, Issue, IssueCode, Path};

/// Collects what a [custom check](crate::Parser::check) finds.
///
/// A path is a [`Path`] or its written form, such as `"items[2].qty"`; `""` is the whole answer.
#[derive(Debug)]
pub struct Findings {
    base: Path,
    errors: Vec<(Path, String)>,
    warnings: Vec<(Path, String)>,
}

impl Findings {
    pub(crate) fn new() -> Self {
        Self { base: Path::root(), errors: Vec::new(), warnings: Vec::new() }
    }

    /// Fails the parse as `invalid`. The model sees `message` in the feedback.
    pub fn error(&mut self, path: impl Into<Path>, message: impl Into<String>) {
        self.errors.push((path.into().under(&self.base), message.into()));
    }

    /// Adds a warning to the [`Report`](crate::Report). The value still comes back.
    pub fn warn(&mut self, path: impl Into<Path>, message: impl Into<String>) {
        self.warnings.push((path.into().under(&self.base), message.into()));
    }

    /// Runs `check`, whose paths start at the member `key`.
    pub(crate) fn within(&mut self, key: &str, check: impl FnOnce(&mut Self)) {
        let outer = self.base.clone();
        self.base = outer.key(key);
        check(self);
        self.base = outer;
    }

    /// The warnings, unless there are errors. Only the first `most` of either are given a span.
    pub(crate) fn into_warnings(
        self,
        most: usize,
        span: impl Fn(&Path) -> Option<Range<usize>>,
    ) -> Result<Vec<Issue>, Error> {
        let issue = |(index, (path, message)): (usize, (Path, String))| {
            let span = (index < most).then(|| span(&path)).flatten();
            Issue::new(IssueCode::Check, path, span, &message)
        };
        if self.errors.is_empty() {
            return Ok(self.warnings.into_iter().enumerate().map(issue).collect());
        }
        let unlisted = self.errors.len().saturating_sub(most);
        Err(Error::of_issues(
            ErrorKind::Invalid,
            self.errors.into_iter().take(most).enumerate().map(issue).collect(),
            unlisted,
        ))
    }
}
