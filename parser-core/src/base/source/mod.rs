//! A document, made ready for finding quoted passages in.
//!
//! A passage is found by its `words` alone. What stands between them is then compared `gap` by gap,
//! and its two ends must be no `cut` in a word or a number.

mod closest;
mod cut;
mod figures;
mod gap;
mod index;
mod words;

use std::fmt;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use memchr::memmem;
use serde::Serialize;

pub(crate) use figures::COUNTS;
use index::Index;
use words::Words;

/// After this many searches, an index costs less than reading through the source for each.
const UNINDEXED: usize = 128;

/// The document that [quotes](crate::Quote) come from. It is indexed once, when first needed, and
/// clones share that work. A `&str`, `&String` or `String` converts.
#[derive(Clone)]
pub struct Source(Arc<Prepared>);

#[derive(Default)]
struct Prepared {
    text: String,
    words: OnceLock<Words>,
    searches: AtomicUsize,
    index: OnceLock<Index>,
    /// The place of each line's end, and of each form feed.
    breaks: OnceLock<[Vec<usize>; 2]>,
}

/// Where a passage stands in a [`Source`]. It serializes as `{"start", "end", "line", "page"}`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Place {
    start: usize,
    end: usize,
    line: usize,
    page: Option<usize>,
}

impl Place {
    /// Its bytes in the source.
    pub fn range(&self) -> Range<usize> {
        self.start..self.end
    }

    /// The line on which it starts, counted from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    /// The page on which it starts, counted from 1, if the source has form feeds, as `pdftotext` writes.
    pub fn page(&self) -> Option<usize> {
        self.page
    }
}

/// `line 12`, or `page 2, line 12`.
impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.page.iter().try_for_each(|page| write!(f, "page {page}, "))?;
        write!(f, "line {}", self.line)
    }
}

impl Source {
    /// The source that is `text`.
    pub fn new(text: impl Into<String>) -> Self {
        Self(Arc::new(Prepared { text: text.into(), ..Prepared::default() }))
    }

    /// The text, into which every range points.
    pub fn text(&self) -> &str {
        &self.0.text
    }

    pub(crate) fn place(&self, Range { start, end }: Range<usize>) -> Place {
        let [lines, pages] = self.0.breaks.get_or_init(|| {
            let bytes = self.text().as_bytes();
            let ends = memchr::memchr2_iter(b'\n', b'\r', bytes);
            let ends = ends.filter(|at| !bytes[*at..].starts_with(b"\r\n"));
            [ends.collect(), memchr::memchr_iter(b'\x0c', bytes).collect()]
        });
        let number = |breaks: &[usize]| 1 + breaks.partition_point(|at| *at < start);
        Place { start, end, line: number(lines), page: (!pages.is_empty()).then(|| number(pages)) }
    }

    /// In order, the bytes of each place where `passage` stands as whole words.
    pub(crate) fn find<'a>(&'a self, passage: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
        let passage = passage.trim_matches(gap::is_blank);
        let wanted = Words::of(passage);
        let is_sign = |c: char| c.is_ascii_punctuation() || matches!(c, '…' | '–' | '—');
        let starts = (!wanted.solid.chars().all(is_sign)).then(|| self.starts(passage, &wanted));
        starts.into_iter().flatten().filter_map(move |first| self.whole(first, passage, &wanted))
    }

    /// Whether a passage that starts or ends at the byte `at` would change a word or a number.
    #[cfg(feature = "documents")]
    pub(crate) fn is_cut_at(&self, at: usize) -> bool {
        // Only so far is looked at, or every place in a long run of white space would cost its length.
        const REACH: usize = 64;
        let (before, after) = self.text().split_at(at);
        let start = before.char_indices().nth_back(REACH).map_or(0, |(start, _)| start);
        let end = after.char_indices().nth(REACH).map_or(after.len(), |(end, _)| end);
        cut::splits(&self.text()[start..at + end], at - start)
    }

    fn words(&self) -> &Words {
        self.0.words.get_or_init(|| Words::of(self.text()))
    }

    /// In order, each word from which the source has the characters of `wanted`, gaps aside.
    fn starts(&self, passage: &str, wanted: &Words) -> Box<dyn Iterator<Item = usize> + '_> {
        let words = self.words();
        if self.0.searches.fetch_add(1, Ordering::Relaxed) >= UNINDEXED
            && let Some(starts) =
                self.0.index.get_or_init(|| Index::of(words)).starts(words, passage, wanted)
        {
            return Box::new(starts.into_iter());
        }
        let (finder, mut from) = (memmem::Finder::new(&wanted.solid).into_owned(), 0);
        let hits = std::iter::from_fn(move || {
            let at = words.solid_start(from);
            let hit = at + finder.find(&words.solid.as_bytes()[at..])?;
            from = words.all.partition_point(|word| word.solid <= hit);
            Some((words.solid_start(from - 1) == hit).then(|| from - 1))
        });
        Box::new(hits.flatten())
    }

    /// The bytes of `passage`, if it is all that the source has from the word `first` on.
    fn whole(&self, first: usize, passage: &str, wanted: &Words) -> Option<Range<usize>> {
        let (text, words) = (self.text(), self.words());
        let offset = words.solid_start(first);
        let after = words.starting_at(offset + wanted.solid.len())?;
        let (mut here, mut there) = (first + 1, 1);
        while here < after || there < wanted.all.len() {
            let (found, quoted) = (words.solid_start(here) - offset, wanted.solid_start(there));
            // Where only one of the two has a new word, the other has an empty gap.
            let gap = if found <= quoted { words.gap_before(here, text) } else { 0..0 };
            let written = if quoted <= found { wanted.gap_before(there, passage) } else { 0..0 };
            if !gap::reads_as(text, gap, &passage[written]) {
                return None;
            }
            here += usize::from(found <= quoted);
            there += usize::from(quoted <= found);
        }
        let [lead, tail] = [0, there].map(|at| &passage[wanted.gap_before(at, passage)]);
        let start = gap::start_of(lead, text, words.gap_before(first, text))?;
        let end = gap::end_of(tail, text, words.gap_before(after, text))?;
        (!cut::splits(text, start) && !cut::splits(text, end)).then_some(start..end)
    }
}

impl<T: Into<String>> From<T> for Source {
    fn from(text: T) -> Self {
        Self::new(text)
    }
}

impl PartialEq for Source {
    fn eq(&self, other: &Self) -> bool {
        self.text() == other.text()
    }
}

/// Without the text, which can be long and private.
impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Source").field("bytes", &self.text().len()).finish()
    }
}
