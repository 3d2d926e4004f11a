//! What a part needs to know of the text before it: the opening, a heading and a table's header.

use std::collections::BTreeSet;
use std::ops::Range;

const NOTE: &str = "These lines stand earlier in the document. They only explain the part that \
    follows: take no item and no value from them, and leave out an item that began before the part.";
const OPENING_LINES: usize = 4;
/// The most bytes of the opening lines together, and of a heading.
const OPENING: usize = 240;
const HEADING: usize = 100;
/// The most bytes of a table's header.
const HEADER: usize = 1000;

/// The bytes of those lines, in order.
#[derive(Default)]
pub(super) struct Outline {
    opening: Vec<Range<usize>>,
    headings: Vec<Range<usize>>,
    headers: Vec<Range<usize>>,
}

impl Outline {
    pub(super) fn of(text: &str) -> Self {
        let (mut outline, mut lines) = (Self::default(), lines(text).peekable());
        let (mut previous, mut header_columns, mut room) = ("", 0, OPENING);
        while let Some((range, line)) = lines.next() {
            let before = std::mem::replace(&mut previous, line);
            if line.is_empty() {
                continue;
            }
            // A model would take the first row of a table for an item of every part.
            let is_row = header_columns > 1 && columns(line) == header_columns && has_digit(line);
            if outline.opening.len() < OPENING_LINES && room > 0 && !is_row {
                outline.opening.extend(clipped(text, &range, room));
                room = room.saturating_sub(line.len());
            }
            let (count, next) = (columns(line), lines.peek().map_or("", |(_, it)| it));
            // A table that a page break interrupts goes on under its old header.
            let opens_table = columns(before) == 1 && count != header_columns;
            let names_columns = !has_digit(line) && (has_digit(next) || is_rule(next));
            if count > 1 && !is_rule(line) && (opens_table || names_columns) {
                outline.headers.extend(clipped(text, &range, HEADER));
                header_columns = count;
            } else if count == 1 && is_heading(before, line) {
                outline.headings.push(range);
            }
        }
        outline
    }

    /// The message that goes before the part `seen`, unless nothing stands there.
    pub(super) fn before(&self, text: &str, seen: Range<usize>) -> Option<String> {
        let is_before = |line: &Range<usize>| line.end <= seen.start;
        let last = |all: &[Range<usize>]| all[..all.partition_point(is_before)].last().cloned();
        let has_rows = lines(&text[seen.clone()]).any(|(_, line)| columns(line) > 1);
        let opening = self.opening.iter().filter(|it| is_before(it)).cloned();
        let all =
            opening.chain(last(&self.headings)).chain(last(&self.headers).filter(|_| has_rows));
        let all = BTreeSet::from_iter(all.map(|it| (it.start, std::cmp::Reverse(it.end))));
        let (mut message, mut shown_to) = (String::new(), 0);
        for (start, std::cmp::Reverse(end)) in all {
            if end > shown_to {
                let is_apart =
                    shown_to > 0 && text[shown_to..start].contains(char::is_alphanumeric);
                message.extend([if is_apart { "\n[…]\n" } else { "\n" }, &text[start..end]]);
                shown_to = end;
            }
        }
        (!message.is_empty()).then(|| format!("{NOTE}\n{message}"))
    }
}

/// Each line without the white space around it, and its bytes.
fn lines(text: &str) -> impl Iterator<Item = (Range<usize>, &str)> {
    text.lines().map(str::trim).map(|line| (crate::base::text::span_in(text, line), line))
}

/// The start of a line, up to a space within `most` bytes.
fn clipped(text: &str, line: &Range<usize>, most: usize) -> Option<Range<usize>> {
    if line.len() <= most {
        return Some(line.clone());
    }
    let within = text[line.clone()].char_indices().take_while(|(at, _)| *at <= most);
    let (end, _) = within.filter(|(_, c)| !c.is_alphanumeric()).last()?;
    Some(line.start..line.start + end)
}

/// Cells are set apart by bars, tabs or wide gaps, or by commas or semicolons as in a CSV file.
fn columns(line: &str) -> usize {
    let tight = |mark| {
        let count = line.split(mark).count();
        let is_prose = line.contains(' ') && count < 3
            || line.split(mark).skip(1).all(|it| it.starts_with(' '));
        if is_prose { 1 } else { count }
    };
    let spaced = line.split("  ").filter(|it| !it.is_empty() && !it.ends_with(['.', ':'])).count();
    [line.split('|').count(), line.split('\t').count(), spaced, tight(';'), tight(',')]
        .into_iter()
        .find(|count| *count > 1)
        .unwrap_or(1)
}

fn has_digit(line: &str) -> bool {
    line.contains(char::is_numeric)
}

fn is_rule(line: &str) -> bool {
    !line.is_empty() && !line.contains(char::is_alphanumeric)
}

/// It is short, and either marked as a heading or set apart without being a sentence.
fn is_heading(before: &str, line: &str) -> bool {
    let has_letters = line.contains(char::is_alphabetic);
    let is_capitals =
        line.contains(char::is_uppercase) && !line.contains(char::is_lowercase) && !has_digit(line);
    let is_apart = before.is_empty() && !line.ends_with(['.', ',', ';', '。']);
    line.len() <= HEADING && has_letters && (line.starts_with('#') || is_capitals || is_apart)
}
