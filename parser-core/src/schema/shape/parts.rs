//! The schema objects that all hold at one place, gathered through `$ref` and `allOf`.

use std::collections::HashSet;
use std::sync::LazyLock;

use serde_json::Value;

use super::document::{Schema, is_legacy, percent_decoded, place_of, resolve};
use super::{Length, Notes, Types, keywords};
use crate::Error;
use crate::base::json::member;
use crate::schema::marker;

/// A step that splits a node in two, and is taken once for each part.
#[derive(Clone, Copy)]
pub(super) enum Split {
    Fallible = 1,
    AnyOf = 2,
    OneOf = 4,
}

#[derive(Clone, Copy)]
pub(super) struct Part<'a> {
    pub schema: &'a Schema,
    splits_taken: u8,
    /// It stands under OpenAPI's `nullable: true`, and so says nothing of `null`.
    spares_null: bool,
}

pub(super) type Identity = (*const Schema, u8, bool);

#[derive(Clone)]
pub(super) struct Parts<'a> {
    pub root: &'a Value,
    pub all: Vec<Part<'a>>,
    /// One of them is the schema `false`.
    pub never: bool,
    /// One of them, or a schema around them, has the marker `forced`.
    pub forced: bool,
    /// The definition that they came from.
    pub name: Option<String>,
    /// For a field, what the schemas that only describe had to say. Any other place has nowhere
    /// to keep that but a node of its own, so there such a schema is a part.
    pub field_notes: Option<Notes>,
}

impl<'a> Parts<'a> {
    pub(super) fn new(root: &'a Value) -> Self {
        Self { root, all: Vec::new(), never: false, forced: false, name: None, field_notes: None }
    }

    /// Adds `schema`, which stands in `parent`, and all that it refers to.
    pub(super) fn add(&mut self, schema: &'a Value, parent: Option<&Schema>) -> Result<(), Error> {
        self.add_within(schema, parent, false, &mut HashSet::new())
    }

    fn add_within(
        &mut self,
        schema: &'a Value,
        parent: Option<&Schema>,
        spares_null: bool,
        seen: &mut HashSet<(*const Schema, bool)>,
    ) -> Result<(), Error> {
        let schema = match schema {
            Value::Object(schema) if seen.insert((schema, spares_null)) => schema,
            Value::Object(_) | Value::Bool(true) => return Ok(()),
            Value::Bool(false) => {
                self.never = true;
                return Ok(());
            }
            other => {
                let place = parent.map(|parent| place_of(self.root, parent)).unwrap_or_default();
                return Err(Error::schema_at(
                    place,
                    format_args!("a schema is an object or a boolean, not {other}"),
                ));
            }
        };
        let spares_null = spares_null || member(schema, "nullable") == Some(&Value::Bool(true));
        self.forced |= marker::is_set(schema, marker::FORCED);
        let reference = schema.get("$ref").and_then(Value::as_str);
        let alone = reference.is_some() && is_legacy(self.root);
        let describes =
            || !alone && self.field_notes.is_none() && schema.contains_key("description");
        if alone || !(keywords::constrains(schema) || describes()) {
            self.field_notes.iter_mut().for_each(|notes| notes.fill(Notes::of(schema)));
        } else {
            self.all.push(Part { schema, splits_taken: 0, spares_null });
        }
        if let Some(reference) = reference {
            let target = resolve(self.root, reference)
                .ok_or_else(|| self.fault(schema, format!("`{reference}` points to nothing")))?;
            if self.all.is_empty() {
                self.name = definition_name(reference);
            }
            self.add_within(target, Some(schema), spares_null, seen)?;
        }
        if !alone {
            for inner in self.list(schema, "allOf")? {
                self.add_within(inner, Some(schema), spares_null, seen)?;
            }
        }
        Ok(())
    }

    /// Keeps the first of each schema that was added twice.
    pub(super) fn drop_repeats(&mut self) {
        if self.all.len() > 1 {
            let mut seen = HashSet::new();
            self.all
                .retain(|part| seen.insert((std::ptr::from_ref(part.schema), part.spares_null)));
        }
    }

    /// If some are `nullable`: the parts as they are without that, and those that hold for `null`.
    pub(super) fn split_null(&self) -> Option<[Self; 2]> {
        static NULL: LazyLock<Schema> =
            LazyLock::new(|| Schema::from_iter([("type".to_owned(), "null".into())]));
        self.all.iter().find(|part| part.spares_null)?;
        let plain = self.all.iter().map(|part| Part { spares_null: false, ..*part }).collect();
        let null = Part { schema: &NULL, splits_taken: 0, spares_null: false };
        let for_null = self.all.iter().filter(|part| !part.spares_null).copied().chain([null]);
        let for_null = Self { all: for_null.collect(), ..Self::new(self.root) };
        Some([Self { all: plain, ..Self::new(self.root) }, for_null])
    }

