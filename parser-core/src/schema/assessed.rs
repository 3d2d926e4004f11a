//! An answer that tells "said no" from "could not look".

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::ser::SerializeStruct;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_json::{Value, json};

use crate::schema::marker;
use crate::schema::shape::{localised, nested_under};

/// An answer that the model may be unable to give.
///
/// On the wire it is `{"reason": string, "assessed": bool, "value": T | null}`, so that a model
/// which could not examine its input is never forced to make up a value. It nests anywhere.
///
/// ```
/// # use replyform_core::{Assessed, parse};
/// let reply = r#"{"reason": "The image is blank", "assessed": false, "value": false}"#;
/// let is_damaged: Assessed<bool> = parse(reply)?;
/// assert_eq!(is_damaged, Assessed::Unable { reason: "The image is blank".into() });
/// # Ok::<(), replyform_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Assessed<T> {
    /// The model looked, and this is what it said.
    Answered {
        /// The answer.
        value: T,
        /// Its short explanation.
        reason: String,
    },
    /// The model could not look, so there is no value to misuse.
    Unable {
        /// Why not. It is never blank.
        reason: String,
    },
}

impl<T> Assessed<T> {
    /// The answer, if there is one.
    pub fn value(&self) -> Option<&T> {
        match self {
            Self::Answered { value, .. } => Some(value),
            Self::Unable { .. } => None,
        }
    }

    /// The answer, if there is one, without the reason.
    pub fn into_value(self) -> Option<T> {
        match self {
            Self::Answered { value, .. } => Some(value),
            Self::Unable { .. } => None,
        }
    }

    /// Converts the answer, if there is one, and keeps the reason.
    ///
    /// ```
    /// # use replyform_core::Assessed;
    /// let count = Assessed::Answered { value: "ab", reason: "Seen".into() }.map(str::len);
    /// assert_eq!(count, Assessed::Answered { value: 2, reason: "Seen".into() });
    /// ```
    pub fn map<U>(self, convert: impl FnOnce(T) -> U) -> Assessed<U> {
        match self {
            Self::Answered { value, reason } => {
                Assessed::Answered { value: convert(value), reason }
            }
            Self::Unable { reason } => Assessed::Unable { reason },
        }
    }

    /// The explanation of the answer, or of why there is none.
    pub fn reason(&self) -> &str {
        let (Self::Answered { reason, .. } | Self::Unable { reason }) = self;
        reason
    }
}

/// The schema of the wire form around the schema `value`.
fn wire_schema(value: Value) -> Value {
    // Asking for step-by-step reasoning draws refusals from some models; a short explanation does not.
    json!({
        "type": "object",
        "properties": {
            "reason": {"type": "string", "description": "A short explanation of your answer, or of why you cannot give one"},
            "assessed": {
                "type": "boolean",
                "description": "true, unless the input is missing or unreadable",
                marker::KEYWORD: {marker::ASSESSED: true},
            },
            "value": {"anyOf": [value, {"type": "null"}], "description": "Your answer, or null if you have none"},
        },
        "required": ["reason", "assessed", "value"],
    })
}

/// The wire schema around a whole schema document, whose references are moved with it.
pub(crate) fn wrap(document: &Value) -> Value {
    const HOISTED: [&str; 4] = ["$schema", "title", "$defs", "definitions"];
    let mut inner = localised(document).map_or_else(|_| document.clone(), Cow::into_owned);
    nested_under(&mut inner, &|pointer| match pointer.split('/').nth(1) {
        Some("$defs" | "definitions") => pointer.to_owned(),
        _ => format!("/properties/value/anyOf/0{pointer}"),
    });
    let hoisted = HOISTED.map(|keyword| inner.as_object_mut()?.shift_remove(keyword));
    let mut wire = wire_schema(inner);
    for (keyword, value) in HOISTED.into_iter().zip(hoisted) {
        if let Some(value) = value {
            wire[keyword] = value;
        }
    }
    if let Some(Value::String(title)) = wire.get_mut("title") {
        title.insert_str(0, "Assessed");
    }
    wire
}

impl<T: JsonSchema> JsonSchema for Assessed<T> {
    fn schema_name() -> Cow<'static, str> {
        format!("Assessed{}", T::schema_name()).into()
    }

    fn schema_id() -> Cow<'static, str> {
        format!("replyform::Assessed<{}>", T::schema_id()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        wire_schema(generator.subschema_for::<T>().to_value()).try_into().unwrap_or_default()
    }
}

impl<T: Serialize> Serialize for Assessed<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut wire = serializer.serialize_struct("Assessed", 3)?;
        wire.serialize_field("reason", self.reason())?;
        wire.serialize_field("assessed", &self.value().is_some())?;
        wire.serialize_field("value", &self.value())?;
        wire.end()
    }
}

/// Reads the wire form. Only a [`Parser`](crate::Parser) forgives a placeholder or another spelling.
impl<'de, T: Deserialize<'de>> Deserialize<'de> for Assessed<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        struct Wire<T> {
            reason: String,
            assessed: bool,
            value: Option<T>,
        }
        let Wire { reason, assessed, value } = Wire::deserialize(deserializer)?;
        match value {
            _ if !assessed && crate::base::text::trim(&reason).is_empty() => {
                Err(de::Error::custom("an unassessed answer needs a reason"))
            }
            _ if !assessed => Ok(Self::Unable { reason }),
            Some(value) => Ok(Self::Answered { value, reason }),
            // `null` is an answer if the type has one, as an `Option` does.
            None => T::deserialize(Value::Null)
                .map(|value| Self::Answered { value, reason })
                .map_err(de::Error::custom),
        }
    }
}
