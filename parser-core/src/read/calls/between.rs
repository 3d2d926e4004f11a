//! What stands around calls: their marks, lists, fences and separators.

use std::ops::Range;

use super::call::{Body, OpenCall};
use super::input::unnumbered;
use super::marks::Mark;
use super::pattern::{Hole, Match, Pattern, is_in_word};
use super::prose::is_like_a_word;
use super::written::{cut, malformed};
use super::{CallReader, Input, Mode, News, Standing, WrittenCall, json, python};
use crate::read::notation::python::starts_keyword;
use crate::read::notation::{Fault, Peek, Stop};

const A_CALL: &str = "a call, with a tool's name and its arguments";

/// The opener of a format, whose closer has not come.
pub(super) struct OpenMark {
    format: usize,
    span: Range<usize>,
    /// How many calls there were before it, while it is owed one.
    calls_before: Option<usize>,
    is_reopened: bool,
}

/// What is open around calls, beyond marks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Around {
    pub in_list: bool,
    pub in_fence: bool,
    in_code: bool,
}

impl CallReader {
    /// Reads up to the next call or mark. Lists and fences count only once a call shows in them.
    pub(super) fn between(&mut self, input: Input<'_>) -> Result<(), Stop> {
        let is_marked = !self.open_marks.is_empty();
        let may_call = is_marked || !self.has_spoken;
        let follows_call = !self.calls.is_empty() && !self.has_spoken;
        let (mut at, mut around) = (self.at, self.around);
        loop {
            let before = at;
            at = input.after_space(at)?;
            let is_decided = around == self.around;
            let Some(byte) = input.byte(at)? else {
                return if is_decided { self.end(input) } else { self.no_call(input, at) };
            };
            if follows_call && self.closer_at(Input { is_whole: false, ..input }, at).is_err() {
                // The start of a closer is no words, even if the reply ends in it.
                input.byte(input.text.len())?;
                if !matches!(self.closer_at(input, at), Ok(Some(_))) {
                    return self.end(input);
                }
            }
            if let Some((depth, found)) = self.closer_at(input, at)?
                && !(byte == b']' && around.in_list && found.end == at + 1)
            {
                self.close_marks(input, depth, at);
                (self.at, self.around.in_list) = (found.end, false);
                return Ok(());
            }
            if let Some((mark, found)) = input.mark(at, self.follows_words)? {
                let is_opener = matches!(mark, Mark::Opener(_) | Mark::CutOpener);
                let is_fenced = around == Around { in_fence: true, ..self.around };
                let is_observed = mark != Mark::Result || follows_call || byte != b'O';
                if (is_decided || (is_opener && is_fenced)) && is_observed {
                    self.keep_space(input, at);
                    self.around = Around { in_list: false, ..around };
                    return self.take_mark(input, mark, &found);
                }
            }
            let is_on_same_line = !input.text[before..at].contains('\n');
            let mut end = at + 1;
            match byte {
                b',' | b';' if follows_call || is_marked => {}
                b'}' if follows_call && is_marked => {}
                b'[' if may_call && !around.in_list => around.in_list = true,
                b']' if around.in_list && (is_decided || is_marked) => {
                    // An empty list says that there is no call.
                    self.open_marks.iter_mut().for_each(|mark| mark.calls_before = None);
                    (self.at, self.around.in_list) = (end, false);
                    return Ok(());
                }
                b'#' if around.in_list || around.in_fence || (follows_call && is_on_same_line) => {
                    end = input.after(at, |c| c != '\n' && c != '<')?;
                }
                b'`' if may_call => {
                    end = input.after(at, |c| c == '`')?;
                    let is_fence = end - at >= 3;
                    let is_open = if is_fence { &mut around.in_fence } else { &mut around.in_code };
                    *is_open = !*is_open;
                    match *is_open {
                        true if is_fence => end = after_language(input, end)?,
                        true => {}
                        false if is_decided => {
                            (self.at, self.around) = (end, around);
                            return Ok(());
                        }
                        false => return self.no_call(input, at),
                    }
                }
                _ if follows_call && json::starts_member(input, at)? => {
                    if let Some(last) = self.calls.last_mut() {
                        last.refuse("more keys follow the end of the call");
                    }
                    (self.at, self.mode) = (at, Mode::Debris { in_arguments: false });
                    return Ok(());
                }
                _ => {
                    let call = if may_call { self.bare_call(input, at, around)? } else { None };
                    let Some((start, mut call)) = call else { return self.no_call(input, at) };
                    call.if_no_call = (!is_marked).then_some((self.at, self.around));
                    self.group += usize::from(!is_decided);
                    (self.at, self.around, self.mode) = (start, around, Mode::Call(call.into()));
                    return Ok(());
                }
            }
            at = end;
            if around == self.around {
                self.at = at;
                return Ok(());
            }
        }
    }

