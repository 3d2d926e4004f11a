//! What one part's answer states, and where in the document each thing stands.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::rc::Rc;

use serde_json::{Value, json};

use super::Part;
use crate::base::text::trim;
use crate::outcome::quotes::Quoted;
use crate::{Path, Report, Source};

#[derive(Clone, Debug)]
pub(super) enum Stated {
    /// With the bytes at which the part has it word for word, if it does.
    Plain(Value, Option<Range<usize>>),
    Quote(String, Range<usize>),
    List(Vec<Stated>),
    Object(Vec<(String, Stated)>),
}

impl Stated {
    pub(super) const NULL: Self = Self::Plain(Value::Null, None);

    pub(super) fn of<T>(report: &Report<T>, part: &Part) -> Self {
        let quotes = report.quotes.iter().flat_map(|quotes| &quotes.all);
        let quotes = quotes.map(|quote| &quote.path).collect();
        let mut stated = Self::new(report.json(), &Path::root(), &quotes);
        let source =
            report.quotes.as_ref().map_or_else(|| part.text().into(), |it| it.source.clone());
        Placing { source, offset: part.range.start, places: HashMap::new() }.all(&mut stated);
        stated
    }

    fn new(json: &Value, path: &Path, quotes: &HashSet<&Path>) -> Self {
        match json {
            Value::String(text) if quotes.contains(path) => Self::Quote(text.clone(), 0..0),
            Value::Array(items) => Self::List(
                (0..).zip(items).map(|(at, it)| Self::new(it, &path.index(at), quotes)).collect(),
            ),
            Value::Object(members) => Self::Object(
                members
                    .iter()
                    .map(|(key, it)| (key.clone(), Self::new(it, &path.key(key), quotes)))
                    .collect(),
            ),
            _ => Self::Plain(json.clone(), None),
        }
    }

    /// The JSON, with each quote as `quote` writes it.
    pub(super) fn json(&self, quote: fn(&str, &Range<usize>) -> Value) -> Value {
        match self {
            Self::Plain(json, _) => json.clone(),
            Self::Quote(text, range) => quote(text, range),
            Self::List(items) => items.iter().map(|item| item.json(quote)).collect(),
            Self::Object(members) => {
                members.iter().map(|(key, it)| (key, it.json(quote))).collect()
            }
        }
    }

    pub(super) fn clean(&self) -> Value {
        self.json(|text, _| text.into())
    }

    pub(super) fn with_ranges(&self) -> Value {
        self.json(|text, range| json!({"text": text, "start": range.start, "end": range.end}))
    }

    pub(super) fn get(&self, name: &str) -> Option<&Self> {
        let Self::Object(members) = self else { return None };
        members.iter().find(|(key, _)| key == name).map(|(_, member)| member)
    }

    pub(super) fn is_null(&self) -> bool {
        matches!(self, Self::Plain(Value::Null, _))
    }

    /// Whether it holds nothing but nulls, blank text and empty lists.
    pub(super) fn is_empty(&self) -> bool {
        self.leaves().iter().all(|leaf| match leaf {
            Self::Plain(json, _) => {
                json.is_null() || json.as_str().is_some_and(|it| trim(it).is_empty())
            }
            _ => false,
        })
    }

    pub(super) fn quotes(&self, path: &Path, found: &mut Vec<Quoted>) {
        match self {
            Self::Plain(..) => {}
            Self::Quote(text, range) => {
                found.push(Quoted { path: path.clone(), text: text.clone(), range: range.clone() });
            }
            Self::List(items) => {
                (0..).zip(items).for_each(|(at, it)| it.quotes(&path.index(at), found))
            }
            Self::Object(members) => {
                members.iter().for_each(|(key, it)| it.quotes(&path.key(key), found))
            }
        }
    }

