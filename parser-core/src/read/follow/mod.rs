//! Keeps the events in step with the layout, as values begin, close and turn out to be drafts.

mod event;
mod route;
mod walk;

use serde::de::DeserializeOwned;
use serde_json::Value;

pub use event::Event;
pub(crate) use route::has_list_at;

use crate::Path;
use crate::base::json::same_json;
use crate::read::align::cells::Cells;
use crate::read::choose::{Chooser, Chosen};
use crate::read::layout::{Joint, Layout, Scope, Step};
use crate::read::tape::Lexeme;
use crate::schema::shape::{Kind, Types};
use event::Outbox;
use route::Route;
use walk::Walk;

/// How often a later value makes the stream weigh the whole reply again. It keeps the time linear.
const MOST_REVIEWS: usize = 16;

pub(crate) struct Follower<I> {
    pub out: Outbox<I>,
    walk: Option<Walk>,
    /// The byte at which the value last taken up starts, and the one after the last that closed.
    started: Option<usize>,
    closed: usize,
    /// The walk is of the value being read.
    is_live: bool,
    /// What has been shown of a value that is no longer walked, and whether it is a whole answer.
    shown: Option<Shown>,
    is_answered: bool,
    reviews: usize,
    may_be_quoted: Option<bool>,
}

enum Shown {
    Part(Value),
    /// Far smaller than its `Value`, which is built again only for a snapshot.
    Whole(Cells),
}

impl<I: DeserializeOwned> Follower<I> {
    pub(crate) fn new(list: Option<Path>) -> Self {
        let out = Outbox::new(list);
        Self {
            out,
            walk: None,
            started: None,
            closed: 0,
            is_live: false,
            shown: None,
            is_answered: false,
            reviews: 0,
            may_be_quoted: None,
        }
    }

    /// Lets the layout read on.
    #[inline]
    pub(crate) fn follow(&mut self, chooser: Chooser<'_>, layout: &mut Layout, whole: bool) {
        loop {
            let step = layout.step(chooser.scope, whole);
            match step {
                Step::Drained => {
                    if let Some(first) = layout.open_value().filter(|_| !layout.has_overrun()) {
                        self.advance(chooser, layout, first);
                    }
                    return;
                }
                Step::Closed => self.close(chooser, layout),
                Step::Abandoned if !self.is_live => {}
                Step::Abandoned if self.out.is_stale() => (self.walk, self.is_live) = (None, false),
                Step::Abandoned | Step::Restarted => self.reset(),
                Step::TooDeep | Step::TooTangled => return,
            }
        }
    }

    /// A short cut for the commonest chunk, which starts at `from` and is all inside one string.
    /// Gives nothing for any other chunk.
    #[inline]
    pub(crate) fn more_text(&mut self, layout: &mut Layout, text: &str, from: usize) -> Option<()> {
        let walk = self.walk.as_mut().filter(|_| self.is_live && layout.open_value().is_some())?;
        let (path, more) = walk.more_text(&mut layout.scanner, text, from)?;
        self.out.hold_only_text(path, more);
        Some(())
    }

    /// Asked once, when a value has begun, so that a long run of leading space is not read for each.
    fn may_be_quoted(&mut self, chooser: Chooser<'_>) -> bool {
        *self.may_be_quoted.get_or_insert_with(|| chooser.scope.may_be_quoted())
    }

    fn reset(&mut self) {
        self.out.reset();
        (self.walk, self.shown, self.is_live, self.is_answered) = (None, None, false, false);
    }

    #[inline]
    fn advance(&mut self, chooser: Chooser<'_>, layout: &Layout, first: usize) {
        let tape = layout.tape(chooser.scope.text);
        if self.started != Some(tape.tokens[first].start as usize) {
            self.take_up(chooser, layout, first);
        }
        if let Some(walk) = self.walk.as_mut().filter(|_| self.is_live) {
            walk.advance(chooser.context, layout, tape, &mut self.out);
        }
    }

    /// Decides whether to walk the value that starts at token `first`.
    fn take_up(&mut self, chooser: Chooser<'_>, layout: &Layout, first: usize) {
        let (shape, token) = (chooser.context.shape, layout.tape(chooser.scope.text).tokens[first]);
        let start = token.start as usize;
        let is_item = chooser.scope.target.takes_runs() && token.kind.types() == Types::OBJECT;
        let is_followable = layout.is_followable(chooser.scope, first);
        self.started = Some(start);
        if let Some(run) = &mut self.walk {
            let reach = if layout.is_in_call() { Joint::Markup } else { Joint::Separators };
            if is_item
                && run.is_run()
                && is_followable
                && Joint::of(&chooser.scope.text[self.closed..start]) <= reach
            {
                run.go_on_at(first);
                return self.is_live = true;
            }
            self.is_answered = !run.has_bad_item;
            self.leave(chooser, layout);
        }
        // In a reply that is one quoted string, brackets are text.
        self.is_live = !self.is_answered && is_followable && !self.may_be_quoted(chooser);
        if self.is_live {
            let list = || {
                shape
                    .alternatives(shape.root)
                    .into_iter()
                    .find(|id| matches!(shape.kind(*id), Kind::List(_)))
            };
            let mut walk = list().filter(|_| is_item).map_or_else(
                || Walk::answer(first, shape.root),
                |list| Walk::run(Route::List(list), shape.root),
            );
            walk.go_on_at(first);
            self.walk = Some(walk);
        }
    }

