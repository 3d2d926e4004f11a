//! Cuts the input into batches of whole lines.

use std::mem;

use replyform::Error;

use crate::input::Input;

/// Bounds the results of one batch, which for short bad lines are far longer than the lines.
const MOST_LINES: usize = 256;

pub(crate) struct RawLine {
    /// Counted from 1, blank lines included.
    pub(crate) number: u64,
    /// Of a line past the limit, just enough to show that it is.
    pub(super) bytes: Vec<u8>,
}

/// Gives `take` the lines that are not blank, until it says false. A batch ends where the input
/// pauses, so that no line waits for a later one.
pub(crate) fn read(
    input: &Input,
    max_line: usize,
    mut take: impl FnMut(Vec<RawLine>) -> bool,
) -> Result<(), Error> {
    let mut cutter = Cutter { max_line, number: 0, open: Vec::new(), batch: Vec::new() };
    let ended = input.feed(usize::MAX, |piece| Ok(cutter.push(piece, &mut take)))?;
    if ended {
        cutter.push(b"\n", &mut take);
    }
    Ok(())
}

struct Cutter {
    max_line: usize,
    number: u64,
    /// The line whose end has not come yet.
    open: Vec<u8>,
    batch: Vec<RawLine>,
}

impl Cutter {
    fn push(&mut self, piece: &[u8], take: &mut impl FnMut(Vec<RawLine>) -> bool) -> bool {
        for part in piece.split_inclusive(|byte| *byte == b'\n') {
            let content = part.strip_suffix(b"\n");
            let room = self.max_line.saturating_add(1) - self.open.len();
            let kept = content.unwrap_or(part);
            self.open.extend_from_slice(&kept[..kept.len().min(room)]);
            if content.is_some() {
                self.end_line();
            }
            if self.batch.len() == MOST_LINES && !take(mem::take(&mut self.batch)) {
                return false;
            }
        }
        self.batch.is_empty() || take(mem::take(&mut self.batch))
    }

    fn end_line(&mut self) {
        self.number += 1;
        let mut bytes = mem::take(&mut self.open);
        if bytes.len() <= self.max_line {
            // Files that were joined with `cat` keep each one's byte order mark.
            if bytes.starts_with("\u{feff}".as_bytes()) {
                bytes.drain(..'\u{feff}'.len_utf8());
            }
            if bytes.trim_ascii().is_empty() {
                return;
            }
        }
        self.batch.push(RawLine { number: self.number, bytes });
    }
}
