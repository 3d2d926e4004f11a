//! One call, from its name to the end of its arguments.

use super::between::{Around, after_language};
use super::json::{Envelope, Parts};
use super::pattern::Pattern;
use super::show::Show;
use super::tags::Tags;
use super::written::{OwnedTape, Unfinished, cut, malformed};
use super::{Arguments, CallReader, Input, Mode, News, Standing, WrittenCall, python};
use crate::read::notation::json::Scanner;
use crate::read::notation::{Fault, Stop};
use crate::read::tape::{Decoded, Tape};
use crate::{ErrorKind, Notation};

/// The call that is being read. Its places are counted from its start.
pub(super) struct OpenCall {
    name: Option<String>,
    pub id: Option<String>,
    /// The index of the format whose opener named its tool.
    pub format: Option<usize>,
    /// Where the words go on if it has no mark and turns out to be other JSON.
    pub if_no_call: Option<(usize, Around)>,
    standing: Standing,
    body: Body,
    work: Work,
    show: Show,
    /// Whether it is among the reader's calls yet.
    is_added: bool,
}

pub(super) enum Body {
    /// Arguments of some kind follow this place.
    Unknown(usize),
    Empty,
    /// An object of arguments, or with an envelope one that holds the name too.
    Json(Option<Envelope>),
    Python(python::Call),
    /// A Python call within a string.
    Quoted,
    Tags(Tags),
}

/// What the reader of any body fills. The scanner holds the tokens and the place.
pub(super) struct Work {
    pub scanner: Scanner,
    pub decoded: Vec<Decoded>,
    /// The first fault. A reader that can find the call's end all the same goes on.
    pub fault: Option<Fault>,
    /// The text that the tokens point into, where that is not the reply's.
    pub own_text: Option<String>,
    opens_fence: bool,
}

impl Body {
    pub(super) fn envelope() -> Self {
        Self::Json(Some(Envelope::default()))
    }
}

impl Work {
    pub(super) fn fail(&mut self, fault: Fault) -> Stop {
        self.fault.get_or_insert(fault);
        Stop::Fault
    }

    fn tape<'a>(&'a self, text: &'a str) -> Tape<'a> {
        let text = self.own_text.as_deref().unwrap_or(text);
        Tape { text, tokens: &self.scanner.tokens, decoded: &self.decoded }
    }
}

impl OpenCall {
    pub(super) fn new(name: Option<String>, standing: Standing, body: Body) -> Self {
        let mut scanner = Scanner::new(0, false);
        // Left empty, it would make room for all the rest of the reply.
        scanner.tokens.reserve(16);
        let (decoded, fault, own_text, opens_fence) = Default::default();
        let work = Work { scanner, decoded, fault, own_text, opens_fence };
        let (id, format, if_no_call, show, is_added) = Default::default();
        Self { name, id, format, if_no_call, standing, body, work, show, is_added }
    }

    /// The first byte that a later read looks at again.
    pub(super) fn resume_at(&self) -> usize {
        match &self.body {
            Body::Python(call) => call.resume_at(),
            _ => self.work.scanner.resume_at(),
        }
    }

    /// Reads on to the end of the arguments. `closers` are those of the marks around the call.
    fn read(&mut self, input: Input<'_>, closers: &[&Pattern]) -> Result<(), Stop> {
        let shape = input.shape_of(self.name.as_deref().unwrap_or_default());
        let format = self.format.map(|index| &input.marks.formats[index]);
        let work = &mut self.work;
        // An envelope is no level of the arguments.
        work.scanner.max_depth =
            input.max_depth + 2 * usize::from(matches!(self.body, Body::Json(Some(_))));
        if let Body::Unknown(from) = self.body {
            let mut at = input.after_space(from)?;
            if input.has(at, "```")? {
                at = input.after_space(after_language(input, at + 3)?)?;
                work.opens_fence = true;
            }
            let openers = format.iter().flat_map(|it| &it.arguments).map(|it| &it.opener);
            work.scanner.at = at;
            self.body = match input.byte(at)? {
                _ if input.longest(openers, at)?.is_some() => Body::Tags(Tags::default()),
                _ if input.longest(closers.iter().copied(), at)?.is_some() => Body::Empty,
                Some(b'{') => Body::Json(None),
                Some(b'(') => Body::Python(python::Call::new(at)),
                // It may be the start of a tag.
                None | Some(b'<') if !input.text[at..].contains(['>', '\n']) => {
                    return Err(Stop::More);
                }
                _ => return Err(work.fail(malformed(at, "the call's arguments"))),
            };
        }
        match (&mut self.body, format) {
            (Body::Json(envelope), _) => {
                // When an envelope's name becomes known depends on how the text is split.
                let shape = if envelope.is_some() { input.tools.any() } else { shape };
                if work.scanner.tokens.is_empty() {
                    work.scanner.begin(input.text, work.scanner.at)?;
                }
                let read = work.scanner.scan(input.text, shape);
                work.fault = work.scanner.take_fault();
                read
            }
            (Body::Python(call), _) => call.read(input, work),
            (Body::Quoted, _) => python::read_quoted(input, work),
            (Body::Tags(tags), Some(format)) => tags.read(input, format, closers, shape, work),
            _ => Ok(()),
        }
    }

