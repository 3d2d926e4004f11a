//! The schema for one part of a document, which need not state all that the whole must.

use std::cell::Cell;
use std::collections::HashMap;

use serde::de::IgnoredAny;
use serde_json::{Map, Value, json};

use super::role::{Role, takes_null};
use crate::schema::marker;
use crate::schema::shape::{NodeId, Object, Shape, localised, nested_under, resolve};
use crate::{Error, Parser};

const NOTE: &str = "The input is one part of a longer document. Give only what this part states: \
    null for a value that it does not state, and an empty list if it has no items.";
/// What can hold only of the whole answer, and is checked there.
const OF_THE_WHOLE: [&str; 10] = [
    "minItems",
    "contains",
    "minContains",
    "minProperties",
    "dependentRequired",
    "dependentSchemas",
    "dependencies",
    "if",
    "then",
    "else",
];

pub(super) fn for_one_part<T>(parser: &Parser<T>) -> Result<Parser<IgnoredAny>, Error> {
    let shape = parser.plain.shape()?;
    let mut root = localised(&parser.plain.schema)?.into_owned();
    if !root.is_object() {
        root = json!({"allOf": [root]});
    }
    // A list's items stay as they are, though they may refer into the root that is relaxed.
    let (whole, is_needed) = (unused_name(&root["$defs"], "Whole"), Cell::new(false));
    nested_under(&mut root, &|pointer| match pointer.split('/').nth(1) {
        Some("$defs" | "definitions") => pointer.to_owned(),
        _ => {
            is_needed.set(true);
            format!("/$defs/{whole}{pointer}")
        }
    });
    let mut schema = root.clone();
    let mut head = take(&mut schema, &["$schema", "title", "$defs", "definitions"]);
    if is_needed.get() {
        root["$defs"][whole] = schema.clone();
    }
    let defs = root["$defs"].as_object().cloned().unwrap_or_default().into();
    let mut relaxing = Relaxing { shape, root: &root, defs, copies: HashMap::new() };
    relaxing.member(&mut schema, shape.root, true);
    if relaxing.defs != json!({}) {
        head.insert("$defs".to_owned(), relaxing.defs);
    }
    head.extend(schema.as_object().cloned().unwrap_or_default());
    let about = shape[shape.root].notes.description.iter().map(String::as_str);
    head.insert("description".to_owned(), Vec::from_iter(about.chain([NOTE])).join("\n").into());
    let relaxed = parser.for_schema(head.into(), shape.typed)?;
    parser.dialect.map_or(Ok(relaxed.clone()), |dialect| relaxed.dialect(dialect))
}

struct Relaxing<'a> {
    shape: &'a Shape,
    root: &'a Value,
    defs: Value,
    /// The name of the relaxed copy of each definition.
    copies: HashMap<(String, NodeId, bool), String>,
}

impl Relaxing<'_> {
    /// Relaxes a field or the root: what a part states whole may also be null.
    fn member(&mut self, schema: &mut Value, id: NodeId, is_root: bool) {
        self.inside(schema, id, is_root);
        match Role::of(self.shape, id, is_root) {
            Role::List(_) | Role::Group(_) => return,
            Role::Assessed(_) if is_root => return,
            _ => {}
        }
        // A stand-in for absence, such as 0, would conflict with the part that has the value.
        let mut markers = schema
            .get_mut(marker::KEYWORD)
            .map(|all| take(all, &[marker::MISSING, marker::ALIASES]))
            .unwrap_or_default();
        markers.shift_remove(marker::MISSING);
        if !takes_null(self.shape, id) {
            let mut outer = take(schema, &["description"]);
            outer.insert("anyOf".to_owned(), json!([schema.take(), {"type": "null"}]));
            *schema = outer.into();
        }
        if let Some(schema) = schema.as_object_mut() {
            markers.into_iter().for_each(|(name, value)| marker::set(schema, &name, value));
        }
    }

    fn inside(&mut self, schema: &mut Value, id: NodeId, is_root: bool) {
        let role = Role::of(self.shape, id, is_root);
        if matches!(role, Role::Single | Role::Claim(..)) || !schema.is_object() {
            return;
        }
        take(schema, &OF_THE_WHOLE);
        if let Some(name) = schema["$ref"].as_str().and_then(|it| self.copy(it, id, is_root)) {
            schema["$ref"] = format!("#/$defs/{name}").into();
        }
        for keyword in ["allOf", "anyOf", "oneOf"] {
            let branches = schema.get_mut(keyword).and_then(Value::as_array_mut);
            branches.into_iter().flatten().for_each(|branch| self.inside(branch, id, is_root));
        }
        match (role, schema.pointer_mut("/properties/value/anyOf/0")) {
            (Role::Assessed(value), Some(inner)) => self.member(inner, value, is_root),
            (Role::Group(object), _) => self.fields(schema, object),
            _ => {}
        }
    }

    fn fields(&mut self, schema: &mut Value, object: &Object) {
        let properties = schema.get_mut("properties").and_then(Value::as_object_mut);
        for (name, property) in properties.into_iter().flatten() {
            if let Some(field) = object.field(name) {
                self.member(property, field.node, false);
            }
        }
        if let Some(required) = schema.get_mut("required").and_then(Value::as_array_mut) {
            required.retain(|name| {
                let field = name.as_str().and_then(|name| object.field(name));
                let role = field.map(|field| Role::of(self.shape, field.node, false));
                matches!(role, Some(Role::List(_) | Role::Group(_)))
            });
        }
        if let (Some(id), Some(values)) =
            (object.rest.values(), schema.get_mut("additionalProperties"))
        {
            self.inside(values, id, false);
        }
    }

    /// The name of a relaxed copy of a definition, which a list's items may need as it is.
    fn copy(&mut self, reference: &str, id: NodeId, is_root: bool) -> Option<String> {
        let key = (reference.to_owned(), id, is_root);
        if let Some(name) = self.copies.get(&key) {
            return Some(name.clone());
        }
        let mut copy = resolve(self.root, reference)?.clone();
        let own = reference.rsplit('/').next().unwrap_or_default();
        let own = String::from_iter(own.chars().filter(char::is_ascii_alphanumeric));
        let name = unused_name(&self.defs, &format!("{own}Part"));
        self.defs[&name] = true.into();
        self.copies.insert(key, name.clone());
        self.inside(&mut copy, id, is_root);
        self.defs[&name] = copy;
        Some(name)
    }
}

fn take(schema: &mut Value, keys: &[&str]) -> Map<String, Value> {
    keys.iter().filter_map(|key| schema.as_object_mut()?.shift_remove_entry(*key)).collect()
}

fn unused_name(defs: &Value, name: &str) -> String {
    let numbered = (2..).map(|number| format!("{name}{number}"));
    let mut names = std::iter::once(name.to_owned()).chain(numbered);
    names.find(|name| defs.get(name).is_none()).unwrap_or_default()
}
