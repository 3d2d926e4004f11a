//! Which stretches of a document are still to be asked about, and what the others gave.

use std::collections::VecDeque;
use std::fmt;
use std::sync::Arc;

use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value;

use super::conflict::Unread;
use super::context::Outline;
use super::doubts::Doubted;
use super::extraction::Extraction;
use super::part::Part;
use super::reading::Reading;
use super::relax;
use super::split::{self, Stretch};
use super::stated::Stated;
use super::unfinished::{Next, Unfinished};
use crate::base::text::trim;
use crate::{AskError, AskErrorKind, Doubt, Error, ErrorKind, Parser, Reply, Report, Source};

/// How often a part is halved because its reply is cut off, so it becomes eight at most.
const MOST_HALVINGS: u8 = 3;

/// Splits a long document into overlapping parts, and combines what a model says of each. It does
/// no I/O, so any client will do, and parts may be answered in any order.
///
/// An answer can add further parts, so call [`next_part`](Self::next_part) until all are given back
/// and it has none. Each method that takes a part back returns `false` if that leaves the part
/// [unread](Extraction::unread). A clone of such a part may be given back with a better answer.
/// For feedback on a faulty reply, run the [`Conversation`](crate::Conversation) to its end and pass
/// its answer's report to [`report`](Self::report).
///
/// ```
/// # use replyform_core::documents::Parts;
/// # use replyform_core::{Conversation, Message, Parser};
/// # fn model(messages: &[Message]) -> &'static str {
/// #     let has_pets = messages.last().unwrap().content().contains("Pets");
/// #     if has_pets { r#"[{"item": "pets", "starts": "Pets are allowed."}]"# } else { "[]" }
/// # }
/// let lease = "Rent is due monthly. ".repeat(30) + "Pets are allowed.";
/// let mut parts = Parts::new(&Parser::<Vec<String>>::new(), lease.as_str(), 200, 40)?;
/// while let Some(part) = parts.next_part() {
///     let conversation = Conversation::new(parts.parser(), part.question(part.text()))?;
///     parts.reply(part, model(conversation.messages()));
/// }
/// assert_eq!(parts.finish().into_value()?, ["pets"]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Lists
///
/// Each item of an outermost list is asked for as `{"item", "starts"}`. `starts` is checked as a
/// quote, and the item is kept only from the part that owns that place.
///
/// - Words that stand several times are placed by order and count. If the owner is still in doubt,
///   the part is asked once more, and is then unread.
/// - A list that is out of order counts once the model has given it twice. An equal item that two
///   parts start on opposite sides of their border counts once.
/// - An item that is listed more often than its words stand there is a fault. So is one that shares
///   its neighbour's `starts`, while its values stand across a border.
/// - A part's last item is asked about again from its start if it holds a list, lacks a field or has
///   text that runs to the part's end. A list or a passage that is longer than a part is an error.
///   Any other item is read from the overlap alone.
/// - An item without `starts` is read if its first quote places it, if its list is a set, or if the
///   document is one part.
/// - An item in a worked example gets the line that has most of its values. If none has any, write
///   `{"item", "starts"}` in the example yourself.
///
/// # Single values
///
/// Each field of a struct or a map may come from another part. A part gives null for what it does
/// not state. The others must agree, unless the field has a rule, which a JSON Schema writes as
/// `"x-replyform": {"combine": "any"}`.
///
/// - For a `sum`, the model lists the amounts as items, and they are added exactly. With none it is
///   0, or null if optional. A part's only amount, if the part does not have that figure, may be a
///   subtotal, and is asked about again.
/// - An inner struct of single values and one quote is one value with its evidence. Parts that agree
///   may each quote another passage, and a rule on one of its fields chooses the evidence too.
/// - Of an `Assessed`, the parts that could look give the value and their reasons. Around the whole
///   answer, the others are unread.
pub struct Parts<T> {
    whole: Parser<T>,
    parser: Parser<IgnoredAny>,
    source: Source,
    outline: Outline,
    size: usize,
    overlap: usize,
    all: Vec<(Task, State)>,
    waiting: VecDeque<usize>,
    doubted: Vec<Doubted>,
}

#[derive(Clone)]
struct Task {
    stretch: Stretch,
    halvings: u8,
    /// Set if all that is wanted is the rest of an item, with the number of the task that listed it.
    rest_of: Option<(usize, Unfinished)>,
    /// Set on the second try: the first answer, and the feedback on it.
    correction: Option<[String; 2]>,
    /// What was [surprising](Reading::surprises) in the first answer.
    surprises: Vec<String>,
}

