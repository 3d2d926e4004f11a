//! What an evaluation needs the schema for: to vet expected values, and to compare them.

use replyform_core::Error;
use serde_json::Value;
use unicode_normalization::UnicodeNormalization;

use super::Outline;

/// Checks that an answer can hold `value` at `keys`, down to the items of its lists.
pub(super) fn check(schema: &Value, keys: &[String], value: &Value) -> Result<(), Error> {
    // A field that the model may leave out is expected as null.
    Outline::new(schema).check(keys, Some(value).filter(|value| !value.is_null()))?;
    let inner = |key: String, value| check(schema, &[keys, &[key]].concat(), value);
    match value {
        Value::Array(items) => (0..).zip(items).try_for_each(|(at, it)| inner(format!("{at}"), it)),
        Value::Object(members) => members.iter().try_for_each(|(key, it)| inner(key.clone(), it)),
        _ => Ok(()),
    }
}

/// `value`, which stands at `keys`, with each decimal as text without trailing zeros. An answer
/// has a decimal's digits as the model wrote them, and `12.50` is no miss for `12.5`. Text is
/// composed, since an `é` that was saved as two characters would be a miss that nobody can see.
pub(super) fn comparable(schema: &Value, keys: &[String], value: &Value) -> Value {
    let inner = |key: String, value| comparable(schema, &[keys, &[key]].concat(), value);
    match value {
        Value::Array(items) => {
            (0..).zip(items).map(|(at, it)| inner(format!("{at}"), it)).collect()
        }
        Value::Object(members) => {
            members.iter().map(|(key, it)| (key, inner(key.clone(), it))).collect()
        }
        Value::Number(_) | Value::String(_)
            if Outline::new(schema).at(keys).is_ok_and(|it| it.is_decimal()) =>
        {
            let digits = super::cases::plain(value);
            match digits.contains('.') && !digits.contains(['e', 'E']) {
                true => digits.trim_end_matches('0').trim_end_matches('.').into(),
                false => digits.into(),
            }
        }
        Value::String(text) => String::from_iter(text.nfc()).into(),
        _ => value.clone(),
    }
}
