//! The providers' published rules, checked on the JSON alone and with none of the library's code.

use std::collections::HashSet;

use replyform::Dialect::{self, Anthropic, Gemini, LlamaCpp, OpenAi};
use serde_json::Value;

/// No bound, length or count is among these, though some providers take them: a grammar that
/// enforces one forces a false value.
const COMMON: &str =
    "title description type enum anyOf $ref $defs properties required additionalProperties items";

fn own_keywords(dialect: Dialect) -> &'static str {
    match dialect {
        Gemini => "format minItems maxItems prefixItems propertyOrdering",
        _ => "format pattern",
    }
}

fn formats(dialect: Dialect) -> &'static str {
    match dialect {
        OpenAi => "date-time time date duration email hostname ipv4 ipv6 uuid",
        Anthropic => "date-time time date duration email hostname ipv4 ipv6 uuid uri",
        Gemini => "date-time time date",
        _ => "date-time time date uuid",
    }
}

fn values(value: &Value) -> Vec<&Value> {
    match value {
        Value::Array(items) => items.iter().collect(),
        Value::Object(members) => members.values().collect(),
        _ => Vec::new(),
    }
}

/// `schema` and all inside it, each with the number of objects around it.
fn subschemas(schema: &Value, depth: usize) -> Vec<(&Value, usize)> {
    let depth = depth + usize::from(schema["type"] == "object");
    let several =
        ["properties", "anyOf", "prefixItems"].into_iter().flat_map(|k| values(&schema[k]));
    let single = [&schema["items"], &schema["additionalProperties"]];
    let inside = several.chain(single.into_iter().filter(|inner| inner.is_object()));
    let defined = values(&schema["$defs"]).into_iter().flat_map(|inner| subschemas(inner, 0));
    let inside = inside.flat_map(|inner| subschemas(inner, depth));
    [(schema, depth)].into_iter().chain(inside).chain(defined).collect()
}

fn keys(value: &Value) -> Vec<&str> {
    value.as_object().into_iter().flatten().map(|(key, _)| key.as_str()).collect()
}

fn optional(schema: &Value) -> Vec<&str> {
    let required: HashSet<_> = values(&schema["required"]).into_iter().map(Value::as_str).collect();
    keys(&schema["properties"]).into_iter().filter(|k| !required.contains(&Some(k))).collect()
}

/// Whether a reference leads back to one on the way there.
fn recurs(root: &Value, schema: &Value, only_required: bool, open: &mut Vec<String>) -> bool {
    if let Some(target) = schema["$ref"].as_str() {
        if open.iter().any(|earlier| earlier == target) {
            return true;
        }
        open.push(target.to_owned());
        let found = recurs(root, root.pointer(&target[1..]).unwrap(), only_required, open);
        open.pop();
        return found;
    }
    let skipped = if only_required { optional(schema) } else { Vec::new() };
    let fields = keys(&schema["properties"]).into_iter().filter(|key| !skipped.contains(key));
    let mut inside = fields
        .map(|key| &schema["properties"][key])
        .chain(values(&schema["anyOf"]))
        .chain(schema.get("items"));
    inside.any(|inner| recurs(root, inner, only_required, open))
}

/// The rules that `root` breaks.
pub(crate) fn broken(root: &Value, dialect: Dialect) -> Vec<String> {
    let mut broken = Vec::new();
    let mut rule = |holds: bool, name: &str| broken.extend((!holds).then(|| name.to_owned()));
    let among = |list: &str, word: &str| list.split(' ').any(|known| known == word);
    let all = subschemas(root, 0);
    rule(root["type"] == "object", "the root is an object");
    rule(jsonschema::meta::is_valid(root), "it is a JSON Schema");
    for (schema, depth) in all.iter().copied() {
        let has = |keyword: &str| schema.get(keyword).is_some();
        for keyword in keys(schema) {
            rule(among(COMMON, keyword) || among(own_keywords(dialect), keyword), keyword);
        }
        rule(["type", "anyOf", "$ref"].into_iter().filter(|k| has(k)).count() == 1, "one form");
        rule(schema["format"].as_str().is_none_or(|it| among(formats(dialect), it)), "format");
        let is_listed = dialect == LlamaCpp && has("enum");
        rule(
            schema["type"] != "array" || has("items") || has("prefixItems") || is_listed,
            "typed items",
        );
        if let Some(pattern) = schema["pattern"].as_str() {
            let exotic = ["(?=", "(?!", "(?<", r"\b", r"\1"];
            rule(!exotic.iter().any(|mark| pattern.contains(mark)), "a plain pattern");
            let is_anchored = pattern.starts_with('^') && pattern.ends_with('$');
            rule(dialect != LlamaCpp || is_anchored, "an anchored pattern");
        }
        if let Some(target) = schema["$ref"].as_str() {
            let name = target.strip_prefix("#/$defs/");
            rule(name.is_some_and(|name| root["$defs"].get(name).is_some()), "a local reference");
            rule(keys(schema).len() == 1 || matches!(dialect, Anthropic | LlamaCpp), "a lone $ref");
        }
        let (fields, optional) = (keys(&schema["properties"]), optional(schema));
        if matches!(dialect, OpenAi | Anthropic) && schema["type"] == "object" {
            rule(schema["additionalProperties"] == false && has("properties"), "closed");
        }
        // Elsewhere than on Gemini, required fields are written first.
        rule(dialect == Gemini || fields.ends_with(&optional), "optional fields last");
        match dialect {
            OpenAi => {
                rule(optional.is_empty() && depth <= 10, "all required, within 10 levels");
                let mut texts = values(&schema["enum"]).into_iter().filter_map(Value::as_str);
                rule(
                    !texts.any(|it| it.contains(['"', '\n'])),
                    "no quote or line break in a label",
                );
            }
            Gemini => {
                let labels = values(&schema["enum"]);
                rule(labels.iter().all(|it| it.is_string() || it.is_number()), "plain labels");
                let positions = values(&schema["prefixItems"]).len();
                let is_of_tuple = |count| schema[count].as_u64() <= Some(positions as u64);
                rule(
                    is_of_tuple("minItems") && is_of_tuple("maxItems"),
                    "a count only for a tuple",
                );
            }
            _ => {}
        }
    }
    let total = |count: fn(&Value) -> usize| all.iter().map(|(it, _)| count(it)).sum::<usize>();
    match dialect {
        OpenAi => {
            rule(total(|it| keys(&it["properties"]).len()) <= 5000, "5000 properties");
            rule(total(|it| values(&it["enum"]).len()) <= 1000, "1000 labels");
        }
        Anthropic => {
            let is_union =
                |it: &Value| usize::from(it["anyOf"].is_array() || it["type"].is_array());
            rule(total(is_union) < 16, "fewer than 16 unions");
            rule(total(|it| optional(it).len()) < 24, "fewer than 24 optional fields");
            rule(!recurs(root, root, false, &mut Vec::new()), "no recursion");
        }
        Gemini => rule(!recurs(root, root, true, &mut Vec::new()), "no required recursion"),
        _ => {}
    }
    broken
}

#[test]
fn the_rules_refuse_what_schemars_writes() {
    let plain = replyform::schema::<(u8, std::collections::BTreeMap<String, Option<bool>>)>();
    let openai = broken(&plain, OpenAi);
    for rule in ["the root is an object", "prefixItems", "closed", "format"] {
        assert!(openai.iter().any(|name| name == rule), "{rule} in {openai:?}");
    }
    assert!(broken(&plain, Anthropic).contains(&"maximum".to_owned()));
}
