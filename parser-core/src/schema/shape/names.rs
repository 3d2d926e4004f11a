//! Finds which declared key or label a spelling names.

use std::collections::HashMap;
use std::sync::OnceLock;

use crate::base::text::fold;

/// Up to this many names, comparing each is faster than hashing.
const FEW: usize = 16;

#[derive(Clone, Debug, Default)]
pub(crate) struct Names {
    /// Every name, then every alias.
    spellings: Vec<(String, Match)>,
    hashed: Option<HashMap<Vec<u8>, Match>>,
    folded: OnceLock<HashMap<String, Match>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Match {
    Exact(usize),
    Alias(usize),
    /// The same but for case, spacing, separators or accents.
    Folded(usize),
    /// Folds to the same as two or more names.
    Several,
    None,
}

impl Match {
    pub(crate) fn index(self) -> Option<usize> {
        match self {
            Self::Exact(index) | Self::Alias(index) | Self::Folded(index) => Some(index),
            Self::Several | Self::None => None,
        }
    }
}

impl Names {
    pub(crate) fn new<'a>(names: impl Iterator<Item = (usize, &'a str, &'a [String])>) -> Self {
        let (mut spellings, mut aliased) = (Vec::new(), Vec::new());
        for (index, name, aliases) in names {
            spellings.push((name.to_owned(), Match::Exact(index)));
            aliased.extend(aliases.iter().map(|alias| (alias.clone(), Match::Alias(index))));
        }
        spellings.append(&mut aliased);
        // Reversed, so that the first of two equal spellings is the one kept.
        let hashed = (spellings.len() > FEW).then(|| {
            spellings
                .iter()
                .rev()
                .map(|(name, found)| (name.clone().into_bytes(), *found))
                .collect()
        });
        Self { spellings, hashed, folded: OnceLock::new() }
    }

    #[inline(always)]
    pub(crate) fn exact(&self, text: &[u8]) -> Option<Match> {
        match &self.hashed {
            Some(hashed) => hashed.get(text).copied(),
            None => self
                .spellings
                .iter()
                .find(|(name, _)| same_bytes(name.as_bytes(), text))
                .map(|(_, found)| *found),
        }
    }

    #[inline]
    pub(crate) fn find(&self, text: &str) -> Match {
        self.exact(text.as_bytes()).unwrap_or_else(|| self.find_folded(text))
    }

    #[cold]
    fn find_folded(&self, text: &str) -> Match {
        if self.spellings.is_empty() {
            return Match::None;
        }
        let folded = self.folded.get_or_init(|| {
            let mut folded = HashMap::new();
            for (name, found) in &self.spellings {
                let found = found.index().map_or(Match::None, Match::Folded);
                if *folded.entry(fold(name)).or_insert(found) != found {
                    folded.insert(fold(name), Match::Several);
                }
            }
            folded
        });
        folded.get(&fold(text)).copied().unwrap_or(Match::None)
    }
}

/// Equality that settles short names without a call to `memcmp`, by comparing their two ends.
#[inline(always)]
pub(crate) fn same_bytes(a: &[u8], b: &[u8]) -> bool {
    fn ends<const N: usize>(a: &[u8], b: &[u8]) -> bool {
        a.first_chunk::<N>() == b.first_chunk() && a.last_chunk::<N>() == b.last_chunk()
    }
    a.len() == b.len()
        && match a.len() {
            8..=16 => ends::<8>(a, b),
            4..8 => ends::<4>(a, b),
            2..4 => ends::<2>(a, b),
            _ => a == b,
        }
}
