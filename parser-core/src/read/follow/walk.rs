//! Follows one value along the tape as the scanner writes it, and reports each part once it is decided.

use std::collections::{BTreeSet, HashSet};

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::event::{Event, Outbox};
use super::route::{Route, Slot, is_surely_text, streams_text};
use crate::read::align::Context;
use crate::read::layout::Layout;
use crate::read::notation::json::{Scanner, Unescaper};
use crate::read::tape::{Lexeme, Tape};
use crate::schema::shape::NodeId;
use crate::{Path, Segment};

#[derive(Debug, Default)]
pub(super) struct Walk {
    /// The next token.
    cursor: usize,
    frames: Vec<Frame>,
    /// Where the value at the cursor belongs, once its key has been read.
    slot: Option<Slot>,
    /// The next member to look at for a tag or a flag that the value at the cursor waits for.
    peek: Option<usize>,
    text: PartialText,
    /// An item of a run of objects did not fit.
    pub has_bad_item: bool,
}

/// A container that has been entered.
#[derive(Debug)]
pub(super) struct Frame {
    /// Its token; none for a run of objects.
    pub token: Option<usize>,
    pub route: Route,
    slot: Slot,
    pub count: usize,
    /// The fields met, by id, and the other keys.
    pub fields: BTreeSet<u32>,
    pub keys: HashSet<String>,
    /// What its `assessed` member says.
    pub flag: Option<bool>,
    shown: Vec<(Option<Segment>, Shown)>,
}

/// A member that has closed.
#[derive(Debug)]
enum Shown {
    /// It was reported as a value: its token and its node.
    Whole(usize, NodeId),
    /// It does not fit. This much of it was shown before that was known, and stands until a reset.
    Part(Box<Value>),
}

/// The string at the cursor, as far as it has been reported.
#[derive(Debug, Default)]
struct PartialText {
    unescaper: Option<Unescaper>,
    sent: usize,
    /// The newest part, in a buffer that each chunk uses again.
    decoded: String,
}

impl Frame {
    pub(super) fn path(&self) -> &Path {
        &self.slot.path
    }

    /// Its members so far, with the one that is still `open`.
    fn snapshot(
        &self,
        context: Context<'_>,
        tape: Tape<'_>,
        open: Option<(Option<Segment>, Value)>,
    ) -> Option<Value> {
        let shown = self.shown.iter().filter_map(|(segment, shown)| {
            let value = match shown {
                Shown::Whole(at, node) => {
                    context.view(&context.fit(tape, *at, *node, self.path())?, tape).result(0)
                }
                Shown::Part(part) => Value::clone(part),
            };
            Some((segment.clone(), value))
        });
        let (mut items, mut members) = (Vec::new(), Map::new());
        for (segment, value) in shown.chain(open) {
            match segment {
                Some(Segment::Key(key)) => drop(members.insert(key, value)),
                // A faulty item of which nothing was shown keeps its place, as null.
                Some(Segment::Index(index)) => {
                    items.resize(index, Value::Null);
                    items.push(value);
                }
                None => return Some(value),
            }
        }
        let value = if self.route.is_list() { Value::Array(items) } else { Value::Object(members) };
        (!self.route.is_wrapper()).then_some(value)
    }
}

impl Walk {
    /// A walk of the value at `token`, which is the answer.
    pub(super) fn answer(token: usize, root: NodeId) -> Self {
        Self { cursor: token, slot: Some(Slot::root(root)), ..Self::default() }
    }

    /// A walk of objects that follow one another as the items of the list `route`.
    pub(super) fn run(route: Route, root: NodeId) -> Self {
        let mut walk = Self::default();
        walk.enter(None, route, Slot::root(root));
        walk
    }

    pub(super) fn is_run(&self) -> bool {
        self.frames.first().is_some_and(|frame| frame.token.is_none())
    }

    pub(super) fn go_on_at(&mut self, token: usize) {
        self.cursor = token;
    }

    fn enter(&mut self, token: Option<usize>, route: Route, slot: Slot) {
        self.frames.push(Frame {
            token,
            route,
            slot,
            count: 0,
            fields: BTreeSet::new(),
            keys: HashSet::new(),
            flag: None,
            shown: Vec::new(),
        });
    }

