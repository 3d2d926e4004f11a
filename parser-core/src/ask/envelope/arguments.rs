//! A tool's schema, less what an API refuses at its top level. One such tool would fail the request
//! for all, so those rules move to its description. Calls are checked against the whole schema.

use std::collections::HashSet;

use serde_json::{Map, Value, json};

use crate::Envelope;
use crate::ask::tools::Offer;
use crate::prompt::dialect::is_plain_argument;
use crate::schema::shape::resolve;

const COMBINATORS: [&str; 3] = ["allOf", "anyOf", "oneOf"];
/// OpenAI refuses these too.
const OTHER_RULES: [&str; 3] = ["enum", "const", "not"];

pub(super) fn fit(offer: &mut Offer<'_>, api: Envelope) {
    if matches!(api, Envelope::Gemini | Envelope::Ollama) {
        return;
    }
    let mut properties = properties(&offer.schema);
    let Value::Object(schema) = &mut offer.schema else { return };
    let take = |keyword: &&str| Some(((*keyword).to_owned(), schema.shift_remove(*keyword)?));
    let mut moved = Map::from_iter(COMBINATORS.iter().chain(&OTHER_RULES).filter_map(take));
    if api == Envelope::Anthropic && !properties.keys().all(|name| is_plain_argument(name)) {
        let (plain, odd) = properties.into_iter().partition(|(name, _)| is_plain_argument(name));
        properties = plain;
        moved.insert("properties".to_owned(), Value::Object(odd));
        moved.extend(schema.shift_remove("required").map(|it| ("required".to_owned(), it)));
        schema.shift_remove("additionalProperties");
    }
    if moved.is_empty() {
        return;
    }
    let own = schema.get("description").and_then(Value::as_str).map(|it| format!("{it}\n"));
    let rules = Value::Object(moved);
    let description =
        format!("{}The arguments must also fit this JSON Schema: {rules}", own.unwrap_or_default());
    offer.schema["type"] = "object".into();
    offer.schema["properties"] = properties.into();
    offer.schema["description"] = description.into();
    offer.is_strict = false;
}

/// The root's own properties, and those that only its branches declare, since a server with a
/// grammar would let the model write no others.
fn properties(root: &Value) -> Map<String, Value> {
    let mut all = root["properties"].as_object().cloned().unwrap_or_default();
    let (mut seen, mut todo) = (HashSet::new(), vec![root]);
    while let Some(schema) = todo.pop() {
        if !seen.insert(std::ptr::from_ref(schema)) {
            continue;
        }
        let declared = schema["properties"].as_object().into_iter().flatten();
        for (name, property) in declared.filter(|(name, _)| root["properties"].get(name).is_none())
        {
            let known = all.entry(name).or_insert_with(|| json!({"anyOf": []}));
            if let Some(forms) = known["anyOf"].as_array_mut() {
                forms.push(property.clone());
            }
        }
        todo.extend(schema["$ref"].as_str().and_then(|reference| resolve(root, reference)));
        todo.extend(COMBINATORS.iter().filter_map(|it| schema[it].as_array()).flatten().rev());
    }
    all
}
