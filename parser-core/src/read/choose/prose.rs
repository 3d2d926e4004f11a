//! An answer that is a scalar: the whole reply, or a plain statement in it.

use std::ops::Range;

use super::candidate::Candidate;
use super::doubt::gaps;
use super::{Answer, Search, checked};
use crate::base::text::{is_space, trim};
use crate::read::layout::Layout;
use crate::read::notation::json::{Lone, lone_scalar};
use crate::read::tape::{Lexeme, Tape, Token};
use crate::schema::shape::Types;
use crate::{Error, ErrorKind, IssueCode, Path, RepairKind};

const OPENINGS: [&str; 8] = [
    "answer:",
    "final answer:",
    "the answer is",
    "the final answer is",
    "the correct answer is",
    "my answer is",
    "answer is",
    "answer**:",
];

impl<'a> Search<'a> {
    /// The place of `part`, which is a slice of the reply.
    pub(super) fn span_of(self, part: &str) -> Range<usize> {
        let start = part.as_ptr().addr() - self.text.as_ptr().addr();
        start..start + part.len()
    }

    pub(super) fn scalar(self, token: Token) -> Answer<'a> {
        let tokens = vec![token];
        let outcome = self.context.align(
            Tape::new(self.text, &tokens),
            0,
            self.context.shape.root,
            &Path::root(),
        );
        let taken_by = match token.kind {
            Lexeme::Bare => Some(RepairKind::BareValue),
            Lexeme::True | Lexeme::False | Lexeme::Null
                if !matches!(&self.text[token.content()], "true" | "false" | "null") =>
            {
                Some(RepairKind::Literal)
            }
            kind if kind.is_quoted()
                && (token.quote > 1 || self.text.as_bytes()[token.start as usize] != b'"') =>
            {
                Some(RepairKind::QuoteStyle)
            }
            _ => None,
        };
        Answer {
            outcome,
            tokens: tokens.into(),
            span: token.start as usize..token.end as usize,
            taken_by,
        }
    }

    fn token(self, part: &str) -> Option<Token> {
        match (!part.is_empty()).then(|| lone_scalar(self.text, self.span_of(part)))? {
            Lone::Scalar(token) => Some(token),
            Lone::Unclosed | Lone::SeveralStrings => None,
        }
    }

    /// Whether the reply starts as one quoted string would, where a string is allowed.
    #[inline]
    pub(crate) fn may_be_quoted(self) -> bool {
        let shape = self.context.shape;
        (self.wanted.types | shape[shape.root].unconstrained).meets(Types::TEXT)
            && self.text.trim_start_matches(is_space).starts_with(['"', '\'', '“', '‘'])
    }

    /// A reply that is one quoted string and fits. Nothing inside it is a bracket or a mark.
    #[inline]
    pub(super) fn quoted_reply(self) -> Option<Answer<'a>> {
        self.may_be_quoted()
            .then(|| self.token(trim(self.text)))?
            .map(|token| self.scalar(token))
            .filter(|answer| answer.outcome.fits())
    }

    /// The scalar that the text states, or its fault. `None` if it states none.
    pub(super) fn stated_in_prose(
        self,
        layout: &Layout,
        candidates: &[Candidate<'_>],
    ) -> Option<Result<Answer<'a>, Error>> {
        let has_values = candidates.iter().any(|one| self.is_attempt(one));
        let apart = layout.pieces.iter().filter(|piece| piece.tokens.is_empty() || has_values);
        let parts = gaps(apart, layout.start, self.text.len()).map(|gap| trim(&self.text[gap]));
        let parts: Vec<&str> = parts.filter(|part| !part.is_empty()).collect();
        let whole = match parts[..] {
            [whole] if !has_values => Some(whole),
            _ => None,
        };
        if self.wanted.free_text {
            let split = || {
                Err(Error::whole(
                    ErrorKind::Ambiguous,
                    "the text of the answer is split by reasoning",
                ))
            };
            return whole
                .map(|whole| self.free_text(whole))
                .or_else(|| (!has_values && !parts.is_empty()).then(split));
        }
        let alone = whole.map(|whole| unfenced(untagged(whole)));
        if !self.wanted.sentences {
            let token = self.token(alone?).filter(|token| token.kind != Lexeme::Bare)?;
            let is_asked_type = self.wanted.types.meets(token.kind.types());
            return Some(checked(self.scalar(token))).filter(|read| read.is_ok() || is_asked_type);
        }
        let is_one_word = |text: &str| {
            !text.contains(is_space) || self.token(text).is_some_and(|token| token.kind.is_quoted())
        };
        let as_whole = alone.and_then(|alone| self.statement(alone));
        if as_whole.as_ref().is_some_and(Result::is_ok) {
            return as_whole;
        }
        let asks_for_scalar = !self.wanted.types.meets(Types::CONTAINER);
        self.stated_in_lines(&parts, alone)
            .or(as_whole.filter(|_| asks_for_scalar && alone.is_some_and(is_one_word)))
    }

    fn free_text(self, whole: &str) -> Result<Answer<'a>, Error> {
        let (span, fenced) = (self.span_of(whole), unfenced(whole));
        let bare = Token::new(Lexeme::Bare, span.clone());
        let read = match self
            .token(fenced)
            .filter(|token| fenced != whole && token.kind != Lexeme::Bare)
        {
            Some(token) => Lone::Scalar(token),
            // A fence is not a quote, though a backtick is.
            None if whole.starts_with("```") && whole.contains('"') => Lone::SeveralStrings,
            None if whole.starts_with("```") => Lone::Scalar(bare),
            None => lone_scalar(self.text, span.clone()),
        };
        match read {
            Lone::Unclosed => {
                Err(Error::whole(ErrorKind::Truncated, "the reply is cut off inside a string"))
            }
            Lone::SeveralStrings => Err(self.error(
                ErrorKind::Ambiguous,
                IssueCode::Syntax,
                span,
                "one JSON string, with any quote inside it written as \\\"",
            )),
            Lone::Scalar(token) => match self.scalar(token) {
                answer
                    if !answer.outcome.fits()
                        && matches!(token.kind, Lexeme::True | Lexeme::False | Lexeme::Null) =>
                {
                    checked(self.scalar(bare))
                }
                answer => checked(answer),
            },
        }
    }

    /// What a last line such as `Answer: X`, or a fence with one scalar, says. All such must agree.
    fn stated_in_lines(
        self,
        parts: &[&str],
        alone: Option<&str>,
    ) -> Option<Result<Answer<'a>, Error>> {
        let last = alone.or(parts.last().copied())?.lines().next_back()?;
        let closing = sentence(last).and_then(|stated| self.statement(stated));
        let fenced = parts
            .iter()
            .flat_map(|part| part.split("```").skip(1).step_by(2))
            .filter(|inside| !is_code(inside))
            .filter_map(|inside| self.statement(fence_content(inside))?.ok());
        let mut fenced = fenced.fuse();
        // Without a closing statement, a fence may be one step of working that the prose goes on from.
        let after_fence = parts.last().and_then(|part| part.rsplit("```").next());
        let later = after_fence
            .filter(|_| closing.is_none())
            .into_iter()
            .flat_map(str::split_whitespace)
            .filter_map(|word| self.mention(word));
        let answer = match closing.or_else(|| fenced.next().map(Ok))? {
            Ok(answer) => answer,
            error => return Some(error).filter(|_| !self.wanted.types.meets(Types::CONTAINER)),
        };
        let earlier = parts
            .iter()
            .flat_map(|part| part.lines())
            .filter_map(|line| self.statement(sentence(line)?)?.ok());
        let json = self.view(&answer).json(0);
        Some(
            fenced
                .chain(earlier)
                .chain(later)
                .try_for_each(|other| self.ensure_same(&json, &other))
                .map(|()| answer),
        )
    }

    /// A word of prose as a scalar, if it fits as one of the values that the type names.
    fn mention(self, word: &str) -> Option<Answer<'a>> {
        let word =
            word.trim_start_matches(['(', '*']).trim_end_matches([')', '*', ',', ';', '.', '!']);
        let tokens = [self.token(word)?];
        let tape = Tape::new(self.text, &tokens);
        let outcome = self.context.fit(tape, 0, self.context.shape.root, &Path::root())?;
        (!outcome.took_other_label()).then(|| self.scalar(tokens[0]))
    }

    /// `stated` as a scalar, with as little of its emphasis and its full stop taken off as makes it fit.
    fn statement(self, stated: &str) -> Option<Result<Answer<'a>, Error>> {
        let emphasis = |c| c == '*' || c == '_' || is_space(c);
        let plain = stated.trim_matches(emphasis);
        let unstopped = plain.strip_suffix(['.', '!']).unwrap_or(plain).trim_matches(emphasis);
        let (mut fault, mut caught) = (None, None);
        // A sentence's full stop is no decimal point, so the form without it is tried first.
        let forms = if stated.ends_with('.') && self.wanted.types.meets(Types::NUMBER) {
            [unstopped, stated, plain]
        } else {
            [stated, plain, unstopped]
        };
        for token in forms.into_iter().filter_map(|form| self.token(form)) {
            let answer = self.scalar(token);
            match checked(answer) {
                // The catch-all variant takes an unknown label, but must not take a sentence.
                Ok(answer) if answer.outcome.took_other_label() => {
                    let is_label = token.kind.is_quoted()
                        || unstopped
                            .chars()
                            .all(|c| c.is_alphanumeric() || c.is_ascii_punctuation());
                    caught = is_label.then_some(answer);
                }
                Ok(answer) => return Some(Ok(answer)),
                Err(error) => fault = Some(error),
            }
        }
        caught.map(Ok).or(fault.map(Err))
    }
}