    /// Reports all that the tokens so far decide. The answer's own end is left to the caller.
    pub(super) fn advance<I: DeserializeOwned>(
        &mut self,
        context: Context<'_>,
        layout: &Layout,
        tape: Tape<'_>,
        out: &mut Outbox<I>,
    ) {
        loop {
            let token = tape.tokens.get(self.cursor);
            if self.slot.is_none() {
                if token.is_some_and(|token| token.kind.is_end()) {
                    let Some(frame) = self.frames.pop_if(|frame| !frame.slot.is_answer) else {
                        return;
                    };
                    self.cursor += 1;
                    let so_far = || frame.snapshot(context, tape, None);
                    self.complete(
                        context,
                        tape,
                        (frame.token.unwrap_or_default(), &frame.slot),
                        so_far,
                        out,
                    );
                    continue;
                }
                let is_string_begun = layout.unfinished_string(tape.text).is_some();
                let Some(frame) =
                    self.frames.last_mut().filter(|_| token.is_some() || is_string_begun)
                else {
                    return;
                };
                let Some(slot) = frame.next_slot(context, tape, self.cursor, &mut self.peek) else {
                    return;
                };
                self.cursor += usize::from(!frame.route.is_list());
                (self.slot, self.peek) = (Some(slot), None);
                continue;
            }
            let Some(token) = token else {
                return self.send_partial_text(context, layout, tape, out);
            };
            let Some(slot) = self.slot.take() else { return };
            let at = self.cursor;
            let route = slot.node.filter(|_| token.kind.is_open() || token.kind.is_container());
            match route
                .and_then(|node| Route::of(context, tape, at, node, slot.is_answer, &mut self.peek))
            {
                Some(route) => {
                    out.note_container(!slot.is_answer);
                    self.enter(Some(at), route, slot);
                    self.cursor += 1;
                }
                None if token.kind.is_open() || slot.is_answer => {
                    self.slot = Some(slot);
                    return;
                }
                None => {
                    let sent = self.text.sent;
                    let text = || {
                        tape.text_of(at).unwrap_or_else(|| before_broken_escape(tape, at).into())
                    };
                    let so_far = || Some((sent > 0).then(text)?.get(..sent)?.into());
                    self.complete(context, tape, (at, &slot), so_far, out);
                    self.cursor = tape.after(at);
                }
            }
            self.peek = None;
        }
    }

    fn complete<I: DeserializeOwned>(
        &mut self,
        context: Context<'_>,
        tape: Tape<'_>,
        (at, slot): (usize, &Slot),
        so_far: impl FnOnce() -> Option<Value>,
        out: &mut Outbox<I>,
    ) {
        let sent = std::mem::take(&mut self.text).sent;
        let (Some(node), Some(parent)) = (slot.node, self.frames.last_mut()) else { return };
        let is_null = tape.tokens[at].kind == Lexeme::Null;
        if slot.absent_if_null && is_null {
            return;
        }
        let is_item = parent.route.is_list() && out.list.as_ref() == Some(parent.path());
        let outcome = if is_item {
            Some(context.align(tape, at, node, &slot.path))
        } else {
            context.fit(tape, at, node, &slot.path)
        };
        let index = parent.count.saturating_sub(1);
        let outcome = match outcome {
            Some(outcome) if outcome.fits() => outcome,
            _ if slot.is_optional && is_null => return,
            faulty => {
                self.has_bad_item = true;
                parent
                    .shown
                    .extend(so_far().map(|part| (slot.segment.clone(), Shown::Part(part.into()))));
                return faulty.into_iter().for_each(|item| {
                    out.send(Event::Item { index, result: Err(item.into_error()) })
                });
            }
        };
        let view = context.view(&outcome, tape);
        let value = view.result(0);
        if let Some(rest) = value
            .as_str()
            .filter(|_| streams_text(context.shape, node))
            .and_then(|text| text.get(sent..))
        {
            out.send_text(&slot.path, rest);
        }
        parent.shown.push((slot.segment.clone(), Shown::Whole(at, node)));
        // The answer inside a wrapper is reported when the wrapper closes.
        if slot.segment.is_some() {
            out.send_value(view, &slot.path, value);
        }
        if is_item {
            out.send(Event::Item { index, result: view.deserialize(0, &slot.path) });
        }
    }

