//! An answer that is one scalar, or an object of one such field: the whole reply, or a plain statement in it.

use super::candidate::{Candidate, Eligibility};
use super::wrapper::under_implied_key;
use super::{Chooser, Chosen};
use crate::read::layout::{Frame, Layout, Said};
use crate::read::notation::Notation;
use crate::read::tape::{Lexeme, Tape, Token};
use crate::schema::shape::Types;
use crate::{Error, ErrorKind, Path, RepairKind};

/// A scalar, or its fault. None if the prose states none.
type Stated<'a> = Option<Result<Chosen<'a>, Error>>;

impl Chosen<'_> {
    /// Whether this, which prose says, must agree with the value of `chosen`. An earlier mark may be working.
    pub(super) fn rivals(&self, chosen: &Candidate<'_>) -> bool {
        !self.taken_by.contains(&RepairKind::MarkedAnswer)
            || self.span.start >= chosen.piece.span.end
            || chosen.rank > super::Rank::Json
    }
}

impl<'a> Chooser<'a> {
    /// `is_said` says that prose states it, so that it is the value of the only field if the answer has one.
    pub(super) fn scalar(self, token: Token, is_said: bool) -> Chosen<'a> {
        let (text, mut tokens) = (self.scope.text, vec![token]);
        let written = &text[token.start as usize..token.end as usize];
        let repair = match token.kind {
            Lexeme::Bare => Some(RepairKind::BareValue),
            Lexeme::True | Lexeme::False | Lexeme::Null
                if !matches!(written, "true" | "false" | "null") =>
            {
                Some(RepairKind::Literal)
            }
            kind if kind.is_quoted() && (token.quote > 1 || !written.starts_with('"')) => {
                Some(RepairKind::QuoteStyle)
            }
            _ => None,
        };
        if is_said && self.scope.target.only_field.is_some() {
            tokens = under_implied_key(Tape::new(text, &tokens), 0);
        }
        let alignment =
            self.context.align(Tape::new(text, &tokens), 0, self.context.shape.root, &Path::root());
        let span = token.start as usize..token.end as usize;
        Chosen { alignment, tokens: tokens.into(), span, taken_by: Vec::from_iter(repair) }
    }

    /// A reply that is one quoted string and fits.
    #[inline]
    pub(super) fn quoted_reply(self) -> Option<Chosen<'a>> {
        self.scope
            .quoted_reply()
            .map(|token| self.scalar(token, false))
            .filter(|answer| answer.alignment.fits())
    }

    /// `has_fit` says that some candidate fits.
    pub(super) fn said_in_prose(
        self,
        layout: &Layout,
        candidates: &[Candidate<'a>],
        has_fit: bool,
    ) -> Stated<'a> {
        let target = self.scope.target;
        let is_one_field = target.is_one_scalar_field(self.context.shape);
        if has_fit && !(target.sentences || is_one_field) {
            return None;
        }
        let attempts = candidates.iter().filter(|one| self.is_attempt(one));
        let values: Vec<usize> = attempts.clone().map(|one| one.piece.span.start).collect();
        let parts = layout.prose_parts(self.scope.text, &values);
        let whole = Some(&parts)
            .filter(|parts| parts.len() == 1 && values.is_empty())
            .map(|parts| parts[0]);
        if target.free_text {
            let split = || {
                Err(Error::new(
                    ErrorKind::Ambiguous,
                    "the text of the answer is split by reasoning",
                ))
            };
            return whole
                .map(|whole| self.free_text(whole))
                .or_else(|| (values.is_empty() && !parts.is_empty()).then(split));
        }
        if target.sentences {
            return self.in_sentences(&self.scope.scalars_said(&parts, whole));
        }
        let as_json = whole.and_then(|whole| self.scope.json_scalar(whole)).and_then(|token| {
            let is_asked_type = target.types.meets(token.kind.types());
            Some(self.scalar(token, false).checked()).filter(|read| read.is_ok() || is_asked_type)
        });
        let has_attempt = || {
            attempts
                .clone()
                .any(|one| one.eligibility == Eligibility::Eligible && self.has_our_keys(one))
        };
        as_json.or_else(|| {
            (is_one_field && (has_fit || !has_attempt()))
                .then(|| self.marked(&self.scope.scalars_said(&parts, whole)))?
        })
    }

    fn free_text(self, whole: &str) -> Result<Chosen<'a>, Error> {
        let token = self.scope.free_text(whole)?;
        match self.scalar(token, false) {
            answer
                if !answer.alignment.fits()
                    && matches!(token.kind, Lexeme::True | Lexeme::False | Lexeme::Null) =>
            {
                self.scalar(Token::new(Lexeme::Bare, self.scope.span_of(whole)), false).checked()
            }
            answer => answer.checked(),
        }
    }

    /// The whole reply; else a last line `Answer: X` or a fence, which others of their like must agree with; else a mark.
    fn in_sentences(self, said: &[Said]) -> Stated<'a> {
        let framed = |frame| said.iter().filter(move |one| one.frame == frame);
        let whole = framed(Frame::Whole).find_map(|one| Some((one, self.reading(one)?)));
        if let Some((_, Ok(answer))) = whole {
            return Some(Ok(answer));
        }
        let closing = framed(Frame::Closing).find_map(|one| self.reading(one));
        // Without a closing statement, a fence may be one step of working that the prose goes on from.
        let rivals = if closing.is_some() {
            &[Frame::Fence, Frame::Line][..]
        } else {
            &[Frame::Fence, Frame::Line, Frame::Mention]
        };
        let fault = match closing.or_else(|| {
            framed(Frame::Fence).find_map(|one| self.reading(one).filter(Result::is_ok))
        }) {
            Some(Ok(answer)) => return Some(self.agreed(answer, said, rivals)),
            fault => fault,
        };
        let fault = fault.or(whole.filter(|(one, _)| one.is_word).map(|(_, fault)| fault));
        match (self.marked(said), fault) {
            (Some(Err(error)), None) | (None | Some(Err(_)), Some(Err(error)))
                if error.kind() == ErrorKind::Invalid =>
            {
                (!self.scope.target.types.meets(Types::CONTAINER)).then_some(Err(error))
            }
            (marked, fault) => marked.or(fault),
        }
    }

    /// What the marks say. All of them must agree.
    fn marked(self, said: &[Said]) -> Stated<'a> {
        if !self.scope.allowed.notation(Notation::Marked) {
            return None;
        }
        let marks = said.iter().filter(|one| {
            matches!(one.frame, Frame::Mark | Frame::Boxed | Frame::Edge | Frame::LastLine)
        });
        let readings = marks.filter_map(|one| Some((one, self.reading(one)?)));
        let (mut answer, mut fault, mut has_mark) = (None, None, false);
        for (one, reading) in readings {
            match reading {
                Ok(read) if one.frame == Frame::LastLine && !is_label(&read) => {}
                Ok(read) => {
                    (answer, has_mark) = (
                        answer.or(Some(read)),
                        has_mark || matches!(one.frame, Frame::Mark | Frame::Boxed),
                    )
                }
                Err(error) if one.frame != Frame::LastLine && !one.is_sentence => {
                    fault = Some((one, error))
                }
                Err(_) => {}
            }
        }
        let Some(mut answer) = answer else { return fault.map(|(_, error)| Err(error)) };
        if let Some((one, _)) = fault.filter(|(one, _)| {
            one.frame == Frame::Boxed
                || (one.frame == Frame::Mark && one.span().start >= answer.span.end)
        }) {
            return Some(Err(
                self.conflict(one.span(), "one answer, not a second and different one")
            ));
        }
        answer.taken_by.push(RepairKind::MarkedAnswer);
        let rivals = [
            Frame::Mark,
            Frame::Boxed,
            Frame::Edge,
            Frame::LastLine,
            Frame::Line,
            Frame::Fence,
            Frame::Hedged,
            Frame::Inner,
        ];
        Some(self.agreed(answer, said, &rivals[..rivals.len() - usize::from(has_mark)]))
    }

    /// `answer`, if all that fits in the frames `rivals` says the same.
    fn agreed(
        self,
        answer: Chosen<'a>,
        said: &[Said],
        rivals: &[Frame],
    ) -> Result<Chosen<'a>, Error> {
        let json = self.view(&answer).json(0);
        for one in said.iter().filter(|one| rivals.contains(&one.frame)) {
            let is_word_only = matches!(one.frame, Frame::Mention | Frame::LastLine | Frame::Inner);
            if let Some(other) = self
                .fitting(one)
                .filter(|other| !(is_word_only && other.alignment.took_other_label()))
            {
                self.ensure_same(&json, &other)?;
            }
        }
        Ok(answer)
    }

    /// The first form of `said` that fits. The catch-all variant takes an unknown label, but not a sentence.
    fn fitting(self, said: &Said) -> Option<Chosen<'a>> {
        let (node, mut caught) =
            (self.scope.target.only_field.unwrap_or(self.context.shape.root), None);
        for token in &said.forms {
            match self.context.fit(Tape::new(self.scope.text, &[*token]), 0, node, &Path::root()) {
                Some(fit) if fit.took_other_label() => {
                    caught = Some(*token).filter(|_| said.is_label)
                }
                Some(_) => return Some(self.scalar(*token, true)),
                None => {}
            }
        }
        caught.map(|token| self.scalar(token, true))
    }

    fn reading(self, said: &Said) -> Stated<'a> {
        let fault = || {
            said.forms
                .last()
                .map(|token| self.scalar(*token, true).checked())
                .filter(Result::is_err)
        };
        self.fitting(said).map(Chosen::checked).or_else(fault)
    }
}

/// A number or a null on a line of its own may be any step of the working.
fn is_label(read: &Chosen<'_>) -> bool {
    let is_word =
        |token: &Token| token.kind.is_text() || matches!(token.kind, Lexeme::True | Lexeme::False);
    read.tokens.iter().any(is_word) && !read.alignment.took_other_label()
}
