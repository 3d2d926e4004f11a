//! The request fields that hand a parser's schema, or a set of tools, to each API.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::ask::tools::Offer;
use crate::{Dialect, Envelope, Parser, Tools};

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
    /// # Ok::<(), replyform_core::Error>(())
    /// ```
    pub fn output_format<T: DeserializeOwned>(self, parser: &Parser<T>) -> Map<String, Value> {
        let (name, schema) = (wire_name(parser.name()), parser.schema());
        let strict = |mut format: Value| {
            if is_strict(parser.dialect) {
                format["strict"] = true.into();
            }
            format
        };
        fields(match self {
            Self::OpenAiChat => json!({"response_format": {
                "type": "json_schema",
                "json_schema": strict(json!({"name": name, "schema": schema})),
            }}),
            Self::OpenAiResponses => json!({"text": {
                "format": strict(json!({"type": "json_schema", "name": name, "schema": schema})),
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

    /// The request fields that ask for any JSON object.
    pub(super) fn json_mode(self) -> Map<String, Value> {
        fields(match self {
            Self::OpenAiChat => json!({"response_format": {"type": "json_object"}}),
            Self::OpenAiResponses => json!({"text": {"format": {"type": "json_object"}}}),
            Self::Gemini => json!({"generationConfig": {"responseMimeType": "application/json"}}),
            Self::Ollama => json!({"format": "json"}),
            Self::Anthropic => Value::Null,
        })
    }

    /// The request fields that define one tool, whose input is the parser's schema, and make the
    /// model call it (Ollama cannot force a call). The tool is named after the schema's title,
    /// unless the parser has a [`tool_name`](Parser::tool_name).
    ///
    /// As with [`output_format`](Self::output_format), pass a parser in the provider's dialect.
    pub fn tool_call<T: DeserializeOwned>(self, parser: &Parser<T>) -> Map<String, Value> {
        let (name, schema) = (wire_name(parser.tool()), parser.schema());
        let description = schema["description"].as_str().or(Some("Give the answer."));
        let (schema, is_strict) = (schema.clone(), is_strict(parser.dialect));
        let mut all = self.offer([Offer { name: &name, description, schema, is_strict }]);
        all.extend(fields(match self {
            // llama.cpp reads any object as `auto`. With one tool, `required` means the same.
            Self::OpenAiChat if parser.dialect == Some(Dialect::LlamaCpp) => {
                json!({"tool_choice": "required"})
            }
            Self::OpenAiChat => {
                json!({"tool_choice": {"type": "function", "function": {"name": name}}})
            }
            Self::OpenAiResponses => json!({"tool_choice": {"type": "function", "name": name}}),
            Self::Anthropic => json!({"tool_choice": {"type": "tool", "name": name}}),
            Self::Gemini => json!({"toolConfig": {
                "functionCallingConfig": {"mode": "ANY", "allowedFunctionNames": [name]},
            }}),
            Self::Ollama => Value::Null,
        }));
        all
    }

    /// The request fields that offer `tools`, and leave the model free to call any or none.
    ///
    /// Pass a set from [`Tools::dialect`], and read the reply with that same set.
    pub fn tools<T>(self, tools: &Tools<T>) -> Map<String, Value> {
        self.offer(tools.offers())
    }

    fn offer<'a>(self, offers: impl IntoIterator<Item = Offer<'a>>) -> Map<String, Value> {
        let entry = |mut offer: Offer<'_>| {
            super::arguments::fit(&mut offer, self);
            let mut tool = offer.definition(match self {
                Self::Anthropic => "input_schema",
                Self::Gemini => "parametersJsonSchema",
                _ => "parameters",
            });
            match self {
                Self::Gemini | Self::Ollama => {}
                // Responses alone is strict unless told otherwise.
                _ if !offer.is_strict && self != Self::OpenAiResponses => {}
                _ => tool["strict"] = offer.is_strict.into(),
            }
            match self {
                Self::OpenAiChat | Self::Ollama => {
                    tool = json!({"type": "function", "function": tool})
                }
                Self::OpenAiResponses => tool["type"] = "function".into(),
                Self::Anthropic | Self::Gemini => {}
            }
            tool
        };
        let entries: Value = offers.into_iter().map(entry).collect();
        fields(match self {
            Self::Gemini => json!({"tools": [{"functionDeclarations": entries}]}),
            _ => json!({"tools": entries}),
        })
    }
}

/// llama.cpp's dialect has optional fields, which OpenAI refuses under `strict`, and a server that
/// seems to be llama.cpp may be a gateway to OpenAI. llama.cpp itself enforces a schema regardless.
pub(crate) fn is_strict(dialect: Option<Dialect>) -> bool {
    dialect != Some(Dialect::LlamaCpp)
}

pub(super) fn fields(object: Value) -> Map<String, Value> {
    match object {
        Value::Object(fields) => fields,
        _ => Map::new(),
    }
}

/// A name that every provider takes: `[A-Za-z_][A-Za-z0-9_-]{0,63}`.
pub(crate) fn wire_name(title: Option<&str>) -> String {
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
