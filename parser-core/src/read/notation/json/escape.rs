//! Gives the value of a string that holds backslashes.

use std::borrow::Cow;
use std::ops::Range;

use memchr::{memchr, memchr2};

use super::latex::{self, Maths};
use super::{Lexeme, Tape};
use crate::RepairKind;

/// Decodes one string, whole or as it arrives. Places are counted from the start of its content.
#[derive(Debug, Default)]
pub(crate) struct Unescaper {
    /// Read only what JSON defines, so that `\times` is a tab and `imes`.
    plain_json: bool,
    in_backticks: bool,
    at: usize,
    /// How many singly escaped `\begin`s await their `\end`.
    environments: usize,
    /// The signs of maths, and the length of the text that they were looked for in.
    maths: Option<(Maths, usize)>,
}

/// The place of an escape that has no value, if there is one.
type Unescaped = Result<(), Range<usize>>;

enum Escape {
    /// It stands for this character, and is this many bytes long.
    Char(char, usize),
    KeepsBackslash(RepairKind),
    /// The two backslashes that end a row of a matrix, written in this many bytes.
    RowEnd(usize),
    Broken,
    /// Text that has not arrived decides.
    Undecided,
}

impl Unescaper {
    /// For the string whose opening quote is `quote`.
    pub(crate) fn new(quote: u8, plain_json: bool) -> Self {
        Self { plain_json, in_backticks: quote == b'`', ..Self::default() }
    }

    /// Takes `length` more bytes, with no backslash, as given, if all `seen` before them have been.
    #[inline]
    pub(crate) fn skip(&mut self, seen: usize, length: usize) -> bool {
        let is_current = self.at == seen;
        self.at += if is_current { length } else { 0 };
        is_current
    }

    /// Appends what is decided of `raw` and has not been given yet. `whole` says that it is all there.
    #[inline]
    pub(crate) fn run(
        &mut self,
        raw: &str,
        whole: bool,
        out: &mut String,
        mut repaired: impl FnMut(RepairKind, Range<usize>),
    ) -> Unescaped {
        let bytes = raw.as_bytes();
        while let Some(offset) = memchr(b'\\', &bytes[self.at..]) {
            let at = self.at + offset;
            out.push_str(&raw[self.at..at]);
            self.at = at;
            match self.escape(bytes, at, whole) {
                Escape::Char(c, length) => {
                    if matches!(bytes[at + 1], b'\'' | b'`') {
                        repaired(RepairKind::UnknownEscape, at..at + length);
                    }
                    out.push(c);
                    self.at += length;
                }
                Escape::KeepsBackslash(kind) => {
                    let name = latex::letters(&bytes[at + 1..]);
                    match name {
                        b"begin" => self.environments += 1,
                        b"end" => self.environments = self.environments.saturating_sub(1),
                        _ => {}
                    }
                    repaired(kind, at..at + 1 + name.len());
                    out.push('\\');
                    self.at += 1;
                }
                Escape::RowEnd(length) => {
                    repaired(RepairKind::Latex, at..at + length);
                    out.push_str("\\\\");
                    self.at += length;
                }
                Escape::Broken => {
                    return Err(at..at
                        + 2
                        + bytes[at + 2..]
                            .iter()
                            .take(4)
                            .take_while(|b| b.is_ascii_hexdigit())
                            .count());
                }
                Escape::Undecided => return Ok(()),
            }
        }
        out.push_str(&raw[self.at..]);
        self.at = raw.len();
        Ok(())
    }

    /// Decodes `raw` up to its first unescaped `quote` in one pass, and gives the place of that.
    /// `out` stays empty if there is no escape. Gives nothing if an escape is not plain JSON's.
    pub(crate) fn plain_until(quote: u8, raw: &str, out: &mut String) -> Option<usize> {
        let (bytes, mut json, mut from) = (raw.as_bytes(), Self::new(quote, true), 0);
        out.clear();
        // It may be a path on a drive, which the aligner judges.
        if bytes.get(1..3) == Some(b":\\") {
            return None;
        }
        loop {
            let at = from + memchr2(quote, b'\\', &bytes[from..])?;
            if bytes[at] == quote {
                out.push_str(if from > 0 { &raw[from..at] } else { "" });
                return Some(at);
            }
            let Escape::Char(c, length) = json.escape(bytes, at, true) else { return None };
            let could_be_latex = || c < ' ' && latex::is_command(latex::letters(&bytes[at + 1..]));
            if matches!(bytes[at + 1], b'\'' | b'`' | b'b' | b'f')
                || (may_continue_command(*bytes.get(at + 2)?) && could_be_latex())
            {
                return None;
            }
            out.reserve(raw.len() - from);
            out.push_str(&raw[from..at]);
            out.push(c);
            from = at + length;
        }
    }

    #[inline(always)]
    fn escape(&mut self, raw: &[u8], at: usize, whole: bool) -> Escape {
        let control = match raw.get(at + 1) {
            None if !whole => return Escape::Undecided,
            Some(b'\\' | b'e') if self.environments > 0 => {
                return in_environment(&raw[at..], whole);
            }
            Some(same @ (b'"' | b'\\' | b'/' | b'\'')) => {
                return Escape::Char(char::from(*same), 2);
            }
            Some(b'`') if self.in_backticks => return Escape::Char('`', 2),
            Some(b'u') => return unicode(&raw[at..], whole),
            Some(b'n') => '\n',
            Some(b't') => '\t',
            Some(b'r') => '\r',
            Some(b'b') => '\u{8}',
            Some(b'f') => '\u{c}',
            _ => return Escape::KeepsBackslash(RepairKind::UnknownEscape),
        };
        let could_be_command = raw.get(at + 2).map_or(!whole, |next| may_continue_command(*next));
        if self.plain_json || !could_be_command {
            return Escape::Char(control, 2);
        }
        match self.is_latex(raw, at, whole) {
            Some(true) => Escape::KeepsBackslash(RepairKind::Latex),
            Some(false) => Escape::Char(control, 2),
            None => Escape::Undecided,
        }
    }

