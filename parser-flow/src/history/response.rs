//! The JSON in a tool's response, with no digit lost.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use replyform_core::load::parse_json;
use replyform_core::{Error, Extracted, Issue, IssueCode, Parser, Path, extract};
use serde::de::IgnoredAny;
use serde_json::Value;

/// The JSON in a tool's response, for [`ToolHistory::capture`](crate::ToolHistory::capture).
///
/// Valid JSON means what it says, so it gets none of a model's repairs. Other text is searched as
/// `replyform::extract` does. An integer past 64 bits, which serde_json would round, becomes a
/// string of its digits.
///
/// ```
/// let response = replyform_flow::read_response(r#"{"id": 18446744073709551617}"#)?;
/// assert_eq!(response["id"], "18446744073709551617");
/// # Ok::<(), replyform_flow::Error>(())
/// ```
///
/// # Errors
/// If there is no JSON, if it is cut off or unreadable, or if there are several different documents.
pub fn read_response(text: &str) -> Result<Value, Error> {
    static ANY: LazyLock<Parser<Value>> =
        LazyLock::new(|| Parser::new().max_bytes(usize::MAX).max_issues(usize::MAX));
    let parser = ANY.clone().strict(serde_json::from_str::<IgnoredAny>(text).is_ok());

    // The parser says where the wide integers are. It refuses those that a float would round,
    // and reads the others, such as a 1 with twenty zeros, as floats.
    let mut exact = Cow::Borrowed(text);
    let report = parser.report(text).or_else(|error| {
        let refused = error.issues().iter().filter(|issue| issue.code() == IssueCode::Range);
        exact = with_integers_quoted(text, refused.filter_map(Issue::span).collect()).into();
        parser.report(&*exact)
    });
    if let Ok(report) = report {
        let floats = large_floats(report.json(), &Path::root());
        let spans = floats.into_iter().filter_map(|path| report.span(path)).collect();
        exact = with_integers_quoted(&exact, spans).into();
    }
    let found = |text: &str| extract(text).map(Extracted::into_value);
    // An error's places must be those of the text as it was given.
    parse_json(&exact).or_else(|_| found(&exact)).or_else(|_| found(text))
}

/// Whether `value` may have been written as an integer that 64 bits cannot hold.
pub(super) fn is_large_float(value: &Value) -> bool {
    value.is_f64() && value.as_f64().is_some_and(|number| number.abs() >= i64::MAX as f64)
}

fn large_floats(value: &Value, at: &Path) -> Vec<Path> {
    match value {
        Value::Array(items) => {
            items.iter().enumerate().flat_map(|(n, it)| large_floats(it, &at.index(n))).collect()
        }
        Value::Object(members) => {
            members.iter().flat_map(|(key, it)| large_floats(it, &at.key(key))).collect()
        }
        _ => Vec::from_iter(is_large_float(value).then(|| at.clone())),
    }
}

fn with_integers_quoted(text: &str, mut spans: Vec<Range<usize>>) -> String {
    spans.sort_by_key(|span| span.start);
    let (mut quoted, mut from) = (String::new(), 0);
    for span in spans {
        if let (Some(before), Some(number)) = (text.get(from..span.start), text.get(span.clone()))
            && number.trim_start_matches('-').bytes().all(|byte| byte.is_ascii_digit())
        {
            quoted.extend([before, "\"", number, "\""]);
            from = span.end;
        }
    }
    quoted + &text[from..]
}
