//! Numbers: read from their digits, checked against the bounds and what the type can hold.

use std::sync::LazyLock;

use super::{Aligner, Trail};
use crate::aligned::Tag;
use crate::digits::Digits;
use crate::scan::{Lexeme, number_end};
use crate::shape::{Number, Repr};
use crate::text::trim;
use crate::{IssueCode, RepairKind};

pub(super) static ANY_NUMBER: LazyLock<Number> =
    LazyLock::new(|| Number::new(Repr::F64, None, None));

impl Aligner<'_> {
    #[inline]
    pub(super) fn number(&mut self, at: usize, number: &Number, trail: &Trail<'_>) {
        let token = self.tape.tokens[at];
        if matches!(token.kind, Lexeme::Integer | Lexeme::Float)
            && let Some((tag, bits)) = short_number(
                &self.tape.text.as_bytes()[token.start as usize..token.end as usize],
                number,
            )
        {
            return self.push(tag, bits, at);
        }
        self.spelt_number(at, number, trail);
    }

    fn spelt_number(&mut self, at: usize, number: &Number, trail: &Trail<'_>) {
        let lexeme = self.lexeme(at);
        let is_json = matches!(lexeme, Lexeme::Integer | Lexeme::Float);
        if !is_json && !lexeme.is_text() {
            return self.reject(IssueCode::Type, at, trail, || number.describe());
        }
        let Some(written) = self.decoded(at, trail) else { return self.push(Tag::Null, 0, at) };
        let is_json_spelling =
            number_end(written.as_bytes(), 0).is_some_and(|(_, end)| end == written.len());
        let short = if is_json_spelling && !is_json {
            short_number(written.as_bytes(), number)
        } else {
            None
        };
        let digits = if short.is_none() { Digits::parse(trim(&written)) } else { None };
        let is_as_asked = is_json || (is_json_spelling && number.is_decimal());
        if (short.is_none() && digits.is_none())
            || !(is_as_asked || self.convert(RepairKind::ScalarSpelling, at, trail))
        {
            return self.reject(IssueCode::Type, at, trail, || number.describe());
        }
        match (short, digits) {
            (Some((tag, bits)), _) => self.push(tag, bits, at),
            (None, Some(digits)) => {
                self.exact_number(at, &digits, !written.contains(['.', 'e', 'E']), number, trail)
            }
            (None, None) => {}
        }
    }

    fn exact_number(
        &mut self,
        at: usize,
        digits: &Digits,
        looks_whole: bool,
        number: &Number,
        trail: &Trail<'_>,
    ) {
        let out_of_bounds =
            |aligner: &mut Self| aligner.reject(IssueCode::Range, at, trail, || number.describe());
        let too_large = |aligner: &mut Self, limit: &dyn Fn() -> String| {
            aligner.reject(IssueCode::Range, at, trail, limit)
        };
        let magnitude = digits.magnitude();
        match number.repr {
            Repr::Integer { .. } if !digits.is_whole() => {
                self.reject(IssueCode::Type, at, trail, || number.describe())
            }
            Repr::Integer { .. } | Repr::Decimal if !number.bounds_admit(digits) => {
                out_of_bounds(self)
            }
            Repr::Integer { min, max } => {
                let most = if digits.is_negative() { min.unsigned_abs() } else { max };
                let Some(magnitude) = magnitude.filter(|magnitude| *magnitude <= most) else {
                    return too_large(self, &|| format!("an integer ({min} to {max})"));
                };
                // JSON Schema holds 3.0 to be an integer, so strict mode takes it too.
                if !looks_whole && self.lexeme(at) == Lexeme::Float {
                    self.out.log.conversions += 1;
                    self.repair(RepairKind::ScalarSpelling, at, trail);
                }
                self.push_integer(digits.is_negative(), magnitude, at);
            }
            Repr::Decimal => match digits.to_decimal() {
                Some(plain) => self.push_owned(plain, at),
                None => too_large(self, &|| "a number of at most 28 digits".to_owned()),
            },
            Repr::F32 | Repr::F64 => {
                let most = if digits.is_negative() { i64::MIN.unsigned_abs() } else { u64::MAX };
                let float = digits.to_f64();
                match magnitude
                    .filter(|magnitude| looks_whole && (1..=most.into()).contains(magnitude))
                {
                    Some(magnitude) if number.bounds_admit(digits) => {
                        self.push_integer(digits.is_negative(), magnitude, at)
                    }
                    None if number.floats.contains(&float) => {
                        self.push(Tag::Float, float.to_bits(), at)
                    }
                    _ if number.bounds_admit(digits) => too_large(self, &|| {
                        format!("{} of a size that a float can hold", number.describe())
                    }),
                    _ => out_of_bounds(self),
                }
            }
        }
    }

    pub(super) fn push_integer(&mut self, negative: bool, magnitude: u128, at: usize) {
        match u64::try_from(magnitude) {
            Ok(small) if !negative || small == 0 => self.push(Tag::Unsigned, small, at),
            Ok(small) if small <= i64::MIN.unsigned_abs() => {
                self.push(Tag::Signed, small.wrapping_neg(), at)
            }
            _ => {
                let sign = if negative { "-" } else { "" };
                self.out.aligned.push_owned(
                    Tag::Wide,
                    format!("{sign}{magnitude}"),
                    self.start(at),
                );
            }
        }
    }
}

/// The cell for a JSON number that is allowed, and short enough to be read exactly in 64 bits.
#[inline(always)]
fn short_number(written: &[u8], number: &Number) -> Option<(Tag, u64)> {
    const POWERS_OF_TEN: [f64; 16] =
        [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];
    let (negative, digits) = match written {
        [b'-', digits @ ..] => (true, digits),
        digits => (false, digits),
    };
    if digits.len() > 16 || number.is_decimal() {
        return None;
    }
    let (mut units, mut places) = (0_i64, 0);
    for (index, byte) in digits.iter().enumerate() {
        match byte {
            b'0'..=b'9' => units = units * 10 + i64::from(byte - b'0'),
            b'.' => places = digits.len() - 1 - index,
            _ => return None,
        }
    }
    if places == 0 {
        let integer = if negative { -units } else { units };
        let tag = if negative { Tag::Signed } else { Tag::Unsigned };
        return (number.integers.contains(&integer.into()) && !(negative && units == 0))
            .then_some((tag, integer as u64));
    }
    // Both are exact as floats, so their quotient is the nearest float.
    let size = units as f64 / POWERS_OF_TEN[places % 16];
    let float = if negative { -size } else { size };
    (!number.is_integer() && number.floats.contains(&float))
        .then_some((Tag::Float, float.to_bits()))
}
