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
use crate::read::choose::{Answer, Search, joins_run};
use crate::read::layout::{Layout, Step};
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
    Whole(Answer<'static>),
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

    /// Lets the layout read on. Gives the step at which it passed a limit, if it did.
    #[inline]
    pub(crate) fn follow(
        &mut self,
        search: Search<'_>,
        layout: &mut Layout,
        whole: bool,
    ) -> Option<Step> {
        loop {
            let step = layout.step(search.text, whole, search.context.shape);
            match step {
                Step::Drained => {
                    if let Some(first) = layout.open_value() {
                        self.advance(search, layout, first);
                    }
                    return None;
                }
                Step::Closed => self.close(search, layout),
                Step::Abandoned if !self.is_live => {}
                Step::Abandoned if self.out.is_stale() => (self.walk, self.is_live) = (None, false),
                Step::Abandoned | Step::Restarted => self.reset(),
                Step::TooDeep | Step::TooTangled => return Some(step),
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
    fn may_be_quoted(&mut self, search: Search<'_>) -> bool {
        *self.may_be_quoted.get_or_insert_with(|| search.may_be_quoted())
    }

    fn reset(&mut self) {
        self.out.reset();
        (self.walk, self.shown, self.is_live, self.is_answered) = (None, None, false, false);
    }

    #[inline]
    fn advance(&mut self, search: Search<'_>, layout: &Layout, first: usize) {
        let tape = layout.tape(search.text);
        if self.started != Some(tape.tokens[first].start as usize) {
            self.take_up(search, layout, first);
        }
        if let Some(walk) = self.walk.as_mut().filter(|_| self.is_live) {
            walk.advance(search.context, layout, tape, &mut self.out);
        }
    }

    /// Decides whether to walk the value that starts at token `first`.
    fn take_up(&mut self, search: Search<'_>, layout: &Layout, first: usize) {
        let (shape, token) = (search.context.shape, layout.tape(search.text).tokens[first]);
        let start = token.start as usize;
        let is_item = search.wanted.takes_runs() && token.kind.types() == Types::OBJECT;
        self.started = Some(start);
        if let Some(run) = &mut self.walk {
            if is_item && joins_run(&search.text[self.closed..start]) {
                run.go_on_at(first);
                return self.is_live = true;
            }
            self.is_answered = !run.has_bad_item;
            self.leave(search, layout);
        }
        // In a reply that is one quoted string, brackets are text; and a call's arguments come wrapped.
        self.is_live = !self.is_answered && !layout.in_call() && !self.may_be_quoted(search);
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
    fn leave(&mut self, search: Search<'_>, layout: &Layout) {
        self.shown = self.snapshot(search, layout).map(Shown::Part);
        (self.walk, self.is_live) = (None, false);
        if !self.is_answered {
            self.out.mark_stale();
        }
    }

    fn close(&mut self, search: Search<'_>, layout: &Layout) {
        let Some(piece) = layout.pieces.last() else { return };
        // The events must not depend on how much text has arrived behind the value.
        let search = Search { text: &search.text[..piece.span.end], ..search };
        self.advance(search, layout, piece.tokens.start);
        self.closed = piece.span.end;
        let was_live = std::mem::take(&mut self.is_live);
        let is_object = layout.scanner.tokens[piece.tokens.start].kind == Lexeme::Object;
        let answer = if self.is_answered || self.may_be_quoted(search) {
            None
        } else {
            search.fit_piece(layout, piece)
        };
        match answer {
            Some(answer) => {
                if self.walk.as_ref().is_some_and(Walk::is_run) {
                    self.out.reset();
                }
                self.show(search, answer);
            }
            None if was_live && is_object && self.walk.as_ref().is_some_and(Walk::is_run) => {}
            None if was_live => self.leave(search, layout),
            None if self.reviews < MOST_REVIEWS && !self.may_be_quoted(search) => {
                self.reviews += 1;
                self.review(search, layout);
            }
            None => {}
        }
    }

    /// Shows the answer of the text so far, if it has one and that is not what was shown.
    pub(crate) fn review(&mut self, search: Search<'_>, layout: &Layout) {
        let Ok(answer) = search.answer(layout, None) else { return };
        let is_shown = self
            .snapshot(search, layout)
            .is_some_and(|shown| same_json(&shown, &search.view(&answer).result(0)));
        if !is_shown {
            self.reset();
        }
        if !self.is_answered || self.walk.is_some() {
            self.show(search, answer);
        }
    }

    fn show(&mut self, search: Search<'_>, answer: Answer<'_>) {
        let view = search.view(&answer);
        self.out.send_value(view, &Path::root(), view.result(0));
        self.shown = Some(Shown::Whole(answer.into_owned()));
        (self.walk, self.is_answered) = (None, true);
    }

    pub(crate) fn snapshot(&self, search: Search<'_>, layout: &Layout) -> Option<Value> {
        match self.walk.as_ref().filter(|_| !self.out.is_stale()) {
            Some(walk) => walk.snapshot(search.context, layout, layout.tape(search.text)),
            None => self.shown.as_ref().map(|shown| match shown {
                Shown::Part(value) => value.clone(),
                Shown::Whole(answer) => search.view(answer).result(0),
            }),
        }
    }
}
