//! What all the parts state, as one value. Where they differ, nothing is picked.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use serde_json::Value;

use super::combine::{same_number, sum, winner};
use super::conflict::Conflict;
use super::doubts::Origin;
use super::items::joined;
use super::role::{Role, takes_null};
use super::split::Stretch;
use super::stated::{Item, Stated};
use crate::base::json::same_json;
use crate::base::text::{EXCERPT, printable};
use crate::outcome::quotes::Quoted;
use crate::schema::shape::{Field, NodeId, Object, Shape};
use crate::{Issue, IssueCode, Path, Source};

/// Each part that states a value, and what it states, in the document's order.
pub(super) type Said = Vec<(Stretch, Stated)>;

/// What is found beside the value.
#[derive(Default)]
pub(super) struct Notes {
    pub conflicts: Vec<Conflict>,
    /// The required values that no part states, and the sums that no number holds.
    pub faults: Vec<Issue>,
    /// Further evidence for a value, beyond the quote that it has room for.
    pub further: Vec<Quoted>,
    /// Where each item starts, and each amount of a sum.
    pub starts: Vec<(Path, Range<usize>)>,
    /// Where each of those is in the combined answer.
    pub origins: HashMap<Origin, Path>,
    /// A note on each item that its owner may have overlooked.
    pub passed_over: Vec<String>,
}

struct Merging<'a> {
    shape: &'a Shape,
    source: &'a Source,
    notes: Notes,
}

pub(super) fn merged(shape: &Shape, source: &Source, said: Said) -> (Stated, Notes) {
    let mut merging = Merging { shape, source, notes: Notes::default() };
    let (role, path) = (Role::of(shape, shape.root, true), Path::root());
    let value = merging.value(role, shape.root, &path, said);
    (merging.required(value, shape.root, &path), merging.notes)
}

