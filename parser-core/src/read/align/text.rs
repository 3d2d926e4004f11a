//! Strings, and the scalars that are read from them.

use std::borrow::Cow;

use super::{Aligner, Trail};
use crate::base::digits::Digits;
use crate::base::text::trim;
use crate::read::align::cells::CellKind;
use crate::read::tape::Lexeme;
use crate::schema::shape::{Kind, NodeId, Text, is_type_name};
use crate::{ErrorKind, Issue, IssueCode, Repair, RepairKind};

impl<'a> Aligner<'a> {
    /// The text of the scalar at `at`. `None` once a broken escape in it has been reported.
    #[inline]
    pub(super) fn decoded(&mut self, at: usize, trail: &Trail<'_>) -> Option<Cow<'a, str>> {
        match self.lexeme(at) {
            Lexeme::Escaped | Lexeme::OverEscaped => self.unescaped(at, trail).map(Cow::Owned),
            _ => Some(self.tape.written(at).into()),
        }
    }

    fn unescaped(&mut self, at: usize, trail: &Trail<'_>) -> Option<String> {
        let records = self.context.record_repairs && !self.out.log.quiet && self.host.is_none();
        let (repairs, mut has_unknown, mut has_latex) = (&mut self.out.repairs, false, false);
        let result = self.tape.unescape(at, self.context.options.strict, |kind, span| {
            has_unknown |= kind == RepairKind::UnknownEscape;
            has_latex |= kind == RepairKind::Latex;
            if records {
                repairs.push(Repair::new(kind, trail.path(), span));
            }
        });
        match result {
            Ok(text)
                if (has_unknown && lost_backslash(self.tape.written(at), &text, has_latex))
                    || (!self.context.options.strict
                        && (is_drive_path(self.tape.written(at), &text)
                            || is_relative_path(self.tape.written(at), &text))) =>
            {
                self.escalate(ErrorKind::Ambiguous);
                self.fault(IssueCode::Syntax, at, trail, || {
                    "each backslash of the text written as \\\\".to_owned()
                });
            }
            Ok(text) => return Some(text),
            Err(escape) => {
                self.escalate(ErrorKind::Malformed);
                self.report(|aligner| {
                    let span =
                        if aligner.host.is_some() { aligner.span(at) } else { escape.clone() };
                    let expected = "\\u and four hex digits that name a character";
                    Issue::mismatch(
                        IssueCode::Syntax,
                        trail.path(),
                        span,
                        expected,
                        &aligner.tape.text[escape],
                    )
                });
            }
        }
        None
    }

    #[inline]
    pub(super) fn text(&mut self, at: usize, id: NodeId, shape: &Text, trail: &Trail<'_>) {
        let lexeme = self.lexeme(at);
        if !lexeme.is_quoted() && !self.is_unquoted_text(at, id, trail) {
            return;
        }
        let Some(text) = self.decoded(at, trail) else { return self.push(CellKind::Null, 0, at) };
        let length = shape.length;
        if !length.sure_bytes().contains(&text.len()) && !length.allows(text.chars().count()) {
            let expected = || {
                format!(
                    "{} (it has {})",
                    length.describe("character").unwrap_or_default(),
                    text.chars().count()
                )
            };
            return self.reject(IssueCode::Length, at, trail, expected);
        }
        if shape.quote { self.quote(text, at, trail) } else { self.push_text(text, at) }
    }

    /// Whether the token, which has no quotes, can be taken as text. If not, it is rejected.
    fn is_unquoted_text(&mut self, at: usize, id: NodeId, trail: &Trail<'_>) -> bool {
        match self.lexeme(at) {
            Lexeme::Bare if is_type_name(self.tape.written(at)) => {
                self.reject(IssueCode::Placeholder, at, trail, || {
                    "a value, not the name of its type".to_owned()
                });
                return false;
            }
            // In a union, `.5` or `007` is no more plainly text than it is a number.
            Lexeme::Bare => {
                self.out.log.conversions +=
                    usize::from(Digits::parse(self.tape.written(at)).is_some())
            }
            Lexeme::Untyped => {}
            Lexeme::Integer | Lexeme::Float
                if self.convert(RepairKind::NumberAsText, at, trail) => {}
            _ => {
                self.mismatch(at, id, trail);
                return false;
            }
        }
        true
    }

    /// `has_quoted` keeps whether the list has quoted items, once that is known.
    #[cold]
    pub(super) fn bare_item(
        &mut self,
        list: usize,
        item: usize,
        node: NodeId,
        has_quoted: &mut Option<bool>,
        trail: &Trail<'_>,
    ) {
        if !self.is_remark(list, item, node, has_quoted) {
            return self.value(item, node, trail);
        }
        self.reject(IssueCode::Placeholder, item, trail, || {
            "each item in double quotes, and none left out".to_owned()
        });
    }

    /// Whether the bare `item` would pass for text, though it may as well say, in any language, that there is more.
    fn is_remark(
        &self,
        list: usize,
        item: usize,
        node: NodeId,
        has_quoted: &mut Option<bool>,
    ) -> bool {
        let (tape, shape) = (self.tape, self.context.shape);
        let (written, span) = (tape.written(item), tape.span(item));
        let is_delimited = |other: usize| {
            tape.tokens[other].kind.is_quoted() || tape.tokens[other].kind.is_container()
        };
        // Chinese lists end in `等` with no separator, and a sentence has the same commas.
        let is_enumerated = trim(&tape.text[..span.start]).ends_with(['，', '、']);
        let is_abbreviation = item > list + 1
            && tape.tokens[item + 1].kind.is_end()
            && written.starts_with(char::is_lowercase)
            && written.ends_with('.');
        let is_text = |id: &NodeId| matches!(shape.kind(*id), Kind::Text(_) | Kind::Any);
        let is_label = |id: &NodeId| self.is_label(written, *id);
        (is_enumerated
            || is_abbreviation
            || is_several_numbers(written)
            || *has_quoted.get_or_insert_with(|| tape.items(list).any(is_delimited)))
            && Digits::parse(written).is_none()
            && shape.alternatives(node).iter().any(is_text)
            && !shape.alternatives(node).iter().any(is_label)
    }

    #[cold]
    fn quote(&mut self, text: Cow<'_, str>, at: usize, trail: &Trail<'_>) {
        let source = self.context.source;
        let Some(range) = source.and_then(|source| source.find(&text).next()) else {
            return self.reject(IssueCode::Quote, at, trail, || {
                let closest = source.and_then(|source| source.closest(&text));
                let hint = closest.map(|it| format!(" (the closest is: {it})")).unwrap_or_default();
                format!("a passage copied word for word from the source{hint}")
            });
        };
        let start = self.open(at);
        self.push_owned("text".to_owned(), at);
        self.push_text(text, at);
        for (key, place) in [("start", range.start), ("end", range.end)] {
            self.push_owned(key.to_owned(), at);
            self.push(CellKind::Unsigned, place as u64, at);
        }
        self.out.aligned.close(start, CellKind::Context, 3);
    }

    #[inline]
    pub(super) fn boolean(&mut self, at: usize, trail: &Trail<'_>) {
        let stated = match self.lexeme(at) {
            Lexeme::True => Some(true),
            Lexeme::False => Some(false),
            _ => self
                .spelt_boolean(at)
                .filter(|_| self.convert(RepairKind::ScalarSpelling, at, trail)),
        };
        match stated {
            Some(stated) => self.push(CellKind::Bool, stated.into(), at),
            None => self.reject(IssueCode::Type, at, trail, || "true or false".to_owned()),
        }
    }

    pub(super) fn spelt_boolean(&self, at: usize) -> Option<bool> {
        let word = self.word(at)?;
        let spellings = [("true", true), ("yes", true), ("false", false), ("no", false)];
        spellings
            .into_iter()
            .find(|(spelling, _)| word.eq_ignore_ascii_case(spelling))
            .map(|(_, stated)| stated)
    }

    #[inline]
    pub(super) fn spells_null(&self, at: usize) -> bool {
        self.lexeme(at) == Lexeme::Verbatim && self.tape.written(at).eq_ignore_ascii_case("null")
    }

    /// `"null"` is null only where it cannot be the text or the label that it spells.
    #[cold]
    pub(super) fn quoted_null(&mut self, at: usize, inner: NodeId, trail: &Trail<'_>) {
        let unconverted = self.trial(
            |aligner| aligner.value(at, inner, trail),
            |aligner, _| aligner.out.log.conversions == 0,
        );
        if unconverted != Some(true) && self.convert(RepairKind::ScalarSpelling, at, trail) {
            self.push(CellKind::Null, 0, at);
        } else {
            self.value(at, inner, trail);
        }
    }

    /// The scalar at `at` as written and trimmed, if it holds no escape.
    pub(super) fn word(&self, at: usize) -> Option<&'a str> {
        (!self.lexeme(at).is_container()).then(|| trim(self.tape.written(at)))
    }
}

