//! Values and failures in the words of a reviewer, who need not know JSON.

use serde_json::Value;

use crate::{AskError, AskErrorKind, ErrorKind, IssueCode, Path, Segment};

/// The last step of `path`: a key, or the list's name with a number that counts from 1.
pub(super) fn name(path: &Path) -> String {
    let mut numbers = String::new();
    for segment in path.segments().rev() {
        match segment {
            Segment::Key(key) => return format!("{key}{numbers}"),
            Segment::Index(at) => numbers = format!(" {}{numbers}", at + 1),
        }
    }
    if numbers.is_empty() { "answer".to_owned() } else { format!("item{numbers}") }
}

pub(super) fn value(json: &Value) -> String {
    match json {
        Value::Null => "Not stated".to_owned(),
        Value::Bool(yes) => if *yes { "Yes" } else { "No" }.to_owned(),
        Value::Number(number) => number.to_string(),
        Value::String(text) if text.trim().is_empty() => "Blank".to_owned(),
        Value::String(text) => text.clone(),
        Value::Array(items) if !items.is_empty() => {
            Vec::from_iter(items.iter().map(value)).join("; ")
        }
        Value::Object(members) if !members.is_empty() => {
            Vec::from_iter(members.iter().map(|(key, it)| format!("{key}: {}", value(it))))
                .join("\n")
        }
        _ => "None".to_owned(),
    }
}

/// Why a part is unread.
pub(super) fn failure(error: &AskError) -> &'static str {
    let is_misquoted =
        |it: &crate::Error| it.issues().iter().any(|it| it.code() == IssueCode::Quote);
    match (error.parse_error(), error.kind()) {
        (Some(it), _) if it.kind() == ErrorKind::Truncated => "The model's reply was cut off.",
        (Some(it), _) if it.kind() == ErrorKind::Refused => "The model refused to answer.",
        (Some(it), _) if it.kind() == ErrorKind::Limit => "An item or the reply was too long.",
        (Some(it), _) if is_misquoted(it) => "The model's answer could not be matched to the text.",
        (_, AskErrorKind::InvalidOutput) => "The model gave no usable answer.",
        (_, AskErrorKind::Timeout | AskErrorKind::Deadline) => "The model took too long.",
        (_, AskErrorKind::Quota) => "The account's quota is used up.",
        (_, AskErrorKind::Config | AskErrorKind::Schema) => "The model was not asked.",
        _ => "The model's server failed, or could not be reached.",
    }
}
