//! An answer, and the prose on each side of it.

use std::ops::Range;

use super::answer::Answer;
use crate::read::align::Context;
use crate::read::align::cells::View;
use crate::read::layout::{Layout, Scope};
use crate::{Error, ErrorKind, IssueCode};

pub(crate) struct Prose<'a> {
    pub(super) context: Context<'a>,
    pub(super) scope: Scope<'a>,
    pub(super) answer: Answer<'a>,
    layout: &'a Layout,
    /// Where the reply first gives the answer, and where it last does.
    pub(super) first: Range<usize>,
    pub(super) last: Range<usize>,
}

impl<'a> Prose<'a> {
    #[inline]
    pub(crate) fn new(
        context: Context<'a>,
        scope: Scope<'a>,
        layout: &'a Layout,
        view: View<'a>,
        [first, last]: [Range<usize>; 2],
    ) -> Self {
        Self { context, scope, answer: Answer::new(view), layout, first, last }
    }

    pub(super) fn before(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.layout.prose_in(self.scope.text, 0..self.first.start)
    }

    pub(super) fn after_first(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.layout.prose_in(self.scope.text, self.first.end..self.scope.text.len())
    }

    /// What follows the model's last statement of the answer.
    pub(super) fn after(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.layout.prose_in(self.scope.text, self.last.end..self.scope.text.len())
    }

    pub(super) fn all(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.layout.prose_in(self.scope.text, 0..self.scope.text.len())
    }

    /// The error that `words`, a slice of the reply, put another value beside the answer.
    #[cold]
    pub(super) fn conflict(&self, words: &str, expected: &str) -> Error {
        let span = self.scope.span_of(words.trim_ascii());
        self.scope.error(ErrorKind::Ambiguous, IssueCode::Conflict, span, expected)
    }

    /// The error that `words` show the value to be no answer at all.
    #[cold]
    pub(super) fn no_answer(&self, words: &str, expected: &str) -> Error {
        let span = self.scope.span_of(words.trim_ascii());
        self.scope.error(ErrorKind::NoJson, IssueCode::Reply, span, expected)
    }
}