    /// White space before a mark still parts the words on either side of it.
    fn keep_space(&mut self, input: Input<'_>, at: usize) {
        if input.text[self.at..at].trim().is_empty() {
            self.say(input, at);
        }
        self.at = at;
    }

    /// The call at `at` that no format's opener names, and where it starts.
    fn bare_call(&self, input: Input<'_>, at: usize, around: Around) -> Peek<(usize, OpenCall)> {
        let is_marked = !self.open_marks.is_empty();
        let standing = match self.open_marks.last() {
            Some(mark) if mark.is_reopened => Standing::Reopened,
            Some(_) => Standing::Marked,
            None => Standing::Bare,
        };
        let call = |start, name, body| Ok(Some((start, OpenCall::new(name, standing, body))));
        if input.has(at, "{")? {
            let may_be = is_marked || (at >= self.no_json_before && json::may_be_call(input, at)?);
            return if may_be { call(at, None, Body::envelope()) } else { Ok(None) };
        }
        let is_quoted = around.in_list && matches!(input.byte(at)?, Some(b'"' | b'\''));
        let start = at + usize::from(is_quoted);
        let end = input.after(start, is_in_word)?;
        let name = input.tool_name(&input.text[start..end]);
        let is_offered = input.is_offered(&name);
        if end > start && input.has(end, "(")? {
            let has_keyword = match starts_keyword(input.text, end + 1) {
                Err(_) if input.is_whole => false,
                other => other?,
            };
            let is_call = is_marked || is_offered || has_keyword || self.around.in_list;
            return match is_quoted {
                _ if !is_call => Ok(None),
                true => call(at, Some(name), Body::Quoted),
                false => call(at, Some(name), Body::Python(python::Call::new(end - start))),
            };
        }
        // Functionary's prompt ends with the mark, so its first call starts with the name.
        let next = input.after_space(end)?;
        match is_offered && !is_marked && !is_quoted && input.has(next, "{")? {
            true => call(at, Some(name), Body::Unknown(next - at)),
            false => Ok(None),
        }
    }

    /// Goes on where something stands at `at` that is no call.
    fn no_call(&mut self, input: Input<'_>, at: usize) -> Result<(), Stop> {
        let owed = self.open_marks.last().filter(|it| it.calls_before == Some(self.calls.len()));
        let fault = if at == input.text.len() { cut(at, A_CALL) } else { malformed(at, A_CALL) };
        match owed.map(|mark| mark.span.clone()) {
            Some(span) if is_like_a_word(input, span.clone())? => {
                self.add_fault(input, span.start, fault);
                self.calls.last_mut().into_iter().for_each(|it| it.standing = Standing::Doubtful);
                self.at = span.start;
                self.say(input, span.end);
                self.start_prose();
            }
            None if !self.around.in_list => self.start_prose(),
            span => {
                self.add_fault(input, span.map_or(at, |span| span.start), fault);
                (self.at, self.mode) = (at, Mode::Debris { in_arguments: false });
            }
        }
        Ok(())
    }

    pub(super) fn start_prose(&mut self) {
        self.open_marks.clear();
        self.setting.fence = std::mem::take(&mut self.around).in_fence.then_some((b'`', 3));
        self.mode = Mode::Prose;
    }

    fn end(&mut self, input: Input<'_>) -> Result<(), Stop> {
        let at = input.text.len();
        let is_last_sound = self.calls.last().is_some_and(|call| call.arguments.is_ok());
        if self.around.in_list && is_last_sound {
            self.add_fault(input, self.at, cut(at, "the rest of the list of calls"));
        }
        self.close_marks(input, 0, at);
        (self.at, self.mode) = (at, Mode::Ended);
        Ok(())
    }

