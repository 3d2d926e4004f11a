//! Labels that are known only at run time.

use std::collections::HashSet;

use serde_json::{Map, Value, json};

use crate::schema::shape::{localised, resolve};
use crate::{Error, Parser, Path, Segment};

/// References that lead on and on without a step into the value are a cycle.
const MOST_REFERENCES: usize = 64;

impl<T> Parser<T> {
    /// This parser with the text at `place` limited to `labels`, each with its description, which
    /// may be empty. The schema, the instructions, parsing and feedback all use them. Options,
    /// checks and the dialect are kept.
    ///
    /// A place is written as `items[].kind`: `[]` is every item of a list, `*` every value of a map,
    /// and `""` the whole answer. The same type at another place stays as it is.
    ///
    /// ```
    /// # use replyform_core::Parser;
    /// let from_database = [("billing", "Charges and refunds"), ("access", "Signing in")];
    /// let parser = Parser::<Vec<String>>::new().with_labels("[]", from_database)?;
    /// assert_eq!(parser.parse(r#"["Billing"]"#)?, ["billing"]);
    /// assert!(parser.parse(r#"["sales"]"#).is_err());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If there is no free text at `place`, no label is given, one is blank or given twice, or the
    /// dialect cannot take so many.
    pub fn with_labels(
        &self,
        place: &str,
        labels: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)>,
    ) -> Result<Self, Error> {
        let typed = self.plain.shape()?.typed;
        let choices = choices(labels).map_err(|why| Error::schema_at(place, why))?;
        let root = localised(&self.plain.schema)?;
        let path = Path::from(place.replace("[]", &format!("[{EVERY_ITEM}]")));
        let mut narrowing = Narrowing { root: &root, choices, copies: Map::new() };
        let mut schema = root.clone().into_owned();
        if !narrowing.narrow(&mut schema, &path.segments().collect::<Vec<_>>(), 0) {
            let why = "the answer has no free text here to give labels to; write a place as `items[].kind`";
            return Err(Error::schema_at(place, why));
        }
        if !narrowing.copies.is_empty() {
            let shared = root["$defs"].as_object().cloned().unwrap_or_default();
            schema["$defs"] = shared.into_iter().chain(narrowing.copies).collect();
        }
        let narrowed = Self { checks: self.checks.clone(), ..self.for_schema(schema, typed)? };
        self.dialect.map_or(Ok(narrowed.clone()), |dialect| narrowed.dialect(dialect))
    }
}

/// Stands for `[]`, which a path has no way to say.
const EVERY_ITEM: usize = usize::MAX;

fn choices(
    labels: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)>,
) -> Result<Vec<Value>, String> {
    let (mut seen, mut choices) = (HashSet::new(), Vec::new());
    for (label, description) in labels {
        let (label, description): (String, String) = (label.into(), description.into());
        let mut choice = json!({"type": "string", "const": label});
        if label.trim().is_empty() {
            return Err(format!("label {} is blank", choices.len() + 1));
        }
        if !seen.insert(label) {
            return Err(format!("the label {} is given twice", choice["const"]));
        }
        if !description.trim().is_empty() {
            choice["description"] = description.into();
        }
        choices.push(choice);
    }
    if choices.is_empty() { Err("no labels are given".to_owned()) } else { Ok(choices) }
}

struct Narrowing<'a> {
    root: &'a Value,
    choices: Vec<Value>,
    /// Narrowed copies of definitions, which other places may share.
    copies: Map<String, Value>,
}

impl Narrowing<'_> {
    /// Says whether `steps` lead from `schema` to any free text.
    fn narrow(&mut self, schema: &mut Value, steps: &[&Segment], references: usize) -> bool {
        let Some(schema) = schema.as_object_mut() else { return false };
        let mut found = references < MOST_REFERENCES && self.reference(schema, steps, references);
        for keyword in ["allOf", "anyOf", "oneOf"] {
            for branch in
                schema.get_mut(keyword).and_then(Value::as_array_mut).into_iter().flatten()
            {
                found |= self.narrow(branch, steps, references);
            }
        }
        let Some((step, rest)) = steps.split_first() else { return found || self.limit(schema) };
        let inner = match step {
            Segment::Key(key) if key == "*" => schema.get_mut("additionalProperties"),
            Segment::Key(key) => schema.get_mut("properties").and_then(|all| all.get_mut(key)),
            Segment::Index(EVERY_ITEM) => schema.get_mut("items"),
            Segment::Index(at) => schema.get_mut("prefixItems").and_then(|all| all.get_mut(at)),
        };
        inner.is_some_and(|inner| self.narrow(inner, rest, 0)) || found
    }

    fn reference(
        &mut self,
        schema: &mut Map<String, Value>,
        steps: &[&Segment],
        depth: usize,
    ) -> bool {
        let Some(reference) = schema.get("$ref").and_then(Value::as_str) else { return false };
        let Some(mut copy) = resolve(self.root, reference).cloned() else { return false };
        if !self.narrow(&mut copy, steps, depth + 1) {
            return false;
        }
        let mut name = reference.rsplit('/').next().unwrap_or_default().to_owned();
        name.retain(|c| c.is_ascii_alphanumeric());
        while self.copies.contains_key(&name) || self.root["$defs"].get(&name).is_some() {
            name.push('_');
        }
        schema.insert("$ref".to_owned(), format!("#/$defs/{name}").into());
        self.copies.insert(name, copy);
        true
    }

    fn limit(&self, schema: &mut Map<String, Value>) -> bool {
        let allows = |name: &str| match schema.get("type") {
            Some(Value::Array(names)) => names.iter().any(|it| it == name),
            only => only.is_some_and(|it| it == name),
        };
        let is_limited =
            ["const", "enum", "oneOf", "anyOf"].iter().any(|it| schema.contains_key(*it));
        if !allows("string") || is_limited {
            return false;
        }
        let null = allows("null").then(|| json!({"type": "null"}));
        schema.insert("anyOf".to_owned(), self.choices.iter().cloned().chain(null).collect());
        true
    }
}
