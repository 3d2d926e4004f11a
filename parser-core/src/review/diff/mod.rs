//! Compares two shapes, so that how a schema is laid out makes no difference.

mod change;
mod constraints;
mod objects;
mod scalars;
#[cfg(feature = "load")]
mod snapshot;
mod unions;

use std::collections::{HashSet, VecDeque};

pub use change::{Change, ChangeKind, Impact};
use serde_json::Value;
#[cfg(feature = "load")]
pub use snapshot::assert_schema;

use crate::parser::compiled::Compiled;
use crate::prompt::sketch::remarks;
use crate::schema::shape::{Kind, List, NodeId, Notes, Place, Shape, Step, Types, localised};
use crate::{Error, Parser};

impl<T> Parser<T> {
    /// What changes from this parser's schema to that of `new`, the breaking changes first.
    ///
    /// A type that is used at several places is reported at one. Dialects, options and custom checks
    /// are not compared. Nor is layout, such as `$ref` against an inline type, or an annotation that
    /// the model never sees, such as `default`.
    ///
    /// ```
    /// # use replyform_core::{ChangeKind, Impact, Parser};
    /// let changes = Parser::<Vec<u16>>::new().diff(&Parser::<Vec<u8>>::new())?;
    /// assert_eq!(changes[0].kind(), ChangeKind::BoundTightened);
    /// assert_eq!((changes[0].impact(), changes[0].path()), (Impact::Breaking, "[]"));
    /// # Ok::<(), replyform_core::Error>(())
    /// ```
    ///
    /// # Errors
    /// If either schema is unusable, as [`try_new`](Self::try_new) would have said.
    pub fn diff<U>(&self, new: &Parser<U>) -> Result<Vec<Change>, Error> {
        let (old, new) = (Side::of(&self.plain)?, Side::of(&new.plain)?);
        let mut differ = Differ {
            old: &old,
            new: &new,
            changes: Vec::new(),
            seen: HashSet::new(),
            todo: VecDeque::new(),
        };
        let root = Place::default();
        if old.shape.title != new.shape.title {
            differ.note(ChangeKind::Reworded, &root, "the title is different");
        }
        differ.descend(old.shape.root, new.shape.root, root);
        while let Some((old, new, place)) = differ.todo.pop_front() {
            differ.compare(old, new, &place);
        }
        // A field that stands beside a union is part of each branch.
        let (mut changes, mut seen) = (differ.changes, HashSet::new());
        changes.retain(|change| seen.insert(change.clone()));
        changes.sort_by_key(|change| std::cmp::Reverse(change.impact()));
        Ok(changes)
    }
}

struct Side<'a> {
    shape: &'a Shape,
    /// What the references in the shape's checks point into.
    document: Value,
}

impl<'a> Side<'a> {
    fn of(compiled: &'a Compiled) -> Result<Self, Error> {
        Ok(Self { shape: compiled.shape()?, document: localised(&compiled.schema)?.into_owned() })
    }

    /// All that is said of the value at `id`, at whichever layer.
    fn said(&self, own: &Notes, id: NodeId) -> HashSet<String> {
        let layers = self.shape.layers(id).map(|id| &self.shape[id].notes);
        layers.chain([own]).flat_map(remarks).collect()
    }

    fn is_nullable(&self, id: NodeId) -> bool {
        self.shape.types(id).meets(Types::NULL)
    }

    /// Whether a fault is kept in place at the outside, and whether at any layer.
    fn fallibility(&self, id: NodeId) -> (bool, bool) {
        let is_fallible = |id| matches!(self.shape.kind(id), Kind::Fallible(_));
        (is_fallible(id), self.shape.layers(id).any(is_fallible))
    }
}

struct Differ<'a> {
    old: &'a Side<'a>,
    new: &'a Side<'a>,
    changes: Vec<Change>,
    /// The pairs already met, which ends recursion.
    seen: HashSet<(NodeId, NodeId)>,
    todo: VecDeque<(NodeId, NodeId, Place)>,
}

