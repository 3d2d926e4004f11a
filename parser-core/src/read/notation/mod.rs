//! One reader for each notation. All of them write the same tape.
//!
//! A reader decides from the bytes that it has, or stops with [`Stop::More`], so a reply gives the
//! same tape however it is split.

pub(super) mod json;
pub(super) mod tag;

use crate::ErrorKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stop {
    /// The text ends before the next decision.
    More,
    /// The reader holds the [`Fault`].
    Fault,
    TooDeep,
}

/// What stands at a place, if anything does, unless the text ends too soon to tell.
pub(crate) type Peek<T> = Result<Option<T>, Stop>;

/// Syntax with no reading, or with more than one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Fault {
    pub at: usize,
    pub kind: ErrorKind,
    pub expected: &'static str,
}