    /// Equal for two places that allow the same values because they share their schemas.
    pub(super) fn identity(&self) -> Vec<Identity> {
        let identity = |part: &Part<'_>| {
            (std::ptr::from_ref(part.schema), part.splits_taken, part.spares_null)
        };
        self.all.iter().map(identity).collect()
    }

    /// The first part that still has to take `split`, and these parts once it has.
    pub(super) fn take(&self, split: Split) -> Option<(&'a Schema, Self)> {
        let applies = |schema: &Schema| match split {
            Split::Fallible => marker::is_set(schema, marker::FALLIBLE),
            Split::AnyOf => schema.contains_key("anyOf"),
            Split::OneOf => schema.contains_key("oneOf"),
        };
        let index = self
            .all
            .iter()
            .position(|part| part.splits_taken & split as u8 == 0 && applies(part.schema))?;
        let mut rest = Self { all: self.all.clone(), ..Self::new(self.root) };
        rest.all[index].splits_taken |= split as u8;
        let part = rest.all[index];
        // A part with nothing left to say would keep a branch from sharing its definition's node.
        if !keywords::constrains_beyond(part.schema, part.splits_taken) {
            rest.all.remove(index);
        }
        Some((part.schema, rest))
    }

    pub(super) fn schemas(&self) -> impl Iterator<Item = &'a Schema> + '_ {
        self.all.iter().map(|part| part.schema)
    }

    /// The notes of the parts that are not themselves a union or a wrapper around the others.
    pub(super) fn own_notes(&self) -> Notes {
        let mut notes = Notes::default();
        self.all
            .iter()
            .filter(|part| part.splits_taken == 0)
            .for_each(|part| notes.fill(Notes::of(part.schema)));
        notes
    }

    pub(super) fn is_marked(&self, name: &str) -> bool {
        self.schemas().any(|schema| marker::is_set(schema, name))
    }

    pub(super) fn fault(&self, schema: &Schema, why: impl std::fmt::Display) -> Error {
        Error::schema_at(place_of(self.root, schema), why)
    }

    /// The value of `keyword` as `read` gives it, or an error that says it must be `what`.
    pub(super) fn read<T>(
        &self,
        schema: &'a Schema,
        keyword: &str,
        what: &str,
        read: impl FnOnce(&'a Value) -> Option<T>,
    ) -> Result<Option<T>, Error> {
        let wrong =
            |value| self.fault(schema, format_args!("`{keyword}` must be {what}, not {value}"));
        member(schema, keyword).map(|value| read(value).ok_or_else(|| wrong(value))).transpose()
    }

    pub(super) fn list(&self, schema: &'a Schema, keyword: &str) -> Result<&'a [Value], Error> {
        Ok(self.read(schema, keyword, "a list", Value::as_array)?.map_or(&[], Vec::as_slice))
    }

    /// The types that every part allows, if any names one.
    pub(super) fn types(&self) -> Result<Option<Types>, Error> {
        let named = |name: &Value| name.as_str().and_then(Types::named);
        let read = |value: &Value| match value {
            Value::Array(names) => {
                names.iter().try_fold(Types::NONE, |all, name| Some(all | named(name)?))
            }
            name => named(name),
        };
        let what = "null, boolean, integer, number, string, array, object, or a list of those";
        self.schemas().try_fold(None, |all: Option<Types>, schema| {
            Ok(self
                .read(schema, "type", what, read)?
                .map(|types| types & all.unwrap_or(Types::ALL))
                .or(all))
        })
    }

    pub(super) fn length(&self, least: &str, most: &str) -> Result<Length, Error> {
        let count = |value: &Value| {
            value.as_f64().filter(|n| *n >= 0.0 && n.fract() == 0.0).map(|n| n as usize)
        };
        let mut length = Length::default();
        for schema in self.schemas() {
            length.min =
                length.min.max(self.read(schema, least, "a whole number", count)?.unwrap_or(0));
            length.max = length
                .max
                .into_iter()
                .chain(self.read(schema, most, "a whole number", count)?)
                .min();
        }
        Ok(length)
    }

    pub(super) fn texts(&self, keyword: &str) -> Result<Vec<&'a str>, Error> {
        self.schemas()
            .filter_map(|schema| self.read(schema, keyword, "a string", Value::as_str).transpose())
            .collect()
    }
}

pub(super) fn definition_name(reference: &str) -> Option<String> {
    let (parent, name) = reference.rsplit_once('/')?;
    let is_definition = parent.ends_with("/$defs") || parent.ends_with("/definitions");
    is_definition.then(|| crate::base::path::pointer_key(&percent_decoded(name)))
}

impl Notes {
    pub(super) fn of(schema: &Schema) -> Self {
        let text = |value: Option<&Value>| {
            value.and_then(Value::as_str).filter(|text| !text.trim().is_empty()).map(str::to_owned)
        };
        Self {
            description: text(schema.get("description")),
            missing: text(marker::get(schema, marker::MISSING)),
            examples: schema.get("examples").and_then(Value::as_array).cloned().unwrap_or_default(),
        }
    }

    /// Takes from `other` what is not said here.
    pub(crate) fn fill(&mut self, other: Self) {
        self.description = self.description.take().or(other.description);
        self.missing = self.missing.take().or(other.missing);
        if self.examples.is_empty() {
            self.examples = other.examples;
        }
    }
}