impl Merging<'_> {
    /// A value that no part states is null, which is a fault unless its type takes that.
    fn required(&mut self, merged: Option<Stated>, id: NodeId, path: &Path) -> Stated {
        if merged.is_none() && !takes_null(self.shape, id) {
            let what = if path.is_root() { "an answer" } else { "it" };
            let message = format!("no part that was read states {what}");
            self.notes.faults.push(Issue::new(
                IssueCode::MissingField,
                path.clone(),
                None,
                &message,
            ));
        }
        merged.unwrap_or(Stated::NULL)
    }

    /// There is none if no part states it. One that is in conflict is null.
    fn value(&mut self, role: Role<'_>, id: NodeId, path: &Path, said: Said) -> Option<Stated> {
        let said = stating(role, said);
        if said.is_empty() || takes_null(self.shape, id) && stands_for_none(role, &said) {
            return None;
        }
        Some(match role {
            Role::List(list) => {
                let items = self.joined(path, said, list.unique);
                let starts = (0..)
                    .zip(&items)
                    .filter_map(|(at, it)| Some((path.index(at), it.stated_start()?)));
                self.notes.starts.extend(starts);
                let origins = (0..).zip(&items).map(|(at, it)| (it.origin.clone(), path.index(at)));
                self.notes.origins.extend(origins);
                Stated::List(items.into_iter().map(|item| item.value).collect())
            }
            Role::Sum => {
                let amounts = self.joined(path, said, false);
                self.sum(id, path, amounts)
            }
            // A schema with no `type` lets other values stand for an object.
            _ if said.iter().any(|(_, it)| !matches!(it, Stated::Object(_))) => {
                self.single(id, path, said)
            }
            Role::Group(object) => self.group(object, path, said),
            Role::Claim(object, quote) => self.claim(object, quote, path, said),
            Role::Assessed(value) => self.assessed(value, path, said),
            Role::Single => self.single(id, path, said),
        })
    }

    fn joined(&mut self, path: &Path, said: Said, is_set: bool) -> Vec<Item> {
        let (items, passed_over) = joined(lists(said), is_set);
        self.notes.passed_over.extend(passed_over.into_iter().map(|(start, json)| {
            let (item, place) = (printable(&json.to_string(), EXCERPT), self.source.place(start));
            let list = printable(&path.to_pointer(), EXCERPT);
            format!("\"{list}\" may lack {item} at {place}: only the part before lists it")
        }));
        items
    }

    fn field(&mut self, field: &Field, path: &Path, said: Said) -> Option<Stated> {
        let role = Role::of_field(self.shape, field);
        let mut said = stating(role, said);
        if let Some(at) = winner(self.shape, field, said.iter().map(|(_, it)| it)) {
            return Some(said.swap_remove(at).1);
        }
        let is_left_out = !field.required && stands_for_none(role, &said);
        let merged = if is_left_out { None } else { self.value(role, field.node, path, said) };
        if field.required { Some(self.required(merged, field.node, path)) } else { merged }
    }

    fn sum(&mut self, id: NodeId, path: &Path, amounts: Vec<Item>) -> Stated {
        let starts = amounts.iter().filter_map(|it| Some((path.clone(), it.stated_start()?)));
        self.notes.starts.extend(starts);
        self.notes.origins.extend(amounts.iter().map(|it| (it.origin.clone(), path.clone())));
        let total = sum(self.shape, id, amounts.iter().map(|it| it.value.clean()));
        if total.is_none() {
            let message = "its amounts cannot be added up exactly";
            self.notes.faults.push(Issue::new(IssueCode::Range, path.clone(), None, message));
        }
        Stated::Plain(total.unwrap_or_default())
    }

    fn group(&mut self, object: &Object, path: &Path, said: Said) -> Stated {
        let mut keys = Vec::from_iter(object.fields.iter().map(|field| field.name.clone()));
        let mut by_key: HashMap<_, Said> =
            keys.iter().map(|key| (key.clone(), Vec::new())).collect();
        for (part, stated) in said {
            let Stated::Object(members) = stated else { continue };
            for (key, member) in members {
                keys.extend((!by_key.contains_key(&key)).then(|| key.clone()));
                by_key.entry(key).or_default().push((part.clone(), member));
            }
        }
        let member = |key: String| {
            let (said, path) = (by_key.remove(&key)?, path.key(&key));
            let merged = match object.field(&key) {
                Some(field) => self.field(field, &path, said)?,
                None => {
                    let id = object.rest.values().unwrap_or(NodeId::ANY);
                    let role = Role::of(self.shape, id, false);
                    self.value(role, id, &path, said).unwrap_or(Stated::NULL)
                }
            };
            Some((key, merged))
        };
        Stated::Object(keys.into_iter().filter_map(member).collect())
    }

    /// Parts that agree on the values may each have their own evidence.
    fn claim(&mut self, object: &Object, quote: &Field, path: &Path, mut said: Said) -> Stated {
        // The evidence must be for the value that a rule chooses.
        for field in &object.fields {
            let own =
                |stated: &Stated| stated.get(&field.name).cloned().filter(|it| !it.is_empty());
            let values = Vec::from_iter(said.iter().filter_map(|(_, it)| own(it)));
            if let Some(at) = winner(self.shape, field, values.iter()) {
                let chosen = values[at].clean();
                said.retain(|(_, it)| own(it).is_some_and(|it| same_json(&it.clean(), &chosen)));
                break;
            }
        }
        let (mut values, mut quotes) = (said.clone(), Vec::new());
        for (_, stated) in &mut values {
            let Stated::Object(members) = stated else { continue };
            for (key, member) in members.iter_mut().filter(|(key, _)| *key == quote.name) {
                let is_first = quotes.is_empty();
                member.quotes(&path.key(&*key), &mut quotes);
                if !is_first {
                    *member = Stated::NULL;
                }
            }
        }
        let conflicts = self.notes.conflicts.len();
        let merged = self.group(object, path, values);
        if self.notes.conflicts.len() > conflicts {
            self.notes.conflicts.truncate(conflicts);
            return self.conflict(path, said);
        }
        let mut seen = HashSet::new();
        self.notes
            .further
            .extend(quotes.into_iter().filter(|it| seen.insert(it.range.clone())).skip(1));
        merged
    }

    /// The parts that could look give the value, and all their reasons.
    fn assessed(&mut self, id: NodeId, path: &Path, mut said: Said) -> Stated {
        let looked = said.iter().any(|(_, stated)| has_looked(stated));
        said.retain(|(_, stated)| has_looked(stated) == looked);
        let mut seen = HashSet::new();
        let reasons = said.iter().map(|(_, it)| reason(it)).filter(|it| seen.insert(it.clone()));
        let reason = Vec::from_iter(reasons).join("\n");
        let values =
            said.iter().filter_map(|(part, it)| Some((part.clone(), it.get("value")?.clone())));
        let value = match looked {
            true => {
                let (role, path) = (Role::of(self.shape, id, path.is_root()), path.key("value"));
                let value = self.value(role, id, &path, values.collect());
                self.required(value, id, &path)
            }
            false => Stated::NULL,
        };
        let plain = |json: Value| Stated::Plain(json);
        let members = [
            ("reason", plain(reason.into())),
            ("assessed", plain(looked.into())),
            ("value", value),
        ];
        Stated::Object(members.map(|(key, member)| (key.to_owned(), member)).into())
    }

    fn single(&mut self, id: NodeId, path: &Path, mut said: Said) -> Stated {
        // The first of the longest, since a part's edge can cut a quote short.
        let quoted = |stated: &Stated| match stated {
            Stated::Quote(_, range) => Some(range.clone()),
            _ => None,
        };
        let best = (0..said.len()).rev().max_by_key(|at| quoted(&said[*at].1).map(|it| it.len()));
        let best = best.unwrap_or_default();
        let (json, range) = (said[best].1.clean(), quoted(&said[best].1));
        let agrees = |(_, other): &(_, Stated)| {
            let ranges = range.as_ref().zip(quoted(other));
            same_json(&json, &other.clean())
                || same_number(self.shape, id, &json, &other.clean())
                || ranges.is_some_and(|(all, it)| all.start <= it.start && it.end <= all.end)
        };
        if said.iter().all(agrees) { said.swap_remove(best).1 } else { self.conflict(path, said) }
    }

    fn conflict(&mut self, path: &Path, said: Said) -> Stated {
        let said = said.into_iter().map(|(part, stated)| (part.seen, stated));
        self.notes.conflicts.push(Conflict::new(path, self.source, said));
        Stated::NULL
    }
}

