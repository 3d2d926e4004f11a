//! Prose that says one scalar, where that is the whole answer.

use std::ops::Range;

use super::{Layout, Scope};
use crate::base::text::{is_space, trim};
use crate::read::notation::json::{Lone, lone_scalar};
use crate::read::tape::{Lexeme, Token};
use crate::schema::shape::Types;
use crate::{Error, ErrorKind, IssueCode};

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

pub(crate) struct Said {
    pub frame: Frame,
    /// The ways to read it, from the one that takes least off what is written.
    pub forms: Vec<Token>,
    /// It is one word or one quoted string.
    pub is_word: bool,
    /// It is such a word with none of the punctuation of a script that has no spaces.
    pub is_label: bool,
    /// It is too long to be a try at the value.
    pub is_sentence: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Frame {
    /// It is the whole reply.
    Whole,
    /// A last line such as `Answer: X` or `The answer is X`.
    Closing,
    /// Such a line anywhere.
    Line,
    /// All of a fence.
    Fence,
    /// A word after the last fence.
    Mention,
    /// It has a mark such as `Verdict:`.
    Mark,
    /// It is in `\boxed{}` or `[[ ]]`, in the last paragraph.
    Boxed,
    /// It has a mark that counts only on the first or last line.
    Edge,
    /// It is all of the last line.
    LastLine,
    /// One of those two on another line, or a mark in the middle of an argument.
    Inner,
    /// It has a mark, but is only supposed, or a later sentence takes something back.
    Hedged,
}

impl Layout {
    /// The prose outside reasoning and outside the values that start at the sorted places `values`.
    pub(crate) fn prose_parts<'a>(&self, text: &'a str, values: &[usize]) -> Vec<&'a str> {
        let gaps = self.gaps(text, |found| {
            found.tokens.is_empty() || values.binary_search(&found.span.start).is_ok()
        });
        gaps.map(|gap| trim(&text[gap])).filter(|part| !part.is_empty()).collect()
    }
}

impl Scope<'_> {
    /// Whether the reply starts as one quoted string would, where a string is allowed.
    #[inline]
    pub(crate) fn may_be_quoted(self) -> bool {
        (self.target.types | self.shape[self.shape.root].unconstrained).meets(Types::TEXT)
            && self.text.trim_start_matches(is_space).starts_with(['"', '\'', '“', '‘'])
    }

    /// The reply as one quoted string. Nothing inside it is a bracket or a mark.
    #[inline]
    pub(crate) fn quoted_reply(self) -> Option<Token> {
        self.may_be_quoted().then(|| self.token(trim(self.text)))?
    }

    pub(super) fn token(self, part: &str) -> Option<Token> {
        match (!part.is_empty()).then(|| lone_scalar(self.text, self.span_of(part)))? {
            Lone::Scalar(token) => Some(token),
            Lone::Unclosed | Lone::SeveralStrings => None,
        }
    }

    /// The JSON scalar that is all of `whole`, but for a tag or a fence around it.
    pub(crate) fn json_scalar(self, whole: &str) -> Option<Token> {
        self.token(unfenced(untagged(whole))).filter(|token| token.kind != Lexeme::Bare)
    }

    /// `whole` as free text: one quoted string, a number or a literal, or else itself.
    pub(crate) fn free_text(self, whole: &str) -> Result<Token, Error> {
        let (span, fenced) = (self.span_of(whole), unfenced(whole));
        let read = match self
            .token(fenced)
            .filter(|token| fenced != whole && token.kind != Lexeme::Bare)
        {
            Some(token) => Lone::Scalar(token),
            // A fence is not a quote, though a backtick is.
            None if whole.starts_with("```") && whole.contains('"') => Lone::SeveralStrings,
            None if whole.starts_with("```") => {
                Lone::Scalar(Token::new(Lexeme::Bare, span.clone()))
            }
            None => lone_scalar(self.text, span.clone()),
        };
        match read {
            Lone::Scalar(token) => Ok(token),
            Lone::Unclosed => {
                Err(Error::new(ErrorKind::Truncated, "the reply is cut off inside a string"))
            }
            Lone::SeveralStrings => {
                let expected = "one JSON string, with any quote inside it written as \\\"";
                Err(self.error(ErrorKind::Ambiguous, IssueCode::Syntax, span, expected))
            }
        }
    }

    /// All that `parts` may say of a label, a number or a boolean. `whole` is the reply, if it is one part.
    pub(crate) fn scalars_said(self, parts: &[&str], whole: Option<&str>) -> Vec<Said> {
        let alone = whole.map(|whole| unfenced(untagged(whole)));
        let last = alone.or(parts.last().copied()).and_then(|part| part.lines().next_back());
        let fences = parts.iter().flat_map(|part| part.split("```").skip(1).step_by(2));
        let lines = parts.iter().flat_map(|part| part.lines());
        let after_fence = parts.last().and_then(|part| part.rsplit("```").next());
        let words = after_fence
            .filter(|_| fences.clone().next().is_some())
            .into_iter()
            .flat_map(str::split_whitespace);
        let mut all = Vec::new();
        let mut add = |frame, stated: &str| all.push(self.said(frame, &self.plain_forms(stated)));
        alone.into_iter().for_each(|alone| add(Frame::Whole, alone));
        last.and_then(sentence).into_iter().for_each(|stated| add(Frame::Closing, stated));
        fences
            .filter(|inside| !is_code(inside))
            .for_each(|inside| add(Frame::Fence, fence_content(inside)));
        lines.filter_map(sentence).for_each(|stated| add(Frame::Line, stated));
        for word in words {
            let word = word
                .trim_start_matches(['(', '*'])
                .trim_end_matches([')', '*', ',', ';', '.', '!']);
            all.push(self.said(Frame::Mention, &[word]));
        }
        self.add_marked(parts, &mut all);
        all
    }

    /// `stated`, without its emphasis, and without its full stop too.
    pub(super) fn plain_forms(self, stated: &str) -> [&str; 3] {
        let emphasis = |c| c == '*' || c == '_' || is_space(c);
        let plain = stated.trim_matches(emphasis);
        let unstopped = plain.strip_suffix(['.', '!']).unwrap_or(plain).trim_matches(emphasis);
        // A sentence's full stop is no decimal point, so the form without it is tried first.
        if stated.ends_with('.') && self.scalar_types().meets(Types::NUMBER) {
            [unstopped, stated, plain]
        } else {
            [stated, plain, unstopped]
        }
    }

    fn scalar_types(self) -> Types {
        self.target.only_field.map_or(self.target.types, |field| self.shape.types(field))
    }

    pub(super) fn said(self, frame: Frame, forms: &[&str]) -> Said {
        let shortest = forms.iter().min_by_key(|form| form.len()).copied().unwrap_or_default();
        let mut tokens: Vec<Token> = forms.iter().filter_map(|form| self.token(form)).collect();
        tokens.dedup_by_key(|token| (token.start, token.end));
        let is_quoted = tokens.iter().any(|token| token.kind.is_quoted());
        Said {
            frame,
            is_word: is_quoted || !shortest.contains(is_space),
            is_label: is_quoted
                || shortest.chars().all(|c| c.is_alphanumeric() || c.is_ascii_punctuation()),
            is_sentence: shortest.split_whitespace().nth(4).is_some() || shortest.len() > 60,
            forms: tokens,
        }
    }
}

impl Said {
    pub(crate) fn span(&self) -> Range<usize> {
        self.forms.first().map_or(0..0, |token| token.start as usize..token.end as usize)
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