    fn is_latex(&mut self, raw: &[u8], at: usize, whole: bool) -> Option<bool> {
        let name = latex::letters(&raw[at + 1..]);
        if !whole && at + 1 + name.len() == raw.len() && name.len() <= latex::LONGEST {
            return None;
        }
        if !latex::is_command(name) {
            return Some(false);
        }
        if !whole && raw.len() < at + 1 + name.len() + latex::LOOK_AHEAD {
            return None;
        }
        if self.maths.is_none() && latex::is_never_text(name, &raw[..at]) {
            self.maths = Some((Maths::certain(), 0));
        }
        if self.maths.as_ref().is_some_and(|(maths, _)| maths.confirms(raw, name, at)) {
            return Some(true);
        }
        // Looking again only after the text has grown by an eighth keeps a stream linear.
        if self
            .maths
            .as_ref()
            .is_none_or(|(_, seen)| raw.len() > seen + if whole { 0 } else { seen / 8 })
        {
            let unsettled = raw
                .iter()
                .rev()
                .take_while(|byte| !whole && (byte.is_ascii_alphabetic() || b"$\\".contains(byte)));
            let settled = raw.len() - unsettled.count();
            self.maths = Some((Maths::of(&raw[..settled]), raw.len() - usize::from(!whole)));
        }
        let confirmed = self.maths.as_ref().is_some_and(|(maths, _)| maths.confirms(raw, name, at));
        (confirmed || whole).then_some(confirmed)
    }
}

/// The `\\` or `\e` that `raw` starts with, between a singly escaped `\begin` and its `\end`.
fn in_environment(raw: &[u8], whole: bool) -> Escape {
    match raw {
        _ if !whole && raw.len() < "\\end{".len() => Escape::Undecided,
        [_, b'e', ..] => Escape::KeepsBackslash(RepairKind::UnknownEscape),
        [_, _, b'\\', b'\\', ..] => Escape::RowEnd(4),
        // A command that was escaped as JSON asks.
        [_, _, rest @ ..] if latex::letters(rest).len() > 1 => Escape::Char('\\', 2),
        _ => Escape::RowEnd(2),
    }
}

/// Whether some LaTeX command has `byte` as its second letter.
#[inline]
fn may_continue_command(byte: u8) -> bool {
    byte.is_ascii_lowercase() || byte == b'V'
}

/// The `\u` escape that `raw` starts with.
fn unicode(raw: &[u8], whole: bool) -> Escape {
    let unit = |at: usize| {
        let digits = raw.get(at..at + 6)?.strip_prefix(b"\\u")?;
        digits.iter().try_fold(0, |unit: u16, digit| {
            Some(unit << 4 | char::from(*digit).to_digit(16)? as u16)
        })
    };
    let decoded =
        unit(0).and_then(|first| char::decode_utf16([first, unit(6).unwrap_or(0)]).next()?.ok());
    match decoded {
        Some(c) => Escape::Char(c, 6 * c.len_utf16()),
        None if !whole && raw.len() <= latex::LONGEST + 1 => Escape::Undecided,
        None if latex::is_command(latex::letters(&raw[1..])) => {
            Escape::KeepsBackslash(RepairKind::Latex)
        }
        None => Escape::Broken,
    }
}

impl<'a> Tape<'a> {
    /// The text of the scalar at `at`, unless it holds a broken escape.
    #[inline]
    pub(crate) fn text_of(self, at: usize) -> Option<Cow<'a, str>> {
        match self.tokens[at].kind {
            Lexeme::Escaped | Lexeme::OverEscaped => {
                self.unescape(at, false, |_, _| {}).ok().map(Cow::Owned)
            }
            _ => Some(self.written(at).into()),
        }
    }

    /// The value of the escaped or over-escaped string at `at`. Places are counted in the text.
    pub(crate) fn unescape(
        self,
        at: usize,
        plain_json: bool,
        mut repaired: impl FnMut(RepairKind, Range<usize>),
    ) -> Result<String, Range<usize>> {
        let (token, raw) = (self.tokens[at], self.written(at));
        let mut value = String::with_capacity(raw.len());
        let mut unescaper = Unescaper::new(self.text.as_bytes()[token.start as usize], plain_json);
        if token.kind == Lexeme::OverEscaped {
            let parts: Vec<String> =
                raw.split("\\\\").map(|part| part.replace("\\\"", "\"")).collect();
            return unescaper
                .run(&parts.join("\\"), true, &mut value, |_, _| {})
                .map(|()| value)
                .map_err(|_| self.span(at));
        }
        let base = token.content().start;
        let placed = |span: Range<usize>| base + span.start..base + span.end;
        unescaper
            .run(raw, true, &mut value, |kind, span| repaired(kind, placed(span)))
            .map_err(placed)?;
        Ok(value)
    }
}
