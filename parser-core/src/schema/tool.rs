//! The schema inside a tool definition or a response format.

use serde_json::{Map, Value, json};

use crate::schema::shape::constrains;

/// Where OpenAI nests the definition, under a key that its `type` repeats.
const WRAPPERS: [&str; 2] = ["function", "json_schema"];
/// Where OpenAI, Anthropic, MCP and Gemini keep the schema.
const HOLDERS: [&str; 5] =
    ["parameters", "input_schema", "inputSchema", "parametersJsonSchema", "schema"];

/// The schema that `document` holds, under the name that it gives, unless it is a schema itself.
pub(crate) fn schema_within(document: &Value) -> Option<Value> {
    let outer = document.as_object().filter(|outer| !is_schema(outer))?;
    let wrapped = WRAPPERS.iter().find_map(|key| outer.get(*key)?.as_object());
    let definition = wrapped.unwrap_or(outer);
    let mut schema = match HOLDERS.iter().find_map(|key| definition.get(*key)?.as_object()) {
        Some(schema) => schema.clone(),
        None if document["type"] == "function" => Map::new(),
        None => return None,
    };
    // That is how a tool says that it takes no arguments.
    if schema.is_empty() && !definition.contains_key("schema") {
        schema.extend([("type".to_owned(), json!("object")), ("properties".to_owned(), json!({}))]);
    }
    let text = |key| definition.get(key).filter(|text| text.is_string()).cloned();
    if let Some(name) = text("name") {
        schema.insert("title".to_owned(), name);
    }
    if let Some(description) = text("description") {
        schema.entry("description").or_insert(description);
    }
    Some(schema.into())
}

fn is_schema(root: &Map<String, Value>) -> bool {
    let names_a_tool = |kind: &str| kind == "custom" || WRAPPERS.contains(&kind);
    !root.get("type").and_then(Value::as_str).is_some_and(names_a_tool)
        && (constrains(root) || root.contains_key("$ref") || root.contains_key("allOf"))
}
