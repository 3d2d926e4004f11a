//! What the code written by `#[derive(Partial)]` calls.

pub use serde;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

pub use crate::Partial;

/// Names the twin, provided that the types of all fields are `Partial`. That condition cannot stand
/// on `Partial` itself, where it would be circular for a recursive type.
pub trait HasTwin {
    /// The twin.
    type Twin;
}

/// Reads a field of a twin. One that cannot be shown yet does not fail the others.
///
/// # Errors
/// If the input is not JSON.
pub fn read<'de, T: Partial + ?Sized, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<T::Partial>, D::Error> {
    Value::deserialize(deserializer).map(T::partial)
}

/// Writes a field of a twin. serde cannot put a tag into an `Option`.
///
/// # Errors
/// Those of the serializer.
pub fn write<P: Serialize, S: Serializer>(
    field: &Option<P>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    match field {
        Some(value) => value.serialize(serializer),
        None => serializer.serialize_unit(),
    }
}
