//! Finds the lists and objects in a reply, outside its reasoning, and scans each onto the tape.
//!
//! Like the scanner, it can stop at the end of the text and go on when there is more.

mod broken;
mod special_tokens;

use std::ops::Range;
use std::sync::LazyLock;

use memchr::{memchr, memchr3, memmem};

use crate::read::notation::json::{Fault, Scanner, Stop};
use crate::read::tape::{Lexeme, Tape};
use crate::schema::shape::Shape;
use special_tokens::{Mark, STRIPPED_FINAL, Seen};

/// How many times over the reply may be read again after openers that turn out to be prose.
const REREADS: usize = 16;

static STRIPPED_FINAL_FINDER: LazyLock<memmem::Finder<'_>> =
    LazyLock::new(|| memmem::Finder::new(STRIPPED_FINAL));

#[derive(Debug)]
pub(crate) struct Layout {
    pub scanner: Scanner,
    /// What is not prose, in order.
    pub pieces: Vec<Piece>,
    /// Where the answer can start: all before it is reasoning.
    pub start: usize,
    /// The fault of the first opener at a line's start that was passed over as prose.
    pub passed_over: Option<Fault>,
    looks_for: LooksFor,
    mode: Mode,
    at: usize,
    reread: usize,
    in_call: bool,
    in_channel: bool,
}

/// Which openers start a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LooksFor {
    /// The answer is free text, brackets and all.
    Nothing,
    Brackets,
    BracketsAndTuples,
}

#[derive(Clone, Debug)]
pub(crate) struct Piece {
    pub span: Range<usize>,
    /// Its tokens. None for reasoning and marks.
    pub tokens: Range<usize>,
    pub fault: Option<Fault>,
    /// It follows the mark of a tool call.
    pub in_call: bool,
}

#[derive(Clone, Debug)]
enum Mode {
    Start,
    Prose,
    /// At the bracket that starts a value.
    Opener,
    Value {
        first: usize,
    },
    /// The rest of a value that cannot be read, in which nothing may be taken for an answer.
    Broken {
        piece: Piece,
        depth: usize,
    },
    Reasoning {
        start: usize,
        closers: &'static [&'static str],
    },
}

/// Why the layout stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Step {
    /// It has decided all that the text allows.
    Drained,
    /// A value closed, and is the last piece.
    Closed,
    /// The value being read is broken, or was prose.
    Abandoned,
    /// All that came before was reasoning.
    Restarted,
    TooDeep,
    /// The reply holds so many false starts that reading on would take more than linear time.
    TooTangled,
}

/// What the text ends inside.
pub(crate) enum Unfinished {
    Reasoning(usize),
    /// A value, and whether it has shown itself to be more than a bracket in prose.
    Value(Piece, bool),
}

impl Layout {
    pub(crate) fn new(scanner: Scanner, looks_for: LooksFor) -> Self {
        let (pieces, mode) = (Vec::new(), Mode::Start);
        Self {
            scanner,
            pieces,
            start: 0,
            passed_over: None,
            looks_for,
            mode,
            at: 0,
            reread: 0,
            in_call: false,
            in_channel: false,
        }
    }

    /// Reads on. `whole` says that the text is all there, so half a mark is no mark.
    pub(crate) fn step(&mut self, text: &str, whole: bool, shape: &Shape) -> Step {
        loop {
            let step = match self.mode {
                Mode::Start => self.opening(text, whole),
                Mode::Prose => self.prose(text, whole),
                Mode::Opener => {
                    self.mode = Mode::Value { first: self.scanner.tokens.len() };
                    self.scanner.begin(text, self.at).err().map(|_| Step::TooDeep)
                }
                Mode::Value { first } => Some(self.value(text, first, shape)),
                Mode::Broken { .. } => self.skip_broken(text, whole),
                Mode::Reasoning { start, closers } => self.reasoning(text, start, closers),
            };
            if let Some(step) = step {
                return step;
            }
        }
    }

    /// Reads a whole reply as far as its first value, and gives the place of that.
    #[inline]
    pub(crate) fn first_opener(&mut self, text: &str) -> Option<usize> {
        loop {
            let step = match self.mode {
                Mode::Start => self.opening(text, true),
                Mode::Prose => self.prose(text, true),
                Mode::Reasoning { start, closers } => self.reasoning(text, start, closers),
                _ => return Some(self.at),
            };
            if step == Some(Step::Drained) {
                return None;
            }
        }
    }

    /// The place after the reasoning and marks that open the reply with only space between them.
    /// It is an `Err` if prose and then another piece follow.
    #[inline]
    pub(crate) fn after_leading_marks(&self, text: &str) -> Result<usize, usize> {
        self.pieces.iter().try_fold(self.start, |from, hidden| {
            let is_next = text[from..hidden.span.start].trim_ascii().is_empty();
            if is_next { Ok(hidden.span.end) } else { Err(from) }
        })
    }