fn is_several_numbers(bare: &str) -> bool {
    let is_number = |word: &str| {
        let digits = word.trim_start_matches(['-', '+']);
        digits.starts_with(|c: char| c.is_ascii_digit())
            && digits.chars().all(|c| c.is_ascii_digit() || c == '.')
    };
    bare.contains(' ') && bare.split_ascii_whitespace().all(is_number)
}

/// Whether the string is a path such as `C:\temp\new.txt`, in which an escape ate a backslash.
fn is_drive_path(written: &str, decoded: &str) -> bool {
    let [drive, b':', b'\\', ..] = written.as_bytes() else { return false };
    let is_name = |name: &str| {
        let is_allowed = |c: char| !c.is_control() && !"/:*?\"<>|".contains(c);
        // After a real line break, a capital is as likely as not, and so is a space.
        let starts_line = name.starts_with(['n', 'r', 't'])
            && name[1..].starts_with(|c: char| c.is_uppercase() || c == ' ');
        name.len() > 1 && name.chars().all(is_allowed) && !starts_line
    };
    let has_extension = written.rsplit_once('.').is_some_and(|(_, extension)| {
        (1..=5).contains(&extension.len()) && extension.chars().all(|c| c.is_ascii_alphanumeric())
    });
    // `A:`, `B:` and `Q:` start the lines of a dialogue more often than they name a drive.
    let is_usual = drive.is_ascii_uppercase() && !b"ABQ".contains(drive) && !written.contains(' ');
    drive.is_ascii_alphabetic()
        && decoded.contains(char::is_control)
        && written[3..].split('\\').all(is_name)
        && (has_extension || is_usual)
}

