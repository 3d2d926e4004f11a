//! A schema as a document: where its subschemas are, and what its references point to.

use std::borrow::Cow;
use std::collections::HashMap;

use fluent_uri::{Uri, UriRef};
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde_json::{Map, Value};

use crate::SchemaError;
use crate::base::path::pointer_token;
use crate::schema::marker;

pub(super) type Schema = Map<String, Value>;

const DEEPEST: usize = 256;
const REFERENCES: [&str; 3] = ["$ref", "$dynamicRef", "$recursiveRef"];

/// The schemas directly inside `schema`, each with the pointer that leads to it from there.
pub(crate) fn subschemas_mut(schema: &mut Schema) -> Vec<(String, &mut Value)> {
    let mut found = Vec::new();
    for (keyword, value) in schema {
        match (keyword.as_str(), value) {
            (
                "properties" | "patternProperties" | "dependentSchemas" | "dependencies" | "$defs"
                | "definitions",
                Value::Object(members),
            ) => found.extend(
                members
                    .iter_mut()
                    .map(|(key, inner)| (format!("/{keyword}/{}", pointer_token(key)), inner)),
            ),
            ("allOf" | "anyOf" | "oneOf" | "prefixItems" | "items", Value::Array(items)) => {
                found.extend(
                    items
                        .iter_mut()
                        .enumerate()
                        .map(|(index, inner)| (format!("/{keyword}/{index}"), inner)),
                );
            }
            (
                "items"
                | "additionalItems"
                | "additionalProperties"
                | "propertyNames"
                | "contains"
                | "not"
                | "if"
                | "then"
                | "else"
                | "unevaluatedItems"
                | "unevaluatedProperties",
                inner,
            ) => found.push((format!("/{keyword}"), inner)),
            _ => {}
        }
    }
    found
}

