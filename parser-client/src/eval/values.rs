//! Vets expected values against the schema, and compares them with what was found.

use replyform_core::Error;
use replyform_core::text::same_json;
use serde_json::{Map, Value};
use unicode_normalization::UnicodeNormalization;

use super::Outline;
use super::cases::plain;

/// Checks that an answer can hold `value` there, down to the items of its lists. Null always
/// passes: it expects a field to be left out, or not to be stated.
pub(super) fn check(outline: &Outline<'_>, value: &Value) -> Result<(), Error> {
    let inner = |key: &str, value| check(&outline.member(key)?, value);
    match value {
        Value::Null => return Ok(()),
        Value::String(text) if outline.is_date() && !is_iso_date(text) => {
            return Err(Error::input(format_args!("`{text}` is not a date like 2026-03-31")));
        }
        Value::String(text) if outline.is_decimal() && decimal(text).is_none() => {
            return Err(Error::input(format_args!("`{text}` is not a plain number like 1234.5")));
        }
        _ => outline.admit(value)?,
    }
    match value {
        Value::Array(items) => {
            (0..).zip(items).try_for_each(|(at, it)| inner(&format!("{at}"), it))
        }
        Value::Object(members) => members.iter().try_for_each(|(key, it)| inner(key, it)),
        _ => Ok(()),
    }
}

fn is_iso_date(text: &str) -> bool {
    let shape = text.bytes().map(|byte| if byte.is_ascii_digit() { b'0' } else { byte });
    shape.eq(*b"0000-00-00")
}

/// A JSON number in its shortest digits with no exponent: `1.2340E+03` is `1234`.
fn decimal(text: &str) -> Option<String> {
    serde_json::from_str::<serde_json::Number>(text).ok().filter(|_| text.trim() == text)?;
    let (sign, text) = text.strip_prefix('-').map_or(("", text), |rest| ("-", rest));
    let (digits, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let exponent = isize::from(exponent.parse::<i8>().ok()?);
    let zeros = "0".repeat(exponent.unsigned_abs());
    let padded = [&zeros, whole, fraction, &zeros].concat();
    let (whole, fraction) =
        padded.split_at((zeros.len() + whole.len()).checked_add_signed(exponent)?);
    Some(match (whole.trim_start_matches('0'), fraction.trim_end_matches('0')) {
        ("", "") => "0".to_owned(),
        (whole, "") => format!("{sign}{whole}"),
        (whole, fraction) => format!("{sign}{whole:0>1}.{fraction}"),
    })
}

/// `value` as clean JSON, without the differences that are no miss. A `Quote` is its words, a
/// `Fallible` its item, a decimal has no trailing zeros, a set is sorted, and an accent that was
/// saved as a character of its own is joined to its letter.
pub(super) fn comparable(outline: &Outline<'_>, value: &Value) -> Value {
    let inner = |key: &str, value: &Value| match outline.member(key) {
        Ok(outline) => comparable(&outline, value),
        Err(_) => value.clone(),
    };
    let is_wrapped = |members: &Map<String, Value>| {
        let item = members.get("value").filter(|_| members.len() == 1 && outline.is_fallible());
        item.is_some_and(|item| !outline.declares("value") || item.get("value").is_some())
    };
    match value {
        Value::Object(quote) if outline.is_quote() && value["text"].is_string() => {
            comparable(outline, &quote["text"])
        }
        Value::Object(members) if is_wrapped(members) => comparable(outline, &members["value"]),
        Value::Object(members) => members.iter().map(|(key, it)| (key, inner(key, it))).collect(),
        Value::Array(items) => {
            let mut items =
                Vec::from_iter((0..).zip(items).map(|(at, it)| inner(&format!("{at}"), it)));
            if outline.is_set() {
                items.sort_by_cached_key(|item| canonical(item).to_string());
            }
            items.into()
        }
        Value::Number(_) | Value::String(_) if outline.is_decimal() => {
            decimal(&plain(value)).map_or_else(|| value.clone(), Value::from)
        }
        Value::String(text) if outline.is_quote() => {
            String::from_iter(Vec::from_iter(text.split_whitespace()).join(" ").nfc()).into()
        }
        Value::String(text) => String::from_iter(text.nfc()).into(),
        _ => value.clone(),
    }
}

/// Whether `found` has all that is expected. A member that `expected` does not name is not looked
/// at, and one that `found` lacks is null.
pub(super) fn agrees(expected: &Value, found: &Value) -> bool {
    match (expected, found) {
        (Value::Object(members), Value::Object(theirs)) if members.is_empty() => {
            theirs.values().all(Value::is_null)
        }
        (Value::Object(members), Value::Object(_)) => {
            members.iter().all(|(key, member)| agrees(member, &found[key]))
        }
        (Value::Array(items), Value::Array(theirs)) => {
            items.len() == theirs.len() && items.iter().zip(theirs).all(|(a, b)| agrees(a, b))
        }
        _ => same_json(expected, found),
    }
}

/// `value` such that equal ones are written alike: `1.0` as `1`, keys in order, and no null member.
pub(super) fn canonical(value: &Value) -> Value {
    match value {
        Value::Array(items) => items.iter().map(canonical).collect(),
        Value::Object(members) => {
            let mut stated = Vec::from_iter(members.iter().filter(|(_, it)| !it.is_null()));
            stated.sort_by_key(|(key, _)| *key);
            stated.into_iter().map(|(key, it)| (key, canonical(it))).collect()
        }
        _ => match value.as_f64().filter(|it| value.is_f64() && (*it as i64) as f64 == *it) {
            Some(whole) => (whole as i64).into(),
            None => value.clone(),
        },
    }
}
