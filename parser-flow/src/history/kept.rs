//! One kept value, and its lines in the block.

use std::borrow::Cow;
use std::fmt;

use replyform_core::text::is_unprintable;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// The variants' names are a stored format.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Kept {
    Scalar(Value),
    Collection(Vec<Map<String, Value>>),
}

impl Kept {
    /// Every line starts with its line break.
    pub(super) fn write(&self, f: &mut fmt::Formatter<'_>, action: &str, key: &str) -> fmt::Result {
        write!(f, "\n{} → {}:", text(action), text(key))?;
        match self {
            Self::Scalar(value) => write!(f, " {}", shown(value)),
            Self::Collection(items) if items.is_empty() => f.write_str(" []"),
            Self::Collection(items) => items.iter().enumerate().try_for_each(|(index, item)| {
                write!(f, "\n  [{index}]")?;
                item.iter().enumerate().try_for_each(|(column, (key, value))| {
                    let separator = if column == 0 { " " } else { " | " };
                    write!(f, "{separator}{}: {}", text(key), shown(value))
                })
            }),
        }
    }
}

pub(super) fn write_outdated(f: &mut fmt::Formatter<'_>, action: &str) -> fmt::Result {
    write!(f, "\n{} → (these are from an earlier call; the latest gave none)", text(action))
}

fn shown(value: &Value) -> Cow<'_, str> {
    value.as_str().map_or_else(|| json(value).into(), text)
}

/// Bare, unless it could be taken for the block's own syntax or for the start of a quoted value.
fn text(text: &str) -> Cow<'_, str> {
    // The block puts a space on either side, so a bar at one end is a separator too.
    let has_separator = text.split(char::is_whitespace).any(|word| word == "|");
    let is_plain = !has_separator
        && !text.is_empty()
        && text.trim() == text
        && !text.starts_with('"')
        && !text.contains(|c| c == '→' || is_unprintable(c));
    if is_plain { text.into() } else { json(&text.into()).into() }
}

/// JSON alone leaves some line breaks and terminal controls as they are.
fn json(value: &Value) -> String {
    let escape = |c| if is_unprintable(c) { format!("\\u{:04x}", c as u32) } else { c.to_string() };
    value.to_string().chars().map(escape).collect()
}