enum State {
    Open,
    /// It has nothing of its own to add: it is blank, or other tasks hold what it states.
    Done,
    Read(Stated),
    Failed(AskError),
}

impl Task {
    fn new(stretch: Stretch, rest_of: Option<(usize, Unfinished)>) -> Self {
        Self { stretch, halvings: 0, rest_of, correction: None, surprises: Vec::new() }
    }
}

impl<T: DeserializeOwned> Parts<T> {
    /// Splits `document` into parts of at most `size` characters, at paragraphs, lines, sentences or
    /// words. Each part sees at least `overlap` characters beyond the text that it owns, so a passage
    /// no longer than that is whole in the part that owns its start.
    ///
    /// # Errors
    /// [`ErrorKind::Input`] if the document is blank, or `size` is not at least 60 more than
    /// `overlap`; [`ErrorKind::Schema`] if the parser's schema is unusable.
    pub fn new(
        parser: &Parser<T>,
        document: impl Into<Source>,
        size: usize,
        overlap: usize,
    ) -> Result<Self, Error> {
        let source = document.into();
        let stretches = split::parts(&source, size, overlap)?;
        Ok(Self {
            whole: parser.without_dialect(),
            parser: relax::for_one_part(parser)?,
            outline: Outline::of(source.text()),
            source,
            size,
            overlap,
            doubted: Vec::new(),
            waiting: (0..stretches.len()).collect(),
            all: stretches.into_iter().map(|it| (Task::new(it, None), State::Open)).collect(),
        })
    }

    /// The schema and the instructions for one part. Any single value may be null, and each item of
    /// an outermost list is `{"item", "starts"}`. It gives only clean JSON, since a part's answer is
    /// not yet a `T`.
    pub fn parser(&self) -> &Parser<IgnoredAny> {
        &self.parser
    }

    /// A part that has not been given out yet.
    pub fn next_part(&mut self) -> Option<Part> {
        loop {
            let number = self.waiting.pop_front()?;
            let (Task { stretch, correction, .. }, state) = &mut self.all[number];
            if trim(&self.source.text()[stretch.owned.clone()]).is_empty() {
                *state = State::Done;
                continue;
            }
            return Some(Part {
                source: self.source.clone(),
                range: stretch.seen.clone(),
                number,
                context: self.outline.before(self.source.text(), stretch.seen.clone()),
                correction: correction.clone(),
                whole: Arc::clone(&self.whole.plain),
            });
        }
    }