    /// The token of the arguments, once they have begun. An envelope also gives the name and the id.
    fn arguments(&mut self, input: Input<'_>) -> Option<usize> {
        let Body::Json(Some(envelope)) = &mut self.body else { return Some(0) };
        let is_marked = self.standing != Standing::Bare;
        let Parts { name, id, arguments } =
            envelope.read(input, self.work.tape(input.text), is_marked);
        (self.name, self.id) = (self.name.take().or(name), self.id.take().or(id));
        arguments
    }

    fn unfinished(&self, input: Input<'_>) -> Unfinished {
        match (&self.body, self.format) {
            (Body::Json(_), _) => self.work.scanner.unfinished_string(),
            (Body::Python(call), _) => call.unfinished(),
            (Body::Tags(tags), Some(index)) => {
                tags.unfinished(input.text, &input.marks.formats[index], self.work.scanner.at)
            }
            _ => None,
        }
    }

    /// Why the arguments cannot be used, given how reading them ended.
    fn fault(&self, input: Input<'_>, read: Result<(), Stop>) -> Option<Fault> {
        let at = self.work.scanner.at;
        match (read, &self.body) {
            (Err(Stop::More), _) => Some(cut(input.text.len(), "the rest of the call")),
            (Err(Stop::TooDeep), _) => {
                Some(Fault { at, kind: ErrorKind::Limit, expected: "less deeply nested arguments" })
            }
            (Err(Stop::Fault), _) => {
                self.work.fault.or(Some(malformed(at, "the call's arguments")))
            }
            (Ok(()), Body::Json(Some(envelope))) => envelope.fault(self.name.is_some()),
            (Ok(()), _) => self.work.fault,
        }
    }

    /// Gives `call` the arguments, which were read to their end and start at the token `at`.
    fn hand_over(self, text: &str, at: Option<usize>, call: &mut WrittenCall) {
        let notation = match self.body {
            Body::Python(_) | Body::Quoted => Notation::Python,
            Body::Tags(_) => Notation::ToolTags,
            Body::Json(_) => {
                let tape = self.work.tape(text);
                call.text = at.map_or(String::new(), |at| super::json::text_of(tape, at));
                return call.default_to_no_arguments();
            }
            Body::Unknown(_) | Body::Empty => return call.default_to_no_arguments(),
        };
        let Work { scanner, decoded, own_text, .. } = self.work;
        call.text = own_text.unwrap_or_else(|| text[..scanner.at].to_owned());
        call.arguments =
            Ok(Arguments::Tape(notation, OwnedTape { tokens: scanner.tokens, decoded }));
    }
}

impl WrittenCall {
    fn default_to_no_arguments(&mut self) {
        if self.text.trim().is_empty() {
            self.text = "{}".to_owned();
        }
        // Arguments that were no object, such as JSON within a string, have not been shown.
        if self.json.is_empty() {
            self.json.clone_from(&self.text);
        }
    }
}

