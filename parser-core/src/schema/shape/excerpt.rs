//! Copies parts of a document into one that stands alone, with all that they refer to as definitions.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::document::{Schema, definitions_keyword, subschemas_mut};
use super::references::{Index, REFERENCES, Scope, refer};
use crate::Error;
use crate::base::path::pointer_key;

/// A schema is copied once for each meaning of its dynamic references, and these can multiply.
const MOST_COPIES: usize = 64;

pub(super) struct Excerpt<'a> {
    index: &'a Index<'a>,
    /// For each pointer, the name of its definition in each scope.
    names: HashMap<String, Vec<(Scope, String)>>,
    taken: HashSet<String>,
    /// The definitions that have a name and no copy yet.
    todo: Vec<(String, Scope, String)>,
}

/// The part of `root` that `reference` names, as a schema of its own.
#[cfg(feature = "load")]
pub(crate) fn picked(root: &Value, reference: &str) -> Result<Value, Error> {
    let index = Index::of(root)?;
    let place = index.target("", "$ref", &reference.into(), &Scope::new())?;
    let mut schema = Excerpt::at(&index, &place)?;
    if let (Value::Object(schema), Some((_, name))) = (&mut schema, place.rsplit_once('/')) {
        schema.entry("title").or_insert(pointer_key(name).into());
    }
    Ok(schema)
}

impl<'a> Excerpt<'a> {
    pub(super) fn new(index: &'a Index<'a>) -> Self {
        Self { index, names: HashMap::new(), taken: HashSet::new(), todo: Vec::new() }
    }

    /// The schema at the pointer `place`, as a document.
    pub(super) fn at(index: &'a Index<'a>, place: &str) -> Result<Value, Error> {
        let (mut excerpt, mut scope) = (Self::new(index), Scope::new());
        index.enter(place, &mut scope);
        excerpt.names.insert(place.to_owned(), vec![(scope.clone(), String::new())]);
        let mut schema = excerpt.copy_of(place, &scope)?;
        let definitions = excerpt.definitions()?;
        if let Value::Object(schema) = &mut schema {
            if let Some(draft) = index.root.get("$schema") {
                schema.shift_insert(0, "$schema".to_owned(), draft.clone());
            }
            if !definitions.is_empty() {
                schema.insert(definitions_keyword(index.root).to_owned(), definitions.into());
            }
        }
        Ok(schema)
    }

    /// Makes `schema`, a copy of what stands at `place`, refer to the definitions.
    pub(super) fn adopt(
        &mut self,
        schema: &mut Value,
        place: &str,
        scope: &Scope,
    ) -> Result<(), Error> {
        let mut todo = vec![(schema, place.to_owned(), scope.clone())];
        while let Some((schema, place, mut scope)) = todo.pop() {
            let Value::Object(schema) = schema else { continue };
            self.index.enter(&place, &mut scope);
            self.index.unname(schema)?;
            schema.retain(|keyword, _| !matches!(keyword.as_str(), "$defs" | "definitions"));
            let mut targets = Vec::new();
            for keyword in REFERENCES {
                let Some(reference) = schema.get(keyword) else { continue };
                let target = self.index.target(&place, keyword, reference, &scope)?;
                if self.index.root.pointer(&target).is_none() {
                    let why = format_args!(
                        "`{}` points to nothing",
                        reference.as_str().unwrap_or_default()
                    );
                    return Err(Error::schema_at(format_args!("#{place}"), why));
                }
                targets.push((keyword, self.reference_to(target, scope.clone())?));
            }
            let written =
                subschemas_mut(schema).into_iter().map(|(step, _)| step).collect::<HashSet<_>>();
            refer(schema, targets);
            // What `refer` may have added is done already.
            let inside =
                subschemas_mut(schema).into_iter().filter(|(step, _)| written.contains(step));
            todo.extend(
                inside.rev().map(|(step, inner)| (inner, format!("{place}{step}"), scope.clone())),
            );
        }
        Ok(())
    }

    /// All that has been referred to.
    pub(super) fn definitions(mut self) -> Result<Schema, Error> {
        let mut definitions = Schema::new();
        while let Some((place, scope, name)) = self.todo.pop() {
            definitions.insert(name, self.copy_of(&place, &scope)?);
        }
        Ok(definitions)
    }

    fn copy_of(&mut self, place: &str, scope: &Scope) -> Result<Value, Error> {
        let found = self.index.root.pointer(place);
        let mut copy =
            found.cloned().ok_or_else(|| Error::schema(format!("`#{place}` points to nothing")))?;
        self.adopt(&mut copy, place, scope)?;
        Ok(copy)
    }

    fn reference_to(&mut self, place: String, mut scope: Scope) -> Result<String, Error> {
        self.index.enter(&place, &mut scope);
        let copies = self.names.entry(place.clone()).or_default();
        let known = copies.iter().position(|(other, _)| *other == scope).unwrap_or(copies.len());
        if known == MOST_COPIES {
            let why = format_args!(
                "dynamic references give this over {MOST_COPIES} meanings; use `$ref`"
            );
            return Err(Error::schema_at(format_args!("#{place}"), why));
        }
        if known == copies.len() {
            let stem =
                place.rsplit_once('/').map_or("Root".to_owned(), |(_, last)| pointer_key(last));
            let mut name = stem.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
            while name.is_empty() || !self.taken.insert(name.clone()) {
                name = format!("{name}_{}", self.taken.len());
            }
            self.todo.push((place, scope.clone(), name.clone()));
            copies.push((scope, name));
        }
        Ok(match copies[known].1.as_str() {
            "" => "#".to_owned(),
            name => format!("#/{}/{name}", definitions_keyword(self.index.root)),
        })
    }
}
