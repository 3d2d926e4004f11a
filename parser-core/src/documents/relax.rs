//! The schema for one part of a document, which need not state all that the whole must.

use std::cell::Cell;
use std::collections::HashMap;

use serde::de::IgnoredAny;
use serde_json::{Map, Value, json};

use super::role::{ITEM, Role, STARTS, takes_null};
use crate::schema::marker;
use crate::schema::shape::{
    Combine, Field, NodeId, Object, Shape, localised, nested_under, resolve,
};
use crate::{Error, Parser};

const NOTE: &str = "The input is one part of a longer document. Give only what this part states: \
    null for a value that it does not state, and an empty list if it has no items.";
const STARTS_NOTE: &str =
    "The line or sentence of the input where this item begins, copied exactly";
const LIST_NOTE: &str = "List the items in the order of the input, each time that one occurs.";
/// What can hold only of a sum, and not of each amount.
const OF_THE_SUM: [&str; 7] = [
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
    "default",
    "examples",
];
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

/// A model is shown items with their `starts`. Plain items are read too, since some have a place
/// without that.
pub(super) fn for_one_part<T>(parser: &Parser<T>) -> Result<Parser<IgnoredAny>, Error> {
    let typed = parser.plain.shape()?.typed;
    let (shown, plain) = (relaxed(parser, true)?, relaxed(parser, false)?);
    let relaxed = parser.for_schemas(shown, plain, typed)?;
    parser.dialect.map_or(Ok(relaxed.clone()), |dialect| relaxed.dialect(dialect))
}

fn relaxed<T>(parser: &Parser<T>, with_starts: bool) -> Result<Value, Error> {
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
    let copies = HashMap::new();
    let mut relaxing =
        Relaxing { shape, root: &root, defs, copies, with_starts, has_starts: false };
    relaxing.member(&mut schema, shape.root, true);
    if relaxing.defs != json!({}) {
        head.insert("$defs".to_owned(), relaxing.defs);
    }
    head.extend(schema.as_object().cloned().unwrap_or_default());
    let about = shape[shape.root].notes.description.iter().map(String::as_str);
    let about = about.chain([NOTE]).chain(relaxing.has_starts.then_some(LIST_NOTE));
    head.insert("description".to_owned(), Vec::from_iter(about).join("\n").into());
    Ok(head.into())
}

struct Relaxing<'a> {
    shape: &'a Shape,
    root: &'a Value,
    defs: Value,
    /// The name of the relaxed copy of each definition.
    copies: HashMap<(String, NodeId, bool), String>,
    with_starts: bool,
    has_starts: bool,
}

