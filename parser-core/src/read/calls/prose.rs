//! Words and reasoning, and the marks that end them.

use std::ops::Range;

use super::marks::Mark;
use super::pattern::Match;
use super::written::{cut, malformed};
use super::{CallReader, Input, Mode, News, Standing};
use crate::read::notation::Stop;

/// How far a fence or a Markdown quote may be indented, in bytes.
const DEEPEST_INDENT: usize = 12;

/// Text that is put together from pieces, with no white space at either end.
#[derive(Debug, Default)]
pub(crate) struct Words {
    pub text: String,
    /// White space that counts only if more words follow.
    space: String,
    /// Markup was left out after that space, so more space would double it.
    is_interrupted: bool,
}

impl Words {
    /// Says that markup is left out here.
    pub(super) fn interrupt(&mut self) {
        self.is_interrupted = true;
    }

    /// Gives the place of what is added.
    fn add(&mut self, mut piece: &str) -> Option<Range<usize>> {
        if self.text.is_empty() || (self.is_interrupted && !self.space.is_empty()) {
            piece = piece.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        }
        let (start, solid) = (self.text.len(), piece.trim_end());
        if !solid.is_empty() {
            self.text.extend([&std::mem::take(&mut self.space), solid]);
        }
        self.space += &piece[solid.len()..];
        self.is_interrupted &= piece.is_empty();
        (!solid.is_empty()).then_some(start..self.text.len())
    }
}

/// What makes markup a part of the words.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Setting {
    /// The character and the length of the open fence.
    pub fence: Option<(u8, usize)>,
    /// The length of the backticks that opened inline code.
    code: Option<usize>,
    /// The rest of the line is quoted.
    is_quoted: bool,
    /// The open fence began on this line.
    is_fence_new: bool,
}

impl CallReader {
    pub(super) fn say(&mut self, input: Input<'_>, end: usize) {
        self.doubt_calls_in_sentence(input.text, self.at..end);
        if let Some(added) = self.words.add(&input.text[self.at..end]) {
            self.calls_before_words = self.calls.len();
            (self.follows_words, self.has_spoken) = (true, true);
            match self.news.last_mut() {
                Some(News::Words(last)) => last.end = added.end,
                _ => self.news.push(News::Words(added)),
            }
        }
        self.at = end;
    }

    /// Doubts the calls since the last words, if the `next` words go on with their sentence. For a
    /// call with a mark, that sentence must also have begun before it.
    fn doubt_calls_in_sentence(&mut self, text: &str, next: Range<usize>) {
        let Some(calls @ [_, ..]) = self.calls.get_mut(self.calls_before_words..) else { return };
        let words = text[next.clone()].trim_start();
        let before = &text[..next.end - words.len()];
        let goes_on = words.starts_with(char::is_lowercase)
            && before.strip_suffix(' ').is_some_and(|it| !it.ends_with(char::is_whitespace));
        let had_begun = self.words.space == " " && self.words.text.ends_with(char::is_alphabetic);
        for call in calls.iter_mut().filter(|call| goes_on && call.arguments.is_ok()) {
            if had_begun || call.standing == Standing::Bare {
                call.doubt("as part of a sentence");
            }
        }
    }

    fn think(&mut self, input: Input<'_>, end: usize) {
        if let Some(added) = self.reasoning.add(&input.text[self.at..end]) {
            match self.news.last_mut() {
                Some(News::Reasoning(last)) => last.end = added.end,
                _ => self.news.push(News::Reasoning(added)),
            }
        }
        self.at = end;
    }

    /// Reads up to and with the next thing that may be more than words.
    pub(super) fn prose(&mut self, input: Input<'_>) -> Result<(), Stop> {
        let Setting { fence, code, is_quoted, .. } = self.setting;
        let is_inert = fence.is_some() || code.is_some() || is_quoted;
        let matters = |byte: u8| {
            matches!(byte, b'\n' | b'`' | b'~' | b'>')
                || (!is_inert && input.marks.may_start_with(byte))
        };
        let next = input.text[self.at..].bytes().position(matters);
        self.say(input, next.map_or(input.text.len(), |length| self.at + length));
        let at = self.at;
        let Some(byte) = input.byte(at)? else {
            self.mode = Mode::Ended;
            return Ok(());
        };
        if !is_inert && let Some((mark, found)) = input.mark(at, true)? {
            if !is_spoken_of(input, mark, at..found.end)? {
                return self.take_mark(input, mark, &found);
            }
            self.setting.is_quoted = follows_opening_quote(input.text, at);
        }
        let mut end = at + input.text[at..].chars().next().map_or(1, char::len_utf8);
        match byte {
            b'\n' => self.setting = Setting { fence, ..Setting::default() },
            b'>' => self.setting.is_quoted |= starts_line(input.text, at),
            b'`' | b'~' if !is_quoted => {
                end = input.after(at, |c| c == char::from(byte))?;
                self.take_run(input, byte, at..end)?;
            }
            _ => {}
        }
        self.say(input, end);
        Ok(())
    }

    /// Opens or closes a fence or inline code.
    fn take_run(&mut self, input: Input<'_>, byte: u8, run: Range<usize>) -> Result<(), Stop> {
        let (length, starts_line) = (run.len(), starts_line(input.text, run.start));
        let ends_line = matches!(input.byte(run.end)?, None | Some(b'\n' | b'\r'));
        let setting = &mut self.setting;
        match (setting.fence, setting.code) {
            (Some((opener, least)), _) => {
                let may_close = starts_line || ends_line || setting.is_fence_new;
                setting.fence.take_if(|_| byte == opener && length >= least && may_close);
            }
            (_, Some(opener)) => drop(setting.code.take_if(|_| byte == b'`' && length == opener)),
            _ if length >= 3 && (byte == b'`' || starts_line) => {
                (setting.fence, setting.is_fence_new) = (Some((byte, length)), true);
            }
            // Within a word it is an apostrophe.
            _ if input.text[..run.start].ends_with(|c: char| c.is_ascii_alphanumeric()) => {}
            _ => setting.code = (byte == b'`').then_some(length),
        }
        Ok(())
    }