    /// Whether the reply is nothing but prose from `at` on, with no opener and no mark.
    #[inline]
    pub(crate) fn is_prose_from(&mut self, text: &str, at: usize) -> bool {
        let pieces = self.pieces.len();
        (self.start, self.at, self.mode) = (at, at, Mode::Prose);
        at == text.len()
            || (self.first_opener(text).is_none()
                && matches!(self.mode, Mode::Prose)
                && self.start == at
                && self.pieces.len() == pieces)
    }

    pub(crate) fn tape<'a>(&'a self, text: &'a str) -> Tape<'a> {
        Tape::new(text, &self.scanner.tokens)
    }

    /// The first token of the value being read.
    pub(crate) fn open_value(&self) -> Option<usize> {
        match self.mode {
            Mode::Value { first } => Some(first),
            _ => None,
        }
    }

    pub(crate) fn in_call(&self) -> bool {
        self.in_call
    }

    /// The first byte that a later step reads again.
    pub(crate) fn resume_at(&self) -> usize {
        if self.open_value().is_some() { self.scanner.resume_at() } else { self.at }
    }

    pub(crate) fn unfinished(&self, text: &str, shape: &Shape) -> Option<Unfinished> {
        match &self.mode {
            Mode::Start | Mode::Prose | Mode::Opener => None,
            Mode::Reasoning { start, .. } => Some(Unfinished::Reasoning(*start)),
            Mode::Value { first } => Some(Unfinished::Value(
                self.piece(*first, text.len()),
                self.is_committed(text, *first, shape),
            )),
            Mode::Broken { piece, .. } => Some(Unfinished::Value(
                Piece { span: piece.span.start..text.len(), ..piece.clone() },
                true,
            )),
        }
    }

    fn opening(&mut self, text: &str, whole: bool) -> Option<Step> {
        self.mode = match special_tokens::opens_stripped_analysis(text.as_bytes()) {
            Seen::NotYet if !whole => return Some(Step::Drained),
            Seen::Yes(()) => {
                Mode::Reasoning { start: 0, closers: &[STRIPPED_FINAL, "assistantcommentary"] }
            }
            _ => Mode::Prose,
        };
        None
    }

    fn prose(&mut self, text: &str, whole: bool) -> Option<Step> {
        let (bytes, from) = (text.as_bytes(), self.at);
        let stop = self.next_opener(bytes);
        let searched =
            &bytes[from.saturating_sub(STRIPPED_FINAL.len() - 1).max(self.prose_start())..stop];
        if searched.len() >= STRIPPED_FINAL.len()
            && let Some(offset) = STRIPPED_FINAL_FINDER.find(searched)
        {
            return Some(self.restart(stop - searched.len() + offset + STRIPPED_FINAL.len()));
        }
        self.at = stop;
        let Some(opener) = bytes.get(stop) else { return Some(Step::Drained) };
        match if matches!(opener, b'<' | b'[') {
            special_tokens::mark(bytes, stop)
        } else {
            Seen::No
        } {
            Seen::Yes((mark, length)) => return self.marked(mark, stop..stop + length),
            Seen::NotYet if !whole => return Some(Step::Drained),
            _ => {}
        }
        let is_prose = match is_mentioned(bytes, stop) {
            Seen::NotYet if !whole => return Some(Step::Drained),
            mentioned => {
                *opener == b'<'
                    || self.looks_for == LooksFor::Nothing
                    || matches!(mentioned, Seen::Yes(()))
            }
        };
        if is_prose {
            self.at += 1;
            return None;
        }
        self.mode = Mode::Opener;
        None
    }

    /// The place of the next byte that could start a value or a mark, or the end of the text.
    fn next_opener(&self, bytes: &[u8]) -> usize {
        let rest = &bytes[self.at..];
        if rest.first() == Some(&b'{') {
            return self.at;
        }
        if self.looks_for != LooksFor::BracketsAndTuples {
            return self.at + memchr3(b'{', b'[', b'<', rest).unwrap_or(rest.len());
        }
        let opens = |(at, byte): &(usize, &u8)| {
            matches!(byte, b'{' | b'[' | b'<') || (**byte == b'(' && starts_line(bytes, *at))
        };
        (self.at..).zip(rest).find(opens).map_or(bytes.len(), |(at, _)| at)
    }

    fn prose_start(&self) -> usize {
        self.pieces.last().map_or(self.start, |piece| piece.span.end.max(self.start))
    }

    fn marked(&mut self, mark: Mark, span: Range<usize>) -> Option<Step> {
        self.at = span.end;
        match mark {
            Mark::Reasoning(closers) => self.mode = Mode::Reasoning { start: span.start, closers },
            Mark::ReasoningEnded => return Some(self.restart(span.end)),
            Mark::Channel if !std::mem::replace(&mut self.in_channel, true) => {
                return Some(self.restart(span.end));
            }
            Mark::Channel | Mark::Call | Mark::Token => {
                self.in_call |= mark == Mark::Call;
                self.hide(span);
            }
        }
        None
    }

