//! The `jsonschema` crate, set up for a few keywords of one place, with its errors in our words.

use std::sync::Arc;

use jsonschema::error::ValidationErrorKind as Kind;
use jsonschema::{Draft, PatternOptions, ValidationError};
use serde_json::{Value, json};

use super::document::{Schema, is_legacy, nested_under};
use super::format_hint;
use super::keywords::Unmet;
use crate::IssueCode;

/// Steps that a pattern with look-around may take on one string.
const BACKTRACK_LIMIT: usize = 100_000;

#[derive(Clone, Debug)]
pub(super) struct Validator(Arc<jsonschema::Validator>);

impl Validator {
    pub(super) fn new(keywords: &Schema, root: &Value) -> Result<Self, String> {
        let draft = if is_legacy(root) { Draft::Draft7 } else { Draft::Draft202012 };
        let options =
            || jsonschema::options().with_draft(draft).offline().should_validate_formats(true);
        let document = standing_alone(keywords, root);
        let backtracking = PatternOptions::fancy_regex().backtrack_limit(BACKTRACK_LIMIT);
        let built = options()
            .with_pattern_options(PatternOptions::regex())
            .build(&document)
            .or_else(|_| options().with_pattern_options(backtracking).build(&document));
        built.map(|validator| Self(Arc::new(validator))).map_err(|error| error.to_string())
    }

    pub(super) fn passes(&self, value: &Value) -> bool {
        self.0.is_valid(value)
    }

    pub(super) fn unmet(&self, value: &Value, most: usize) -> Vec<Unmet> {
        self.0.iter_errors(value).take(most).map(|error| reworded(&error)).collect()
    }
}

/// `keywords` as a document of their own, with a copy of the root if they refer to it.
fn standing_alone(keywords: &Schema, root: &Value) -> Value {
    let refers = std::cell::Cell::new(false);
    let moved = |pointer: &str| {
        refers.set(true);
        format!("/definitions/root{pointer}")
    };
    let mut own = Value::Object(keywords.clone());
    nested_under(&mut own, &moved);
    if !refers.get() {
        return own;
    }
    let mut root = root.clone();
    nested_under(&mut root, &moved);
    json!({"allOf": [own], "definitions": {"root": root}})
}

fn reworded(error: &ValidationError<'_>) -> Unmet {
    let constraint = |expected: &str| (IssueCode::Constraint, expected.to_owned());
    let (code, expected) = match error.kind() {
        Kind::Pattern { pattern } => (IssueCode::Pattern, format!("text that matches {pattern}")),
        Kind::BacktrackLimitExceeded { .. } => {
            (IssueCode::Pattern, "text short enough to be checked against its pattern".to_owned())
        }
        Kind::Format { format } => (IssueCode::Format, format!("a valid {}", format_hint(format))),
        Kind::MultipleOf { multiple_of } => {
            (IssueCode::Range, format!("a multiple of {multiple_of}"))
        }
        Kind::Required { property } => {
            (IssueCode::MissingField, format!("an object that also has {property}"))
        }
        Kind::AdditionalProperties { unexpected } | Kind::UnevaluatedProperties { unexpected } => {
            (IssueCode::UnknownField, format!("an object without {}", json!(unexpected)))
        }
        Kind::UniqueItems => constraint("a list with no item twice"),
        Kind::Not { schema } => constraint(&format!("a value that does not match {schema}")),
        Kind::AnyOf { .. } | Kind::OneOfNotValid { .. } => {
            (IssueCode::Union, "a value in one of the allowed forms".to_owned())
        }
        Kind::OneOfMultipleValid { .. } => {
            (IssueCode::Union, "a value in exactly one of the allowed forms".to_owned())
        }
        other => constraint(&format!(
            "a value that meets `{}` ({})",
            other.keyword(),
            error.masked_with("it")
        )),
    };
    Unmet { pointer: error.instance_path().as_str().to_owned(), code, expected }
}