    /// Ends the walk, and keeps what it has shown until something else is.
    fn leave(&mut self, chooser: Chooser<'_>, layout: &Layout) {
        self.shown = self.snapshot(chooser, layout).map(Shown::Part);
        (self.walk, self.is_live) = (None, false);
        if !self.is_answered {
            self.out.mark_stale();
        }
    }

    fn close(&mut self, chooser: Chooser<'_>, layout: &Layout) {
        let Some(piece) = layout.found.last() else { return };
        // The events must not depend on how much text has arrived behind the value.
        let scope = Scope { text: &chooser.scope.text[..piece.span.end], ..chooser.scope };
        let chooser = Chooser { scope, ..chooser };
        self.advance(chooser, layout, piece.tokens.start);
        self.closed = piece.span.end;
        let was_live = std::mem::take(&mut self.is_live);
        let is_object = layout.scanner.tokens[piece.tokens.start].kind == Lexeme::Object;
        let is_open_to_answer = !self.is_answered && !self.may_be_quoted(chooser);
        let answer = is_open_to_answer.then(|| chooser.last_by_itself(layout)).flatten();
        match answer {
            Some(answer) => {
                let is_taken_as_walked =
                    answer.taken_by.is_empty() && !self.walk.as_ref().is_some_and(Walk::is_run);
                if !is_taken_as_walked && !self.leads_to(chooser, layout, &answer) {
                    self.out.reset();
                }
                self.show(chooser, answer);
            }
            None if was_live && is_object && self.walk.as_ref().is_some_and(Walk::is_run) => {}
            None if was_live => self.leave(chooser, layout),
            None if self.reviews < MOST_REVIEWS && !self.may_be_quoted(chooser) => {
                self.reviews += 1;
                self.review(chooser, layout);
            }
            None => {}
        }
    }

    /// Shows the answer of the text so far, if it has one and that is not what was shown.
    pub(crate) fn review(&mut self, chooser: Chooser<'_>, layout: &Layout) {
        let Ok(answer) = chooser.choose(layout) else { return };
        let is_shown = self
            .snapshot(chooser, layout)
            .is_some_and(|shown| same_json(&shown, &chooser.view(&answer).result(0)));
        if !is_shown {
            self.reset();
        }
        if !self.is_answered || self.walk.is_some() {
            self.show(chooser, answer);
        }
    }

    /// Whether all that has been shown is part of `answer`.
    fn leads_to(&self, chooser: Chooser<'_>, layout: &Layout, answer: &Chosen<'_>) -> bool {
        let shown = self.snapshot(chooser, layout);
        shown.is_none_or(|shown| is_part_of(&shown, &chooser.view(answer).result(0)))
    }

    fn show(&mut self, chooser: Chooser<'_>, answer: Chosen<'_>) {
        let view = chooser.view(&answer);
        self.out.send_value(view, &Path::root(), view.result(0));
        self.shown = Some(Shown::Whole(answer.alignment.aligned));
        (self.walk, self.is_answered) = (None, true);
    }

    pub(crate) fn snapshot(&self, chooser: Chooser<'_>, layout: &Layout) -> Option<Value> {
        match self.walk.as_ref().filter(|_| !self.out.is_stale()) {
            Some(walk) => walk.snapshot(chooser.context, layout, layout.tape(chooser.scope.text)),
            None => self.shown.as_ref().map(|shown| match shown {
                Shown::Part(value) => value.clone(),
                Shown::Whole(cells) => chooser.view_of(cells).result(0),
            }),
        }
    }
}

fn is_part_of(part: &Value, whole: &Value) -> bool {
    match (part, whole) {
        (Value::Object(part), Value::Object(whole)) => part
            .iter()
            .all(|(key, part)| whole.get(key).is_some_and(|whole| is_part_of(part, whole))),
        (Value::Array(part), Value::Array(whole)) => {
            part.len() <= whole.len()
                && part.iter().zip(whole).all(|(part, whole)| is_part_of(part, whole))
        }
        _ => same_json(part, whole),
    }
}
