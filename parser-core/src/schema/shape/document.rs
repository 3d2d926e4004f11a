//! A schema as a document: where its subschemas are, and what its references point to.

use std::borrow::Cow;
use std::collections::HashSet;

use serde_json::{Map, Value};

use crate::base::path::pointer_token;

pub(super) type Schema = Map<String, Value>;

/// Defines a function that gives the schemas directly inside one, each with the pointer that leads
/// to it from there.
macro_rules! subschemas {
    ($name:ident, $iter:ident $(, $mutable:tt)?) => {
        pub(crate) fn $name(schema: &$($mutable)? Schema) -> Vec<(String, &$($mutable)? Value)> {
            let mut found = Vec::new();
            for (keyword, value) in schema {
                let step = |token: &str| format!("/{keyword}/{}", pointer_token(token));
                match (keyword.as_str(), value) {
                    (
                        "properties" | "patternProperties" | "dependentSchemas" | "dependencies"
                        | "$defs" | "definitions",
                        Value::Object(members),
                    ) => found.extend(members.$iter().map(|(key, inner)| (step(key), inner))),
                    (
                        "allOf" | "anyOf" | "oneOf" | "prefixItems" | "items",
                        Value::Array(items),
                    ) => {
                        let items = items.$iter().enumerate();
                        found.extend(items.map(|(index, inner)| (step(&index.to_string()), inner)));
                    }
                    (
                        "items" | "additionalItems" | "additionalProperties" | "propertyNames"
                        | "contains" | "not" | "if" | "then" | "else" | "unevaluatedItems"
                        | "unevaluatedProperties",
                        inner,
                    ) => found.push((format!("/{keyword}"), inner)),
                    _ => {}
                }
            }
            found
        }
    };
}
subschemas!(subschemas, iter);
subschemas!(subschemas_mut, iter_mut, mut);

/// Rewrites each local reference in `root`; `moved` takes and gives a pointer without its `#`.
pub(crate) fn nested_under(root: &mut Value, moved: &dyn Fn(&str) -> String) {
    let (mut todo, mut seen) = (vec![String::new()], HashSet::new());
    while let Some(place) = todo.pop() {
        let Some(Value::Object(schema)) = root.pointer_mut(&place) else { continue };
        if !seen.insert(place.clone()) {
            continue;
        }
        if let Some(Value::String(reference)) = schema.get_mut("$ref")
            && let Some(pointer) = reference.strip_prefix('#')
        {
            todo.push(percent_decoded(pointer).into_owned());
            *reference = format!("#{}", moved(pointer));
        }
        todo.extend(subschemas(schema).into_iter().map(|(step, _)| format!("{place}{step}")));
    }
}

/// Whether there is a reference anywhere in `schema`.
pub(super) fn refers(schema: &Schema) -> bool {
    let inside = subschemas(schema).into_iter();
    schema.contains_key("$ref") || inside.filter_map(|(_, inner)| inner.as_object()).any(refers)
}

/// The keyword under which the draft of `root` keeps definitions.
pub(crate) fn definitions_keyword(root: &Value) -> &'static str {
    if is_legacy(root) { "definitions" } else { "$defs" }
}

/// Whether the schema is of draft 7 or earlier, where keywords beside a `$ref` do not count.
pub(crate) fn is_legacy(root: &Value) -> bool {
    root.get("$schema").and_then(Value::as_str).is_some_and(|uri| uri.contains("/draft-0"))
}

/// What a local reference points to.
pub(crate) fn resolve<'a>(root: &'a Value, reference: &str) -> Option<&'a Value> {
    root.pointer(&percent_decoded(reference.strip_prefix('#')?))
}

pub(crate) fn percent_decoded(text: &str) -> Cow<'_, str> {
    percent_encoding::percent_decode_str(text).decode_utf8_lossy()
}

/// The pointer to `wanted`, which is somewhere within `root`. For messages only.
pub(super) fn place_of(root: &Value, wanted: &Schema) -> String {
    place_at(root, std::ptr::from_ref(wanted).addr())
}

/// The same for the schema at an address.
pub(super) fn place_at(root: &Value, wanted: usize) -> String {
    let mut todo = vec![("#".to_owned(), root)];
    while let Some((place, value)) = todo.pop() {
        match value {
            Value::Object(members) if std::ptr::from_ref(members).addr() == wanted => return place,
            Value::Object(members) => todo.extend(
                members
                    .iter()
                    .map(|(key, inner)| (format!("{place}/{}", pointer_token(key)), inner)),
            ),
            Value::Array(items) => todo.extend(
                items.iter().enumerate().map(|(index, inner)| (format!("{place}/{index}"), inner)),
            ),
            _ => {}
        }
    }
    String::new()
}
