//! Writes a value as a model would that sees only the provider's schema.

use replyform::{Dialect, Parser};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::rules;

/// Checks the dialect's schema, writes `value` under it, and parses that.
pub(crate) fn round_trip<T: DeserializeOwned>(
    plain: &Parser<T>,
    dialect: Dialect,
    value: &Value,
) -> T {
    let parser = plain.dialect(dialect).unwrap();
    let schema = parser.schema();
    assert_eq!(rules::broken(schema, dialect), [""; 0], "{dialect}: {schema}");
    let reply = reply(value, schema)
        .unwrap_or_else(|| panic!("{dialect}: {value} has no form under {schema}"));
    assert!(jsonschema::is_valid(schema, &reply), "{dialect}: {reply} under {schema}");
    let text = reply.to_string();
    let fail = |error| panic!("{dialect}: {text} under {schema}: {error}");
    let mut stream = parser.stream();
    text.as_bytes().chunks(7).for_each(|chunk| _ = stream.push(chunk));
    stream.finish().unwrap_or_else(fail);
    parser.clone().strict(true).parse(&text).unwrap_or_else(fail);
    parser.report(&text).map(replyform::Report::into_value).unwrap_or_else(fail)
}

/// `value` in the form that `schema` asks for, if it has one.
pub(crate) fn reply(value: &Value, schema: &Value) -> Option<Value> {
    let wrapped = || written(&json!({"value": value}), schema, schema);
    let may_be_wrapped =
        [json!(["value"]), json!(["value", "not_stated"])].contains(&schema["required"]);
    let is_own = value.as_object().is_some_and(|members| members.keys().eq(["value"]));
    if may_be_wrapped && !is_own { wrapped() } else { written(value, schema, schema) }
}

fn asks_for_text(schema: &Value, of: &str) -> bool {
    let phrase = format!("a string that holds the JSON text of {of}");
    schema["description"].as_str().is_some_and(|description| description.contains(&phrase))
}

fn is_way_out(schema: &Value) -> bool {
    schema["description"].as_str().is_some_and(|it| it.contains("null if not stated"))
}

fn written(value: &Value, schema: &Value, root: &Value) -> Option<Value> {
    if let Some(target) = schema["$ref"].as_str() {
        return written(value, root.pointer(&target[1..])?, root);
    }
    if value.is_null() && is_way_out(schema) {
        return None;
    }
    let is_plain_null =
        value.is_null() && schema["anyOf"].is_array() && !asks_for_text(schema, "any");
    if asks_for_text(schema, "") && !is_plain_null {
        return Some(value.to_string().into());
    }
    if let Some(branches) = schema["anyOf"].as_array() {
        // Any value can be written as text, so that is the last resort.
        let mut branches = Vec::from_iter(branches);
        branches.sort_by_key(|branch| asks_for_text(branch, ""));
        let forms = branches.into_iter().filter_map(|it| Some((written(value, it, root)?, it)));
        let mut forms = Vec::from_iter(forms);
        if forms.len() > 1 {
            let definitions = root.get("$defs").cloned().unwrap_or(json!({}));
            forms.retain(|(form, it)| {
                jsonschema::is_valid(&json!({"allOf": [it], "$defs": definitions}), form)
            });
        }
        return forms.into_iter().next().map(|(form, _)| form);
    }
    let fits = match (schema["type"].as_str(), value) {
        (Some("object"), Value::Object(members)) => return object(members, schema, root),
        (Some("object"), Value::Array(items)) if !schema["properties"]["item1"].is_null() => {
            let named = items.iter().zip(1..).map(|(item, n)| (format!("item{n}"), item.clone()));
            return object(&named.collect(), schema, root);
        }
        (Some("array"), Value::Array(items)) => {
            let at = |index: usize| schema["prefixItems"].get(index).unwrap_or(&schema["items"]);
            return items.iter().enumerate().map(|(n, item)| written(item, at(n), root)).collect();
        }
        (Some("array"), Value::Object(members)) => {
            let pair = &schema["items"];
            let is_integer = pair["properties"].get("key")?["type"] == "integer";
            let key = |key: &str| if is_integer { key.parse().unwrap() } else { json!(key) };
            let pairs = members.iter().map(|(k, value)| json!({"key": key(k), "value": value}));
            return pairs.map(|it| written(&it, pair, root)).collect();
        }
        (Some("string"), _) => value.is_string(),
        (Some("integer" | "number"), _) => value.is_number(),
        (Some("boolean"), _) => value.is_boolean(),
        (Some("null"), _) => value.is_null(),
        (name, _) => name.is_none(),
    };
    let is_listed = schema["enum"].as_array().is_none_or(|labels| labels.contains(value));
    (fits && is_listed).then(|| value.clone())
}

fn object(members: &Map<String, Value>, schema: &Value, root: &Value) -> Option<Value> {
    let mut all = Map::new();
    for (name, field) in schema["properties"].as_object().into_iter().flatten() {
        let is_required = schema["required"].as_array()?.contains(&json!(name));
        let none_unstated = json!([]);
        let given = if name == "not_stated" { Some(&none_unstated) } else { members.get(name) };
        let takes_null = |branch: &Value| branch["type"] == "null";
        let is_nullable = takes_null(field)
            || field["type"].is_array()
            || field["anyOf"]
                .as_array()
                .is_some_and(|it| it.iter().any(takes_null) && !is_way_out(field));
        let absent = (given.is_none() && is_required && is_nullable).then_some(Value::Null);
        match absent.or_else(|| written(given?, field, root)) {
            Some(value) => drop(all.insert(name.clone(), value)),
            None if !is_required && given.is_none_or(Value::is_null) => {}
            None => return None,
        }
    }
    for (key, value) in members.iter().filter(|(key, _)| schema["properties"].get(key).is_none()) {
        let rest = Some(&schema["additionalProperties"]).filter(|rest| **rest != false)?;
        all.insert(key.clone(), written(value, rest, root)?);
    }
    Some(all.into())
}