impl Relaxing<'_> {
    /// Relaxes a field or the root: what a part states whole may also be null.
    fn member(&mut self, schema: &mut Value, id: NodeId, is_root: bool) {
        self.inside(schema, id, is_root);
        match Role::of(self.shape, id, is_root) {
            // A part with nothing to state gives the empty form, so it needs no other way out.
            Role::List(_) | Role::Group(_) if !is_root => mark(schema, marker::COMPOSED),
            Role::List(_) | Role::Group(_) => {}
            Role::Assessed(_) if is_root => {}
            _ => self.or_null(schema, id),
        }
    }

    fn or_null(&self, schema: &mut Value, id: NodeId) {
        around(schema, |inner| match takes_null(self.shape, id) {
            true => inner,
            false => json!({"anyOf": [inner, {"type": "null"}]}),
        });
    }

    /// A field with a rule for combining, by which the model must also choose within its part.
    fn with_rule(&mut self, schema: &mut Value, field: &Field, rule: Combine) {
        let hint = match rule {
            Combine::Sum if self.with_starts => {
                self.has_starts = true;
                take(schema, &OF_THE_SUM);
                around(schema, |amount| json!({"type": "array", "items": placed(amount)}));
                mark(schema, marker::COMPOSED);
                "Do not add up: list each amount that counts towards it."
            }
            Combine::Sum => "Give the sum for this part.",
            Combine::Any => "Give true if that is so anywhere in this part.",
            Combine::All => "Give false if that fails anywhere in this part.",
            Combine::First => "Give the first that this part states.",
            Combine::Last => "Give the last that this part states.",
            Combine::Greatest => "Give the greatest that this part states.",
            Combine::Least => "Give the least that this part states.",
        };
        if rule != Combine::Sum || !self.with_starts {
            self.or_null(schema, field.node);
        }
        let about = field.notes.description.iter().map(String::as_str).chain([hint]);
        if let Some(schema) = schema.as_object_mut() {
            schema.insert("description".to_owned(), Vec::from_iter(about).join("\n").into());
        }
    }

    fn inside(&mut self, schema: &mut Value, id: NodeId, is_root: bool) {
        let role = Role::of(self.shape, id, is_root);
        if matches!(role, Role::Single | Role::Claim(..)) || !schema.is_object() {
            return;
        }
        take(schema, &OF_THE_WHOLE);
        if self.with_starts {
            // These hold plain items.
            take(schema, &["examples", "default"]);
        }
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
            (Role::List(_), _) if self.with_starts => self.items(schema),
            _ => {}
        }
    }

    fn items(&mut self, list: &mut Value) {
        take(list, &["uniqueItems", "maxContains", "unevaluatedItems"]);
        let types = list["type"].as_array().map_or(std::slice::from_ref(&list["type"]), |it| it);
        if list.get("items").is_some() || types.iter().any(|it| it == "array") {
            self.has_starts = true;
            list["items"] = placed(list.get_mut("items").map_or(json!({}), Value::take));
        }
    }

    fn fields(&mut self, schema: &mut Value, object: &Object) {
        let properties = schema.get_mut("properties").and_then(Value::as_object_mut);
        for (name, property) in properties.into_iter().flatten() {
            match object.field(name).map(|field| (field, field.combine)) {
                Some((field, Some(rule))) => self.with_rule(property, field, rule),
                Some((field, None)) => self.member(property, field.node, false),
                None => {}
            }
        }
        if let Some(required) = schema.get_mut("required").and_then(Value::as_array_mut) {
            required.retain(|name| {
                let field = name.as_str().and_then(|name| object.field(name));
                match field.map(|field| Role::of_field(self.shape, field)) {
                    Some(Role::List(_) | Role::Group(_)) => true,
                    Some(Role::Sum) => self.with_starts,
                    _ => false,
                }
            });
        }
        let Some(id) = object.rest.values() else { return };
        if let Some(values) = schema.get_mut("additionalProperties") {
            self.inside(values, id, false);
        }
        let patterns = schema.get_mut("patternProperties").and_then(Value::as_object_mut);
        patterns.into_iter().flat_map(Map::values_mut).for_each(|it| self.inside(it, id, false));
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

/// `item` with the place where it starts. Small models place more items when that comes second.
fn placed(mut item: Value) -> Value {
    let mut starts = json!({"type": "string", "description": STARTS_NOTE, marker::KEYWORD: {marker::QUOTE: true}});
    // The item as a whole cannot be "not stated", though its fields can.
    mark(&mut item, marker::COMPOSED);
    mark(&mut starts, marker::FORCED);
    json!({
        "type": "object",
        "properties": {ITEM: item, STARTS: starts},
        "required": [ITEM, STARTS],
        "additionalProperties": false,
    })
}

fn mark(schema: &mut Value, name: &str) {
    if *schema == true {
        *schema = json!({});
    }
    schema.as_object_mut().into_iter().for_each(|it| marker::set(it, name, true));
}

/// Replaces a property's schema by what `wrap` makes of it. Its description and aliases stay outside.
fn around(schema: &mut Value, wrap: impl FnOnce(Value) -> Value) {
    // A stand-in for absence, such as 0, would conflict with the part that has the value.
    let own = [marker::MISSING, marker::COMBINE, marker::ALIASES];
    let mut markers = schema.get_mut(marker::KEYWORD).map(|it| take(it, &own)).unwrap_or_default();
    let description = take(schema, &["description"]);
    *schema = wrap(schema.take());
    let Some(schema) = schema.as_object_mut() else { return };
    schema.extend(description);
    if let Some(aliases) = markers.shift_remove(marker::ALIASES) {
        marker::set(schema, marker::ALIASES, aliases);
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