    /// Acts on the opener of a format, which starts at `self.at`.
    pub(super) fn open(&mut self, input: Input<'_>, format: usize, found: &Match) {
        let earlier = self.open_marks.iter().position(|mark| mark.format == format);
        let has_closer = input.marks.formats[format].closer.is_some();
        if let Some(depth) = earlier {
            self.close_marks(input, depth, self.at);
        }
        let hole = |hole| Some(&input.text[found.span(hole)]).filter(|it| !it.is_empty());
        let (span, is_reopened) = (self.at..found.end, earlier.is_some() && has_closer);
        self.group += 1;
        self.has_spoken = false;
        if has_closer || hole(Hole::Name).is_none() {
            let calls_before = Some(self.calls.len());
            self.open_marks.push(OpenMark { format, span, calls_before, is_reopened });
        }
        let Some(written) = hole(Hole::Name) else { return };
        let standing = if is_reopened { Standing::Reopened } else { Standing::Marked };
        let name = input.tool_name(written);
        let numbered = unnumbered(written).filter(|_| name != written).and(Some(written));
        let mut call = OpenCall::new(Some(name), standing, Body::Unknown(found.end - self.at));
        (call.id, call.format) = (hole(Hole::Id).or(numbered).map(str::to_owned), Some(format));
        self.mode = Mode::Call(call.into());
    }

    /// What would close the open marks, outermost first.
    pub(super) fn closers<'a>(&self, input: Input<'a>) -> Vec<&'a Pattern> {
        let formats = &input.marks.formats;
        self.open_marks.iter().filter_map(|mark| formats[mark.format].closer.as_ref()).collect()
    }

    /// The depth of the innermost open mark whose closer stands at `at`.
    fn closer_at(&self, input: Input<'_>, at: usize) -> Peek<(usize, Match)> {
        for (depth, mark) in self.open_marks.iter().enumerate().rev() {
            let closer = &input.marks.formats[mark.format].closer;
            if let Some((_, found)) = input.longest(closer, at)? {
                return Ok(Some((depth, found)));
            }
        }
        Ok(None)
    }

    /// Ends the marks from `depth` inwards at `at`. One that held no call gives an error.
    pub(super) fn close_marks(&mut self, input: Input<'_>, depth: usize, at: usize) {
        for mark in self.open_marks.split_off(depth).into_iter().rev() {
            if mark.calls_before == Some(self.calls.len()) {
                let is_cut = at == input.text.len();
                let fault = if is_cut { cut(at, A_CALL) } else { malformed(at, A_CALL) };
                self.add_fault(input, mark.span.start, fault);
            }
        }
    }

    /// Adds a call that starts at `start`, of which not even the name can be read.
    pub(super) fn add_fault(&mut self, input: Input<'_>, start: usize, fault: Fault) {
        let mut call = WrittenCall::new(String::new(), Standing::Marked, self.group);
        call.fail(&input.text[start..], Fault { at: fault.at - start, ..fault });
        self.news.push(News::Call(self.calls.len()));
        self.calls.push(call);
    }

    /// Passes over what is left of a faulty call: up to its closer, or else the next mark or empty line.
    pub(super) fn debris(&mut self, input: Input<'_>, in_arguments: bool) -> Result<(), Stop> {
        let closers = self.closers(input);
        let matters = |byte: u8| {
            byte == b'\n'
                || input.marks.may_start_with(byte)
                || closers.iter().any(|closer| closer.first_byte() == Some(byte))
        };
        let next = input.text[self.at..].bytes().position(matters);
        self.pass_over(input, next.map_or(input.text.len(), |length| self.at + length));
        self.around = Around::default();
        let at = self.at;
        if input.byte(at)?.is_none() || self.closer_at(input, at)?.is_some() {
            self.mode = Mode::Between;
            return Ok(());
        }
        match input.mark(at, true)? {
            _ if closers.is_empty() && input.has(at, "\n\n")? => self.start_prose(),
            Some((mark, found)) if closers.is_empty() || mark.ends_debris(in_arguments) => {
                return self.take_mark(input, mark, &found);
            }
            _ => self
                .pass_over(input, at + input.text[at..].chars().next().map_or(1, char::len_utf8)),
        }
        Ok(())
    }

    fn pass_over(&mut self, input: Input<'_>, end: usize) {
        self.passed_over += &input.text[self.at..end];
        self.at = end;
    }
}

impl Mark {
    /// Whether it counts before the closer of a faulty call. In its arguments, a call may be text.
    fn ends_debris(self, in_arguments: bool) -> bool {
        match self {
            Self::Opener(_) | Self::CutOpener => !in_arguments,
            Self::Reasoning(_) | Self::ReasoningEnd | Self::Result => true,
            Self::Closer | Self::Token => false,
        }
    }
}

/// The place after the word that names a fence's language, unless that word starts a call.
pub(super) fn after_language(input: Input<'_>, at: usize) -> Result<usize, Stop> {
    let end = input.after(at, |c| c.is_ascii_alphanumeric() || c == '_')?;
    Ok(if matches!(input.byte(end)?, Some(b'(' | b'.' | b'\\')) { at } else { end })
}
