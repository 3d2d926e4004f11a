//! All the markup that is looked for in a reply, and which of it stands at a place.

use std::sync::{Arc, LazyLock};

use super::format::CallFormat;
use super::pattern::{Hole, Match, Pattern};
use super::{Input, table};
use crate::Error;
use crate::read::notation::{Peek, Stop};

/// How much of a call's opener shows that a reply was cut within one, in bytes.
const TELLING: usize = 6;

/// The formats of calls, and the other marks of models.
#[derive(Clone, Debug)]
pub(crate) struct Marks {
    pub(super) formats: Vec<CallFormat>,
    /// For each opener of reasoning, what closes it.
    pub(super) reasoning: Vec<Vec<Pattern>>,
    by_first_byte: Vec<Vec<Entry>>,
}

#[derive(Clone, Debug)]
struct Entry {
    pattern: Pattern,
    mark: Mark,
    /// It counts only where no words precede it.
    is_leading: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mark {
    /// It opens calls in the format at this index.
    Opener(usize),
    Closer,
    /// The reply ends within a call's opener.
    CutOpener,
    Reasoning(usize),
    ReasoningEnd,
    Result,
    Token,
}

impl Marks {
    pub(crate) fn known() -> Arc<Self> {
        static KNOWN: LazyLock<Arc<Marks>> = LazyLock::new(|| Arc::new(Marks::from_table()));
        Arc::clone(&KNOWN)
    }

    fn from_table() -> Self {
        let by_first_byte = vec![Vec::new(); 256];
        let mut all = Self { formats: Vec::new(), reasoning: Vec::new(), by_first_byte };
        for (index, (opener, closers)) in table::REASONING.iter().enumerate() {
            all.add(Pattern::new(opener), Mark::Reasoning(index), false);
            all.add(Pattern::new(closers[0]), Mark::ReasoningEnd, false);
            all.reasoning.push(closers.iter().map(|closer| Pattern::new(closer)).collect());
        }
        table::formats().for_each(|(format, is_leading)| all.add_format(format, is_leading));
        for (patterns, mark, is_leading) in [
            (table::JOINTS, Mark::Closer, false),
            (table::REASONING_ENDS, Mark::ReasoningEnd, false),
            (table::RESULTS, Mark::Result, false),
            (table::LEADING_RESULTS, Mark::Result, true),
            (table::TOKENS, Mark::Token, false),
            (table::LEADING_TOKENS, Mark::Token, true),
        ] {
            patterns.iter().for_each(|pattern| all.add(Pattern::new(pattern), mark, is_leading));
        }
        all
    }

    /// These and `format`, which wins over any that matches just as well.
    pub(crate) fn with(&self, format: CallFormat) -> Result<Self, Error> {
        format.ensure_usable()?;
        let mut all = self.clone();
        all.add_format(format, false);
        Ok(all)
    }

    fn add_format(&mut self, format: CallFormat, is_leading: bool) {
        self.add(format.opener.clone(), Mark::Opener(self.formats.len()), is_leading);
        if let Some(closer) = format.closer.clone().filter(|it| it.is_token() && !is_leading) {
            self.add(closer, Mark::Closer, false);
        }
        self.formats.push(format);
    }

    fn add(&mut self, pattern: Pattern, mark: Mark, is_leading: bool) {
        let first = usize::from(pattern.first_byte().unwrap_or_default());
        self.by_first_byte[first].push(Entry { pattern, mark, is_leading });
    }

    pub(super) fn may_start_with(&self, byte: u8) -> bool {
        !self.by_first_byte[usize::from(byte)].is_empty()
    }
}

impl Input<'_> {
    /// The longest mark at `at`. `follows_words` rules out those that must lead.
    pub(super) fn mark(self, at: usize, follows_words: bool) -> Peek<(Mark, Match)> {
        let Some(first) = self.byte(at)? else { return Ok(None) };
        let (mut best, mut is_cut) = (None::<(Mark, Match)>, false);
        for entry in &self.marks.by_first_byte[usize::from(first)] {
            if entry.is_leading && follows_words {
                continue;
            }
            let mut found = Match::default();
            match self.stands(entry, at, &mut found) {
                Ok(true) => {
                    let rank = |it: &Match| (it.end, it.weight);
                    if best.as_ref().is_none_or(|(_, best)| rank(&found) >= rank(best)) {
                        best = Some((entry.mark, found));
                    }
                }
                Ok(false) => {}
                Err(stop) if !self.is_whole => return Err(stop),
                Err(_) => {
                    let is_opener = matches!(entry.mark, Mark::Opener(_)) && !entry.is_leading;
                    is_cut |= is_opener && entry.pattern.is_token() && found.weight >= TELLING;
                }
            }
        }
        if is_cut && best.as_ref().is_none_or(|(mark, _)| matches!(mark, Mark::Opener(_))) {
            let mut rest = Match::default();
            rest.end = self.text.len();
            return Ok(Some((Mark::CutOpener, rest)));
        }
        Ok(best)
    }

    fn stands(self, entry: &Entry, at: usize, found: &mut Match) -> Result<bool, Stop> {
        if !entry.pattern.find(self.text, at, found)? {
            return Ok(false);
        }
        match entry.mark {
            // Any word could pass for the name, so only what follows shows that it is one.
            Mark::Opener(index) if entry.pattern.ends_with(Hole::Name) => {
                let format = &self.marks.formats[index];
                let unended = Self { is_whole: false, ..self };
                let next = unended.after_space(found.end)?;
                let openers = format.arguments.iter().map(|it| &it.opener);
                Ok(unended.has(next, "{")?
                    || (unended.has(next, "```")? && format.closer.is_some())
                    || unended.longest(openers.chain(&format.closer), next)?.is_some())
            }
            _ => Ok(true),
        }
    }

    /// The index and the match of the longest of `patterns` at `at`.
    pub(super) fn longest<'p>(
        self,
        patterns: impl IntoIterator<Item = &'p Pattern>,
        at: usize,
    ) -> Peek<(usize, Match)> {
        let mut best = None::<(usize, Match)>;
        for (index, pattern) in patterns.into_iter().enumerate() {
            let mut found = Match::default();
            let stands = match pattern.find(self.text, at, &mut found) {
                Err(_) if self.is_whole => false,
                other => other?,
            };
            if stands && best.as_ref().is_none_or(|(_, best)| found.end >= best.end) {
                best = Some((index, found));
            }
        }
        Ok(best)
    }
}
