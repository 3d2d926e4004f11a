//! A reply that is one scalar as a whole.

use super::Scope;
use crate::base::text::{is_space, trim};
use crate::read::notation::json::{Lone, lone_scalar};
use crate::read::tape::{Lexeme, Token};
use crate::schema::shape::Types;
use crate::{Error, ErrorKind, IssueCode};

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

    pub(crate) fn token(self, part: &str) -> Option<Token> {
        match (!part.is_empty()).then(|| lone_scalar(self.text, self.span_of(part)))? {
            Lone::Scalar(token) => Some(token),
            Lone::Unclosed | Lone::SeveralStrings => None,
        }
    }

    /// The JSON scalar that is all of `whole`, but for a tag or a fence around it.
    pub(crate) fn json_scalar(self, whole: &str) -> Option<Token> {
        self.token(unframed(whole)).filter(|token| token.kind != Lexeme::Bare)
    }

    /// `whole` as free text: one quoted string, a number or a literal, or else itself.
    pub(crate) fn free_text(self, whole: &str) -> Result<Token, Error> {
        let (span, fenced) = (self.span_of(whole), unfenced(whole));
        let read = match self
            .token(fenced)
            .filter(|token| fenced != whole && token.kind != Lexeme::Bare)
        {
            Some(token) => Lone::Scalar(token),
            // Marks of fields, as DSPy asks for them, are not part of any text.
            None if whole.starts_with("[[ ## ") => Lone::SeveralStrings,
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
}

/// The language tag and the content of what stands between two fences.
pub(crate) fn fence_content(inside: &str) -> (&str, &str) {
    match inside.split_once('\n') {
        Some((tag, rest))
            if trim(tag).chars().all(char::is_alphanumeric) && !trim(rest).is_empty() =>
        {
            (trim(tag), trim(rest))
        }
        _ => ("", trim(inside)),
    }
}

fn unfenced(text: &str) -> &str {
    let inside = text.strip_prefix("```").and_then(|rest| rest.strip_suffix("```"));
    inside.filter(|inside| !inside.contains("```")).map_or(text, |inside| fence_content(inside).1)
}

/// `text` without a tag of any name, and a fence, around all of it.
pub(crate) fn unframed(text: &str) -> &str {
    let inside = || {
        let (name, rest) = text.strip_prefix('<')?.split_once('>')?;
        rest.strip_suffix('>')?.strip_suffix(name)?.strip_suffix("</")
    };
    unfenced(inside().map_or(text, trim))
}