/// The `X` of `Answer: X`, `The answer is X` or `X is the answer`.
fn sentence(line: &str) -> Option<&str> {
    let opened = trim(line).trim_start_matches(['*', '#', ' ']);
    let rest = OPENINGS.iter().find_map(|opening| {
        opened.get(..opening.len())?.eq_ignore_ascii_case(opening).then(|| &opened[opening.len()..])
    });
    let closed = || trim(line).trim_end_matches(['.', '!']).strip_suffix(" is the answer");
    let rest = rest.filter(|rest| {
        !rest.starts_with(char::is_alphanumeric)
            || opened[..opened.len() - rest.len()].ends_with(':')
    });
    rest.map(|rest| trim(rest.strip_prefix(':').unwrap_or(rest))).or_else(closed)
}

/// Whether a fence is tagged as a program or its output, which is a step towards the answer.
fn is_code(inside: &str) -> bool {
    let tag = trim(inside).strip_suffix(fence_content(inside)).map_or("", trim);
    !["", "json", "text", "plaintext"].iter().any(|plain| tag.eq_ignore_ascii_case(plain))
}

/// What stands between two fences, without a language tag on a line of its own.
fn fence_content(inside: &str) -> &str {
    match inside.split_once('\n') {
        Some((tag, rest))
            if trim(tag).chars().all(char::is_alphanumeric) && !trim(rest).is_empty() =>
        {
            trim(rest)
        }
        _ => trim(inside),
    }
}

fn unfenced(text: &str) -> &str {
    let inside = text.strip_prefix("```").and_then(|rest| rest.strip_suffix("```"));
    inside.filter(|inside| !inside.contains("```")).map_or(text, fence_content)
}

/// What stands in `<answer>..</answer>`, whatever the tag's name.
fn untagged(text: &str) -> &str {
    let inside = || {
        let (name, rest) = text.strip_prefix('<')?.split_once('>')?;
        rest.strip_suffix('>')?.strip_suffix(name)?.strip_suffix("</")
    };
    inside().map_or(text, trim)
}
