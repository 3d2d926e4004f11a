//! Decides which of the things in a reply is the answer, or why none is.

mod candidate;
mod doubt;
mod echo;
mod prose;
mod rival;
mod run;
mod standing;
mod strict;
mod wanted;
mod wrapper;

use std::borrow::Cow;
use std::ops::Range;

use serde_json::Value;

pub(crate) use run::joins_run;
pub(crate) use wanted::Target;

use crate::base::json::same_json;
use crate::read::align::cells::{Cells, View};
use crate::read::align::{Alignment, Context};
use crate::read::layout::{Layout, LooksFor, Piece, Step, Unfinished};
use crate::read::notation::json::{Fault, Scanner};
use crate::read::tape::{Lexeme, Tape, Token};
use crate::{Error, ErrorKind, Issue, IssueCode, Path, Repair, RepairKind};
use candidate::Candidate;

/// A value that fits, and where it stands.
pub(crate) struct Answer<'a> {
    pub outcome: Alignment,
    tokens: Cow<'a, [Token]>,
    span: Range<usize>,
    /// How it was taken from the reply, beyond leaving out the text around it.
    taken_by: Option<RepairKind>,
}

impl Answer<'_> {
    pub(crate) fn into_owned(self) -> Answer<'static> {
        Answer { tokens: Cow::Owned(self.tokens.into_owned()), ..self }
    }
}

fn checked(answer: Answer<'_>) -> Result<Answer<'_>, Error> {
    if answer.outcome.fits() { Ok(answer) } else { Err(answer.outcome.into_error()) }
}

/// One reply, and what is looked for in it.
#[derive(Clone, Copy)]
pub(crate) struct Search<'a> {
    pub context: Context<'a>,
    pub wanted: &'a Target,
    pub schema: &'a Value,
    pub text: &'a str,
}

impl<'a> Search<'a> {
    pub(crate) fn layout(self) -> Layout {
        let scanner = Scanner::new(self.context.options.max_depth, self.context.record_repairs);
        Layout::new(
            scanner,
            if self.context.options.strict { LooksFor::Brackets } else { self.wanted.looks_for },
        )
    }

    /// Lets `layout` read all the text. Gives the step at which it passed a limit, if it did.
    pub(crate) fn drain(self, layout: &mut Layout) -> Option<Step> {
        loop {
            match layout.step(self.text, true, self.context.shape) {
                Step::Drained => return None,
                overrun @ (Step::TooDeep | Step::TooTangled) => return Some(overrun),
                Step::Closed | Step::Abandoned | Step::Restarted => {}
            }
        }
    }

