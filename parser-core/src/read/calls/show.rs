//! Writes a call's arguments as plain JSON while their tape grows, as a provider would stream them.

use std::ops::Range;

use super::written::Unfinished;
use crate::read::notation::json::{Scanner, Unescaper, plain_scalar};
use crate::read::notation::xml::field_in;
use crate::read::tape::{Lexeme, Tape};
use crate::schema::shape::{Kind, NodeId, Shape, Types};

/// Untyped text that is longer than this, in bytes, is no number or literal.
const LONGEST_SCALAR: usize = 64;
const DEEPEST: usize = 128;

#[derive(Default)]
pub(super) struct Show {
    /// How many tokens have been written.
    written: usize,
    /// The open containers, outermost first.
    levels: Vec<Level>,
    string: Option<OpenString>,
}

struct Level {
    node: NodeId,
    is_object: bool,
    /// How many keys and values it has had.
    count: usize,
    /// What its next value must fit.
    next: NodeId,
}

struct OpenString {
    unescaper: Unescaper,
    /// How much of it the unescaper has been given.
    seen: usize,
    /// What has been written of it.
    text: String,
}

impl Show {
    /// Adds to `out` what is new of the container at the token `first`.
    pub(super) fn more(
        &mut self,
        tape: Tape<'_>,
        first: usize,
        unfinished: Unfinished,
        shape: &Shape,
        out: &mut String,
    ) {
        while let Some(token) = tape.tokens.get(first + self.written) {
            let opens = token.kind.is_open() || token.kind.is_container();
            if self.levels.is_empty() && (self.written > 0 || !opens) {
                return;
            }
            self.token(tape, first + self.written, shape, out);
            self.written += 1;
        }
        if let Some((kind, span)) = unfinished {
            self.unfinished(kind, tape.text, span, shape, out);
        }
    }

    fn token(&mut self, tape: Tape<'_>, at: usize, shape: &Shape, out: &mut String) {
        let kind = tape.tokens[at].kind;
        let text = || tape.text_of(at).unwrap_or(tape.written(at).into());
        if kind.is_end() {
            return out.extend(self.levels.pop().map(|it| if it.is_object { '}' } else { ']' }));
        }
        if let Some(string) = self.string.take().filter(|_| kind.is_text()) {
            escape(text().strip_prefix(&string.text).unwrap_or_default(), out);
            return out.push('"');
        }
        let is_key = self.levels.last().is_some_and(Level::awaits_key);
        let node = self.separate(out).unwrap_or(shape.root);
        if kind.is_open() || kind.is_container() {
            let is_object = kind.types() == Types::OBJECT;
            self.levels.push(Level { node, is_object, count: 0, next: member(shape, node, None) });
            return out.push(if is_object { '{' } else { '[' });
        }
        match self.levels.last_mut() {
            Some(level) if is_key => {
                level.next = member(shape, level.node, Some(&text()));
                quote(&text(), out);
            }
            _ if kind == Lexeme::Untyped => untyped(&text(), shape, node, out),
            _ => scalar(kind, &text(), out),
        }
    }

    /// Writes the comma or the colon before the next token, and gives what that must fit.
    fn separate(&mut self, out: &mut String) -> Option<NodeId> {
        let level = self.levels.last_mut()?;
        if level.count > 0 {
            out.push(if level.is_object && !level.awaits_key() { ':' } else { ',' });
        }
        level.count += 1;
        Some(level.next)
    }

    fn unfinished(
        &mut self,
        kind: Lexeme,
        text: &str,
        span: Range<usize>,
        shape: &Shape,
        out: &mut String,
    ) {
        let raw = text.get(span).unwrap_or_default();
        if self.string.is_none() {
            let Some(level) = self.levels.last().filter(|level| !level.awaits_key()) else {
                return;
            };
            let is_string = match kind {
                Lexeme::Untyped => is_surely_text(raw, shape.types(level.next)),
                kind => kind != Lexeme::OverEscaped,
            };
            if !is_string {
                return;
            }
            self.separate(out);
            out.push('"');
            let unescaper = Unescaper::new(b'"', false);
            self.string = Some(OpenString { unescaper, seen: 0, text: String::new() });
        }
        let Some(string) = &mut self.string else { return };
        let start = string.text.len();
        if kind != Lexeme::Escaped {
            string.text += raw.get(start..).unwrap_or_default();
        } else if raw.len() >= string.seen {
            string.seen = raw.len();
            // A broken escape stops the showing, and is the call's error later.
            let _ = string.unescaper.run(raw, false, &mut string.text, |_, _| {});
        }
        escape(&string.text[start..], out);
    }
}

impl Level {
    fn awaits_key(&self) -> bool {
        self.is_object && self.count.is_multiple_of(2)
    }
}

/// What the value under `key` in the object `node` must fit, or with no key an item of that list.
pub(super) fn member(shape: &Shape, node: NodeId, key: Option<&str>) -> NodeId {
    let other = || {
        shape.alternatives(node).into_iter().find_map(|leaf| match (shape.kind(leaf), key) {
            (Kind::List(list), None) => Some(list.item),
            (Kind::Object(object), Some(_)) => object.rest.values(),
            _ => None,
        })
    };
    key.and_then(|key| field_in(shape, node, key)).or_else(other).unwrap_or(NodeId::ANY)
}

/// Whether untyped text that starts so is a string, however it goes on.
fn is_surely_text(start: &str, types: Types) -> bool {
    let Some(head) = start.as_bytes().get(..LONGEST_SCALAR) else { return types == Types::TEXT };
    let may_be_json = matches!(head.trim_ascii_start(), [] | [b'{' | b'[', ..]);
    types.meets(Types::TEXT) && !(may_be_json && types.meets(Types::CONTAINER))
}

/// Writes the JSON that `text` spells, if `node` may be such, or else a string.
fn untyped(text: &str, shape: &Shape, node: NodeId, out: &mut String) {
    let (types, trimmed) = (shape.types(node), text.trim());
    if let Some(kind) = plain_scalar(trimmed).filter(|kind| types.meets(kind.types())) {
        return scalar(kind, trimmed, out);
    }
    let mut scanner = Scanner::new(DEEPEST, false);
    let is_container = types.meets(Types::CONTAINER)
        && trimmed.starts_with(['{', '['])
        && scanner.begin(trimmed, 0).and_then(|()| scanner.scan(trimmed, shape)).is_ok()
        && scanner.at == trimmed.len();
    match is_container {
        true => Show::default().more(Tape::new(trimmed, &scanner.tokens), 0, None, shape, out),
        false => quote(text, out),
    }
}

fn scalar(kind: Lexeme, text: &str, out: &mut String) {
    match kind {
        Lexeme::True => *out += "true",
        Lexeme::False => *out += "false",
        Lexeme::Null => *out += "null",
        Lexeme::Integer | Lexeme::Float => *out += text,
        _ => quote(text, out),
    }
}

fn quote(text: &str, out: &mut String) {
    *out += &serde_json::to_string(text).unwrap_or_default();
}

/// Writes `text` as it stands between the quotes of a JSON string.
fn escape(text: &str, out: &mut String) {
    let quoted = serde_json::to_string(text).unwrap_or_default();
    *out += quoted.get(1..quoted.len().saturating_sub(1)).unwrap_or_default();
}
