//! The request fields that hand a parser's schema to each API.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::{Envelope, Parser};

const LONGEST_NAME: usize = 64;

impl Envelope {
    /// The request fields that ask for the parser's schema as the API's native output format.
    /// Merge them into the request body.
    ///
    /// Pass a parser from [`Parser::dialect`], and read the reply with that same parser.
    ///
    /// ```
    /// # use replyform_core::{Dialect, Envelope, Parser};
    /// let parser = Parser::<Vec<String>>::new().dialect(Dialect::OpenAi)?;
    /// let fields = Envelope::OpenAiChat.output_format(&parser);
    /// assert_eq!(&fields["response_format"]["json_schema"]["schema"], parser.schema());
    /// # Ok::<(), replyform_core::SchemaError>(())
    /// ```
    pub fn output_format<T: DeserializeOwned>(self, parser: &Parser<T>) -> Map<String, Value> {
        let (name, schema) = (wire_name(parser.name()), parser.schema());
        fields(match self {
            Self::OpenAiChat => json!({"response_format": {
                "type": "json_schema",
                "json_schema": {"name": name, "schema": schema, "strict": true},
            }}),
            Self::OpenAiResponses => json!({"text": {
                "format": {"type": "json_schema", "name": name, "schema": schema, "strict": true},
            }}),
            Self::Anthropic => {
                json!({"output_config": {"format": {"type": "json_schema", "schema": schema}}})
            }
            Self::Gemini => json!({"generationConfig": {
                "responseMimeType": "application/json",
                "responseJsonSchema": schema,
            }}),
            Self::Ollama => json!({"format": schema}),
        })
    }

    /// The request fields that define one tool, whose input is the parser's schema, and make the
    /// model call it (Ollama cannot force a call). The tool is named after the schema's title.
    ///
    /// As with [`output_format`](Self::output_format), pass a parser in the provider's dialect.
    pub fn tool_call<T: DeserializeOwned>(self, parser: &Parser<T>) -> Map<String, Value> {
        let (name, schema) = (wire_name(parser.name()), parser.schema());
        let description = schema["description"].as_str().unwrap_or("Give the answer.");
        let tool = |schema_key: &str, strict: bool| {
            let mut tool = json!({"name": name, "description": description, schema_key: schema});
            if strict {
                tool["strict"] = true.into();
            }
            tool
        };
        fields(match self {
            Self::OpenAiChat => json!({
                "tools": [{"type": "function", "function": tool("parameters", true)}],
                "tool_choice": {"type": "function", "function": {"name": name}},
            }),
            Self::OpenAiResponses => {
                let mut tool = tool("parameters", true);
                tool["type"] = "function".into();
                json!({"tools": [tool], "tool_choice": {"type": "function", "name": name}})
            }
            Self::Anthropic => json!({
                "tools": [tool("input_schema", true)],
                "tool_choice": {"type": "tool", "name": name},
            }),
            Self::Gemini => json!({
                "tools": [{"functionDeclarations": [tool("parametersJsonSchema", false)]}],
                "toolConfig": {
                    "functionCallingConfig": {"mode": "ANY", "allowedFunctionNames": [name]},
                },
            }),
            Self::Ollama => {
                json!({"tools": [{"type": "function", "function": tool("parameters", false)}]})
            }
        })
    }
}

fn fields(object: Value) -> Map<String, Value> {
    match object {
        Value::Object(fields) => fields,
        _ => Map::new(),
    }
}

/// A name that every provider takes: `[A-Za-z_][A-Za-z0-9_-]{0,63}`.
fn wire_name(title: Option<&str>) -> String {
    let words = title.unwrap_or_default().split(|c: char| !c.is_ascii_alphanumeric() && c != '-');
    let mut name = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_");
    match name.chars().next() {
        None => name.push_str("answer"),
        Some(first) if !first.is_ascii_alphabetic() => name.insert(0, '_'),
        Some(_) => {}
    }
    name.truncate(LONGEST_NAME);
    name
}