    /// Finds the answer in the whole text, and lends it to `take`.
    pub(crate) fn with_answer<R>(
        self,
        take: impl FnOnce(&Answer<'_>, &Layout) -> Result<R, Error>,
    ) -> Result<R, Error> {
        let mut layout = self.layout();
        let overrun = self.drain(&mut layout);
        take(&self.answer(&layout, overrun)?, &layout)
    }

    /// A view of cells that were read with no tape.
    pub(crate) fn view_of(self, aligned: &'a Cells) -> View<'a> {
        View { aligned, tape: Tape::new(self.text, &[]), shape: self.context.shape }
    }

    /// The answer among what `layout` found.
    pub(crate) fn answer(
        self,
        layout: &'a Layout,
        overrun: Option<Step>,
    ) -> Result<Answer<'a>, Error> {
        if self.context.options.strict {
            return self.strict_answer(layout, overrun);
        }
        if let Some(answer) = self.quoted_reply() {
            return Ok(answer);
        }
        self.ensure_finished(layout, overrun)?;
        if let Some(answer) = self.sole_answer(layout) {
            return Ok(answer);
        }
        let candidates = self.candidates(layout);
        let mut fits = candidates
            .iter()
            .enumerate()
            .filter(|(_, one)| one.can_answer())
            .filter_map(|(index, one)| Some((index, self.fit(one)?)));
        let (first, stated) = (fits.next(), self.stated_in_prose(layout, &candidates));
        let Some((index, mut answer)) = first else {
            return stated.unwrap_or_else(|| Err(self.failure(layout, &candidates)));
        };
        if candidates.len() > 1 || stated.is_some() || !self.is_all(&answer.span) {
            let json = self.view(&answer).json(0);
            for other in fits.map(|(_, other)| other).chain(stated.and_then(Result::ok)) {
                self.ensure_same(&json, &other)?;
            }
            self.ensure_unrivalled(&candidates, index, &json)?;
            self.ensure_whole(layout, &candidates[index])?;
            self.ensure_uncorrected(layout, &answer.span, &json)?;
        }
        if self.context.record_repairs {
            answer = self.read(&candidates[index]);
        }
        Ok(answer)
    }

    /// Every value in the reply, for a shape that takes any.
    pub(crate) fn every_answer(
        self,
        layout: &'a Layout,
        overrun: Option<Step>,
    ) -> Result<Vec<Answer<'a>>, Error> {
        let candidates = self.candidates(layout);
        let documents: Vec<_> = candidates.iter().filter(|one| self.is_attempt(one)).collect();
        if documents.len() < 2 {
            return self.answer(layout, overrun).map(|answer| vec![answer]);
        }
        self.ensure_finished(layout, overrun)?;
        self.ensure_whole(layout, documents[0])?;
        let read = |one: &&Candidate<'a>| {
            if one.piece.fault.is_some() {
                Err(self.fault_of(one))
            } else {
                checked(self.read(one))
            }
        };
        documents.iter().map(read).collect()
    }

    pub(crate) fn view(self, answer: &'a Answer<'_>) -> View<'a> {
        self.context.view(&answer.outcome, Tape::new(self.text, &answer.tokens))
    }

    /// Every repair that `answer` took, in the order of the text.
    pub(crate) fn repairs(self, answer: &Answer<'_>, layout: &Layout) -> Vec<Repair> {
        let scanned = layout
            .scanner
            .repairs
            .iter()
            .flatten()
            .filter(|(_, span)| answer.span.contains(&span.start));
        let mut scanned: Vec<_> = scanned.collect();
        scanned.sort_by_key(|(_, span)| span.start);
        let mut places: Vec<_> =
            scanned.iter().map(|(_, span)| (span.clone(), Path::root())).collect();
        self.view(answer).place(0, &Path::root(), &mut places);
        let mut repairs: Vec<Repair> = scanned
            .iter()
            .zip(places)
            .map(|((kind, _), (span, path))| Repair::new(*kind, path, span))
            .collect();
        for around in [0..answer.span.start, answer.span.end..self.text.len()] {
            if !self.text[around.clone()].trim_ascii().is_empty() {
                repairs.push(Repair::new(RepairKind::SurroundingText, Path::root(), around));
            }
        }
        repairs.extend(
            answer.taken_by.map(|kind| Repair::new(kind, Path::root(), answer.span.clone())),
        );
        repairs.extend(answer.outcome.repairs.iter().cloned());
        repairs.sort_by_key(|repair| repair.span().start);
        repairs
    }

    /// The common case, settled without weighing anything: one value that plainly fits, and no
    /// bracket or sentence around it that could say otherwise.
    #[inline]
    fn sole_answer(self, layout: &'a Layout) -> Option<Answer<'a>> {
        let [piece @ Piece { fault: None, in_call: false, .. }] = layout.pieces.as_slice() else {
            return None;
        };
        let tape = layout.tape(self.text);
        let kind = tape.tokens.get(piece.tokens.start).filter(|_| !piece.tokens.is_empty())?.kind;
        if !self.wanted.is_plain(kind == Lexeme::Object)
            || !self.stands_clear(layout.start, &piece.span, piece.tokens.len() <= 3)
        {
            return None;
        }
        let outcome =
            self.context.align(tape, piece.tokens.start, self.context.shape.root, &Path::root());
        let is_plain = outcome.fits() && !outcome.met_undeclared_keys();
        is_plain.then(|| Answer {
            outcome,
            tokens: tape.tokens.into(),
            span: piece.span.clone(),
            taken_by: None,
        })
    }

    /// The same case, read with no tape. None if the reply needs more care than that.
    #[inline]
    pub(crate) fn direct_answer(self) -> Option<Cells> {
        if self.context.options.strict || self.wanted.has_fallibles || self.may_be_quoted() {
            return None;
        }
        let mut layout = self.layout();
        let start = layout.first_opener(self.text).filter(|_| !layout.in_call())?;
        let prose = layout.after_leading_marks(self.text).ok()?;
        let is_plain = self.wanted.is_plain(self.text.as_bytes()[start] == b'{');
        let (aligned, end) = is_plain.then(|| {
            crate::read::fast::read(self.context, &self.wanted.plan, self.text, start)
        })??;
        (self.stands_clear(prose, &(start..end), aligned.cells[0].count() < 2)
            && layout.is_prose_from(self.text, end))
        .then_some(aligned)
    }

    pub(crate) fn ensure_finished(
        self,
        layout: &Layout,
        overrun: Option<Step>,
    ) -> Result<(), Error> {
        let at = layout.resume_at().min(self.text.len());
        match overrun {
            Some(Step::TooDeep) => {
                let expected =
                    format!("at most {} levels of nesting", self.context.options.max_depth);
                return Err(self.error(ErrorKind::Limit, IssueCode::Reply, at..at + 1, &expected));
            }
            Some(_) => {
                return Err(Error::whole(
                    ErrorKind::Limit,
                    "the reply opens too many brackets that lead to no value",
                ));
            }
            None => {}
        }
        let (inside, start) = match layout.unfinished(self.text, self.context.shape) {
            None => return Ok(()),
            Some(Unfinished::Reasoning(start)) => ("its reasoning", start),
            Some(Unfinished::Value(piece, committed)) => {
                let written = crate::base::text::trim(&self.text[piece.span.start + 1..]);
                let is_prose = !committed
                    && written.contains(' ')
                    && !written.contains(['"', '{', '[', ':', ',']);
                match piece.fault {
                    _ if is_prose
                        && !crate::read::layout::starts_line(
                            self.text.as_bytes(),
                            piece.span.start,
                        ) =>
                    {
                        return Ok(());
                    }
                    Some(fault) if written.ends_with(['}', ']', '`']) => {
                        return Err(self.syntax_error(layout.tape(self.text), Some(&piece), fault));
                    }
                    _ => ("the value", piece.span.start),
                }
            }
        };
        let message = format!("the reply is cut off inside {inside}");
        Err(Error::new(
            ErrorKind::Truncated,
            vec![Issue::new(
                IssueCode::Reply,
                Path::root(),
                Some(start..self.text.len()),
                &message,
            )],
            0,
        ))
    }

    /// Whether only space stands around `span`.
    fn is_all(self, span: &Range<usize>) -> bool {
        crate::base::text::trim(self.text).len() == span.len()
    }

    fn ensure_same(self, json: &Value, other: &Answer<'_>) -> Result<(), Error> {
        if same_json(json, &self.view(other).json(0)) {
            return Ok(());
        }
        Err(self.error(
            ErrorKind::Ambiguous,
            IssueCode::Conflict,
            other.span.clone(),
            "one answer, not a second and different one",
        ))
    }

    /// Why nothing fits: the faults of the last candidate that looks most like an answer.
    #[cold]
    fn failure(self, layout: &Layout, candidates: &[Candidate<'a>]) -> Error {
        let attempts = candidates.iter().filter(|one| self.is_attempt(one));
        match (attempts.max_by_key(|one| self.likeness(one)), layout.passed_over) {
            (Some(candidate), _) => self.fault_of(candidate),
            (None, Some(fault)) => self.syntax_error(layout.tape(self.text), None, fault),
            (None, None) if crate::base::text::trim(&self.text[layout.start..]).is_empty() => {
                Error::whole(ErrorKind::NoJson, "the reply holds no answer")
            }
            (None, None) => Error::whole(
                ErrorKind::NoJson,
                format!(
                    "the reply holds no JSON; expected {}",
                    self.context.shape.describe(self.context.shape.root)
                ),
            ),
        }
    }

    fn syntax_error(self, tape: Tape<'_>, piece: Option<&Piece>, fault: Fault) -> Error {
        // A stream weighs the text up to a value's end, and a false start may have reached further.
        let rest = self.text.get(fault.at..).unwrap_or_default().lines().next().unwrap_or_default();
        let span = fault.at..fault.at + rest.chars().next().map_or(0, char::len_utf8);
        let path = piece.map_or(Path::root(), |piece| {
            Tape { tokens: &tape.tokens[..piece.tokens.end], ..tape }.open_path(piece.tokens.start)
        });
        let code = if fault.kind == ErrorKind::Invalid {
            IssueCode::Placeholder
        } else {
            IssueCode::Syntax
        };
        Error::new(fault.kind, vec![Issue::mismatch(code, path, span, fault.expected, rest)], 0)
    }

    /// An error that the text at `span` is not what was `expected`.
    fn error(self, kind: ErrorKind, code: IssueCode, span: Range<usize>, expected: &str) -> Error {
        Error::new(
            kind,
            vec![Issue::mismatch(code, Path::root(), span.clone(), expected, &self.text[span])],
            0,
        )
    }
}
