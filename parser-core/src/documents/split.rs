//! Where a document is cut into parts.
//!
//! text-splitter's own overlap is an upper bound, and can be nothing. So it only finds the natural
//! places to cut, close together, and the parts are made here with an overlap that always holds.

use std::ops::Range;

use text_splitter::{ChunkConfig, TextSplitter};

use crate::base::text::trim;
use crate::{Error, ErrorKind, Source};

/// Cuts are at most two pieces apart, so with this many, each part owns some text.
const PIECES: usize = 8;
/// About how many bytes a part sees before the text that it owns, unless its pieces are small.
const LEAD: usize = 200;
/// The fewest characters that a part has beyond the overlap.
const LEAST_NEW: usize = 60;
/// How far a cut moves back to get out of a word or a number.
const LONGEST_WORD: usize = 100;
/// How many pieces' worth of text the splitter sees at once. It reads all that is left for each
/// piece, so a whole document would take quadratic time.
const WINDOW: usize = 16;

/// The bytes that a part shows to the model, and those among them in which its items start. The
/// owned ranges of all parts tile the document.
///
/// A part sees a little before what it owns. A model takes the tail of a record for an item that
/// starts where the text does, and so that is a place that the part does not own.
#[derive(Clone, Debug)]
pub(super) struct Stretch {
    pub seen: Range<usize>,
    pub owned: Range<usize>,
}

#[derive(Clone, Copy)]
struct Cut {
    byte: usize,
    chars: usize,
}

pub(super) fn parts(source: &Source, size: usize, overlap: usize) -> Result<Vec<Stretch>, Error> {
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
    let (text, mut parts, mut start, mut from) = (source.text(), Vec::new(), cuts[0], 0);
    loop {
        let end = cuts[last_cut(&cuts, start.chars.saturating_add(size))];
        if end.byte == text.len() {
            parts.push(Stretch { seen: start.byte..end.byte, owned: from..end.byte });
            return Ok(parts);
        }
        let border = border(text, &cuts, from, end.chars - overlap);
        parts.push(Stretch { seen: start.byte..end.byte, owned: from..cuts[border].byte });
        (start, from) = (lead(source, &cuts, border), cuts[border].byte);
    }
}

/// The two halves of `whole`, which overlap as all parts do, unless it is too short for that.
pub(super) fn halves(source: &Source, whole: &Stretch, overlap: usize) -> Option<[Stretch; 2]> {
    let (text, Stretch { seen, owned }) = (source.text(), whole);
    let length = text[owned.start..seen.end].chars().count();
    let new = length.checked_sub(overlap).filter(|new| *new >= LEAST_NEW)?;
    let cuts = cuts(source, owned.start..seen.end, new / PIECES);
    let end = cuts[last_cut(&cuts, overlap + new * 5 / 8)];
    let border = border(text, &cuts, owned.start, end.chars - overlap);
    let middle = Some(cuts[border].byte).filter(|it| owned.start < *it && *it < owned.end)?;
    let start = lead(source, &cuts, border).byte;
    Some([
        Stretch { seen: seen.start..end.byte, owned: owned.start..middle },
        Stretch { seen: start..seen.end, owned: middle..owned.end },
    ])
}

/// A part that opens with the passage `start`, and owns only that. It has up to `size` characters,
/// and reaches at least to the byte `least`.
pub(super) fn onwards(source: &Source, start: Range<usize>, size: usize, least: usize) -> Stretch {
    let text = source.text();
    let end = match text[start.start..].char_indices().nth(size) {
        Some((length, _)) => end_near(source, start.start..start.start + length),
        None => text.len(),
    };
    Stretch { seen: start.start..end.max(least), owned: start }
}

/// A natural place to end in the last sixteenth of `range`.
pub(super) fn end_near(source: &Source, range: Range<usize>) -> usize {
    let text = source.text();
    let boundary = |at: usize| (0..=at).rfind(|at| text.is_char_boundary(*at)).unwrap_or_default();
    let (from, end) = (boundary(range.end - range.len() / 16), boundary(range.end));
    let tail = &text[from..end];
    let after = |mark: &str| {
        tail.rmatch_indices(mark)
            .map(|(at, _)| from + at + mark.len())
            .find(|at| !source.is_cut_at(*at))
    };
    let words = tail.char_indices().rev().take(LONGEST_WORD).map(|(at, _)| from + at);
    let word = || words.into_iter().find(|at| !source.is_cut_at(*at));
    after("\n").or_else(|| after(". ")).or_else(word).unwrap_or(end)
}

/// The number of the last cut that has at most `most_chars` before it.
fn last_cut(cuts: &[Cut], most_chars: usize) -> usize {
    cuts.partition_point(|cut| cut.chars <= most_chars) - 1
}

/// The number of the cut at which a part stops owning the text that it owns `from` a byte on. The
/// start of a line is best: an item is then on the same side whether its line or its sentence is quoted.
fn border(text: &str, cuts: &[Cut], from: usize, most_chars: usize) -> usize {
    let last = last_cut(cuts, most_chars);
    let starts_line = |at: &usize| {
        let (before, after) = text.split_at(cuts[*at].byte);
        before.len() > from && (before.ends_with('\n') || after.starts_with(['\n', '\r']))
    };
    (last.saturating_sub(2)..=last).rfind(starts_line).unwrap_or(last)
}

/// Where a part starts that owns the text from the cut `border`: at a line or a sentence in the piece
/// before that, or else where the piece does.
fn lead(source: &Source, cuts: &[Cut], border: usize) -> Cut {
    let since = |cut: Cut| source.text()[cut.byte..cuts[border].byte].trim_end();
    let back = if since(cuts[border - 1]).is_empty() { 2 } else { 1 };
    let before = cuts[border.saturating_sub(back)];
    let between = since(before);
    let least = LEAD.min(between.len() / 2);
    let is_early = |at: &usize| at + least < between.len() && !source.is_cut_at(before.byte + at);
    let after =
        |mark: &str| between.rmatch_indices(mark).map(|(at, _)| at + mark.len()).find(is_early);
    let at = after("\n").or_else(|| after(". ")).unwrap_or_default();
    Cut { byte: before.byte + at, chars: before.chars + between[..at].chars().count() }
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
