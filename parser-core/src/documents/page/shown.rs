//! All that the page shows, and what of it belongs to which field.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use serde_json::Value;

use crate::documents::conflict::{Conflict, Unread};
use crate::outcome::quotes::Quoted;
use crate::schema::shape::Shape;
use crate::{Doubt, Error, FieldDoubt, Issue, IssueCode, Path, Source};

#[derive(Debug)]
pub(super) struct Shown<'a> {
    pub source: Source,
    pub json: &'a Value,
    pub shape: Option<&'a Shape>,
    pub quotes: &'a [Quoted],
    pub starts: &'a [(Path, Range<usize>)],
    pub doubt: Option<&'a Doubt>,
    pub conflicts: &'a [Conflict],
    pub unread: &'a [Unread],
    pub error: Option<&'a Error>,
}

impl<'a> Shown<'a> {
    pub(super) fn new(source: Source, json: &'a Value, quotes: &'a [Quoted]) -> Self {
        let (shape, starts, doubt, conflicts, unread, error) = Default::default();
        Self { source, json, shape, quotes, starts, doubt, conflicts, unread, error }
    }

    /// A field that is in conflict has no value to doubt.
    pub(super) fn doubts(&self) -> impl Iterator<Item = &'a FieldDoubt> {
        let conflicts = HashSet::<_>::from_iter(self.conflicts.iter().map(Conflict::path));
        let fields = self.doubt.into_iter().flat_map(Doubt::fields);
        fields.filter(move |it| it.is_doubtful() && !conflicts.contains(it.path()))
    }
}

/// What is known of one path beside its value.
#[derive(Default)]
pub(super) struct About<'a> {
    pub quotes: Vec<&'a Quoted>,
    pub starts: Vec<&'a Range<usize>>,
    pub doubt: Option<&'a FieldDoubt>,
    pub conflict: Option<&'a Conflict>,
    pub issues: Vec<&'a Issue>,
}

pub(super) fn by_path<'a>(shown: &Shown<'a>) -> HashMap<&'a Path, About<'a>> {
    let mut all = HashMap::<_, About<'_>>::new();
    shown.quotes.iter().for_each(|it| all.entry(&it.path).or_default().quotes.push(it));
    shown.doubts().for_each(|it| all.entry(it.path()).or_default().doubt = Some(it));
    shown.conflicts.iter().for_each(|it| all.entry(&it.path).or_default().conflict = Some(it));
    let quoted =
        HashMap::<_, _>::from_iter(shown.quotes.iter().map(|it| (it.range.start, &it.path)));
    for (path, range) in shown.starts {
        // An item that opens with a quote of its own needs no second link to there.
        if quoted.get(&range.start).is_none_or(|it| *it != path && it.below(path).is_none()) {
            all.entry(path).or_default().starts.push(range);
        }
    }
    let is_shown = |it: &Issue| match it.code() {
        IssueCode::Conflict => !shown.conflicts.is_empty(),
        code => code == IssueCode::Reply && !shown.unread.is_empty(),
    };
    let issues = shown.error.into_iter().flat_map(Error::issues).filter(|it| !is_shown(it));
    issues.for_each(|it| all.entry(it.path()).or_default().issues.push(it));
    all
}