/// Rewrites each local reference in `schema`; `moved` takes and gives a pointer without its `#`.
pub(crate) fn nested_under(schema: &mut Value, moved: &dyn Fn(&str) -> String) {
    let mut todo = vec![schema];
    while let Some(schema) = todo.pop() {
        let Value::Object(schema) = schema else { continue };
        if let Some(Value::String(reference)) = schema.get_mut("$ref")
            && let Some(pointer) = reference.strip_prefix('#')
        {
            *reference = format!("#{}", moved(pointer));
        }
        todo.extend(subschemas_mut(schema).into_iter().map(|(_, inner)| inner));
    }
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
    let mut todo = vec![("#".to_owned(), root)];
    while let Some((place, value)) = todo.pop() {
        match value {
            Value::Object(members) if std::ptr::eq(members, wanted) => return place,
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

/// The schema with every reference a plain pointer from the root, and no `$id` or anchor left.
pub(crate) fn localised(root: &Value) -> Result<Cow<'_, Value>, SchemaError> {
    if is_plainly_local(root, DEEPEST) {
        return Ok(Cow::Borrowed(root));
    }
    localise(root, &mut Targets::default()).map(Cow::Owned)
}

/// Whether there is surely nothing to rewrite or to refuse, as in most derived schemas.
fn is_plainly_local(value: &Value, levels: usize) -> bool {
    let is_local = |inner| levels > 0 && is_plainly_local(inner, levels - 1);
    match value {
        Value::Object(members) => members.iter().all(|(key, inner)| match key.as_str() {
            "$ref" => {
                levels > 0 && inner.as_str().is_some_and(|to| to == "#" || to.starts_with("#/"))
            }
            "$defs" | "$schema" => is_local(inner),
            _ => !key.starts_with('$') && key != marker::UNUSABLE && is_local(inner),
        }),
        Value::Array(items) => items.iter().all(is_local),
        _ => true,
    }
}

/// The same for one file among several: references to the others stay as they are. Also gives the
/// pointer for each anchor by which those others may refer to this one.
#[cfg(feature = "load")]
pub(crate) fn localised_in_part(
    root: &Value,
) -> Result<(Value, HashMap<String, String>), SchemaError> {
    let mut targets = Targets { allow_outside: true, ..Targets::default() };
    let copy = localise(root, &mut targets)?;
    let own = format!("{}#", base_of(root.get("$id"), ""));
    let anchor =
        |(uri, pointer): (String, String)| Some((uri.strip_prefix(&own)?.to_owned(), pointer));
    Ok((copy, targets.pointers.into_iter().filter_map(anchor).collect()))
}

fn localise(root: &Value, targets: &mut Targets) -> Result<Value, SchemaError> {
    if is_deeper_than(root, DEEPEST) {
        return Err(SchemaError::new(format!(
            "the schema nests deeper than {DEEPEST} levels; move parts of it to `$defs`"
        )));
    }
    let mut copy = root.clone();
    visit(&mut copy, "", "", &mut |schema, base, pointer| {
        targets.record(schema, base, pointer);
        Ok(())
    })?;
    visit(&mut copy, "", "", &mut |schema, base, pointer| targets.rewrite(schema, base, pointer))?;
    Ok(copy)
}

fn is_deeper_than(value: &Value, levels: usize) -> bool {
    let below = |inner| levels == 0 || is_deeper_than(inner, levels - 1);
    match value {
        Value::Object(members) => members.values().any(below),
        Value::Array(items) => items.iter().any(below),
        _ => false,
    }
}

type Visitor<'a> = dyn FnMut(&mut Schema, &str, &str) -> Result<(), SchemaError> + 'a;

/// Calls `each` with every subschema, the URI of the resource that it is in, and its pointer.
fn visit(
    schema: &mut Value,
    base: &str,
    pointer: &str,
    each: &mut Visitor<'_>,
) -> Result<(), SchemaError> {
    let Value::Object(schema) = schema else { return Ok(()) };
    let base = base_of(schema.get("$id"), base);
    each(schema, &base, pointer)?;
    subschemas_mut(schema)
        .into_iter()
        .try_for_each(|(step, inner)| visit(inner, &base, &format!("{pointer}{step}"), each))
}

/// The URI of the resource that a schema with this `$id` is in.
fn base_of(id: Option<&Value>, outer: &str) -> String {
    let id = id.and_then(Value::as_str).unwrap_or_default();
    joined(outer, id.split('#').next().unwrap_or_default())
}

/// `relative` resolved against `base`. The result is only ever compared, never fetched.
fn joined(base: &str, relative: &str) -> String {
    /// What people leave in an `$id`, and a URI may not hold.
    const UNSAFE: &AsciiSet = &CONTROLS
        .add(b' ')
        .add(b'"')
        .add(b'<')
        .add(b'>')
        .add(b'\\')
        .add(b'^')
        .add(b'`')
        .add(b'{')
        .add(b'|')
        .add(b'}');
    let base = if base.is_empty() { "replyform:/schema/" } else { base };
    let relative = utf8_percent_encode(relative, UNSAFE).to_string();
    let resolved = || UriRef::parse(&*relative).ok()?.resolve_against(&Uri::parse(base).ok()?).ok();
    match resolved() {
        Some(uri) => uri.normalize().into_string(),
        None if relative.is_empty() => base.to_owned(),
        None => relative,
    }
}

#[derive(Default)]
struct Targets {
    /// The pointer for each `resource` and `resource#anchor`.
    pointers: HashMap<String, String>,
    dynamic_anchors: HashMap<String, usize>,
    /// Whether a `$ref` to another document is left for the caller.
    allow_outside: bool,
}

impl Targets {
    fn record(&mut self, schema: &Schema, base: &str, pointer: &str) {
        let text = |keyword| schema.get(keyword).and_then(Value::as_str);
        self.pointers.entry(base.to_owned()).or_insert_with(|| pointer.to_owned());
        let legacy_anchor = text("$id").and_then(|id| id.split_once('#')).map(|(_, anchor)| anchor);
        for anchor in [text("$anchor"), text("$dynamicAnchor"), legacy_anchor].into_iter().flatten()
        {
            self.pointers.insert(format!("{base}#{anchor}"), pointer.to_owned());
        }
        let recursive = (schema.get("$recursiveAnchor") == Some(&Value::Bool(true))).then_some("");
        if let Some(anchor) = text("$dynamicAnchor").or(recursive) {
            *self.dynamic_anchors.entry(anchor.to_owned()).or_default() += 1;
        }
    }

    fn rewrite(&self, schema: &mut Schema, base: &str, place: &str) -> Result<(), SchemaError> {
        let fail = |why: String| SchemaError::at(format_args!("#{place}"), why);
        if let Some(Value::String(why)) = marker::get(schema, marker::UNUSABLE) {
            return Err(SchemaError::new(why));
        }
        for keyword in ["$id", "$anchor", "$dynamicAnchor", "$recursiveAnchor"] {
            schema.shift_remove(keyword);
        }
        for keyword in REFERENCES {
            let Some(reference) = schema.get(keyword) else { continue };
            let reference =
                reference.as_str().ok_or_else(|| fail(format!("`{keyword}` must be a string")))?;
            let (resource, fragment) = reference.split_once('#').unwrap_or((reference, ""));
            let resource = joined(base, resource);
            let Some(root) = self.pointers.get(&resource) else {
                if self.allow_outside && keyword == "$ref" {
                    continue;
                }
                return Err(fail(format!(
                    "`{reference}` is outside this schema, and nothing is ever fetched; copy it into `$defs`, or load the schema from a file beside it"
                )));
            };
            let target = if fragment.is_empty() || fragment.starts_with('/') {
                format!("#{root}{fragment}")
            } else {
                let anchored = self.pointers.get(&format!("{resource}#{fragment}"));
                format!(
                    "#{}",
                    anchored.ok_or_else(|| fail(format!("`{reference}` names no anchor")))?
                )
            };
            if keyword != "$ref" {
                // With one anchor of its name, a dynamic reference can only mean that one.
                if self.dynamic_anchors.get(fragment).is_some_and(|count| *count > 1)
                    || schema.contains_key("$ref")
                {
                    return Err(fail(format!(
                        "`{keyword}` with several possible targets is not supported; use `$ref`"
                    )));
                }
                schema.shift_remove(keyword);
            }
            schema.insert("$ref".to_owned(), target.into());
        }
        Ok(())
    }
}
