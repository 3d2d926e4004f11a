//! Where a document is cut into parts.
//!
//! text-splitter's own overlap is an upper bound, and can be nothing. So it only finds the natural
//! places to cut, close together, and the parts are made here with an overlap that always holds.

use std::ops::Range;

use text_splitter::{ChunkConfig, TextSplitter};

use crate::base::text::trim;
use crate::{Error, ErrorKind, Source};

/// Cuts are at most two pieces apart, so with this many, each part starts well after the last.
const PIECES: usize = 6;
/// The fewest characters that a part has beyond the overlap.
const LEAST_NEW: usize = 60;
/// How far a cut moves back to get out of a word or a number.
const LONGEST_WORD: usize = 100;
/// How many pieces' worth of text the splitter sees at once. It reads all that is left for each
/// piece, so a whole document would take quadratic time.
const WINDOW: usize = 16;

#[derive(Clone, Copy)]
struct Cut {
    byte: usize,
    chars: usize,
}

pub(super) fn parts(
    source: &Source,
    size: usize,
    overlap: usize,
) -> Result<Vec<Range<usize>>, Error> {
    let refusal = |why: &str| Err(Error::new(ErrorKind::Input, why));
    if size.saturating_sub(overlap) < LEAST_NEW {
        return refusal(&format!(
            "the chunk size, {size}, must be at least {LEAST_NEW} characters more than the overlap, {overlap}"
        ));
    }
    if trim(source.text()).is_empty() {
        return refusal("the document has no text; a scan has none until it goes through OCR");
    }
    let cuts = cuts(source, 0..source.text().len(), (size - overlap) / PIECES);
    let (mut parts, mut start) = (Vec::new(), cuts[0]);
    loop {
        let end = last_cut(&cuts, start.chars.saturating_add(size));
        parts.push(start.byte..end.byte);
        if end.byte == source.text().len() {
            return Ok(parts);
        }
        start = last_cut(&cuts, end.chars - overlap);
    }
}

/// The two halves of `range`, which overlap as all parts do, unless it is too short for that.
pub(super) fn halves(
    source: &Source,
    range: Range<usize>,
    overlap: usize,
) -> Option<[Range<usize>; 2]> {
    let length = source.text()[range.clone()].chars().count();
    let new = length.checked_sub(overlap).filter(|new| *new >= LEAST_NEW)?;
    let cuts = cuts(source, range.clone(), new / PIECES);
    let end = last_cut(&cuts, overlap + new * 2 / 3);
    let start = last_cut(&cuts, end.chars - overlap);
    (start.byte > range.start).then_some([range.start..end.byte, start.byte..range.end])
}

fn last_cut(cuts: &[Cut], most_chars: usize) -> Cut {
    cuts[cuts.partition_point(|cut| cut.chars <= most_chars) - 1]
}

/// Both ends of `range`, and the places between its pieces of at most `piece` characters.
fn cuts(source: &Source, range: Range<usize>, piece: usize) -> Vec<Cut> {
    let mut end = Cut { byte: range.start, chars: 0 };
    let mut cuts = vec![end];
    for chunk in pieces(&source.text()[range.clone()], piece) {
        let start = end;
        end = Cut { byte: start.byte + chunk.len(), chars: start.chars + chunk.chars().count() };
        // A part that started inside `non-refundable` would let `refundable` be quoted.
        let earlier =
            chunk.char_indices().rev().zip(1..=LONGEST_WORD).filter(|((at, _), _)| *at > 0);
        let earlier =
            earlier.map(|((at, _), back)| Cut { byte: start.byte + at, chars: end.chars - back });
        let is_clean = |cut: &Cut| cut.byte == range.end || !source.is_cut_at(cut.byte);
        cuts.push([end].into_iter().chain(earlier).find(is_clean).unwrap_or(end));
    }
    cuts
}

fn pieces(mut text: &str, piece: usize) -> Vec<&str> {
    let splitter = TextSplitter::new(ChunkConfig::new(piece).with_trim(false));
    let mut all = Vec::new();
    while let Some((end, _)) = text.char_indices().nth(piece.saturating_mul(WINDOW)) {
        all.extend(splitter.chunks(&text[..end]));
        // The last ends where the window does, which is no natural place.
        text = &text[end - all.pop().map_or(0, str::len)..];
    }
    all.extend(splitter.chunks(text));
    all
}
