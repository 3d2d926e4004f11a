//! The tape: flat tokens that point into the reply.

use std::ops::Range;

use crate::Path;
use crate::schema::shape::Types;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    pub kind: Lexeme,
    /// The width in bytes of each of a string's two quotes, or of a container's opener.
    pub quote: u8,
    /// Its text is in [`Tape::decoded`], since the reply does not hold it as it stands.
    pub is_decoded: bool,
    pub start: u32,
    /// For a scalar, the byte after it. For a closed container, the index of its end token.
    /// For one still open, the index of its parent.
    pub end: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Lexeme {
    /// A string whose content is its value.
    Verbatim,
    Escaped,
    /// A string in `\"` quotes.
    OverEscaped,
    /// Text with no quotes that is not a JSON number or a literal.
    Bare,
    /// The text of a tag, or a plain YAML scalar: only the schema says what type it has.
    Untyped,
    /// A key that the reply leaves out, since the object has only one field.
    ImpliedKey,
    Integer,
    Float,
    True,
    False,
    Null,
    Object,
    List,
    End,
    /// The end of a container whose closer the reply lacks.
    SuppliedEnd,
    OpenObject,
    OpenList,
    OpenTuple,
}

impl Lexeme {
    #[inline]
    pub(crate) fn is_quoted(self) -> bool {
        matches!(self, Self::Verbatim | Self::Escaped | Self::OverEscaped)
    }

    #[inline]
    pub(crate) fn is_text(self) -> bool {
        self.is_quoted() || matches!(self, Self::Bare | Self::Untyped)
    }

    #[inline]
    pub(crate) fn is_container(self) -> bool {
        matches!(self, Self::Object | Self::List)
    }

    pub(crate) fn is_open(self) -> bool {
        matches!(self, Self::OpenObject | Self::OpenList | Self::OpenTuple)
    }

    pub(crate) fn is_end(self) -> bool {
        matches!(self, Self::End | Self::SuppliedEnd)
    }

    pub(crate) fn types(self) -> Types {
        match self {
            Self::Verbatim
            | Self::Escaped
            | Self::OverEscaped
            | Self::Bare
            | Self::Untyped
            | Self::ImpliedKey => Types::TEXT,
            Self::Integer | Self::Float => Types::NUMBER,
            Self::True | Self::False => Types::BOOL,
            Self::Null => Types::NULL,
            Self::Object | Self::OpenObject => Types::OBJECT,
            Self::List | Self::OpenList | Self::OpenTuple => Types::LIST,
            Self::End | Self::SuppliedEnd => Types::NONE,
        }
    }
}

impl Token {
    #[inline]
    pub(crate) fn new(kind: Lexeme, span: Range<usize>) -> Self {
        Self { kind, quote: 0, is_decoded: false, start: span.start as u32, end: span.end as u32 }
    }

    /// A scalar's bytes, without its quotes.
    #[inline]
    pub(crate) fn content(self) -> Range<usize> {
        self.start as usize + self.quote as usize..self.end as usize - self.quote as usize
    }
}

/// The text of a token, and the byte at which the token starts.
pub(crate) type Decoded = (u32, String);

/// Tokens with the text that they point into.
#[derive(Clone, Copy)]
pub(crate) struct Tape<'a> {
    pub text: &'a str,
    pub tokens: &'a [Token],
    /// In the order of the text.
    pub decoded: &'a [Decoded],
}

impl<'a> Tape<'a> {
    #[inline]
    pub(crate) fn new(text: &'a str, tokens: &'a [Token]) -> Self {
        Self { text, tokens, decoded: &[] }
    }

    /// The index of the token after the whole value at `at`.
    #[inline]
    pub(crate) fn after(&self, at: usize) -> usize {
        let token = self.tokens[at];
        if token.kind.is_container() { token.end as usize + 1 } else { at + 1 }
    }

    pub(crate) fn span(&self, at: usize) -> Range<usize> {
        let token = self.tokens[at];
        match token.kind {
            kind if kind.is_container() => {
                token.start as usize..self.tokens[token.end as usize].end as usize
            }
            kind if kind.is_open() => {
                token.start as usize..token.start as usize + token.quote as usize
            }
            _ => token.start as usize..token.end as usize,
        }
    }

    /// Whether the value at `at` has been scanned to its end.
    pub(crate) fn is_whole(&self, at: usize) -> bool {
        self.tokens.get(at).is_some_and(|token| !token.kind.is_open())
    }

    /// A scalar without its quotes, and with JSON's escapes as written.
    #[inline]
    pub(crate) fn written(&self, at: usize) -> &'a str {
        let token = self.tokens[at];
        if token.is_decoded { self.decoded_at(token.start) } else { &self.text[token.content()] }
    }

    #[cold]
    fn decoded_at(self, start: u32) -> &'a str {
        let found = self.decoded.binary_search_by_key(&start, |(start, _)| *start);
        found.map_or("", |index| &self.decoded[index].1)
    }

    /// The index of each item of the list at `at`. If it is still open, of those begun so far.
    pub(crate) fn items(&self, at: usize) -> impl Iterator<Item = usize> + Clone + use<'a> {
        let tape = *self;
        let within =
            move |item: &usize| tape.tokens.get(*item).is_some_and(|token| !token.kind.is_end());
        let next = move |item: &usize| {
            Some(tape.after(*item))
                .filter(|next| !tape.tokens[*item].kind.is_open() && within(next))
        };
        std::iter::successors(Some(at + 1).filter(within), next)
    }

    /// The index of each key of the object at `at`. Its value, once begun, is the next token.
    pub(crate) fn keys(&self, at: usize) -> impl Iterator<Item = usize> + Clone + use<'a> {
        self.items(at).step_by(2)
    }

    /// The path, with keys as written, of the last member begun in the unfinished value at `at`.
    pub(crate) fn open_path(self, mut at: usize) -> Path {
        let mut path = Path::root();
        while self.tokens.get(at).is_some_and(|token| token.kind.is_open()) {
            let Some((index, last)) = self.items(at).enumerate().last() else { break };
            let is_open = self.tokens[last].kind.is_open();
            path = match self.tokens[at].kind {
                Lexeme::OpenObject if index % 2 == 0 => return path.key(self.written(last)),
                Lexeme::OpenObject if is_open => path.key(self.written(last - 1)),
                Lexeme::OpenObject => break,
                _ => path.index(index + usize::from(!is_open)),
            };
            at = last;
        }
        path
    }

    /// A tape of one container, with the given ranges of this one between `opener` and `end`.
    pub(crate) fn regrouped(
        self,
        opener: Token,
        members: impl Iterator<Item = Range<usize>>,
        end: Token,
    ) -> Vec<Token> {
        let mut tokens = vec![opener];
        for range in members {
            let (from, to) = (range.start as u32, tokens.len() as u32);
            let moved = |token: &Token| Token {
                end: if token.kind.is_container() { token.end - from + to } else { token.end },
                ..*token
            };
            tokens.extend(self.tokens[range].iter().map(moved));
        }
        tokens[0].end = tokens.len() as u32;
        tokens.push(end);
        tokens
    }

    /// The value of the first member of the object at `at` whose key is written as `key`.
    pub(crate) fn member(&self, at: usize, key: &str) -> Option<usize> {
        self.keys(at)
            .find(|at| self.written(*at) == key)
            .map(|at| at + 1)
            .filter(|at| *at < self.tokens.len())
    }
}