    fn reasoning(
        &mut self,
        text: &str,
        start: usize,
        closers: &'static [&'static str],
    ) -> Option<Step> {
        let bytes = text.as_bytes();
        while let Some(offset) = memchr(closers[0].as_bytes()[0], &bytes[self.at..]) {
            self.at += offset;
            match special_tokens::one_of(
                &bytes[self.at..],
                closers.iter().map(|closer| (*closer, ())),
            ) {
                Seen::Yes(((), length)) => {
                    (self.at, self.mode) = (self.at + length, Mode::Prose);
                    self.hide(start..self.at);
                    return None;
                }
                Seen::NotYet => return Some(Step::Drained),
                Seen::No => self.at += 1,
            }
        }
        self.at = bytes.len();
        Some(Step::Drained)
    }

    fn hide(&mut self, span: Range<usize>) {
        self.pieces.push(Piece { span, tokens: 0..0, fault: None, in_call: false });
    }

    fn restart(&mut self, start: usize) -> Step {
        self.pieces.clear();
        self.discard(0, 0);
        (self.start, self.at, self.mode, self.passed_over, self.in_call) =
            (start, start, Mode::Prose, None, false);
        Step::Restarted
    }

    /// Forgets the tokens from `first` on, and the repairs from the byte `from` on.
    fn discard(&mut self, first: usize, from: usize) {
        self.scanner.tokens.truncate(first);
        if let Some(repairs) = &mut self.scanner.repairs {
            while repairs.pop_if(|(_, span)| span.start >= from).is_some() {}
        }
    }

    fn piece(&self, first: usize, end: usize) -> Piece {
        let start = self.scanner.tokens[first].start as usize;
        Piece {
            span: start..end,
            tokens: first..self.scanner.tokens.len(),
            fault: None,
            in_call: self.in_call,
        }
    }

    fn value(&mut self, text: &str, first: usize, shape: &Shape) -> Step {
        match self.scanner.scan(text, shape) {
            Ok(()) => {
                (self.at, self.mode) = (self.scanner.at, Mode::Prose);
                self.pieces.push(self.piece(first, self.at));
                Step::Closed
            }
            Err(Stop::More) => Step::Drained,
            Err(Stop::TooDeep) => Step::TooDeep,
            Err(Stop::Fault) => self.abandon(text, first, shape),
        }
    }

    #[cold]
    fn abandon(&mut self, text: &str, first: usize, shape: &Shape) -> Step {
        let piece =
            Piece { fault: self.scanner.take_fault(), ..self.piece(first, self.scanner.at) };
        let start = piece.span.start;
        if self.is_committed(text, first, shape) {
            (self.at, self.mode) =
                (self.scanner.at, Mode::Broken { piece, depth: self.scanner.depth });
            return Step::Abandoned;
        }
        if self.passed_over.is_none() && starts_line(text.as_bytes(), start) {
            self.passed_over = piece.fault;
        }
        let reached = piece.fault.map_or(start, |fault| fault.at.max(self.scanner.at));
        self.reread += reached - start;
        self.discard(first, start);
        (self.at, self.mode) = (start + 1, Mode::Prose);
        if self.reread > REREADS * reached + (1 << 16) { Step::TooTangled } else { Step::Abandoned }
    }

    /// Whether the value has a quoted string or a declared key, as a bracket in prose does not.
    fn is_committed(&self, text: &str, first: usize, shape: &Shape) -> bool {
        let tape = self.tape(text);
        let settled = tape.tokens.len() - usize::from(self.scanner.lacks_colon());
        let is_key = |at: usize| {
            text[tape.tokens[at].end as usize..].starts_with(':')
                && shape.declares(tape.written(at))
        };
        (first..settled).any(|at| {
            tape.tokens[at].kind.is_quoted() || (tape.tokens[at].kind == Lexeme::Bare && is_key(at))
        })
    }
}

/// Free text without the reasoning that comes before it. None if that reasoning never ends.
pub(crate) fn after_reasoning(text: &str) -> Option<&str> {
    let mut layout = Layout::new(Scanner::default(), LooksFor::Nothing);
    layout.first_opener(text);
    let (Ok(start) | Err(start)) = layout.after_leading_marks(text);
    match layout.mode {
        Mode::Reasoning { start: at, .. } if text[start..at].trim_ascii().is_empty() => None,
        _ if start == 0 => Some(text),
        _ => Some(text[start..].trim_ascii_start()),
    }
}

/// Whether only spaces stand between the line's start and `at`.
pub(crate) fn starts_line(bytes: &[u8], at: usize) -> bool {
    bytes[..at]
        .iter()
        .rev()
        .find(|byte| !matches!(byte, b' ' | b'\t'))
        .is_none_or(|byte| *byte == b'\n')
}

/// Whether the bracket at `at` is only being spoken of, as in: the `"{"` character.
fn is_mentioned(bytes: &[u8], at: usize) -> Seen<()> {
    let Some(quote @ (b'"' | b'\'' | b'`')) = at.checked_sub(1).map(|before| bytes[before]) else {
        return Seen::No;
    };
    match &bytes[at + 1..] {
        [] => Seen::NotYet,
        [same] if *same == quote => Seen::NotYet,
        [same, b' ' | b',' | b'.' | b'\n' | b')', ..] if *same == quote => Seen::Yes(()),
        _ => Seen::No,
    }
}
