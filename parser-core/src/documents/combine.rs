//! The rules by which a field makes one value of those that the parts state.

use std::cmp::Ordering;

use serde_json::Value;

use super::stated::Stated;
use crate::base::digits::Digits;
use crate::base::json::same_json;
use crate::schema::shape::{Combine, Field, Kind, NodeId, Shape};

/// Which of `values`, in the document's order, the field's rule takes. Of equal ones it is the first.
pub(super) fn winner<'a>(
    shape: &Shape,
    field: &Field,
    values: impl ExactSizeIterator<Item = &'a Stated>,
) -> Option<usize> {
    let wanted = match field.combine? {
        Combine::Sum => return None,
        Combine::First => return (values.len() > 0).then_some(0),
        Combine::Last => return values.len().checked_sub(1),
        Combine::Any | Combine::Greatest => Ordering::Greater,
        Combine::All | Combine::Least => Ordering::Less,
    };
    let kind = shape.kind(shape.core(field.node));
    let values = Vec::from_iter(values.map(Stated::clean));
    // Only a `Fallible` lets a value of another type through, and that ranks nowhere.
    (0..values.len())
        .try_fold(0, |best, at| {
            Some(if compare(kind, &values[at], &values[best])? == wanted { at } else { best })
        })
        .filter(|_| !values.is_empty())
}

fn compare(kind: &Kind, a: &Value, b: &Value) -> Option<Ordering> {
    Some(match kind {
        Kind::Number(_) => digits(a)?.compare(&digits(b)?),
        Kind::Labels(labels) => {
            let rank = |value| labels.all.iter().position(|it| same_json(&it.value, value));
            rank(a)?.cmp(&rank(b)?)
        }
        Kind::Bool => a.as_bool()?.cmp(&b.as_bool()?),
        // A date, whose digits have a fixed width.
        _ => a.as_str()?.cmp(b.as_str()?),
    })
}

/// Whether both are the same number, as the decimals `2.5` and `2.50` are.
pub(super) fn same_number(shape: &Shape, id: NodeId, a: &Value, b: &Value) -> bool {
    let kind = shape.kind(shape.core(id));
    matches!(kind, Kind::Number(_)) && compare(kind, a, b) == Some(Ordering::Equal)
}

/// A decimal, and an integer beyond 64 bits, is text in clean JSON.
fn digits(number: &Value) -> Option<Digits> {
    number.as_str().map_or_else(|| number.as_number().map(Digits::of), Digits::parse)
}

/// The sum in decimal, so that 0.1 and 0.2 make 0.3. There is none if too many digits are needed.
pub(super) fn sum(
    shape: &Shape,
    id: NodeId,
    amounts: impl Iterator<Item = Value>,
) -> Option<Value> {
    let (mut units, mut places) = (0_i128, 0);
    for amount in amounts.filter(|it| !it.is_null()) {
        let text = digits(&amount)?.to_decimal()?;
        let own = text.split_once('.').map_or(0, |(_, fraction)| fraction.len());
        let scaled = |units: i128, from: usize| {
            units.checked_mul(10_i128.checked_pow((own.max(places) - from).try_into().ok()?)?)
        };
        units = scaled(units, places)?
            .checked_add(scaled(text.replace('.', "").parse().ok()?, own)?)?;
        places = places.max(own);
    }
    let mut text = format!("{:0width$}", units.unsigned_abs(), width = places + 1);
    if places > 0 {
        text.insert(text.len() - places, '.');
    }
    if units < 0 {
        text.insert(0, '-');
    }
    let Kind::Number(number) = shape.kind(shape.core(id)) else { return None };
    let is_long =
        number.is_integer() && i64::try_from(units).is_err() && u64::try_from(units).is_err();
    if number.is_decimal() || is_long { Some(text.into()) } else { text.parse().ok() }
}
