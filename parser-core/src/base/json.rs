//! Small questions about JSON values.

use serde_json::{Map, Value};

use crate::base::digits::Digits;

/// `object.get(key)`. Among the few keys of most schemas, comparing each beats hashing.
pub(crate) fn member<'a>(object: &'a Map<String, Value>, key: &str) -> Option<&'a Value> {
    if object.len() > 16 {
        return object.get(key);
    }
    object.iter().find(|(other, _)| *other == key).map(|(_, value)| value)
}

/// Equality as JSON Schema defines it: like `==`, but `1` equals `1.0`.
pub fn same_json(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) => {
            a == b || Digits::of(a).compare(&Digits::of(b)).is_eq()
        }
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same_json(a, b))
        }
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len()
                && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| same_json(a, b)))
        }
        _ => a == b,
    }
}
