//! The `values` of an `enum` and of a `literal`.

use std::collections::HashSet;

use serde_json::{Map, Value};

use super::entry::Entry;
use crate::Error;

pub(super) fn plain(field: &Entry) -> Result<Map<String, Value>, Error> {
    let values = field.list("values")?;
    if values.iter().any(Value::is_object) {
        return Err(field.error(
            "an `enum` takes plain values; for values with descriptions use `type: literal`",
        ));
    }
    check(field, values)?;
    let mut schema = typed(values);
    schema.insert("enum".into(), values.into());
    Ok(schema)
}

pub(super) fn described(field: &Entry) -> Result<Map<String, Value>, Error> {
    let values = field.list("values")?;
    if !values.iter().all(Value::is_object) {
        return Err(field.error(
            "each value of a `literal` is `{value, description}`; for a plain list of values use `type: enum`",
        ));
    }
    let choices = values.iter().enumerate().map(|(index, value)| {
        let place = format!("{}, value {}", field.place(), index + 1);
        choice(&Entry::new(value, place, "{value, description}")?)
    });
    let choices = choices.collect::<Result<Vec<_>, _>>()?;
    check(field, choices.iter().map(|choice| &choice["const"]))?;
    Ok(Map::from_iter([("oneOf".into(), choices.into())]))
}

fn choice(entry: &Entry) -> Result<Value, Error> {
    entry.allow_only(&["value", "description", "examples"])?;
    let label = entry.get("value").ok_or_else(|| entry.error("`value` is missing"))?;
    let mut schema = typed(std::slice::from_ref(label));
    schema.insert("const".into(), label.clone());
    if entry.description()?.is_none() {
        return Err(entry.error(
            "`description` is missing; say when to choose this value, or use `type: enum`",
        ));
    }
    entry.describe(&mut schema)?;
    match entry.get("examples") {
        Some(Value::Array(none)) if none.is_empty() => {}
        Some(_) => drop(schema.insert("examples".into(), entry.list("examples")?.into())),
        None => {}
    }
    Ok(schema.into())
}

fn check<'a>(field: &Entry, labels: impl IntoIterator<Item = &'a Value>) -> Result<(), Error> {
    let mut seen = HashSet::new();
    for label in labels {
        let spelling = match label {
            Value::String(text) => text.clone(),
            Value::Bool(_) => label.to_string(),
            Value::Number(number) if !number.is_f64() => label.to_string(),
            // YAML has already made `1.1` of `1.10`, so the label that was meant is lost.
            _ => {
                return Err(field.error(format!(
                    "the value `{label}` is not text, a whole number or a boolean; put it in quotes"
                )));
            }
        };
        if !seen.insert(spelling) {
            return Err(field.error(format!("the value {label} is listed twice")));
        }
    }
    Ok(())
}

/// A schema that names the type of `labels`, if they share one. Some providers insist on it.
fn typed(labels: &[Value]) -> Map<String, Value> {
    let kind = |label: &Value| match label {
        Value::String(_) => "string",
        Value::Bool(_) => "boolean",
        _ => "integer",
    };
    let shared =
        labels.first().map(kind).filter(|first| labels.iter().all(|label| kind(label) == *first));
    Map::from_iter(shared.map(|kind| ("type".to_owned(), kind.into())))
}
