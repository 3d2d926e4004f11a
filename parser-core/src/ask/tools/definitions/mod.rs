//! Tool definitions as providers and MCP servers write them.

mod openapi;

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Tool, tool_error};
use crate::schema::shape::Kind;
use crate::{CallFormat, Error, Parser};

const SCHEMA_KEYS: [&str; 5] =
    ["parameters", "input_schema", "inputSchema", "parametersJsonSchema", "parameters_json_schema"];
/// Objects that a definition may hold which are not its arguments.
const OTHER_OBJECTS: [&str; 8] = [
    "annotations",
    "_meta",
    "execution",
    "outputSchema",
    "cache_control",
    "response",
    "responseJsonSchema",
    "response_json_schema",
];
const FORMS: &str = "a list of tool definitions, or an object of name to JSON Schema";

pub(super) fn read(definitions: &Value) -> Result<Vec<Tool>, Error> {
    let lists = ["", "/tools", "/result/tools", "/functionDeclarations", "/function_declarations"];
    if let Some(list) = lists.iter().find_map(|at| definitions.pointer(at)?.as_array()) {
        let entries =
            list.iter().flat_map(|it| declarations(it).unwrap_or(std::slice::from_ref(it)));
        return entries.enumerate().map(|(at, entry)| definition(at + 1, entry)).collect();
    }
    match definitions.as_object() {
        _ if definitions["name"].is_string() || definitions["type"] == "function" => {
            Ok(vec![definition(1, definitions)?])
        }
        Some(schemas) => schemas.iter().map(|(name, schema)| tool(name, None, schema)).collect(),
        None => Err(Error::schema(format!("expected {FORMS}"))),
    }
}

/// The formats of calls that stand beside the list of tools.
pub(super) fn formats(definitions: &Value) -> Result<Vec<CallFormat>, Error> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields, expecting = "an object with `call`")]
    struct Row {
        call: [String; 2],
        argument: Option<[String; 2]>,
        #[serde(default)]
        on_own_lines: bool,
    }
    let Some(rows) = definitions.get("formats").filter(|_| definitions["tools"].is_array()) else {
        return Ok(Vec::new());
    };
    let rows = Vec::<Row>::deserialize(rows).map_err(|error| Error::schema_at("formats", error))?;
    let format = |Row { call: [opener, closer], argument, on_own_lines }| {
        let format = CallFormat::new(&opener, &closer);
        let format =
            argument.iter().fold(format, |it, [opener, closer]| it.argument(opener, closer));
        if on_own_lines { format.on_own_lines() } else { format }
    };
    Ok(rows.into_iter().map(format).collect())
}

/// Gemini's entry holds a list, and its SDKs spell keys in either case.
fn declarations(entry: &Value) -> Option<&[Value]> {
    let keys = ["functionDeclarations", "function_declarations"];
    keys.iter().find_map(|key| entry[key].as_array()).map(Vec::as_slice)
}

fn definition(number: usize, entry: &Value) -> Result<Tool, Error> {
    let inner = entry.get("function").unwrap_or(entry);
    let Some(name) = inner["name"].as_str() else {
        return Err(Error::schema(format!("tool {number} has no `name`; expected {FORMS}")));
    };
    if let Some(kind) = entry["type"].as_str().filter(|it| !matches!(*it, "function" | "custom")) {
        return Err(tool_error(
            name,
            format_args!("`{kind}` is a provider's own tool, with no schema"),
        ));
    }
    let description = inner["description"].as_str();
    if let Some(schema) = SCHEMA_KEYS.iter().map(|key| &inner[key]).find(|it| !it.is_null()) {
        return tool(name, description, &openapi::as_json_schema(schema));
    }
    // Under a misspelt key the schema would be passed over, and any arguments accepted.
    let mut members = inner.as_object().into_iter().flatten();
    match members.find(|(key, value)| value.is_object() && !OTHER_OBJECTS.contains(&key.as_str())) {
        Some((key, _)) => {
            let known = SCHEMA_KEYS.join("`, `");
            Err(tool_error(name, format_args!("`{key}` is unknown; a schema goes under `{known}`")))
        }
        None => tool(name, description, &json!({"properties": {}, "additionalProperties": false})),
    }
}

fn tool(name: &str, description: Option<&str>, schema: &Value) -> Result<Tool, Error> {
    if name.trim().is_empty() {
        return Err(Error::schema("a tool's name is blank"));
    }
    let Value::Object(mut keywords) = schema.clone() else {
        return Err(tool_error(
            name,
            format_args!("its schema is not an object; expected {FORMS}"),
        ));
    };
    let is_unconstrained = |parser: Parser<Value>| {
        parser.compiled.shape().is_ok_and(|shape| matches!(shape.kind(shape.root), Kind::Any))
    };
    if Parser::from_schema(schema).is_ok_and(is_unconstrained) {
        if let Some((key, _)) = keywords.iter().find(|(_, value)| value.is_object()) {
            return Err(tool_error(name, format_args!("`{key}` is no keyword of a JSON Schema")));
        }
        keywords.insert("properties".to_owned(), json!({}));
    }
    keywords.entry("type").or_insert_with(|| "object".into());
    let description = description.or(schema["description"].as_str());
    Tool::new(name, description, Parser::from_schema(&keywords.into()))
}
