//! Following a path into a value, and saying where it stops when nothing is there.

use replyform_core::text::dot_path;
use serde_json::Value;

use crate::error::{Error, Result};
use crate::format::kind;

/// The value at a dot path.
pub(crate) fn field<'a>(root: &'a Value, path: &str) -> Result<&'a Value> {
    dot_path(root, path).ok_or_else(|| dead_end(root, path, '.', dot_path))
}

/// The value at a JSON Pointer.
pub(crate) fn pointed<'a>(root: &'a Value, pointer: &str) -> Result<&'a Value> {
    root.pointer(pointer).ok_or_else(|| dead_end(root, pointer, '/', Value::pointer))
}

fn dead_end(
    root: &Value,
    path: &str,
    separator: char,
    follow: impl for<'a> Fn(&'a Value, &str) -> Option<&'a Value>,
) -> Error {
    let found = |(end, _)| Some((follow(root, &path[..end])?, &path[..end], &path[end + 1..]));
    let deepest = path.rmatch_indices(separator).find_map(found);
    let (value, reached, rest) = deepest.unwrap_or((root, "", path));
    let key = rest.split(separator).next().unwrap_or(rest);
    let place = if reached.is_empty() { "the document".to_owned() } else { format!("`{reached}`") };
    let cause = match value {
        Value::Object(members) => Error::unknown(key, &format!("a key of {place}"), members.keys()),
        other => Error::input(format_args!("{place} is {} with no `{key}`", kind(other))),
    };
    cause.at(format_args!("nothing at `{path}`"))
}