/// Whether the string has a path such as `.\reports\backup`, whose every backslash is an escape too.
fn is_relative_path(written: &str, decoded: &str) -> bool {
    let is_name = |name: &str| {
        name.len() > 2 && name.chars().all(|c| c.is_alphanumeric() || matches!(c, '.' | '_' | '-'))
    };
    let is_path = |word: &str| {
        let mut names = word.split('\\').skip(1);
        // Nobody means a backspace or a form feed there, as they may a tab or a line break.
        names.clone().any(|name| name.starts_with(['b', 'f']))
            && names.clone().count() > 1
            && names.all(is_name)
    };
    has_backspace_or_form_feed(decoded) && words_with_backslash(written).any(is_path)
}

/// Whether text that has single backslashes lost some of them to escapes, as `C:\Users\new`,
/// `src\main\test` and `\b\d+` do.
fn lost_backslash(written: &str, decoded: &str, has_latex: bool) -> bool {
    let is_escape = |name: &str| name.starts_with(['b', 'f', 'n', 'r', 't']);
    let is_mixed =
        |names: &str| names.split('\\').any(is_escape) && !names.split('\\').all(is_escape);
    let is_name = |name: &str| {
        name.len() > 1 && name.chars().all(|c| c.is_alphanumeric() || matches!(c, '.' | '_' | '-'))
    };
    let ends_in_drive = |before: &str| {
        let mut before = before.chars().rev();
        before.next().is_some_and(|c| c.is_ascii_uppercase())
            && !before.next().is_some_and(char::is_alphanumeric)
    };
    let is_damaged_path = |word: &str| {
        let colon = word.as_bytes().windows(2).position(|pair| pair == b":\\");
        let absolute = colon.filter(|at| ends_in_drive(&word[..*at])).map(|at| &word[at + 2..]);
        let is_relative = || !has_latex && word.split('\\').all(is_name);
        let relative = || is_relative().then(|| word.split_once('\\').map(|(_, names)| names))?;
        absolute.or_else(relative).is_some_and(|names| is_mixed(names) && !word.contains("\\\\"))
    };
    // Nobody who leaves one backslash single means a backspace or a form feed by the next.
    has_backspace_or_form_feed(decoded)
        || ((!has_latex || written.contains(":\\"))
            && decoded.bytes().fold(false, |found, byte| found | (byte < b' '))
            && words_with_backslash(written).any(is_damaged_path))
}

fn has_backspace_or_form_feed(text: &str) -> bool {
    memchr::memchr2(0x8, 0xc, text.as_bytes()).is_some()
}

/// Each run of `text` between spaces that has a backslash.
fn words_with_backslash(text: &str) -> impl Iterator<Item = &str> {
    let (bytes, mut end) = (text.as_bytes(), 0);
    std::iter::from_fn(move || {
        let at = end + memchr::memchr(b'\\', &bytes[end..])?;
        let start = bytes[..at].iter().rposition(|byte| *byte == b' ').map_or(0, |space| space + 1);
        end = at + bytes[at..].iter().position(|byte| *byte == b' ').unwrap_or(bytes.len() - at);
        Some(&text[start..end])
    })
}