    #[inline]
    fn send_partial_text<I: DeserializeOwned>(
        &mut self,
        context: Context<'_>,
        layout: &Layout,
        tape: Tape<'_>,
        out: &mut Outbox<I>,
    ) {
        let Some(slot) = &self.slot else { return };
        out.send_text(&slot.path, self.text.next(context, layout, tape, slot));
    }

    /// Where and what `text` from `from` on appends, if it only lengthens a string being shown.
    #[inline]
    pub(super) fn more_text<'a>(
        &'a mut self,
        scanner: &mut Scanner,
        text: &'a str,
        from: usize,
    ) -> Option<(&'a Path, &'a str)> {
        let PartialText { unescaper, sent, decoded } = &mut self.text;
        let (slot, unescaper) = (self.slot.as_ref()?, unescaper.as_mut().filter(|_| *sent > 0)?);
        let (content, is_plain) = scanner.extend_string(text, from)?;
        let mut more = &text[from..];
        if !(is_plain && unescaper.skip(from - content, more.len())) {
            decoded.clear();
            decode(unescaper, &text[content..], decoded);
            more = decoded;
        }
        *sent += more.len();
        Some((&slot.path, more))
    }

    /// All that has been reported, as one value.
    pub(super) fn snapshot(
        &self,
        context: Context<'_>,
        layout: &Layout,
        tape: Tape<'_>,
    ) -> Option<Value> {
        let partial = self.slot.as_ref().filter(|_| self.text.sent > 0).map(|slot| {
            let mut text = PartialText::default().next(context, layout, tape, slot).to_owned();
            // A fresh look may already decide an escape that the events are still holding.
            text.truncate(
                (0..=self.text.sent.min(text.len()))
                    .rfind(|end| text.is_char_boundary(*end))
                    .unwrap_or(0),
            );
            (slot.segment.clone(), Value::from(text))
        });
        let outermost = self.frames.iter().rev().fold(partial, |open, frame| {
            Some((frame.slot.segment.clone(), frame.snapshot(context, tape, open)?))
        });
        outermost.map(|(_, value)| value)
    }
}

impl PartialText {
    /// The text of the unfinished string that is newly decided.
    #[inline]
    fn next(&mut self, context: Context<'_>, layout: &Layout, tape: Tape<'_>, slot: &Slot) -> &str {
        let text = &mut self.decoded;
        text.clear();
        let Some((kind, content)) =
            layout.unfinished_string(tape.text).filter(|_| slot.streams_text)
        else {
            return text;
        };
        let raw = &tape.text[content];
        match kind {
            // It may yet be `"null"`, which can mean null.
            _ if raw.len() <= 4 && raw.eq_ignore_ascii_case(&"null"[..raw.len()]) => {}
            Lexeme::Untyped
                if !slot.node.is_some_and(|node| is_surely_text(context.shape, node, raw)) => {}
            Lexeme::Verbatim | Lexeme::Untyped => {
                text.push_str(raw.get(self.sent..).unwrap_or_default())
            }
            Lexeme::Escaped => {
                let quote = tape.text.as_bytes()[layout.scanner.at];
                let unescaper = self
                    .unescaper
                    .get_or_insert_with(|| Unescaper::new(quote, context.options.strict));
                decode(unescaper, raw, text);
            }
            _ => {}
        }
        self.sent += text.len();
        text
    }
}

/// The text of the string at `at`, as far as its escapes have a value.
fn before_broken_escape(tape: Tape<'_>, at: usize) -> String {
    let (quote, mut text) = (tape.text.as_bytes()[tape.span(at).start], String::new());
    _ = Unescaper::new(quote, false).run(tape.written(at), true, &mut text, |_, _| {});
    text
}

fn decode(unescaper: &mut Unescaper, raw: &str, out: &mut String) {
    // A broken escape stops the text here, and is reported by `finish`.
    let _ = unescaper.run(raw, false, out, |_, _| {});
}
