//! Which keywords say something about a value, and the checks for those that aligning leaves.

use serde_json::Value;

use super::Types;
use super::document::Schema;
use super::parts::{Parts, Split};
use crate::SchemaError;
use crate::schema::marker;

/// The types that `keyword` speaks of, if it limits values directly.
pub(super) fn subject(keyword: &str) -> Option<Types> {
    Some(match keyword {
        "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" | "multipleOf" => {
            Types::NUMBER
        }
        "minLength" | "maxLength" | "pattern" | "format" => Types::TEXT,
        "items" | "prefixItems" | "additionalItems" | "minItems" | "maxItems" | "uniqueItems"
        | "contains" | "minContains" | "maxContains" | "unevaluatedItems" => Types::LIST,
        "properties"
        | "required"
        | "additionalProperties"
        | "patternProperties"
        | "propertyNames"
        | "minProperties"
        | "maxProperties"
        | "dependentRequired"
        | "dependentSchemas"
        | "dependencies"
        | "unevaluatedProperties" => Types::OBJECT,
        "type" | "enum" | "const" | "not" | "if" | "then" | "else" => Types::NONE,
        _ => return None,
    })
}

pub(crate) fn constrains(schema: &Schema) -> bool {
    constrains_beyond(schema, 0)
}

/// Whether `schema` limits values by more than its references and the splits already taken.
pub(super) fn constrains_beyond(schema: &Schema, taken: u8) -> bool {
    let open = |split: Split| taken & split as u8 == 0;
    schema.keys().any(|keyword| match keyword.as_str() {
        "anyOf" => open(Split::AnyOf),
        "oneOf" => open(Split::OneOf),
        marker::KEYWORD => open(Split::Fallible) && marker::is_set(schema, marker::FALLIBLE),
        keyword => subject(keyword).is_some(),
    })
}

/// The formats that are enforced. Any other is an annotation.
pub(super) fn is_enforced_format(format: &str) -> bool {
    const FORMATS: [&str; 17] = [
        "date",
        "date-time",
        "time",
        "duration",
        "email",
        "hostname",
        "ipv4",
        "ipv6",
        "uri",
        "uri-reference",
        "iri",
        "iri-reference",
        "uri-template",
        "uuid",
        "json-pointer",
        "relative-json-pointer",
        "regex",
    ];
    FORMATS.contains(&format)
}

/// One check for each part that has keywords which `left` picks.
pub(super) fn checks(
    parts: &Parts<'_>,
    left: impl Fn(&str, &Value) -> bool,
) -> Result<Vec<Check>, SchemaError> {
    let mut checks = Vec::new();
    for schema in parts.schemas() {
        let picked = schema.iter().filter(|(keyword, value)| left(keyword, value));
        let mut picked: Schema =
            picked.map(|(keyword, value)| (keyword.clone(), value.clone())).collect();
        // These two depend on everything that stands beside them.
        if picked.keys().any(|keyword| keyword.starts_with("unevaluated")) {
            picked = schema.clone();
        }
        if !picked.is_empty() {
            checks.push(Check::new(picked, parts, schema)?);
        }
    }
    Ok(checks)
}

/// Keywords that the `jsonschema` crate checks.
#[derive(Clone, Debug)]
pub(crate) struct Check {
    pub keywords: Schema,
    validator: validator::Validator,
}

/// A keyword that a value does not meet.
pub(crate) struct Unmet {
    /// The pointer from the checked value to the part at fault.
    pub pointer: String,
    pub code: crate::IssueCode,
    pub expected: String,
}

impl Check {
    /// `place` is the schema that `keywords` were taken from.
    pub(super) fn new(
        keywords: Schema,
        parts: &Parts<'_>,
        place: &Schema,
    ) -> Result<Self, SchemaError> {
        let validator = validator::Validator::new(&keywords, parts.root)
            .map_err(|why| parts.fault(place, why))?;
        Ok(Self { keywords, validator })
    }

    pub(crate) fn passes(&self, value: &Value) -> bool {
        self.validator.passes(value)
    }

    /// The first `most` keywords that `value` does not meet.
    pub(crate) fn unmet(&self, value: &Value, most: usize) -> Vec<Unmet> {
        self.validator.unmet(value, most)
    }
}

#[cfg(feature = "jsonschema")]
use super::validator;

#[cfg(not(feature = "jsonschema"))]
mod validator {
    use super::{Schema, Unmet, Value};

    #[derive(Clone, Debug)]
    pub(super) enum Validator {}

    impl Validator {
        pub(super) fn new(keywords: &Schema, _root: &Value) -> Result<Self, String> {
            let names: Vec<&str> = keywords.keys().map(String::as_str).collect();
            Err(format!(
                "checking `{}` needs the `jsonschema` feature of replyform",
                names.join("`, `")
            ))
        }

        pub(super) fn passes(&self, _value: &Value) -> bool {
            match *self {}
        }

        pub(super) fn unmet(&self, _value: &Value, _most: usize) -> Vec<Unmet> {
            match *self {}
        }
    }
}
