//! What all the parts state, as one value. Where they differ, nothing is picked.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use serde_json::Value;

use super::items::{covers, joined};
use super::role::{Role, takes_null};
use super::stated::Stated;
use super::{Conflict, Statement};
use crate::base::json::same_json;
use crate::outcome::quotes::Quoted;
use crate::schema::shape::{Field, NodeId, Object, Shape};
use crate::{Path, Source};

/// The range of each part that states a value, and what it states, in the document's order.
pub(super) type Said = Vec<(Range<usize>, Stated)>;

pub(super) struct Merging<'a> {
    pub shape: &'a Shape,
    pub source: &'a Source,
    pub conflicts: Vec<Conflict>,
    /// The required values that no part states.
    pub missing: Vec<Path>,
    /// Further evidence for a value, beyond the quote that it has room for.
    pub further: Vec<Quoted>,
}

impl Merging<'_> {
    /// The value at `path`, which is null if it is in conflict or missing.
    pub(super) fn required(
        &mut self,
        id: NodeId,
        path: &Path,
        is_root: bool,
        said: Said,
    ) -> Stated {
        let merged = self.value(id, path, is_root, said);
        if merged.is_none() && !takes_null(self.shape, id) {
            self.missing.push(path.clone());
        }
        merged.unwrap_or(Stated::NULL)
    }

    fn value(&mut self, id: NodeId, path: &Path, is_root: bool, mut said: Said) -> Option<Stated> {
        said.retain(|(_, stated)| !stated.is_null());
        let role = Role::of(self.shape, id, is_root);
        // Blank text gives way to any other.
        let is_whole = matches!(role, Role::Single | Role::Claim(..));
        if is_whole && said.iter().any(|(_, stated)| !stated.is_empty()) {
            said.retain(|(_, stated)| !stated.is_empty());
        }
        if said.is_empty() || takes_null(self.shape, id) && stands_for_none(role, &said) {
            return None;
        }
        Some(match role {
            Role::List(list) => {
                let items = |(part, stated): (Range<usize>, _)| match stated {
                    Stated::List(items) => (part.start, items),
                    other => (part.start, vec![other]),
                };
                Stated::List(joined(said.into_iter().map(items).collect(), list.unique))
            }
            // A schema with no `type` lets other values stand for an object.
            _ if said.iter().any(|(_, it)| !matches!(it, Stated::Object(_))) => {
                self.single(path, said)
            }
            Role::Group(object) => self.group(object, path, said),
            Role::Claim(object, quote) => self.claim(object, quote, path, said),
            Role::Assessed(value) => self.assessed(value, path, is_root, said),
            Role::Single => self.single(path, said),
        })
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
            let (said, field, path) = (by_key.remove(&key)?, object.field(&key), path.key(&key));
            let id = field.map(|it| it.node).or(object.rest.values()).unwrap_or(NodeId::ANY);
            let merged = match field {
                Some(field) if field.required => self.required(id, &path, false, said),
                Some(_) if stands_for_none(Role::of(self.shape, id, false), &said) => return None,
                Some(_) => self.value(id, &path, false, said)?,
                None => self.value(id, &path, false, said).unwrap_or(Stated::NULL),
            };
            Some((key, merged))
        };
        Stated::Object(keys.into_iter().filter_map(member).collect())
    }

    /// Parts that agree on the values may each have their own evidence.
    fn claim(&mut self, object: &Object, quote: &Field, path: &Path, said: Said) -> Stated {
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
        let conflicts = self.conflicts.len();
        let merged = self.group(object, path, values);
        if self.conflicts.len() > conflicts {
            self.conflicts.truncate(conflicts);
            return self.conflict(path, said);
        }
        let mut seen = HashSet::new();
        self.further.extend(quotes.into_iter().filter(|it| seen.insert(it.range.clone())).skip(1));
        merged
    }

    /// The parts that could look give the value, and all their reasons.
    fn assessed(&mut self, id: NodeId, path: &Path, is_root: bool, mut said: Said) -> Stated {
        let looked = said.iter().any(|(_, stated)| has_looked(stated));
        said.retain(|(_, stated)| has_looked(stated) == looked);
        let mut seen = HashSet::new();
        let reasons = said.iter().map(|(_, it)| reason(it)).filter(|it| seen.insert(it.clone()));
        let reason = Vec::from_iter(reasons).join("\n");
        let values =
            said.iter().filter_map(|(part, it)| Some((part.clone(), it.get("value")?.clone())));
        let value = match looked {
            true => self.required(id, &path.key("value"), is_root, values.collect()),
            false => Stated::NULL,
        };
        let plain = |json: Value| Stated::Plain(json, None);
        let members = [
            ("reason", plain(reason.into())),
            ("assessed", plain(looked.into())),
            ("value", value),
        ];
        Stated::Object(members.map(|(key, member)| (key.to_owned(), member)).into())
    }

    fn single(&mut self, path: &Path, mut said: Said) -> Stated {
        // The first of the longest, since a part's edge can cut a quote short.
        let quoted = |stated: &Stated| match stated {
            Stated::Quote(_, range) => Some(range.clone()),
            _ => None,
        };
        let best = (0..said.len()).rev().max_by_key(|at| quoted(&said[*at].1).map(|it| it.len()));
        let best = best.unwrap_or_default();
        let (json, range) = (said[best].1.clean(), quoted(&said[best].1));
        let agrees = |(_, other): &(_, Stated)| {
            same_json(&json, &other.clean()) || covers(range.as_slice(), quoted(other).as_slice())
        };
        if said.iter().all(agrees) { said.swap_remove(best).1 } else { self.conflict(path, said) }
    }

    fn conflict(&mut self, path: &Path, said: Said) -> Stated {
        let statement = |(part, stated): (_, Stated)| Statement {
            value: stated.with_ranges(),
            clean: stated.clean(),
            part,
            evidence: stated.evidence().into_iter().map(|range| self.source.place(range)).collect(),
        };
        let mut statements = Vec::from_iter(said.into_iter().map(statement));
        // What two parts read in their overlap is stated once.
        statements.dedup_by(|a, b| {
            !a.evidence.is_empty() && (&a.value, &a.evidence) == (&b.value, &b.evidence)
        });
        self.conflicts.push(Conflict { path: path.clone(), statements });
        Stated::NULL
    }
}

/// Whether the parts give only the empty form that their schema asks of a part with nothing to
/// state. A map's keys are statements, whatever their values.
fn stands_for_none(role: Role<'_>, said: &Said) -> bool {
    said.iter().all(|(_, stated)| match (role, stated) {
        (Role::List(list), Stated::List(items)) => items.is_empty() && list.length.min > 0,
        (Role::Group(object), Stated::Object(members)) => {
            members.iter().all(|(key, it)| object.field(key).is_some() && it.is_empty())
        }
        (_, other) => other.is_null(),
    })
}

pub(super) fn has_looked(assessed: &Stated) -> bool {
    matches!(assessed.get("assessed"), Some(Stated::Plain(Value::Bool(true), _)))
}

pub(super) fn reason(assessed: &Stated) -> String {
    match assessed.get("reason") {
        Some(Stated::Plain(Value::String(reason), _)) => reason.clone(),
        _ => String::new(),
    }
}
