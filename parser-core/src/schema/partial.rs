//! The form that a value has while it is still being written.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, LinkedList, VecDeque};
use std::fmt::Debug;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::num::NonZero;
use std::path::PathBuf;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Assessed, Fallible, Quote};

/// A type with a twin that can hold any [snapshot](crate::Stream::snapshot) of it. Derive it.
///
/// Each field and item of the twin is an `Option`, which is `None` until something of it has
/// arrived, and for `null`. What is read from text, such as a date, is the text so far.
///
/// ```
/// # use replyform_core::{Parser, Partial};
/// let mut stream = Parser::<Vec<String>>::new().stream();
/// stream.push(r#"["Oslo", "Li"#);
/// let cities = Vec::<String>::partial(stream.snapshot()?);
/// assert_eq!(cities, Some(vec![Some("Oslo".into()), Some("Li".into())]));
/// # Ok::<(), replyform_core::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no partial form",
    note = "derive `Partial` for it, or give the field `#[partial(with = \"String\")]` with the type of its JSON"
)]
pub trait Partial {
    /// The twin.
    type Partial: Clone + Debug + PartialEq + Serialize + DeserializeOwned;

    /// The twin that holds `snapshot`. There is none while too little has arrived, such as before
    /// an enum's tag.
    fn partial(snapshot: Value) -> Option<Self::Partial> {
        if snapshot.is_null() { None } else { serde_json::from_value(snapshot).ok() }
    }
}

/// What has arrived of an [`Assessed`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PartialAssessed<P> {
    /// The explanation so far.
    pub reason: Option<String>,
    /// Whether the model could look.
    pub assessed: Option<bool>,
    /// The answer so far. A placeholder is never shown.
    pub value: Option<P>,
}

impl<T: Partial> Partial for Assessed<T> {
    type Partial = PartialAssessed<T::Partial>;

    fn partial(mut snapshot: Value) -> Option<Self::Partial> {
        let members = snapshot.as_object_mut()?;
        let mut take = |key| members.shift_remove(key).unwrap_or_default();
        Some(PartialAssessed {
            reason: String::partial(take("reason")),
            assessed: bool::partial(take("assessed")),
            value: T::partial(take("value")),
        })
    }
}

impl<T: Partial> Partial for Fallible<T> {
    type Partial = Fallible<T::Partial>;
}

/// Its place is an `Option` already.
impl<T: Partial> Partial for Option<T> {
    type Partial = T::Partial;

    fn partial(snapshot: Value) -> Option<Self::Partial> {
        T::partial(snapshot)
    }
}

impl<T: Partial + ?Sized> Partial for Box<T> {
    type Partial = Box<T::Partial>;

    fn partial(snapshot: Value) -> Option<Self::Partial> {
        T::partial(snapshot).map(Box::new)
    }
}

macro_rules! shown_as {
    ($twin:ty: $($ty:ty),*) => {$(
        impl Partial for $ty {
            type Partial = $twin;
        }
    )*};
}

// These appear only when they are complete.
shown_as!(Self: (), bool, f32, f64, Quote, Value, Map<String, Value>, serde_json::Number);
shown_as!(Self: u8, u16, u32, u64, usize, i8, i16, i32, i64, isize);
shown_as!(Self: NonZero<u8>, NonZero<u16>, NonZero<u32>, NonZero<u64>, NonZero<usize>);
shown_as!(Self: NonZero<i8>, NonZero<i16>, NonZero<i32>, NonZero<i64>, NonZero<isize>);
#[cfg(feature = "rust_decimal")]
shown_as!(Self: rust_decimal::Decimal);

// The start of a date or an address can read as another one, so these stay text.
shown_as!(String: String, str, Cow<'static, str>, char, PathBuf);
shown_as!(String: IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr);
#[cfg(feature = "url")]
shown_as!(String: url::Url);
#[cfg(feature = "uuid")]
shown_as!(String: uuid::Uuid);
#[cfg(feature = "jiff")]
shown_as!(String: jiff::civil::Date, jiff::civil::DateTime, jiff::civil::Time);
#[cfg(feature = "jiff")]
shown_as!(String: jiff::SignedDuration, jiff::Span, jiff::Timestamp, jiff::ZonedDateTime);
#[cfg(feature = "chrono")]
shown_as!(String: chrono::NaiveDate, chrono::NaiveDateTime, chrono::NaiveTime);
#[cfg(feature = "chrono")]
impl<Zone: chrono::TimeZone> Partial for chrono::DateTime<Zone> {
    type Partial = String;
}

macro_rules! wide_integers {
    ($($ty:ty),*) => {$(
        impl Partial for $ty {
            type Partial = Self;

            /// Beyond 64 bits, a snapshot has the digits as text.
            fn partial(snapshot: Value) -> Option<Self> {
                match snapshot {
                    Value::String(digits) => digits.parse().ok(),
                    number => serde_json::from_value(number).ok(),
                }
            }
        }
    )*};
}

wide_integers!(u128, i128);

macro_rules! lists {
    ($($ty:ty $(where [$($more:tt)*])?),*) => {$(
        /// A faulty item keeps its place, so an index here is the index in an event's path.
        impl<T: Partial $(, $($more)*)?> Partial for $ty {
            type Partial = Vec<Option<T::Partial>>;

            fn partial(snapshot: Value) -> Option<Self::Partial> {
                let Value::Array(items) = snapshot else { return None };
                Some(items.into_iter().map(T::partial).collect())
            }
        }
    )*};
}

lists!(Vec<T>, VecDeque<T>, LinkedList<T>, BTreeSet<T>, HashSet<T, S> where [S]);
lists!([T], [T; N] where [const N: usize]);

macro_rules! maps {
    ($($name:ident<K, V $(, $hasher:ident)?>),*) => {$(
        impl<K, V: Partial $(, $hasher)?> Partial for $name<K, V $(, $hasher)?> {
            type Partial = BTreeMap<String, Option<V::Partial>>;

            fn partial(snapshot: Value) -> Option<Self::Partial> {
                let Value::Object(members) = snapshot else { return None };
                Some(members.into_iter().map(|(key, value)| (key, V::partial(value))).collect())
            }
        }
    )*};
}

maps!(BTreeMap<K, V>, HashMap<K, V, S>);

macro_rules! tuples {
    ($(($($item:ident)*))*) => {$(
        impl<$($item: Partial),*> Partial for ($($item,)*) {
            type Partial = ($(Option<$item::Partial>,)*);

            fn partial(snapshot: Value) -> Option<Self::Partial> {
                let Value::Array(items) = snapshot else { return None };
                let mut items = items.into_iter();
                Some(($(items.next().and_then($item::partial),)*))
            }
        }
    )*};
}

tuples!((A) (A B) (A B C) (A B C D) (A B C D E) (A B C D E F));
