//! One answer from a document that is too long to ask about at once.

mod extraction;
mod items;
mod merge;
mod page;
mod placing;
mod relax;
mod role;
mod split;
mod stated;

use std::collections::VecDeque;
use std::fmt;
use std::ops::Range;

use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value;

use crate::base::text::trim;
use crate::{AskError, AskErrorKind, Error, ErrorKind, Parser, Reply, Report, Source};
pub use extraction::{Conflict, Extraction, Statement, Unread};
use stated::Stated;

/// How often a part is halved because its reply is cut off, so it becomes eight at most.
const MOST_HALVINGS: u8 = 3;

/// Splits a long document into overlapping parts, and combines what a model says of each. It does
/// no I/O, so any client will do, and parts may be answered in any order.
///
/// ```
/// # use replyform_core::documents::Parts;
/// # use replyform_core::{Parser, Quote};
/// # fn model(_: &str, part: &str) -> &'static str { if part.contains("Pets") { r#"["Pets are allowed"]"# } else { "[]" } }
/// let lease = "Rent is due monthly. ".repeat(30) + "Pets are allowed.";
/// let mut parts = Parts::new(&Parser::<Vec<Quote>>::new(), lease.as_str(), 200, 40)?;
/// while let Some(part) = parts.next_part() {
///     let reply = model(parts.parser().instructions(), part.text());
///     parts.reply(part, reply);
/// }
/// let quotes = parts.finish().into_value()?;
/// assert_eq!(&lease[quotes[0].range()], "Pets are allowed");
/// # Ok::<(), replyform_core::Error>(())
/// ```
pub struct Parts<T> {
    whole: Parser<T>,
    parser: Parser<IgnoredAny>,
    source: Source,
    overlap: usize,
    /// Every part so far, with how often it was halved.
    all: Vec<(Range<usize>, u8, State)>,
    waiting: VecDeque<usize>,
}

enum State {
    Open,
    /// It is blank, or its halves stand for it.
    Skipped,
    Read(Stated),
    Failed(AskError),
}

/// A stretch of the document, to ask about and then give back to its [`Parts`].
#[derive(Debug)]
pub struct Part {
    source: Source,
    range: Range<usize>,
    number: usize,
}

impl Part {
    /// The input for the model.
    pub fn text(&self) -> &str {
        &self.source.text()[self.range()]
    }

    /// Its bytes in the document.
    pub fn range(&self) -> Range<usize> {
        self.range.clone()
    }
}

impl<T: DeserializeOwned> Parts<T> {
    /// Splits `document` into parts of at most `size` characters, at paragraphs, lines, sentences or
    /// words. Neighbours share at least `overlap` characters, so a passage no longer than that is
    /// whole in some part.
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
        let ranges = split::parts(&source, size, overlap)?;
        Ok(Self {
            whole: parser.without_dialect(),
            parser: relax::for_one_part(parser)?,
            source,
            overlap,
            waiting: (0..ranges.len()).collect(),
            all: ranges.into_iter().map(|range| (range, 0, State::Open)).collect(),
        })
    }

    /// The schema and the instructions for one part, in which any single value may be null. It gives
    /// only clean JSON, since a part's answer is not yet a `T`.
    pub fn parser(&self) -> &Parser<IgnoredAny> {
        &self.parser
    }

    /// A part that has not been given out yet. A reply that is cut off adds two more.
    pub fn next_part(&mut self) -> Option<Part> {
        loop {
            let number = self.waiting.pop_front()?;
            let (range, _, state) = &mut self.all[number];
            let part = Part { source: self.source.clone(), range: range.clone(), number };
            if !trim(part.text()).is_empty() {
                return Some(part);
            }
            *state = State::Skipped;
        }
    }

    /// Takes the model's reply for `part`. One that gives no value leaves the part
    /// [unread](Extraction::unread), unless it is cut off and the part can be halved.
    pub fn reply<'a>(&mut self, part: Part, reply: impl Into<Reply<'a>>) {
        let reply = reply.into();
        let report = self.parser.report(Reply::from(&reply).source(part.text()));
        self.take(part, report);
    }

    /// Takes the [clean JSON](crate::Answer::json) of an answer for `part`, such as a
    /// [`Conversation`](crate::Conversation) gives.
    pub fn answer(&mut self, part: Part, json: &Value) {
        let parser = self.parser.without_dialect().strict(false);
        let report = parser.report(Reply::new(json.to_string()).source(part.text()));
        self.take(part, report);
    }

    /// Takes the reason why `part` has no answer.
    pub fn fail(&mut self, part: Part, error: AskError) {
        let Some(&mut (_, halvings, _)) = self.entry(&part) else { return };
        let is_cut = error.parse_error().is_some_and(|it| it.kind() == ErrorKind::Truncated);
        let halves = (is_cut && halvings < MOST_HALVINGS)
            .then(|| split::halves(&self.source, part.range(), self.overlap));
        let Some(halves) = halves.flatten() else {
            return self.all[part.number].2 = State::Failed(error);
        };
        self.all[part.number].2 = State::Skipped;
        self.waiting.extend([self.all.len(), self.all.len() + 1]);
        self.all.extend(halves.map(|range| (range, halvings + 1, State::Open)));
    }

    /// Combines what was stated. A part that was never given back is unread.
    pub fn finish(mut self) -> Extraction<T> {
        self.all.sort_by_key(|(range, ..)| (range.start, range.end));
        let (mut read, mut unread) = (Vec::new(), Vec::new());
        for (range, _, state) in self.all {
            match state {
                State::Skipped => {}
                State::Read(stated) => read.push((range, stated)),
                State::Failed(error) => unread.push(Unread { range, error }),
                State::Open => {
                    let error = AskError::new(AskErrorKind::Config, "no answer was given for it");
                    unread.push(Unread { range, error });
                }
            }
        }
        Extraction::new(&self.whole, self.source, read, unread)
    }

    fn take(&mut self, part: Part, report: Result<Report<IgnoredAny>, Error>) {
        match (report, self.entry(&part)) {
            (Ok(report), Some((.., state))) => *state = State::Read(Stated::of(&report, &part)),
            (Ok(_), None) => {}
            (Err(error), _) => self.fail(part, error.into()),
        }
    }

    /// There is none for a part of another document, which must not pass for one of this.
    fn entry(&mut self, part: &Part) -> Option<&mut (Range<usize>, u8, State)> {
        let is_own = std::ptr::eq(part.source.text(), self.source.text());
        self.all.get_mut(part.number).filter(|(range, ..)| is_own && *range == part.range)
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
