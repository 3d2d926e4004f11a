//! Numbers as their digits: every spelling that has one reading, compared and converted exactly.

use std::cmp::Ordering;

/// `digits × 10^exponent`, with trailing zeros kept as written.
#[derive(Clone, Debug)]
pub(crate) struct Digits {
    negative: bool,
    /// No leading zeros, so zero has none at all.
    digits: String,
    exponent: i64,
}

/// Far beyond any number that a type can hold, and far from overflowing a sum.
const HUGE_EXPONENT: i64 = 1 << 40;

impl Digits {
    /// Reads JSON's spelling, and also a sign of `+` or `−`, `.5`, `5.`, leading zeros, `_` between
    /// digits, and commas in groups of three.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let (negative, text) = match text.strip_prefix(['-', '−']) {
            Some(rest) => (true, rest),
            None => (false, text.strip_prefix('+').unwrap_or(text)),
        };
        let (mantissa, exponent) = match text.split_once(['e', 'E']) {
            Some((mantissa, exponent)) => (mantissa, exponent_of(exponent)?),
            None => (text, 0),
        };
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let is_digit_run = |part: &str| part.is_empty() || part.split('_').all(all_digits);
        if !(is_digit_run(whole) || is_grouped(whole)) || !is_digit_run(fraction) {
            return None;
        }
        if whole.is_empty() && fraction.is_empty() {
            return None;
        }
        let places = fraction.bytes().filter(u8::is_ascii_digit).count() as i64;
        let digits = mantissa.chars().filter(char::is_ascii_digit).skip_while(|c| *c == '0');
        Some(Self { negative, digits: digits.collect(), exponent: exponent - places })
    }

    pub(crate) fn of(number: &serde_json::Number) -> Self {
        Self::parse(&number.to_string()).unwrap_or(Self {
            negative: false,
            digits: String::new(),
            exponent: 0,
        })
    }

    pub(crate) fn is_negative(&self) -> bool {
        self.negative && !self.digits.is_empty()
    }

    pub(crate) fn is_whole(&self) -> bool {
        self.digits.is_empty() || self.significant().1 >= 0
    }

    /// The absolute value, if it is whole and fits.
    pub(crate) fn magnitude(&self) -> Option<u128> {
        let (digits, exponent) = self.significant();
        if digits.is_empty() {
            return Some(0);
        }
        digits.parse::<u128>().ok()?.checked_mul(10u128.checked_pow(exponent.try_into().ok()?)?)
    }

    /// The nearest float, which is infinite if the number is too large.
    pub(crate) fn to_f64(&self) -> f64 {
        let sign = if self.negative { "-" } else { "" };
        format!("{sign}0{}e{}", self.digits, self.exponent).parse().unwrap_or(f64::NAN)
    }

    /// The plain spelling, if a 96-bit decimal with up to 28 places holds the number unrounded.
    pub(crate) fn to_decimal(&self) -> Option<String> {
        let plain = |digits: &str, exponent: i64| {
            let places = usize::try_from(-exponent.min(0)).ok().filter(|places| *places <= 28)?;
            let scale = 10u128.checked_pow(exponent.max(0).try_into().ok()?)?;
            let units = if digits.is_empty() {
                0
            } else {
                digits.parse::<u128>().ok()?.checked_mul(scale)?
            };
            let mut text = format!("{units:0width$}", width = places + 1);
            if places > 0 {
                text.insert(text.len() - places, '.');
            }
            (units >> 96 == 0).then(|| if self.is_negative() { format!("-{text}") } else { text })
        };
        let (significant, exponent) = self.significant();
        plain(&self.digits, self.exponent).or_else(|| plain(significant, exponent))
    }

    fn significant(&self) -> (&str, i64) {
        match self.digits.trim_end_matches('0') {
            "" => ("", 0),
            kept => (kept, self.exponent + (self.digits.len() - kept.len()) as i64),
        }
    }

    pub(crate) fn compare(&self, other: &Self) -> Ordering {
        fn size(number: &Digits) -> (bool, i64, &str) {
            let (digits, exponent) = number.significant();
            (!digits.is_empty(), digits.len() as i64 + exponent, digits)
        }
        match (self.is_negative(), other.is_negative()) {
            (false, false) => size(self).cmp(&size(other)),
            (true, true) => size(other).cmp(&size(self)),
            (negative, _) => false.cmp(&negative).then(Ordering::Greater),
        }
    }
}

fn all_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|b| b.is_ascii_digit())
}

/// `1,234,567`. A first group with a leading zero would be a decimal comma.
fn is_grouped(whole: &str) -> bool {
    let mut groups = whole.split(',');
    let first = groups.next().unwrap_or_default();
    all_digits(first)
        && first.len() <= 3
        && !first.starts_with('0')
        && groups.all(|group| group.len() == 3 && all_digits(group))
}

fn exponent_of(text: &str) -> Option<i64> {
    let digits = text.strip_prefix(['+', '-']).unwrap_or(text);
    let size = digits.parse().unwrap_or(HUGE_EXPONENT).min(HUGE_EXPONENT);
    all_digits(digits).then_some(if text.starts_with('-') { -size } else { size })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn digits(text: &str) -> Digits {
        Digits::parse(text).unwrap()
    }

    #[test]
    fn spellings_with_two_readings_are_refused() {
        for text in [
            "12,50", "0,123", "1,2345", "1.234,5", "1 000", "", ".", "-", "1e", "_1", "1__0",
            "0x1f", "1.2k", "--1",
        ] {
            assert!(Digits::parse(text).is_none(), "{text}");
        }
    }

    #[test]
    fn order_is_exact() {
        let rising = [
            "-1e3",
            "-0.11",
            "-0.1",
            "-0",
            "1e-400",
            "0.1",
            "0.10000000000000000001",
            "9",
            "1,000",
        ];
        for pair in rising.windows(2) {
            assert_eq!(digits(pair[0]).compare(&digits(pair[1])), Ordering::Less, "{pair:?}");
            assert_eq!(digits(pair[1]).compare(&digits(pair[0])), Ordering::Greater, "{pair:?}");
        }
        assert_eq!(digits("1.50").compare(&digits("15e-1")), Ordering::Equal);
    }

    #[test]
    fn a_decimal_keeps_its_digits_or_is_refused() {
        assert_eq!(digits("-1,234.50").to_decimal().unwrap(), "-1234.50");
        assert_eq!(digits("5e-3").to_decimal().unwrap(), "0.005");
        assert_eq!(digits(&format!("1.{}", "0".repeat(40))).to_decimal().unwrap(), "1");
        assert_eq!(digits("0.12345678901234567890123456789").to_decimal(), None);
        assert_eq!(digits("1e29").to_decimal(), None);
    }
}
