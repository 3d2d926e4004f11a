//! Compiles the keywords of an object.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::compile::Compiler;
use super::document::Schema;
use super::keywords::{self, Check};
use super::parts::Parts;
use super::{Combine, Field, Kind, Node, NodeId, Notes, Object, Rest, Signs};
use crate::Error;
use crate::schema::marker;

impl<'a> Compiler<'a> {
    pub(super) fn object(&mut self, parts: &Parts<'a>) -> Result<Node, Error> {
        let (mut names, mut required) = (Vec::new(), Vec::new());
        // The parts that declare each name, and those that speak of every other.
        let (mut declaring, mut catching) = (HashMap::<&str, Vec<usize>>::new(), Vec::new());
        for (index, schema) in parts.schemas().enumerate() {
            for name in properties(parts, schema)?.into_iter().flat_map(Schema::keys) {
                declaring.entry(name).or_default().push(index);
                names.push(name.as_str());
            }
            catching.extend(additional(schema).filter(|rest| **rest != true).map(|_| index));
            let strings = |list: &'a Value| {
                list.as_array()?.iter().map(Value::as_str).collect::<Option<Vec<_>>>()
            };
            required.extend(
                parts.read(schema, "required", "a list of keys", strings)?.unwrap_or_default(),
            );
        }
        names.extend(&required);
        let (required, mut seen): (HashSet<&str>, _) =
            (required.into_iter().collect(), HashSet::new());
        names.retain(|name| seen.insert(*name));
        let fields = names.iter().map(|name| {
            let mut speaking = declaring.remove(name).unwrap_or_default();
            speaking.extend(&catching);
            speaking.sort_unstable();
            speaking.dedup();
            self.field(parts, &speaking, name, required.contains(name))
        });
        let mut object = Object::new(fields.collect::<Result<_, _>>()?, Rest::Unstated);
        object.lists_fields = parts.schemas().any(|schema| schema.contains_key("properties"));
        object.skips_undeclared = self.shape.typed || parts.is_marked(marker::SKIPS_UNDECLARED);
        object.length = parts.length("minProperties", "maxProperties")?;
        object.assessed = self.assessed(parts, &object)?;
        let mut checks = keywords::checks(parts, |keyword, _| {
            matches!(
                keyword,
                "propertyNames"
                    | "dependentRequired"
                    | "dependentSchemas"
                    | "dependencies"
                    | "unevaluatedProperties"
            )
        })?;
        self.rest(parts, &mut object, &mut checks)?;
        Ok(Node { checks, ..Node::new(Kind::Object(Box::new(object))) })
    }

    fn field(
        &mut self,
        object: &Parts<'a>,
        speaking: &[usize],
        name: &str,
        required: bool,
    ) -> Result<Field, Error> {
        let mut parts = Parts { field_notes: Some(Notes::default()), ..Parts::new(object.root) };
        let (mut aliases, mut null_if_absent, mut notes) = (Vec::new(), false, Notes::default());
        let (mut combine, mut composed) = (None, false);
        for schema in speaking.iter().map(|index| object.all[*index].schema) {
            let declared = property(schema, name);
            if let Some(Value::Object(own)) = declared {
                aliases.extend(marker::texts(own, marker::ALIASES));
                null_if_absent |= marker::is_set(own, marker::NULL_IF_ABSENT);
                composed |= marker::is_set(own, marker::COMPOSED);
                if let Some(rule) = marker::get(own, marker::COMBINE) {
                    let name = rule.as_str().map_or_else(|| rule.to_string(), str::to_owned);
                    combine = Some(Combine::named(&name).map_err(|why| object.fault(own, why))?);
                }
                notes.fill(Notes::of(own));
            }
            declared
                .or(additional(schema))
                .map_or(Ok(()), |inner| parts.add(inner, Some(schema)))?;
        }
        notes.fill(parts.field_notes.take().unwrap_or_default());
        let node = self.node(parts);
        self.shape.keys.extend(aliases.iter().cloned());
        let plain = self.shape.field(name, node, required);
        Ok(Field { aliases, null_if_absent, notes, combine, composed, ..plain })
    }

    /// The type of an assessed value: the first branch of `value`, the other being `null`.
    fn assessed(&mut self, parts: &Parts<'a>, object: &Object) -> Result<Option<NodeId>, Error> {
        let flagged = |schema: &&Schema| {
            property(schema, "assessed")
                .and_then(Value::as_object)
                .is_some_and(|flag| marker::is_set(flag, marker::ASSESSED))
        };
        let Some(schema) = parts.schemas().find(flagged) else { return Ok(None) };
        let branch = property(schema, "value").and_then(|value| value.pointer("/anyOf/0"));
        let Some(branch) = branch.filter(|_| object.field("reason").is_some()) else {
            return Err(parts.fault(schema, "an assessed object needs `reason`, and a `value` that is `anyOf` its type and null; rename any field of yours that replaces one"));
        };
        let mut value = Parts::new(parts.root);
        value.add(branch, Some(schema))?;
        Ok(Some(self.node(value)))
    }

    fn rest(
        &mut self,
        parts: &Parts<'a>,
        object: &mut Object,
        checks: &mut Vec<Check>,
    ) -> Result<(), Error> {
        let (mut values, mut stated) = (Parts::new(parts.root), false);
        for schema in parts.schemas() {
            let additional = schema.get("additionalProperties");
            let patterns =
                parts.read(schema, "patternProperties", "an object", Value::as_object)?;
            stated |= additional.is_some()
                || patterns.is_some()
                || schema.contains_key("unevaluatedProperties");
            let Some(patterns) = patterns else {
                additional.map_or(Ok(()), |inner| values.add(inner, Some(schema)))?;
                continue;
            };
            object.has_patterns = true;
            // One pattern that every key must match is how a map with typed keys is written.
            let only = patterns.iter().next().filter(|(pattern, _)| {
                // schemars leaves a flattened map of integers open, though serde takes no other key.
                let is_flattened =
                    self.shape.typed && additional.is_none() && integer_keys(pattern).is_some();
                patterns.len() == 1 && (additional == Some(&Value::Bool(false)) || is_flattened)
            });
            if let Some((pattern, inner)) = only {
                values.add(inner, Some(schema))?;
                object.integer_keys = integer_keys(pattern);
            }
            if object.integer_keys.is_none() || !object.fields.is_empty() {
                checks.push(Check::new(
                    pattern_keywords(schema, only.is_some() && object.fields.is_empty()),
                    parts,
                    schema,
                )?);
            }
        }
        object.rest = match self.node(values) {
            _ if !stated => Rest::Unstated,
            NodeId::NEVER => Rest::Closed,
            node => Rest::Values(node),
        };
        Ok(())
    }
}