    /// Acts on the mark that starts at `self.at`.
    pub(super) fn take_mark(
        &mut self,
        input: Input<'_>,
        mark: Mark,
        found: &Match,
    ) -> Result<(), Stop> {
        let start = self.at;
        self.words.interrupt();
        self.mode = Mode::Between;
        if !matches!(mark, Mark::Opener(_) | Mark::CutOpener) {
            self.close_marks(input, 0, start);
        }
        match mark {
            Mark::Opener(index) => self.open(input, index, found),
            Mark::CutOpener => {
                self.add_fault(input, start, cut(input.text.len(), "the rest of the call"));
            }
            Mark::Closer if self.has_spoken => self.stray_closer(input)?,
            Mark::Reasoning(index) => {
                self.mode = Mode::Reasoning { index, start: found.end };
                self.reasoning.interrupt();
                if self.reasoning.space.is_empty() && !self.reasoning.text.is_empty() {
                    self.reasoning.space.push('\n');
                }
            }
            Mark::ReasoningEnd if !self.has_reasoned => {
                let has_shown = !self.words.text.is_empty() || !self.calls.is_empty();
                *self = Self { has_reasoned: true, ..Self::default() };
                self.think(input, start);
                if has_shown {
                    self.show_anew();
                }
            }
            // The reasoning may have gone on past what was taken for its end.
            Mark::ReasoningEnd if !self.words.text.is_empty() => {
                let unweighed = self.calls.iter_mut().rev().take_while(|it| !it.is_doubtful());
                unweighed.for_each(|call| call.doubt("before a second end of the reasoning"));
            }
            Mark::Result => self.has_made_up_result = true,
            // Reasoning that the prompt opened would have ended before the first special token.
            Mark::Token => self.has_reasoned = true,
            Mark::Closer | Mark::ReasoningEnd => {}
        }
        if !matches!(self.mode, Mode::Call(_)) {
            self.at = found.end;
        }
        self.follows_words = false;
        Ok(())
    }

    /// A closer after words shows that they were part of a call.
    fn stray_closer(&mut self, input: Input<'_>) -> Result<(), Stop> {
        let format = self.calls.last().and_then(|call| call.format);
        let closer = format.and_then(|index| input.marks.formats[index].closer.as_ref());
        let is_last_calls = input.longest(closer, self.at)?.is_some();
        match self.calls.last_mut() {
            Some(last) if is_last_calls => {
                last.refuse("the call is closed twice, so its arguments have two possible ends");
            }
            _ => {
                let fault = malformed(self.at, "a whole call before this mark");
                self.add_fault(input, self.at, fault);
            }
        }
        self.has_spoken = false;
        Ok(())
    }

    pub(super) fn read_reasoning(
        &mut self,
        input: Input<'_>,
        index: usize,
        start: usize,
    ) -> Result<(), Stop> {
        let closers = &input.marks.reasoning[index];
        let first = closers[0].first_byte().unwrap_or_default();
        let next = memchr::memchr(first, &input.text.as_bytes()[self.at..]);
        self.think(input, next.map_or(input.text.len(), |length| self.at + length));
        let at = self.at;
        if input.byte(at)?.is_none() {
            (self.mode, self.is_cut_in_reasoning) = (Mode::Ended, true);
            self.add_calls_in_reasoning(input.from(start));
            return Ok(());
        }
        match input.longest(closers, at)? {
            Some((_, found)) if !is_in_quotes(input.text, at) || is_last(input, found.end)? => {
                (self.at, self.mode, self.has_reasoned) = (found.end, Mode::Between, true);
            }
            _ => self.think(input, at + input.text[at..].chars().next().map_or(1, char::len_utf8)),
        }
        Ok(())
    }
}

fn starts_line(text: &str, at: usize) -> bool {
    let before = text.as_bytes()[..at].iter().rev().take(DEEPEST_INDENT + 1);
    let indent = before.take_while(|byte| matches!(byte, b' ' | b'\t')).count();
    indent <= DEEPEST_INDENT && (indent == at || text.as_bytes()[at - indent - 1] == b'\n')
}

fn follows_opening_quote(text: &str, at: usize) -> bool {
    let before = text[..at].strip_suffix(['"', '\'', '“', '‘', '«']);
    before.is_some_and(|it| it.is_empty() || it.ends_with([' ', '\n', '(']))
}

fn is_in_quotes(text: &str, at: usize) -> bool {
    follows_opening_quote(text, at) || text[..at].ends_with(" `")
}

fn is_last(input: Input<'_>, end: usize) -> Result<bool, Stop> {
    Ok(matches!(input.byte(end)?, None | Some(b'\n' | b'\r')))
}

/// Whether the mark at `span` stands in a sentence as a word does.
pub(super) fn is_like_a_word(input: Input<'_>, span: Range<usize>) -> Result<bool, Stop> {
    Ok(input.text[..span.start].ends_with([' ', '('])
        && matches!(input.byte(span.end)?, Some(b' ' | b'.' | b',' | b')')))
}

/// Whether the mark at `span` is part of the words. For a call's opener, what follows decides that.
fn is_spoken_of(input: Input<'_>, mark: Mark, span: Range<usize>) -> Result<bool, Stop> {
    Ok(follows_opening_quote(input.text, span.start)
        || (!matches!(mark, Mark::Opener(_) | Mark::CutOpener) && is_like_a_word(input, span)?))
}
