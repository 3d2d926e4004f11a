//! One part's answer, with each item given its place in the document and its owner.

mod list;
mod slips;
mod starts;

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::rc::Rc;

use serde_json::Value;

use super::role::Role;
use super::split::Stretch;
use super::stated::Stated;
use crate::schema::shape::{NodeId, Shape};
use crate::{Error, ErrorKind, Issue, IssueCode, Path, Report, Segment, Source};
use starts::Places;

/// The most items that are named for one kind of fault.
const MOST_ALIKE: usize = 3;

/// How often a field has quoted a passage so far.
type Taken = HashMap<(Option<String>, String), usize>;

pub(super) struct Reading<'a> {
    pub stated: Stated,
    pub shape: &'a Shape,
    pub document: &'a Source,
    pub stretch: &'a Stretch,
    /// The path of each outermost list, with the type of its items.
    pub lists: Vec<(Path, NodeId)>,
    /// The `starts` that a misquote would explain: they are out of order, or shared by items that
    /// they do not mention. They count only once a second answer has given the same.
    pub surprises: Vec<String>,
    surprising: Vec<Issue>,
    faults: Vec<Issue>,
    /// The one list that is wanted, if the rest of the answer is not.
    only: Option<&'a Path>,
    part: Source,
    /// That of the part.
    number: usize,
    quotes: HashSet<&'a Path>,
    places: HashMap<String, Places>,
}

impl<'a> Reading<'a> {
    pub(super) fn of<T>(
        report: &'a Report<T>,
        shape: &'a Shape,
        document: &'a Source,
        (number, stretch): (usize, &'a Stretch),
        only: Option<&'a Path>,
    ) -> Self {
        let text = &document.text()[stretch.seen.clone()];
        // The source that the quotes were checked against is already indexed.
        let indexed = report.quoted().map(|it| &it.source).filter(|it| it.text() == text);
        let mut reading = Self {
            stated: Stated::NULL,
            shape,
            document,
            stretch,
            lists: Vec::new(),
            surprises: Vec::new(),
            surprising: Vec::new(),
            faults: Vec::new(),
            only,
            number,
            part: indexed.cloned().unwrap_or_else(|| text.into()),
            quotes: report.quotes().map(|(path, _)| path).collect(),
            places: HashMap::new(),
        };
        let role = Role::of(shape, shape.root, true);
        reading.stated = reading.value(report.json(), role, &Path::root());
        reading.surprises.sort_unstable();
        reading
    }

    /// Why the answer cannot be used as it is, given the surprises of the one before it.
    pub(super) fn error(&self, earlier: &[String]) -> Option<Error> {
        let unconfirmed = self.surprising.iter().filter(|_| self.surprises != earlier);
        let mut named = HashSet::new();
        let issues = self.faults.iter().chain(unconfirmed);
        let mut counts = HashMap::new();
        let (listed, others): (Vec<_>, Vec<_>) =
            issues.filter(|it| named.insert(it.path())).cloned().partition(|it| {
                *counts.entry(it.message().to_owned()).and_modify(|count| *count += 1).or_insert(1)
                    <= MOST_ALIKE
            });
        (!listed.is_empty()).then(|| Error::of_issues(ErrorKind::Invalid, listed, others.len()))
    }

    pub(super) fn fault(&mut self, path: &Path, message: &str) {
        self.faults.push(issue(path, message));
    }

    /// The bytes in the document of each place where the part has `words`.
    pub(super) fn find(&self, words: &str) -> Places {
        let (mut places, words) = (Vec::from_iter(self.part.find(words)), words.trim());
        // Line breaks and padding that were copied too tell one of several places from the others.
        let is_exact = |place: &Range<usize>| self.part.text()[place.clone()] == *words;
        if (words.contains('\n') || words.contains("  ")) && places.iter().any(is_exact) {
            places.retain(is_exact);
        }
        let offset = self.stretch.seen.start;
        places.into_iter().map(|it| it.start + offset..it.end + offset).collect()
    }

    /// As [`find`](Self::find), for words that many items give.
    fn places(&mut self, words: &str) -> Places {
        if !self.places.contains_key(words) {
            self.places.insert(words.to_owned(), self.find(words));
        }
        Rc::clone(&self.places[words])
    }

    fn value(&mut self, json: &Value, role: Role<'a>, path: &Path) -> Stated {
        let (item, is_set) = match (role, json) {
            (_, Value::Null) => return Stated::NULL,
            (Role::Group(_) | Role::Assessed(_), Value::Object(members)) => {
                // What an assessment holds is the whole answer, if the assessment is.
                let member = |(key, it): (&String, _)| {
                    let role = role.member(self.shape, key, path.is_root());
                    (key.clone(), self.value(it, role, &path.key(key)))
                };
                return Stated::Object(members.iter().map(member).collect());
            }
            _ if self.only.is_some_and(|only| only != path) => return Stated::NULL,
            (Role::List(list), _) => (list.item, list.unique),
            (Role::Sum, _) => (NodeId::NULL, false),
            _ => return self.whole(json, path, 0, &mut HashMap::new()),
        };
        self.lists.push((path.clone(), item));
        let entries = json.as_array().map_or(std::slice::from_ref(json), Vec::as_slice);
        Stated::Items(self.items(entries, item, is_set, path))
    }

    /// A value that is not spread over parts. Each quote gets its first place `from` a byte on that
    /// its field has not `taken` already, or else its last.
    fn whole(&mut self, json: &Value, path: &Path, from: usize, taken: &mut Taken) -> Stated {
        match json {
            Value::String(text) if self.quotes.contains(path) => {
                let places = self.places(text);
                let field = path.segments().rev().find_map(|it| match it {
                    Segment::Key(key) => Some(key.clone()),
                    Segment::Index(_) => None,
                });
                let count = taken.entry((field, text.clone())).or_default();
                let at = places.partition_point(|it| it.end <= from) + *count;
                *count += 1;
                let range = places.get(at).or(places.last()).cloned();
                if range.is_none() {
                    self.fault(path, "this quote is not in the input");
                }
                Stated::Quote(text.clone(), range.unwrap_or_default())
            }
            Value::Array(items) => Stated::List(
                (0..)
                    .zip(items)
                    .map(|(at, it)| self.whole(it, &path.index(at), from, taken))
                    .collect(),
            ),
            Value::Object(members) => {
                let member = |(key, it): (&String, _)| {
                    (key.clone(), self.whole(it, &path.key(key), from, taken))
                };
                Stated::Object(members.iter().map(member).collect())
            }
            _ => Stated::Plain(json.clone()),
        }
    }
}

fn issue(path: &Path, message: &str) -> Issue {
    Issue::new(IssueCode::Quote, path.clone(), None, message)
}
