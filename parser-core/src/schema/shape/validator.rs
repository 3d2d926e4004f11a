//! The `jsonschema` crate, set up for a few keywords of one place, with its errors in our words.

use std::borrow::Cow;
use std::sync::Arc;

use jsonschema::error::ValidationErrorKind as Kind;
use jsonschema::{Draft, PatternOptions, ValidationError};
use serde_json::{Value, json};

use super::document::{Schema, definitions_keyword, is_legacy, subschemas_mut};
use super::excerpt::Excerpt;
use super::format_hint;
use super::keywords::{self, Unmet};
use super::pattern::standard;
use super::references::{Index, Scope};
use crate::IssueCode;

/// Steps that a pattern with look-around may take on one string.
const BACKTRACK_LIMIT: usize = 100_000;
/// The formats that the crate knows only from draft 2019-09 on.
const LATER_FORMATS: [&str; 2] = ["uuid", "duration"];

#[derive(Clone, Debug)]
pub(super) struct Validator {
    compiled: Arc<jsonschema::Validator>,
    /// Where several share one document, the property of it that is this one.
    key: Option<String>,
}

impl Validator {
    /// For keywords that refer to nothing.
    pub(super) fn new(keywords: &Schema, root: &Value) -> Result<Self, String> {
        Ok(Self { compiled: compiled(keywords.clone().into(), root)?, key: None })
    }

    /// For keywords that refer to parts of `root`. They share one document, in which each of those
    /// parts is compiled once.
    pub(super) fn shared(all: &[&Schema], root: &Value) -> Result<Vec<Self>, String> {
        let index = Index::of(root).map_err(|error| error.to_string())?;
        let (mut excerpt, mut properties) = (Excerpt::new(&index), Schema::new());
        for keywords in all {
            let mut own = Value::Object((*keywords).clone());
            excerpt.adopt(&mut own, "", &Scope::new()).map_err(|error| error.to_string())?;
            properties.insert(properties.len().to_string(), own);
        }
        let definitions = excerpt.definitions().map_err(|error| error.to_string())?;
        // Closed, so that the crate looks the one key up, and does not try every property.
        let document = json!({
            "properties": properties,
            "additionalProperties": false,
            definitions_keyword(root): definitions,
        });
        let compiled = compiled(document, root)?;
        let one = |key: usize| Self { compiled: Arc::clone(&compiled), key: Some(key.to_string()) };
        Ok((0..all.len()).map(one).collect())
    }

    pub(super) fn passes(&self, value: &Value) -> bool {
        self.compiled.is_valid(&self.instance(value))
    }

    pub(super) fn unmet(&self, value: &Value, most: usize) -> Vec<Unmet> {
        let (instance, skipped) =
            (self.instance(value), self.key.as_ref().map_or(0, |key| key.len() + 1));
        self.compiled
            .iter_errors(&instance)
            .take(most)
            .map(|error| reworded(&error, skipped))
            .collect()
    }

    fn instance<'a>(&self, value: &'a Value) -> Cow<'a, Value> {
        let under = |key: &String| Cow::Owned(Value::from_iter([(key.clone(), value.clone())]));
        self.key.as_ref().map_or(Cow::Borrowed(value), under)
    }
}

fn compiled(mut document: Value, root: &Value) -> Result<Arc<jsonschema::Validator>, String> {
    let draft = if is_legacy(root) { Draft::Draft7 } else { Draft::Draft202012 };
    let formats = as_we_read_it(&mut document, draft);
    let mut options =
        jsonschema::options().with_draft(draft).offline().should_validate_formats(true);
    for format in formats {
        let later = compiled(json!({"format": format}), &Value::Null)?;
        options = options.with_format(format, move |text| later.is_valid(&text.into()));
    }
    for (name, test) in super::formats::OWN {
        options = options.with_format(name, test);
    }
    let backtracking = PatternOptions::fancy_regex().backtrack_limit(BACKTRACK_LIMIT);
    let linear = options.clone().with_pattern_options(PatternOptions::regex()).build(&document);
    let built = linear.or_else(|_| options.with_pattern_options(backtracking).build(&document));
    built.map(Arc::new).map_err(|error| error.to_string())
}

/// Rewrites what draft 4 and OpenAPI say in their own way, and drops all that is not enforced.
/// Gives the formats that `draft` lacks.
fn as_we_read_it(document: &mut Value, draft: Draft) -> Vec<&'static str> {
    let (mut todo, mut formats) = (vec![document], Vec::new());
    while let Some(schema) = todo.pop() {
        let Value::Object(schema) = schema else { continue };
        if schema.shift_remove("nullable") == Some(Value::Bool(true)) {
            let forms = json!([{"type": "null"}, std::mem::take(schema)]);
            schema.insert("anyOf".to_owned(), forms);
        }
        schema.retain(|keyword, value| match keyword.as_str() {
            "format" => value.as_str().is_some_and(keywords::is_enforced_format),
            "$ref" | "$defs" | "definitions" | "allOf" | "anyOf" | "oneOf" => true,
            keyword => keywords::subject(keyword).is_some(),
        });
        if let Some(Value::String(pattern)) = schema.get_mut("pattern") {
            *pattern = standard(pattern);
        }
        if let Some(Value::Object(members)) = schema.get_mut("patternProperties") {
            for (pattern, inner) in std::mem::take(members) {
                // Two spellings of one pattern both hold.
                let both = members
                    .shift_remove(&standard(&pattern))
                    .map(|other| json!({"allOf": [other, inner]}));
                members.insert(standard(&pattern), both.unwrap_or(inner));
            }
        }
        for (open, closed) in [("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")] {
            if schema.get(open).is_some_and(Value::is_boolean)
                && schema.shift_remove(open) == Some(Value::Bool(true))
            {
                rename(schema, closed, open);
            }
        }
        if draft == Draft::Draft7 {
            let is_used = |format: &&str| schema.get("format").is_some_and(|used| used == format);
            formats.extend(LATER_FORMATS.into_iter().filter(is_used));
        } else if schema.get("items").is_some_and(Value::is_array) {
            rename(schema, "items", "prefixItems");
            rename(schema, "additionalItems", "items");
        }
        todo.extend(subschemas_mut(schema).into_iter().map(|(_, inner)| inner));
    }
    formats.sort_unstable();
    formats.dedup();
    formats
}

fn rename(schema: &mut Schema, from: &str, to: &str) {
    if let Some(value) = schema.shift_remove(from) {
        schema.insert(to.to_owned(), value);
    }
}

/// `skipped` is the length of the start of the error's pointer that is not within the value.
fn reworded(error: &ValidationError<'_>, skipped: usize) -> Unmet {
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
    Unmet {
        pointer: error.instance_path().as_str().get(skipped..).unwrap_or_default().to_owned(),
        code,
        expected,
    }
}
