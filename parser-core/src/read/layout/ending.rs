//! Whether the reply ends inside something, or was read only as far as a limit.

use super::{Layout, Mode, Scope, Step, starts_line, width_at};
use crate::base::text::trim;
use crate::read::tape::Tape;
use crate::{Error, ErrorKind, Issue, IssueCode, Path};

impl Layout {
    /// A bracket that is open from before the byte `text_from` on is text, and cuts nothing.
    pub(crate) fn ensure_finished(
        &self,
        scope: Scope<'_>,
        text_from: Option<usize>,
    ) -> Result<(), Error> {
        let text = scope.text;
        match self.overrun {
            Some(Step::TooDeep) => {
                let at = self.resume_at().min(text.len());
                let span = at..text.len().min(at + width_at(text, at));
                let expected = format!("at most {} levels of nesting", self.scanner.max_depth);
                return Err(scope.error(ErrorKind::Limit, IssueCode::Reply, span, &expected));
            }
            Some(_) => {
                let message = "the reply opens too many brackets that lead to no value";
                return Err(Error::new(ErrorKind::Limit, message));
            }
            None => {}
        }
        let start_of = |first: usize| self.scanner.tokens[first].start as usize;
        let written = |start: usize| trim(&text[start + width_at(text, start)..]);
        let start = match &self.mode {
            Mode::Start | Mode::Prose | Mode::Opener => return Ok(()),
            Mode::Reasoning { start, .. } => return Err(cut_off("its reasoning", *start, text)),
            Mode::Cut(start) => *start,
            Mode::ToolTags { first, .. } | Mode::Json { first } => start_of(*first),
            Mode::Broken { found, .. } => found.span.start,
        };
        match &self.mode {
            _ if text_from.is_some_and(|from| from < start) => Ok(()),
            Mode::Json { first }
                if written(start).contains(' ')
                    && !written(start).contains(['"', '{', '[', ':', ','])
                    && !starts_line(text.as_bytes(), start)
                    && !self.is_committed(text, *first, scope.shape) =>
            {
                Ok(())
            }
            Mode::Broken { found, .. } if written(start).ends_with(['}', ']', '`']) => {
                let tape =
                    Tape { tokens: &self.scanner.tokens[..found.tokens.end], ..self.tape(text) };
                let error = found
                    .fault
                    .map(|fault| scope.syntax_error(fault, Some((tape, found.tokens.start))));
                Err(error.unwrap_or_else(|| cut_off("the value", start, text)))
            }
            _ => Err(cut_off("the value", start, text)),
        }
    }

    /// Refuses a fence that is left open where only its closer could show that nothing is missing:
    /// one that announces a value after the answer, or one around an answer that `has_no_end` of its own.
    #[inline]
    pub(crate) fn ensure_fence_closed(
        &self,
        text: &str,
        answer_end: usize,
        has_no_end: bool,
    ) -> Result<(), Error> {
        let Some(fence) = self.fence.filter(|fence| fence.content <= text.len()) else {
            return Ok(());
        };
        let (before, content) = text.split_at(fence.content);
        let is_cut = match fence.content > answer_end {
            true => {
                let is_announced =
                    before.trim_end_matches('`').trim_ascii_end().ends_with([':', '：']);
                (!before.ends_with('`') && trim(content).is_empty())
                    || (trim(content).chars().all(|c| c.is_ascii_alphabetic())
                        && (is_announced || content.starts_with(char::is_alphabetic)))
            }
            false => has_no_end && trim(&text[answer_end..]).is_empty(),
        };
        if is_cut { Err(cut_off("a fence", fence.content, text)) } else { Ok(()) }
    }

    /// Whether there is nothing after the reasoning.
    pub(crate) fn is_blank(&self, text: &str) -> bool {
        trim(&text[self.start..]).is_empty()
    }
}

fn cut_off(inside: &str, start: usize, text: &str) -> Error {
    let message = format!("the reply is cut off inside {inside}");
    let issue = Issue::new(IssueCode::Reply, Path::root(), Some(start..text.len()), &message);
    Error::of_issues(ErrorKind::Truncated, vec![issue], 0)
}
