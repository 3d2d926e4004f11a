//! Gemini's `parameters`, a subset of OpenAPI 3.0, as JSON Schema.

use std::borrow::Cow;

use serde_json::{Map, Value, json};

use crate::schema::shape::subschemas_mut;

/// Google's SDK for Python writes these in snake case.
const KEYWORDS: [(&str, &str); 9] = [
    ("any_of", "anyOf"),
    ("additional_properties", "additionalProperties"),
    ("min_items", "minItems"),
    ("max_items", "maxItems"),
    ("min_length", "minLength"),
    ("max_length", "maxLength"),
    ("min_properties", "minProperties"),
    ("max_properties", "maxProperties"),
    ("defs", "$defs"),
];

/// A type in capitals shows the form. Any other schema is left as it is.
pub(super) fn as_json_schema(schema: &Value) -> Cow<'_, Value> {
    if schema["type"] != "OBJECT" {
        return Cow::Borrowed(schema);
    }
    let mut root = schema.clone();
    let mut todo = vec![&mut root];
    while let Some(schema) = todo.pop() {
        if let Value::Object(keywords) = schema {
            convert(keywords);
            todo.extend(subschemas_mut(keywords).into_iter().map(|(_, inner)| inner));
        }
    }
    Cow::Owned(root)
}

fn convert(keywords: &mut Map<String, Value>) {
    keywords.retain(|key, value| {
        !value.is_null() && !matches!(key.as_str(), "propertyOrdering" | "property_ordering")
    });
    for (snake, camel) in KEYWORDS {
        let Some(value) = keywords.shift_remove(snake).or_else(|| keywords.shift_remove(camel))
        else {
            continue;
        };
        // Protocol Buffers write a 64-bit integer as a string.
        let count = value.as_str().and_then(|text| text.parse::<u64>().ok());
        keywords.insert(camel.to_owned(), count.map_or(value, Value::from));
    }
    if let Some(Value::String(target)) = keywords.shift_remove("ref") {
        keywords.insert("$ref".to_owned(), target.replacen("#/defs/", "#/$defs/", 1).into());
    }
    match keywords.get_mut("type") {
        Some(Value::String(name)) if name != "TYPE_UNSPECIFIED" => name.make_ascii_lowercase(),
        Some(Value::String(_)) => drop(keywords.shift_remove("type")),
        _ => {}
    }
    // Its labels are always strings, even those of a number.
    let is_numeric = keywords.get("type").is_some_and(|it| it == "integer" || it == "number");
    if let (true, Some(Value::Array(labels))) = (is_numeric, keywords.get_mut("enum")) {
        for label in labels {
            if let Some(Ok(number)) = label.as_str().map(str::parse) {
                *label = Value::Number(number);
            }
        }
    }
    if keywords.get("format").is_some_and(|it| it == "enum") {
        keywords.shift_remove("format");
    }
    if keywords.shift_remove("nullable") == Some(Value::Bool(true)) {
        let description = keywords.shift_remove("description");
        let branches = json!([std::mem::take(keywords), {"type": "null"}]);
        keywords.extend(description.map(|text| ("description".to_owned(), text)));
        keywords.insert("anyOf".to_owned(), branches);
    }
}
