//! What one part's answer states, and where in the document each thing stands.

use std::collections::HashSet;
use std::ops::Range;

use serde_json::{Value, json};

use super::{Part, placing};
use crate::base::text::trim;
use crate::outcome::quotes::Quoted;
use crate::{Path, Report};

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
        let quotes = report.quoted().into_iter().flat_map(|quotes| &quotes.all);
        let quotes = quotes.map(|quote| &quote.path).collect();
        let mut stated = Self::new(report.json(), &Path::root(), &quotes);
        let source = report.quoted().map_or_else(|| part.text().into(), |it| it.source.clone());
        placing::place(&mut stated, source, part.range.start);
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

    /// Whether it holds nothing but nulls, blank text and lists with no items.
    pub(super) fn is_empty(&self) -> bool {
        match self {
            Self::Plain(Value::String(text), _) => trim(text).is_empty(),
            Self::Plain(json, _) => json.is_null(),
            Self::Quote(..) => false,
            Self::List(items) => items.is_empty(),
            Self::Object(members) => members.iter().all(|(_, it)| it.is_empty()),
        }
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

    pub(super) fn leaves_mut(&mut self) -> Vec<&mut Self> {
        match self {
            Self::List(items) => items.iter_mut().flat_map(Self::leaves_mut).collect(),
            Self::Object(members) => {
                members.iter_mut().flat_map(|(_, it)| it.leaves_mut()).collect()
            }
            leaf => vec![leaf],
        }
    }
}