    /// Takes the model's reply for `part`.
    pub fn reply<'a>(&mut self, part: Part, reply: impl Into<Reply<'a>>) -> bool {
        match self.parser.report(reply.into().source(part.text())) {
            Ok(report) => self.report(part, &report),
            Err(error) => self.fail(part, error.into()),
        }
    }

    /// Takes the [clean JSON](Report::json) of an answer for `part`, such as one that was stored.
    pub fn answer(&mut self, part: Part, json: &Value) -> bool {
        let parser = self.parser.without_dialect().strict(false);
        match parser.report(Reply::new(json.to_string()).source(part.text())) {
            Ok(report) => self.report(part, &report),
            Err(error) => self.fail(part, error.into()),
        }
    }

    /// Takes what the [parser](Self::parser) has already read for `part`.
    pub fn report(&mut self, part: Part, report: &Report<IgnoredAny>) -> bool {
        let (Some(task), Ok(shape)) = (self.task(&part), part.whole.shape()) else { return false };
        let only = task.rest_of.as_ref().map(|(_, unfinished)| &unfinished.list);
        let mut reading =
            Reading::of(report, shape, &self.source, (part.number, &task.stretch), only);
        let next = task.rest_of.as_ref().map(|(_, unfinished)| unfinished.next(&mut reading));
        if let Some(error) = reading.error(&task.surprises) {
            if task.correction.is_some() {
                return self.fail(part, error.into());
            }
            let correction = Some([report.json().to_string(), error.feedback()]);
            let again = Task { correction, surprises: reading.surprises, ..task };
            return self.settle(&part, State::Done, [again]);
        }
        let (Some((owner, unfinished)), Some(next)) = (task.rest_of.clone(), next) else {
            let tasks = Unfinished::all(&mut reading).into_iter().map(|it| {
                let stretch = split::onwards(&self.source, it.start.clone(), self.size, it.seen_to);
                Task::new(stretch, Some((part.number, it)))
            });
            let tasks = Vec::from_iter(tasks);
            return self.settle(&part, State::Read(reading.stated), tasks);
        };
        if let State::Read(stated) = &mut self.all[owner].1 {
            unfinished.complete(stated, reading.stated);
        }
        match next {
            Next::Nothing => self.settle(&part, State::Done, []),
            Next::Ask(stretch, it) => {
                self.settle(&part, State::Done, [Task::new(stretch, Some((owner, it)))])
            }
            Next::TooLong => {
                let (place, size) = (self.source.place(unfinished.start), self.size);
                let why = format!(
                    "the item that starts at {place} is longer than a part of {size} characters; raise the chunk size"
                );
                self.fail(part, Error::new(ErrorKind::Limit, why).into())
            }
        }
    }

    /// Takes the [doubt](Part::doubt) about the answer for `part`, whose clean JSON is `json`, for
    /// [`Extraction::doubt`]. Call it for the answer that you give back.
    pub fn add_doubt(&mut self, part: &Part, json: &Value, doubt: Doubt) {
        let (number, place) = (part.number, part.source.place(part.range()));
        self.doubted.push(Doubted { number, place, json: json.clone(), doubt });
    }

    /// Takes the reason why `part` has no answer. If its reply was cut off, it is replaced by
    /// shorter parts, three times at most.
    pub fn fail(&mut self, part: Part, error: AskError) -> bool {
        let Some(task) = self.task(&part) else { return false };
        let is_cut = error.parse_error().is_some_and(|it| it.kind() == ErrorKind::Truncated);
        let shorter = match &task.rest_of {
            _ if !is_cut || task.halvings >= MOST_HALVINGS => Vec::new(),
            Some((_, it)) => Vec::from_iter(it.shorter(&self.source, &task.stretch)),
            None => split::halves(&self.source, &task.stretch, self.overlap)
                .into_iter()
                .flatten()
                .collect(),
        };
        if shorter.is_empty() {
            self.all[part.number].1 = State::Failed(error);
            return false;
        }
        let halved =
            |it| Task { halvings: task.halvings + 1, ..Task::new(it, task.rest_of.clone()) };
        self.settle(&part, State::Done, shorter.into_iter().map(halved))
    }

    /// Combines what was stated. A part that was never given back is unread.
    pub fn finish(mut self) -> Extraction<T> {
        // Parts are numbered as they come about, which depends on the order of the answers.
        let all = &self.all;
        let is_used = |(task, state): &(Task, State)| {
            matches!(state, State::Read(_))
                || task.rest_of.is_some() && matches!(state, State::Done)
        };
        self.doubted.retain(|it| all.get(it.number).is_some_and(is_used));
        self.doubted.sort_by_key(|it| (it.place.range().start, it.place.range().end));
        self.all.sort_by_key(|(Task { stretch, .. }, _)| (stretch.owned.start, stretch.seen.end));
        let (mut read, mut unread) = (Vec::new(), Vec::new());
        for (Task { stretch, .. }, state) in self.all {
            match state {
                State::Done => {}
                State::Read(stated) => read.push((stretch, stated)),
                State::Failed(error) => unread.push(Unread { range: stretch.seen, error }),
                State::Open => {
                    let error = AskError::new(AskErrorKind::Config, "no answer was given for it");
                    unread.push(Unread { range: stretch.seen, error });
                }
            }
        }
        Extraction::new(&self.whole, self.source, read, unread, self.doubted)
    }

    fn settle(&mut self, part: &Part, state: State, more: impl IntoIterator<Item = Task>) -> bool {
        self.all[part.number].1 = state;
        for task in more {
            self.waiting.push_back(self.all.len());
            self.all.push((task, State::Open));
        }
        true
    }

    /// There is none for a part that is settled, or for one of another document.
    fn task(&self, part: &Part) -> Option<Task> {
        let (task, state) = self.all.get(part.number)?;
        let is_own = std::ptr::eq(part.source.text(), self.source.text());
        let is_open = matches!(state, State::Open | State::Failed(_));
        (is_own && is_open && task.stretch.seen == part.range).then(|| task.clone())
    }
}

impl<T> fmt::Debug for Parts<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Parts")
            .field("source", &self.source)
            .field("parts", &self.all.len())
            .finish_non_exhaustive()
    }
}
