//! Writes the tape for the readers of notations other than JSON.

use std::borrow::Cow;
use std::ops::Range;

use super::{Fault, Stop};
use crate::ErrorKind;
use crate::read::tape::{Decoded, Lexeme, Token};

pub(crate) struct Writer<'a> {
    pub tokens: &'a mut Vec<Token>,
    decoded: &'a mut Vec<Decoded>,
    /// How many more containers may be opened, one inside the other.
    pub(super) levels_left: usize,
    /// The first fault. A reader that can find the value's end all the same goes on.
    pub fault: Option<Fault>,
}

impl<'a> Writer<'a> {
    pub(crate) fn new(
        tokens: &'a mut Vec<Token>,
        decoded: &'a mut Vec<Decoded>,
        max_depth: usize,
    ) -> Self {
        Self { tokens, decoded, levels_left: max_depth, fault: None }
    }

    /// Starts a container at the byte `at`, and gives its token.
    pub(super) fn open(&mut self, kind: Lexeme, at: usize) -> Result<usize, Stop> {
        self.levels_left = self.levels_left.checked_sub(1).ok_or(Stop::TooDeep)?;
        self.tokens.push(Token::new(kind, at..at));
        Ok(self.tokens.len() - 1)
    }

    /// Ends the container at the token `opener` with the byte before `end`.
    pub(super) fn close(&mut self, opener: usize, end: usize) {
        let index = self.tokens.len() as u32;
        let token = &mut self.tokens[opener];
        token.kind = if token.kind == Lexeme::OpenObject { Lexeme::Object } else { Lexeme::List };
        token.end = index;
        self.tokens.push(Token::new(Lexeme::End, end..end));
        self.levels_left += 1;
    }

    pub(super) fn scalar(&mut self, kind: Lexeme, span: Range<usize>) {
        self.tokens.push(Token::new(kind, span));
    }

    /// A scalar whose `text` is borrowed only if it is what the reply has at `span`.
    pub(super) fn text(&mut self, kind: Lexeme, span: Range<usize>, text: Cow<'_, str>) {
        let is_decoded = matches!(text, Cow::Owned(_));
        if is_decoded {
            self.decoded.push((span.start as u32, text.into_owned()));
        }
        self.tokens.push(Token { is_decoded, ..Token::new(kind, span) });
    }

    pub(super) fn fail(&mut self, at: usize, kind: ErrorKind, expected: &'static str) -> Stop {
        self.fault.get_or_insert(Fault { at, kind, expected });
        Stop::Fault
    }
}
