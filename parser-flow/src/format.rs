//! What the stored formats share: the version, names, and errors that name the key.

use std::path::Path;

use replyform_core::load::read_text;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::error::{Error, Result};

/// The newest version of every stored format, and the meaning of a file that states none.
pub(crate) const VERSION: u64 = 1;

/// Reads a document that may state a `version`. That is checked first, so that a newer file is
/// reported as newer and not for its new keys.
pub(crate) fn versioned<T: DeserializeOwned>(mut document: Value) -> Result<T> {
    let stated = document.as_object_mut().and_then(|keys| keys.shift_remove("version"));
    stated.as_ref().map_or(Ok(()), check_version)?;
    typed(document)
}

pub(crate) fn check_version(stated: &Value) -> Result<()> {
    let cause = match stated.as_u64() {
        Some(1..=VERSION) => return Ok(()),
        Some(1..) => {
            format!("{stated} is newer than this release reads ({VERSION}); upgrade replyform")
        }
        _ => format!("expected the number {VERSION}, found {stated}"),
    };
    Err(Error::input(cause).at("version"))
}

/// Reads an object as a `T`.
pub(crate) fn typed<T: DeserializeOwned>(document: Value) -> Result<T> {
    if !document.is_object() {
        return Err(Error::input(format_args!(
            "expected keys with values, found {}",
            kind(&document)
        )));
    }
    serde_path_to_error::deserialize(document).map_err(Error::input)
}

/// The text of a file that is read by lines. A lone `\r` ends one too, as it does in YAML.
pub(crate) fn read_lines(path: &Path) -> Result<String> {
    Ok(read_text(path)?.replace('\r', "\n"))
}

/// For a key that may be left blank, which YAML reads as null.
pub(crate) fn or_empty<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(
    deserializer: D,
) -> Result<T, D::Error> {
    Option::deserialize(deserializer).map(Option::unwrap_or_default)
}

/// A name that can stand in a placeholder, a pointer and a file name with no escaping.
pub(crate) fn check_name(name: &str) -> Result<()> {
    if !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-')) {
        return Ok(());
    }
    Err(Error::input(format_args!("`{name}` is not a name; use only letters, digits, `_` and `-`")))
}

pub(crate) fn kind(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "a boolean",
        Value::Number(_) => "a number",
        Value::String(_) => "text",
        Value::Array(_) => "a list",
        Value::Object(_) => "an object",
    }
}
