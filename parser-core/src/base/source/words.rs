//! A text as its words, in one spelling, without the spaces and hyphens between them.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::gap::is_gap;

pub(super) struct Words {
    /// All the words, with nothing between them.
    pub solid: String,
    pub all: Vec<Word>,
}

/// A sign counts as a word, and so does each character of a script that has no spaces.
pub(super) struct Word {
    /// Where it starts in [`Words::solid`].
    pub solid: usize,
    pub span: Range<usize>,
}

impl Words {
    pub(super) fn of(text: &str) -> Self {
        let (mut solid, mut all) = (String::with_capacity(text.len()), Vec::new());
        let mut chars = text.char_indices().peekable();
        while let Some((start, first)) = chars.find(|(_, c)| !is_gap(*c)) {
            let goes_on = |c: char| (is_in_word(first) && is_in_word(c)) || is_mark(c);
            while chars.next_if(|(_, c)| goes_on(*c)).is_some() {}
            let span = start..chars.peek().map_or(text.len(), |(next, _)| *next);
            all.push(Word { solid: solid.len(), span: span.clone() });
            spell(&text[span], &mut solid);
        }
        Self { solid, all }
    }

    /// Where the word `at` starts in `solid`. The one after the last starts at its end.
    pub(super) fn solid_start(&self, at: usize) -> usize {
        self.all.get(at).map_or(self.solid.len(), |word| word.solid)
    }

    pub(super) fn starting_at(&self, solid: usize) -> Option<usize> {
        let at = self.all.partition_point(|word| word.solid < solid);
        (self.solid_start(at) == solid).then_some(at)
    }

    pub(super) fn spelling(&self, at: usize) -> &str {
        &self.solid[self.solid_start(at)..self.solid_start(at + 1)]
    }

    pub(super) fn gap_before(&self, at: usize, text: &str) -> Range<usize> {
        let start = at.checked_sub(1).map_or(0, |before| self.all[before].span.end);
        start..self.all.get(at).map_or(text.len(), |word| word.span.start)
    }
}

fn spell(word: &str, solid: &mut String) {
    if word.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        return solid.push_str(word);
    }
    // Canonical forms only: the compatibility forms would equate `10²` with `102`.
    for c in word.nfd() {
        match c {
            c if is_ligature(c) => solid.extend(c.nfkd()),
            c if is_quotation_mark(c) => solid.push('\''),
            c => solid.push(c),
        }
    }
}

fn is_ligature(c: char) -> bool {
    matches!(c, '\u{fb00}'..='\u{fb17}' | 'Ĳ' | 'ĳ')
}

pub(super) fn is_quotation_mark(c: char) -> bool {
    matches!(c, '"' | '\'' | '“' | '”' | '„' | '‟' | '‘' | '’' | '‚' | '‛' | '«' | '»')
}

pub(super) fn is_mark(c: char) -> bool {
    !c.is_ascii() && is_combining_mark(c)
}

/// A digit, or a letter of a script that puts spaces between its words.
pub(super) fn is_in_word(c: char) -> bool {
    let is_unspaced = matches!(c, '\u{e00}'..='\u{11ff}' | '\u{1780}'..='\u{17ff}' | '\u{2e80}'..);
    c.is_numeric() || (c.is_alphabetic() && !is_unspaced) || is_ligature(c)
}