impl Differ<'_> {
    fn note(&mut self, kind: ChangeKind, place: &Place, message: impl AsRef<str>) {
        self.changes.push(Change::new(kind, place, message.as_ref()));
    }

    fn descend(&mut self, old: NodeId, new: NodeId, place: Place) {
        self.descend_with((&Notes::default(), old), (&Notes::default(), new), place);
    }

    /// Compares two values, each with what its field says of it.
    fn descend_with(&mut self, old: (&Notes, NodeId), new: (&Notes, NodeId), place: Place) {
        if self.old.said(old.0, old.1) != self.new.said(new.0, new.1) {
            self.note(ChangeKind::Reworded, &place, "what the model is told of it is different");
        }
        // Nodes such as "any value" stand for many fields, each of which has changed by itself.
        let is_leaf = self.old.shape.children(old.1).is_empty();
        if self.seen.insert((old.1, new.1)) || (is_leaf && self.old.shape[old.1].name.is_none()) {
            self.todo.push_back((old.1, new.1, place));
        }
    }

    fn compare(&mut self, old: NodeId, new: NodeId, place: &Place) {
        self.nullability(old, new, place);
        if self.old.fallibility(old) != self.new.fallibility(new) {
            self.note(ChangeKind::ReadingChanged, place, "whether it can fail alone is different");
        }
        let (before, after) = (self.old.shape, self.new.shape);
        let (old_core, new_core) = (before.core(old), after.core(new));
        if before[old_core].unconstrained != after[new_core].unconstrained {
            self.note(ChangeKind::TypeChanged, place, "whether other types pass is different");
        }
        match (before.kind(old_core), after.kind(new_core)) {
            (Kind::Union(_), _) | (_, Kind::Union(_)) => return self.unions(old, new, place),
            (Kind::Object(old), Kind::Object(new)) => self.objects(old, new, place),
            (Kind::List(old), Kind::List(new)) => self.lists(old, new, place),
            (Kind::Labels(old), Kind::Labels(new)) => self.labels(old, new, place),
            (Kind::Text(old), Kind::Text(new)) => self.texts(old, new, place),
            (Kind::Number(old), Kind::Number(new)) => self.numbers(old, new, place),
            (Kind::Any, Kind::Any)
            | (Kind::Never, Kind::Never)
            | (Kind::Null, Kind::Null)
            | (Kind::Bool, Kind::Bool) => {}
            _ => return self.type_changed(old_core, new_core, place),
        }
        self.constraints(old, new, place);
    }

    fn nullability(&mut self, old: NodeId, new: NodeId, place: &Place) {
        match (self.old.is_nullable(old), self.new.is_nullable(new)) {
            (false, true) => self.note(ChangeKind::NowNullable, place, "it may now be null"),
            (true, false) => {
                self.note(ChangeKind::NoLongerNullable, place, "it may no longer be null");
            }
            _ => {}
        }
    }

    fn type_changed(&mut self, old: NodeId, new: NodeId, place: &Place) {
        let message = was_and_is(&self.old.shape.describe(old), &self.new.shape.describe(new));
        self.note(ChangeKind::TypeChanged, place, message);
    }

    fn lists(&mut self, old: &List, new: &List, place: &Place) {
        self.lengths(old.length, new.length, "item", place);
        for index in 0..old.prefix.len().max(new.prefix.len()) {
            self.descend(old.at(index), new.at(index), place.then(Step::Position(index)));
        }
        self.descend(old.item, new.item, place.then(Step::Items));
    }

    fn aliases(&mut self, old: &[String], new: &[String], place: &Place) {
        for gone in old.iter().filter(|alias| !new.contains(alias)) {
            self.note(ChangeKind::AliasRemoved, place, format!("the alias {gone:?} is gone"));
        }
        for added in new.iter().filter(|alias| !old.contains(alias)) {
            self.note(ChangeKind::AliasAdded, place, format!("the alias {added:?} is new"));
        }
    }
}

fn was_and_is(old: &str, new: &str) -> String {
    format!("it was {old}, and is now {new}")
}