    /// The range of each quote. With no quote, the one range that holds all its words that were found.
    pub(super) fn evidence(&self) -> Vec<Range<usize>> {
        let (mut quotes, mut words) = (Vec::new(), None::<Range<usize>>);
        for leaf in self.leaves() {
            match (leaf, &words) {
                (Self::Quote(_, range), _) => quotes.push(range.clone()),
                (Self::Plain(_, Some(new)), Some(old)) => {
                    words = Some(old.start.min(new.start)..old.end.max(new.end));
                }
                (Self::Plain(_, first), None) => words.clone_from(first),
                _ => {}
            }
        }
        if quotes.is_empty() { Vec::from_iter(words) } else { quotes }
    }

    fn leaves(&self) -> Vec<&Self> {
        match self {
            Self::List(items) => items.iter().flat_map(Self::leaves).collect(),
            Self::Object(members) => members.iter().flat_map(|(_, it)| it.leaves()).collect(),
            leaf => vec![leaf],
        }
    }

    fn leaves_mut(&mut self) -> Vec<&mut Self> {
        match self {
            Self::List(items) => items.iter_mut().flat_map(Self::leaves_mut).collect(),
            Self::Object(members) => {
                members.iter_mut().flat_map(|(_, it)| it.leaves_mut()).collect()
            }
            leaf => vec![leaf],
        }
    }
}

type Places = Rc<[Range<usize>]>;

/// Chooses among the places where a part has each passage.
struct Placing {
    source: Source,
    offset: usize,
    places: HashMap<String, Places>,
}

impl Placing {
    fn all(&mut self, stated: &mut Stated) {
        match stated {
            Stated::Object(members) => members.iter_mut().for_each(|(_, it)| self.all(it)),
            Stated::List(items) => {
                let (mut after, mut taken) = (0, HashMap::new());
                for item in items {
                    let taken = taken.entry(item.clean()).or_default();
                    after = self.one(item, after, taken).unwrap_or(after);
                }
            }
            leaf => drop(self.one(leaf, 0, &mut HashSet::new())),
        }
    }

    /// Puts `item` at a place of its rarest passage, and gives its start. Models list items in the
    /// order of the text, so that is the first from `after` on that no equal item has `taken`.
    fn one(
        &mut self,
        item: &mut Stated,
        after: usize,
        taken: &mut HashSet<usize>,
    ) -> Option<usize> {
        let mut leaves = item.leaves_mut();
        if leaves.iter().any(|leaf| matches!(leaf, Stated::Quote(..))) {
            leaves.retain(|leaf| matches!(leaf, Stated::Quote(..)));
        }
        let places = Vec::from_iter(leaves.iter().map(|leaf| self.places(leaf)));
        let rarest = places.iter().filter(|all| !all.is_empty()).min_by_key(|all| all.len())?;
        let (earlier, later) = rarest.split_at(rarest.partition_point(|it| it.start < after));
        let mut starts = later.iter().chain(earlier).map(|place| place.start);
        let start = starts.clone().find(|start| !taken.contains(start)).or(starts.next())?;
        taken.insert(start);
        for (leaf, places) in leaves.into_iter().zip(&places) {
            let next = places.partition_point(|place| place.start < start);
            let around = places.iter().skip(next.saturating_sub(1)).take(2);
            match (leaf, around.min_by_key(|place| place.start.abs_diff(start)).cloned()) {
                (Stated::Quote(_, range), Some(nearest)) => *range = nearest,
                (Stated::Plain(_, range), nearest) => *range = nearest,
                _ => {}
            }
        }
        Some(start)
    }

    fn places(&mut self, leaf: &Stated) -> Places {
        let passage = match leaf {
            Stated::Quote(text, _) | Stated::Plain(Value::String(text), _) => text.clone(),
            Stated::Plain(Value::Number(number), _) => number.to_string(),
            _ => return Rc::new([]),
        };
        let shifted = |place: Range<usize>| place.start + self.offset..place.end + self.offset;
        let found = self.places.entry(passage);
        Rc::clone(found.or_insert_with_key(|it| self.source.find(it).map(shifted).collect()))
    }
}
