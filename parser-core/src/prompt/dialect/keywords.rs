//! The keywords that each dialect has for numbers, text, labels and lengths.

use serde_json::{Value, json};

use super::{Dialect, pattern};
use crate::schema::shape::{Labels, Length, List, NodeId, Number, Text, Types};

/// llama.cpp unrolls a length into its grammar, and refuses a long one.
const LONGEST_UNROLLED: usize = 1000;

pub(super) fn number(number: &Number, dialect: Dialect) -> Value {
    let mut schema = json!({"type": if number.is_integer() { "integer" } else { "number" }});
    let sides = [
        (&number.min, *number.integers.start(), "minimum", "exclusiveMinimum"),
        (&number.max, *number.integers.end(), "maximum", "exclusiveMaximum"),
    ];
    for (bound, integer, closed, open) in sides {
        let Some(bound) = bound else { continue };
        match dialect {
            Dialect::Anthropic => {}
            _ if number.is_integer() => {
                if let Ok(integer) = i64::try_from(integer) {
                    schema[closed] = integer.into();
                }
            }
            Dialect::LlamaCpp => {}
            Dialect::OpenAi if bound.exclusive => schema[open] = bound.value.clone().into(),
            Dialect::OpenAi | Dialect::Gemini => schema[closed] = bound.value.clone().into(),
        }
    }
    if let (Dialect::OpenAi, Some(step)) = (dialect, &number.multiple_of) {
        schema["multipleOf"] = step.clone().into();
    }
    schema
}

pub(super) fn text(text: &Text, dialect: Dialect) -> Value {
    let mut schema = json!({"type": "string"});
    let pattern = text.patterns.iter().find(|pattern| pattern::is_accepted(pattern, dialect));
    // A grammar follows only one of the three, and some servers refuse two together.
    if let Some(format) = text.format.as_deref().filter(|format| has_format(format, dialect)) {
        schema["format"] = format.into();
    } else if let Some(pattern) = pattern {
        schema["pattern"] = pattern.as_str().into();
    } else if dialect == Dialect::LlamaCpp {
        set_length(&mut schema, text.length, ["minLength", "maxLength"], LONGEST_UNROLLED);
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

pub(super) fn set_item_count(schema: &mut Value, list: &List, dialect: Dialect) {
    let length = list.length;
    let (length, most) = match dialect {
        Dialect::Anthropic => (Length { min: length.min.min(1), max: None }, 1),
        Dialect::LlamaCpp => (length, LONGEST_UNROLLED),
        // Gemini refuses a schema once its `maxItems` use up a budget that it does not publish.
        Dialect::Gemini if list.item != NodeId::NEVER => {
            (Length { max: None, ..length }, usize::MAX)
        }
        Dialect::OpenAi | Dialect::Gemini => (length, usize::MAX),
    };
    set_length(schema, length, ["minItems", "maxItems"], most);
}

fn set_length(schema: &mut Value, length: Length, keywords: [&str; 2], most: usize) {
    let counts = [Some(length.min).filter(|min| *min > 0), length.max];
    for (keyword, count) in keywords.into_iter().zip(counts) {
        if let Some(count) = count.filter(|count| *count <= most) {
            schema[keyword] = count.into();
        }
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
