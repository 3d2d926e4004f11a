//! What one part's answer states, and where in the document its items and quotes stand.

use std::ops::Range;

use serde_json::{Value, json};

use super::doubts::Origin;
use crate::base::text::trim;
use crate::outcome::quotes::Quoted;
use crate::{Path, Segment, Source};

#[derive(Clone, Debug)]
pub(super) enum Stated {
    Plain(Value),
    Quote(String, Range<usize>),
    List(Vec<Stated>),
    /// A list to which every part adds.
    Items(Vec<Item>),
    Object(Vec<(String, Stated)>),
}

#[derive(Clone, Debug)]
pub(super) struct Item {
    pub value: Stated,
    pub origin: Origin,
    /// There is none for a plain item with no quote.
    pub start: Option<Range<usize>>,
    /// Whether `start` is the only place that its words can mean.
    pub is_certain: bool,
    /// Whether the model gave no `starts`, so that `start` is a quote from somewhere in the item.
    pub is_plain: bool,
    pub is_owned: bool,
}

impl Item {
    /// Where the model said that it starts.
    pub(super) fn stated_start(&self) -> Option<Range<usize>> {
        self.start.clone().filter(|_| !self.is_plain)
    }
}

impl Stated {
    pub(super) const NULL: Self = Self::Plain(Value::Null);

    /// The JSON, with each quote as `quote` writes it.
    fn json(&self, quote: fn(&str, &Range<usize>) -> Value) -> Value {
        match self {
            Self::Plain(json) => json.clone(),
            Self::Quote(text, range) => quote(text, range),
            Self::List(items) => items.iter().map(|item| item.json(quote)).collect(),
            Self::Items(items) => items.iter().map(|item| item.value.json(quote)).collect(),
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
        matches!(self, Self::Plain(Value::Null))
    }

    /// Whether it holds nothing but nulls, blank text and lists with no items.
    pub(super) fn is_empty(&self) -> bool {
        match self {
            Self::Plain(Value::String(text)) => trim(text).is_empty(),
            Self::Plain(json) => json.is_null(),
            Self::Quote(..) => false,
            Self::List(items) => items.is_empty(),
            Self::Items(items) => items.is_empty(),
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
            Self::Items(items) => {
                (0..).zip(items).for_each(|(at, it)| it.value.quotes(&path.index(at), found))
            }
            Self::Object(members) => {
                members.iter().for_each(|(key, it)| it.quotes(&path.key(key), found))
            }
        }
    }

    pub(super) fn leaves(&self) -> Vec<&Self> {
        match self {
            Self::List(items) => items.iter().flat_map(Self::leaves).collect(),
            Self::Items(items) => items.iter().flat_map(|it| it.value.leaves()).collect(),
            Self::Object(members) => members.iter().flat_map(|(_, it)| it.leaves()).collect(),
            leaf => vec![leaf],
        }
    }

    /// The text and the range of each quote.
    pub(super) fn passages(&self) -> impl Iterator<Item = (&str, &Range<usize>)> {
        self.leaves().into_iter().filter_map(|leaf| match leaf {
            Self::Quote(text, range) => Some((text.as_str(), range)),
            _ => None,
        })
    }

    /// Each place where `source` has this text or number, in order.
    pub(super) fn places_in(&self, source: &Source) -> Vec<Range<usize>> {
        match self {
            Self::Plain(Value::Number(number)) => source.figures(&number.to_string()),
            Self::Quote(text, _) | Self::Plain(Value::String(text)) => {
                let found = Vec::from_iter(source.find(text));
                // A decimal is text in clean JSON.
                if found.is_empty() { source.figures(text) } else { found }
            }
            _ => Vec::new(),
        }
    }

    /// The items of the list at `path`.
    pub(super) fn items_at(&mut self, path: &Path) -> Option<&mut Vec<Item>> {
        let found = path.segments().try_fold(self, |outer, segment| match (outer, segment) {
            (Self::Object(members), Segment::Key(name)) => {
                members.iter_mut().find(|(key, _)| key == name).map(|(_, member)| member)
            }
            _ => None,
        });
        if let Self::Items(items) = found? { Some(items) } else { None }
    }
}
