//! Schemas for the types of jiff 1, which schemars lacks. The derive puts them in place.

use std::borrow::Cow;
use std::marker::PhantomData;

use jiff::civil::{Date, DateTime, Time};
use jiff::{SignedDuration, Span, Timestamp, ZonedDateTime};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};

/// A stand-in for `T` if it is one of jiff's types, and else `T` itself.
pub type Described<T, const IS_JIFF: bool> = <StandIn<T> as Choose<IS_JIFF>>::Type;

/// Has the schema that `T` lacks.
pub struct StandIn<T>(PhantomData<T>);

/// Answers for the types that have no inherent `IS_JIFF`, which would take precedence.
pub trait Otherwise {
    /// Whether the type is one of jiff's.
    const IS_JIFF: bool = false;
}

impl<T> Otherwise for StandIn<T> {}

/// Turns that answer into a type.
pub trait Choose<const IS_JIFF: bool> {
    /// The type to take the schema from.
    type Type;
}

impl<T> Choose<true> for StandIn<T> {
    type Type = Self;
}

impl<T> Choose<false> for StandIn<T> {
    type Type = T;
}

macro_rules! formats {
    ($($name:ident => $format:literal,)*) => {$(
        impl StandIn<$name> {
            /// Whether the type is one of jiff's.
            pub const IS_JIFF: bool = true;
        }

        impl JsonSchema for StandIn<$name> {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> Cow<'static, str> {
                stringify!($name).into()
            }

            fn schema_id() -> Cow<'static, str> {
                concat!("jiff::", stringify!($name)).into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!({ "type": "string", "format": $format })
            }
        }
    )*};
}

// The formats that schemars gives the same types of jiff 0.2 and chrono.
formats! {
    Date => "date",
    DateTime => "partial-date-time",
    SignedDuration => "duration",
    Span => "duration",
    Time => "partial-time",
    Timestamp => "date-time",
    ZonedDateTime => "zoned-date-time",
}
