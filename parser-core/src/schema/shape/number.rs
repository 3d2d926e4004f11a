//! What a schema allows of a number, and what the Rust type can hold.

use std::cmp::Ordering;
use std::ops::RangeInclusive;

use crate::base::digits::Digits;

#[derive(Clone, Debug)]
pub(crate) struct Number {
    pub repr: Repr,
    pub min: Option<Bound>,
    pub max: Option<Bound>,
    /// Shown to the model; the node's checks enforce it.
    pub multiple_of: Option<serde_json::Number>,
    /// The bounds and the type's own range together.
    pub integers: RangeInclusive<i128>,
    pub floats: RangeInclusive<f64>,
    pub short: ShortLimits,
}

/// The least and the most that a number of up to 15 digits may be, by how it is written.
/// Where a spelling needs more care, its least is above its most.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ShortLimits {
    pub integers: [i64; 2],
    pub fractions: [f64; 2],
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Bound {
    pub value: serde_json::Number,
    pub exclusive: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Repr {
    Integer {
        min: i128,
        max: u128,
    },
    F32,
    F64,
    /// Travels as a string, so that its digits never pass through a float.
    Decimal,
}

impl Repr {
    /// The integer type that schemars names by `format`; else what a `Value` holds.
    pub(super) fn integer(format: Option<&str>) -> Self {
        let named = format.and_then(|format| {
            let bits = match format.strip_prefix('u').unwrap_or(format).strip_prefix("int")? {
                "" => usize::BITS,
                bits => bits.parse().ok().filter(|bits| [8, 16, 32, 64, 128].contains(bits))?,
            };
            Some(if format.starts_with('u') {
                Self::Integer { min: 0, max: u128::MAX >> (128 - bits) }
            } else {
                Self::Integer { min: i128::MIN >> (128 - bits), max: u128::MAX >> (129 - bits) }
            })
        });
        named.unwrap_or(Self::Integer { min: i64::MIN.into(), max: u64::MAX.into() })
    }
}

impl Bound {
    /// Whether a number that compares so with the bound is on its `inside`.
    fn admits(&self, compared: Ordering, inside: Ordering) -> bool {
        compared == inside || (compared == Ordering::Equal && !self.exclusive)
    }

    pub(super) fn tighter(self, other: Self, inside: Ordering) -> Self {
        let compared = Digits::of(&other.value).compare(&Digits::of(&self.value));
        if self.admits(compared, inside) { other } else { self }
    }

    /// The first integer inside the bound, going by `step`, which is 1 or -1.
    fn integer(&self, step: i128) -> i128 {
        let float = self.float();
        let edge =
            self.value
                .as_i128()
                .unwrap_or(if step > 0 { float.ceil() } else { float.floor() } as i128);
        if self.exclusive && float.fract() == 0.0 { edge.saturating_add(step) } else { edge }
    }

    fn float(&self) -> f64 {
        self.value.as_f64().unwrap_or(f64::NAN)
    }
}

impl Number {
    pub(crate) fn new(repr: Repr, min: Option<Bound>, max: Option<Bound>) -> Self {
        let (least, most) = match repr {
            Repr::Integer { min, max } => (min, max.try_into().unwrap_or(i128::MAX)),
            _ => (i128::MIN, i128::MAX),
        };
        let integers = min.as_ref().map_or(least, |min| min.integer(1).max(least))
            ..=max.as_ref().map_or(most, |max| max.integer(-1).min(most));
        // The largest f32 prints as this, which is a little above its exact value.
        let largest = if repr == Repr::F32 { 3.402_823_5e38 } else { f64::MAX };
        let low =
            min.as_ref().map(|min| if min.exclusive { min.float().next_up() } else { min.float() });
        let high = max
            .as_ref()
            .map(|max| if max.exclusive { max.float().next_down() } else { max.float() });
        let floats = low.map_or(-largest, |low| low.max(-largest))
            ..=high.map_or(largest, |high| high.min(largest));
        let narrowed = |edge: &i128| (*edge).clamp(i64::MIN.into(), i64::MAX.into()) as i64;
        let short = ShortLimits {
            integers: if repr == Repr::Decimal {
                [1, 0]
            } else {
                [integers.start(), integers.end()].map(narrowed)
            },
            fractions: if matches!(repr, Repr::F32 | Repr::F64) {
                [*floats.start(), *floats.end()]
            } else {
                [1.0, 0.0]
            },
        };
        Self { repr, min, max, multiple_of: None, integers, floats, short }
    }

    pub(crate) fn is_integer(&self) -> bool {
        matches!(self.repr, Repr::Integer { .. })
    }

    pub(crate) fn is_decimal(&self) -> bool {
        self.repr == Repr::Decimal
    }

    pub(crate) fn bounds_admit(&self, number: &Digits) -> bool {
        [(&self.min, Ordering::Greater), (&self.max, Ordering::Less)].into_iter().all(
            |(bound, inside)| {
                bound.as_ref().is_none_or(|bound| {
                    bound.admits(number.compare(&Digits::of(&bound.value)), inside)
                })
            },
        )
    }
}
