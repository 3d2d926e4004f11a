//! What replyform knows about a type beyond JSON Schema, kept under one keyword so that a saved
//! schema reads as its type does. The names are a stored format: never change one.

use serde_json::{Map, Value};

use crate::base::json::member;

/// The keyword whose object holds every marker.
pub(crate) const KEYWORD: &str = "x-replyform";

/// On a property: other keys that name it.
pub(crate) const ALIASES: &str = "aliases";
/// On a property: what the model should return when the value is absent.
pub(crate) const MISSING: &str = "missing";
/// On a property: the result holds `null` when the reply leaves it out.
pub(crate) const NULL_IF_ABSENT: &str = "null_if_absent";
/// On a property: the rule that makes one value of those that a document's parts give.
pub(crate) const COMBINE: &str = "combine";
/// On a property: the model writes the value itself, so it need not stand in the input.
pub(crate) const COMPOSED: &str = "composed";
/// On a property or a type: the model must give a value, and cannot say that none is stated.
pub(crate) const FORCED: &str = "forced";
/// On an object: keys that it does not declare are left out of the result, as a Rust type leaves them.
pub(crate) const SKIPS_UNDECLARED: &str = "skips_undeclared";
/// On the `assessed` property: its object follows the assessed convention.
pub(crate) const ASSESSED: &str = "assessed";
/// Beside a format or a length that an attribute declared, and that serde therefore does not check.
pub(crate) const DECLARED: &str = "declared";
/// Beside a `const`: other labels that name it.
pub(crate) const LABEL_ALIASES: &str = "label_aliases";
/// Beside a `const`: it takes every label that nothing else matches.
pub(crate) const OTHER: &str = "other";
/// On a string: it must occur in the source document.
pub(crate) const QUOTE: &str = "quote";
/// On any schema: a fault here is delivered in place of the value.
pub(crate) const FALLIBLE: &str = "fallible";
/// On any schema: why its type cannot be used, where the derive could not tell at compile time.
pub(crate) const UNUSABLE: &str = "unusable";

pub(crate) fn get<'a>(schema: &'a Map<String, Value>, name: &str) -> Option<&'a Value> {
    member(member(schema, KEYWORD)?.as_object()?, name)
}

pub(crate) fn is_set(schema: &Map<String, Value>, name: &str) -> bool {
    get(schema, name) == Some(&Value::Bool(true))
}

/// Sets one marker and keeps the others.
pub(crate) fn set(schema: &mut Map<String, Value>, name: &str, value: impl Into<Value>) {
    let markers = schema.entry(KEYWORD).or_insert(Value::Null);
    if !markers.is_object() {
        *markers = Value::Object(Map::new());
    }
    markers[name] = value.into();
}

/// The strings of a marker that is a list.
pub(crate) fn texts(schema: &Map<String, Value>, name: &str) -> Vec<String> {
    let list = get(schema, name).and_then(Value::as_array).into_iter().flatten();
    list.filter_map(Value::as_str).map(str::to_owned).collect()
}
