//! Finds where a value that cannot be read ends, so that no fragment of it passes for an answer.

use super::special_tokens::{self, Mark, Seen};
use super::{Layout, Mode, Step, starts_line};
use crate::read::notation::json::{WIDE, narrow};

impl Layout {
    /// Counts brackets until they balance, a fence closes, or reasoning turns out to end.
    pub(super) fn skip_broken(&mut self, text: &str, whole: bool) -> Option<Step> {
        let bytes = text.as_bytes();
        let Mode::Broken { found, depth } = &mut self.mode else { return None };
        while *depth > 0 {
            let at = self.at;
            let Some(byte) = bytes.get(at) else { return Some(Step::Drained) };
            match byte {
                b'<' | b'[' => match special_tokens::mark(bytes, at) {
                    Seen::Yes((Mark::ReasoningEnded, length)) => {
                        return Some(self.restart(at + length));
                    }
                    Seen::NotYet if !whole => return Some(Step::Drained),
                    _ => *depth += usize::from(*byte == b'['),
                },
                b'{' => *depth += 1,
                0xef => match text[at..].chars().next().and_then(narrow) {
                    Some(b'{' | b'[') => *depth += 1,
                    Some(b'}' | b']') => (*depth, self.at) = (*depth - 1, at + WIDE - 1),
                    _ => {}
                },
                b'}' | b']' => *depth -= 1,
                b'`' if bytes.len() < at + 3 && !whole => return Some(Step::Drained),
                b'`' if bytes[at..].starts_with(b"```") && starts_line(bytes, at) => break,
                b'"' | b'\'' if b" \t\n:,[{".contains(&bytes[at - 1]) => {
                    match string_on_line(bytes, at) {
                        Seen::Yes(closer) => self.at = closer,
                        Seen::NotYet if !whole => return Some(Step::Drained),
                        _ => {}
                    }
                }
                _ => {}
            }
            self.at += 1;
        }
        found.span.end = self.at;
        self.found.push(found.clone());
        self.mode = Mode::Prose;
        None
    }
}

/// The closer of the string that opens at `at`, if it is on the same line.
fn string_on_line(bytes: &[u8], at: usize) -> Seen<usize> {
    let mut next = at + 1;
    while let Some(byte) = bytes.get(next) {
        match *byte {
            b'\n' => return Seen::No,
            b'\\' => next += 1,
            quote if quote == bytes[at] => return Seen::Yes(next),
            _ => {}
        }
        next += 1;
    }
    Seen::NotYet
}
