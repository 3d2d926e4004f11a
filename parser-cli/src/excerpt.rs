//! The part of a reply that a message shows: one short, printable line, whatever the reply holds.

use std::ops::Range;

use replyform::text::printable;

/// The most characters shown on either side of the span, and of the span itself.
const AROUND: usize = 36;
const WITHIN: usize = 48;

pub(crate) struct Excerpt {
    pub(crate) text: String,
    /// The span, within `text`.
    pub(crate) span: Range<usize>,
    /// Where the span starts in the reply, counted from 1.
    pub(crate) line: usize,
    pub(crate) column: usize,
}

impl Excerpt {
    /// `None` if `span` is not in `reply`.
    pub(crate) fn new(reply: &str, span: Range<usize>) -> Option<Self> {
        // A span that opens with line ends is shown from its first line that holds anything.
        let marked = reply.get(span.clone()).filter(|_| !reply.is_empty())?;
        let marked = Some(marked.trim_start_matches('\n')).filter(|rest| !rest.is_empty());
        let start = marked.map_or(span.start, |rest| span.end - rest.len());
        let marked = marked.unwrap_or_default();

        let earlier = &reply[..start];
        let before = earlier.rsplit('\n').next().unwrap_or_default();
        let mut text = match before.char_indices().nth_back(AROUND) {
            Some((at, c)) => format!("…{}", shown(&before[at + c.len_utf8()..], AROUND)),
            None => shown(before, AROUND),
        };
        let from = text.len();
        text += &shown(marked, WITHIN);
        let span = from..text.len();
        if marked.chars().nth(WITHIN).is_none() && !marked.contains('\n') {
            text += &shown(&reply[start + marked.len()..], AROUND);
        }
        let (line, column) = (earlier.matches('\n').count() + 1, before.chars().count() + 1);
        Some(Self { text, span, line, column })
    }
}

/// At most `most` characters of the first line.
fn shown(text: &str, most: usize) -> String {
    let line = text.chars().take(most + 1).take_while(|c| *c != '\n');
    printable(&String::from_iter(line).replace('\t', " "), most)
}
