//! A value that may fail by itself.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;
use std::ops::Range;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::{self, IgnoredAny, MapAccess, Visitor};
use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::schema::marker;
use crate::{Error, ErrorKind, Issue, IssueCode, Path};

/// A `T`, or the reason why this one item is not. Its fault does not fail the rest of the answer.
///
/// The model sees just what it sees for `T`. It serializes as `{"value"}` or `{"error", "raw"}`.
///
/// ```
/// # use replyform_core::{Fallible, parse};
/// let sizes: Vec<Fallible<u8>> = parse(r#"[38, "large"]"#)?;
/// assert_eq!(sizes[0].as_result(), Ok(&38));
/// assert_eq!(sizes[1].raw(), Some(r#""large""#));
/// # Ok::<(), replyform_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fallible<T>(Result<T, (Error, String)>);

impl<T> Fallible<T> {
    /// The value, or its error.
    ///
    /// # Errors
    /// Every fault of this item, with its path in the whole answer.
    pub fn as_result(&self) -> Result<&T, &Error> {
        self.0.as_ref().map_err(|(error, _)| error)
    }

    /// The value, or its error.
    ///
    /// # Errors
    /// The same as [`as_result`](Self::as_result).
    pub fn into_result(self) -> Result<T, Error> {
        self.0.map_err(|(error, _)| error)
    }

    /// The item as the model wrote it, if it failed.
    pub fn raw(&self) -> Option<&str> {
        self.0.as_ref().err().map(|(_, raw)| raw.as_str())
    }
}

impl<T: JsonSchema> JsonSchema for Fallible<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        T::schema_name()
    }

    fn schema_id() -> Cow<'static, str> {
        format!("replyform::Fallible<{}>", T::schema_id()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let mut schema = generator.subschema_for::<T>();
        marker::set(schema.ensure_object(), marker::FALLIBLE, true);
        schema
    }
}

impl<T: Serialize> Serialize for Fallible<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(Some(if self.0.is_ok() { 1 } else { 2 }))?;
        match &self.0 {
            Ok(value) => map.serialize_entry("value", value)?,
            Err((error, raw)) => {
                map.serialize_entry("error", error)?;
                map.serialize_entry("raw", raw)?;
            }
        }
        map.end()
    }
}

/// Reads what `Serialize` writes. A parser also gives the place and the text of a value that fits
/// the schema, in case `T`'s own `Deserialize` refuses it.
impl<'de, T: Deserialize<'de>> Deserialize<'de> for Fallible<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(FallibleVisitor(PhantomData))
    }
}

struct FallibleVisitor<T>(PhantomData<T>);

#[derive(Deserialize)]
#[serde(field_identifier, rename_all = "lowercase")]
enum Key {
    Value,
    Error,
    Place,
    Raw,
}

impl<'de, T: Deserialize<'de>> Visitor<'de> for FallibleVisitor<T> {
    type Value = Fallible<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object with a value or an error, as a replyform parser gives it")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let (mut value, mut error, mut raw) = (None, None, String::new());
        while let Some(key) = map.next_key()? {
            match (key, &value) {
                (Key::Value, _) => value = Some(map.next_value::<T>()),
                (_, Some(Ok(_))) => drop(map.next_value::<IgnoredAny>()?),
                (Key::Error, _) => error = Some(map.next_value()?),
                (Key::Raw, _) => raw = map.next_value()?,
                (Key::Place, Some(Err(refusal))) => {
                    let (path, span): (Path, Range<usize>) = map.next_value()?;
                    let issue =
                        Issue::new(IssueCode::Deserialize, path, Some(span), &refusal.to_string());
                    error = Some(Error::of_issues(ErrorKind::Invalid, vec![issue], 0));
                }
                (Key::Place, None) => return Err(de::Error::missing_field("value")),
            }
        }
        match (value, error) {
            (_, Some(error)) => Ok(Fallible(Err((error, raw)))),
            (Some(value), None) => value.map(|value| Fallible(Ok(value))),
            (None, None) => Err(de::Error::missing_field("value")),
        }
    }
}