/// With patterns, what is additional depends on them, and a check decides.
fn additional(schema: &Schema) -> Option<&Value> {
    schema.get("additionalProperties").filter(|_| !schema.contains_key("patternProperties"))
}

fn integer_keys(pattern: &str) -> Option<Signs> {
    match pattern {
        r"^\d+$" => Some(Signs::NotNegative),
        r"^-?\d+$" => Some(Signs::Any),
        _ => None,
    }
}

fn properties<'a>(parts: &Parts<'a>, schema: &'a Schema) -> Result<Option<&'a Schema>, Error> {
    parts.read(schema, "properties", "an object", Value::as_object)
}

fn property<'a>(schema: &'a Schema, name: &str) -> Option<&'a Value> {
    schema.get("properties")?.get(name)
}

/// The keywords that sort keys by pattern. What aligning has already checked is left as `true`.
fn pattern_keywords(schema: &Schema, values_settled: bool) -> Schema {
    let keys_only = |members: &Value| {
        let keys = members.as_object().into_iter().flat_map(Schema::keys);
        keys.map(|key| (key.clone(), Value::Bool(true))).collect()
    };
    let kept = schema.iter().filter_map(|(keyword, value)| match keyword.as_str() {
        "properties" => Some((keyword.clone(), keys_only(value))),
        "patternProperties" if values_settled => Some((keyword.clone(), keys_only(value))),
        "patternProperties" | "additionalProperties" => Some((keyword.clone(), value.clone())),
        _ => None,
    });
    kept.collect()
}