/// Without the parts that state nothing. Blank text gives way to any other.
fn stating(role: Role<'_>, mut said: Said) -> Said {
    said.retain(|(_, stated)| !stated.is_null());
    let is_whole = matches!(role, Role::Single | Role::Claim(..));
    if is_whole && said.iter().any(|(_, stated)| !stated.is_empty()) {
        said.retain(|(_, stated)| !stated.is_empty());
    }
    said
}

fn lists(said: Said) -> Vec<(Stretch, Vec<Item>)> {
    let list = |(part, stated)| match stated {
        Stated::Items(items) => Some((part, items)),
        _ => None,
    };
    said.into_iter().filter_map(list).collect()
}

/// Whether the parts give only the empty form that their schema asks of a part with nothing to
/// state. A map's keys are statements, whatever their values.
fn stands_for_none(role: Role<'_>, said: &Said) -> bool {
    said.iter().all(|(_, stated)| match (role, stated) {
        (Role::List(list), Stated::Items(items)) => items.is_empty() && list.length.min > 0,
        (Role::Sum, amounts) => amounts.is_empty(),
        (Role::Group(object), Stated::Object(members)) => {
            members.iter().all(|(key, it)| object.field(key).is_some() && it.is_empty())
        }
        (_, other) => other.is_null(),
    })
}

pub(super) fn has_looked(assessed: &Stated) -> bool {
    matches!(assessed.get("assessed"), Some(Stated::Plain(Value::Bool(true))))
}

pub(super) fn reason(assessed: &Stated) -> String {
    match assessed.get("reason") {
        Some(Stated::Plain(Value::String(reason))) => reason.clone(),
        _ => String::new(),
    }
}
