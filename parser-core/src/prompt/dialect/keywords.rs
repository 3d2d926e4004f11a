//! The keywords that each dialect has for text and labels.

use serde_json::{Value, json};

use super::{Dialect, pattern};
use crate::schema::shape::{Labels, Text, Types};

pub(super) fn text(text: &Text, dialect: Dialect) -> Value {
    let mut schema = json!({"type": "string"});
    let pattern = text.patterns.iter().find(|pattern| pattern::is_accepted(pattern, dialect));
    // A grammar follows only one of the two, and some servers refuse them together.
    if let Some(format) = text.format.as_deref().filter(|format| has_format(format, dialect)) {
        schema["format"] = format.into();
    } else if let Some(pattern) = pattern {
        schema["pattern"] = pattern.as_str().into();
    }
    schema
}

fn has_format(format: &str, dialect: Dialect) -> bool {
    match format {
        "date" | "time" | "date-time" => true,
        "uuid" => dialect != Dialect::Gemini,
        "duration" | "email" | "hostname" | "ipv4" | "ipv6" => {
            matches!(dialect, Dialect::OpenAi | Dialect::Anthropic)
        }
        "uri" => dialect == Dialect::Anthropic,
        _ => false,
    }
}

/// Whether the labels that are strings can be sent. OpenAI refuses a double quote or a line break.
pub(super) fn has_texts(labels: &Labels, dialect: Dialect) -> bool {
    let mut texts = labels.all.iter().filter_map(|label| label.value.as_str());
    dialect != Dialect::OpenAi || !texts.any(|text| text.contains(['"', '\n', '\r']))
}

/// One `enum` for each JSON type among the labels.
pub(super) fn labels(labels: &Labels, dialect: Dialect) -> Vec<Value> {
    let values = || labels.all.iter().map(|label| &label.value);
    let is_whole = values().all(|value| !value.is_f64());
    let types = [
        (Types::TEXT, "string"),
        (Types::NUMBER, if is_whole { "integer" } else { "number" }),
        (Types::BOOL, "boolean"),
        (Types::LIST, "array"),
        (Types::OBJECT, "object"),
    ];
    let of_type = |(types, name): (Types, &str)| {
        let own: Vec<&Value> = values().filter(|value| Types::of(value).meets(types)).collect();
        match own[..] {
            [] => None,
            _ if types == Types::BOOL && dialect == Dialect::Gemini => Some(json!({"type": name})),
            _ if types == Types::TEXT && !has_texts(labels, dialect) => Some(json!({"type": name})),
            _ => Some(json!({"type": name, "enum": own})),
        }
    };
    types.into_iter().filter_map(of_type).collect()
}

/// Whether Anthropic takes `name` for an argument.
pub(crate) fn is_plain_argument(name: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte);
    (1..=64).contains(&name.len()) && name.bytes().all(is_allowed)
}
