//! One call as the text holds it, not yet checked against its tool.

use std::ops::Range;

use crate::base::text::printable;
use crate::read::align::Context;
use crate::read::align::cells::View;
use crate::read::notation::Fault;
use crate::read::tape::{Decoded, Lexeme, Tape, Token};
use crate::{Error, ErrorKind, Issue, IssueCode, Notation, Path, Repair};

/// How much of a call that cannot be read is kept past its fault, in characters.
const SHOWN_PAST_FAULT: usize = 120;

#[derive(Clone, Debug)]
pub(crate) struct WrittenCall {
    /// It is empty if the call gives none.
    pub name: String,
    pub id: Option<String>,
    /// The arguments if they are JSON, or else the whole call. Spans point into it.
    pub text: String,
    pub arguments: Result<Arguments, Error>,
    /// The arguments as plain JSON, as far as they could be read.
    pub json: String,
    pub standing: Standing,
    /// It is doubtful, though it stands in a model's own tokens.
    pub(super) is_in_markup: bool,
    pub(super) group: usize,
    /// The index of the format that named its tool.
    pub(super) format: Option<usize>,
}

#[derive(Clone, Debug)]
pub(crate) enum Arguments {
    /// The text is read as a provider's own arguments are.
    Json,
    Tape(Notation, OwnedTape),
}

#[derive(Clone, Debug)]
pub(crate) struct OwnedTape {
    pub(super) tokens: Vec<Token>,
    pub(super) decoded: Vec<Decoded>,
}

/// What shows that a call was meant to be run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Standing {
    Marked,
    /// Its mark opens again one that was never closed, so it may be the same call begun anew.
    Reopened,
    /// It has no mark, and opens the reply or follows a call.
    Bare,
    /// It may as well be words, so it is not run.
    Doubtful,
}

impl WrittenCall {
    pub(super) fn new(name: String, standing: Standing, group: usize) -> Self {
        let (id, text, json, format, is_in_markup) = Default::default();
        let arguments = Ok(Arguments::Json);
        Self { name, id, text, arguments, json, standing, is_in_markup, group, format }
    }

    /// Gives it the error for `fault`. `text` starts with the call, and may go on past it.
    pub(super) fn fail(&mut self, text: &str, fault: Fault) {
        let rest = text.get(fault.at..).unwrap_or_default();
        let mut ends = rest.char_indices().enumerate();
        let end = ends.find(|(count, (_, c))| *c == '\n' || *count == SHOWN_PAST_FAULT);
        let found = &rest[..end.map_or(rest.len(), |(_, (at, _))| at)];
        let at = text.len() - rest.len();
        self.text = text[..at + found.len()].to_owned();
        let span = at..at + found.chars().next().map_or(0, char::len_utf8);
        let found = match found {
            "" if rest.is_empty() => "the end of the reply",
            "" => "the end of the line",
            found => found,
        };
        let issue = Issue::mismatch(IssueCode::Syntax, Path::root(), span, fault.expected, found);
        self.arguments = Err(Error::of_issues(fault.kind, vec![issue], 0));
    }

    /// Makes it an error of the kind `ambiguous`, unless it is one of its own.
    pub(super) fn refuse(&mut self, why: &str) {
        if self.arguments.is_ok() {
            self.arguments = Err(Error::new(ErrorKind::Ambiguous, why));
        }
    }

    /// Says that it does not count, because it stands at such a `place`.
    pub(super) fn doubt(&mut self, place: &str) {
        let name = printable(&self.name, 80);
        let call =
            if name.is_empty() { "a call".to_owned() } else { format!("a call of `{name}`") };
        let message = format!("{call} is written {place}, so it is not clear that it is to be run");
        self.arguments = Err(Error::new(ErrorKind::Ambiguous, message));
        self.standing = Standing::Doubtful;
    }

    pub(crate) fn is_doubtful(&self) -> bool {
        self.standing == Standing::Doubtful
    }

    /// Whether it is a call or a model's markup, and not something that words may well hold.
    pub(crate) fn is_markup(&self) -> bool {
        !self.is_doubtful() || self.is_in_markup
    }

    /// What two statements of one call have in common.
    pub(crate) fn identity(name: &str, json: &str) -> Option<String> {
        let mut arguments: serde_json::Value = serde_json::from_str(json).ok()?;
        arguments.sort_all_objects();
        Some(format!("{name}{arguments}"))
    }
}

impl OwnedTape {
    /// Aligns the arguments, which point into `text`, and gives `finish` them and their repairs.
    pub(crate) fn aligned<R>(
        &self,
        text: &str,
        context: Context<'_>,
        finish: impl FnOnce(View<'_>, Vec<Repair>) -> Result<R, Error>,
    ) -> Result<R, Error> {
        let tape = Tape { text, tokens: &self.tokens, decoded: &self.decoded };
        let alignment = context.align(tape, 0, context.shape.root, &Path::root());
        if !alignment.fits() {
            return Err(alignment.into_error());
        }
        finish(context.view(&alignment, tape), alignment.repairs.clone())
    }
}

pub(super) fn malformed(at: usize, expected: &'static str) -> Fault {
    Fault { at, kind: ErrorKind::Malformed, expected }
}

pub(super) fn cut(at: usize, expected: &'static str) -> Fault {
    Fault { at, kind: ErrorKind::Truncated, expected }
}

/// The decided part of the value that is being read, and its kind.
pub(super) type Unfinished = Option<(Lexeme, Range<usize>)>;