impl CallReader {
    pub(super) fn call(&mut self, whole_input: Input<'_>) -> Result<(), Stop> {
        let Mode::Call(mut open) = std::mem::take(&mut self.mode) else { return Ok(()) };
        let input = whole_input.from(self.at);
        let read = open.read(input, &self.closers(input));
        let arguments = open.arguments(input);
        let is_over = read != Err(Stop::More) || input.is_whole;
        let is_offered = open.name.as_ref().is_some_and(|name| input.is_offered(name));
        let is_call = (open.name.is_some() && arguments.is_some())
            || (is_over && (is_offered || open.if_no_call.is_none()));
        if is_call && !std::mem::replace(&mut open.is_added, true) {
            let name = open.name.clone().unwrap_or_default();
            let call = WrittenCall::new(name, open.standing, self.group);
            self.news.push(News::Call(self.calls.len()));
            self.calls.push(WrittenCall { id: open.id.clone(), format: open.format, ..call });
        }
        if let Some(at) = arguments.filter(|_| is_call) {
            let (tape, unfinished) = (open.work.tape(input.text), open.unfinished(input));
            let shape = input.shape_of(open.name.as_deref().unwrap_or_default());
            self.add_json(|call| open.show.more(tape, at, unfinished, shape, &mut call.json));
        }
        let end = open.work.scanner.at;
        let is_in_words = match read {
            Ok(()) if is_call => self.is_in_sentence(input, &open),
            _ => Ok(false),
        };
        let Some(is_in_words) = is_in_words.ok().filter(|_| is_over) else {
            self.mode = Mode::Call(open);
            return Err(Stop::More);
        };
        let end =
            if read == Err(Stop::More) { input.text.len() } else { end.max(open.resume_at()) };
        if let Some((at, around)) = open.if_no_call.filter(|_| !is_call) {
            (self.no_json_before, self.at, self.around) = (self.at + end, at, around);
            self.start_prose();
            return Ok(());
        }
        self.around.in_fence |= open.work.opens_fence;
        let words = open.if_no_call.filter(|_| is_in_words);
        self.finish_call(input, *open, read, arguments);
        if let Some(call) = self.calls.last_mut() {
            if self.has_made_up_result {
                call.doubt("after a result that no tool gave");
            } else if is_in_words {
                call.doubt("as part of a sentence");
            } else if call.standing == Standing::Bare && !is_offered {
                call.standing = Standing::Doubtful;
            }
        }
        if let Some(before) = words {
            (self.at, self.around) = before;
            self.start_prose();
            return Ok(());
        }
        self.at += end;
        self.words.interrupt();
        (self.follows_words, self.has_spoken) = (false, false);
        self.mode = if read.is_ok() { Mode::Between } else { Mode::Debris { in_arguments: true } };
        Ok(())
    }

    fn finish_call(
        &mut self,
        input: Input<'_>,
        open: OpenCall,
        read: Result<(), Stop>,
        arguments: Option<usize>,
    ) {
        self.add_json(|call| {
            call.id.clone_from(&open.id);
            match open.fault(input, read) {
                Some(fault) => call.fail(open.work.tape(input.text).text, fault),
                None => open.hand_over(input.text, arguments, call),
            }
        });
    }

    /// Lets `change` add to the JSON of the last call, and tells of what it added.
    fn add_json(&mut self, change: impl FnOnce(&mut WrittenCall)) {
        let Some((index, call)) = self.calls.iter_mut().enumerate().next_back() else { return };
        let start = call.json.len();
        change(call);
        let added = start..call.json.len();
        self.news.extend((!added.is_empty()).then_some(News::Arguments(index, added)));
    }

    /// Whether `open` is a Python call with no mark or list, and more than calls follow on its line.
    fn is_in_sentence(&self, input: Input<'_>, open: &OpenCall) -> Result<bool, Stop> {
        let is_alone = open.standing == Standing::Bare && !self.around.in_list;
        if !is_alone || !matches!(open.body, Body::Python(_)) {
            return Ok(false);
        }
        let next =
            input.after(open.work.scanner.at, |c| matches!(c, ' ' | '\t' | '`' | ',' | ';'))?;
        let word = input.after(next, super::pattern::is_in_word)?;
        let is_next_call = word > next && input.has(word, "(")?;
        Ok(!is_next_call && !matches!(input.byte(next)?, None | Some(b'\n' | b'\r' | b'#' | b'<')))
    }
}
