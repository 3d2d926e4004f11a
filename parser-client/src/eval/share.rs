//! A count out of a total, and how far chance could have moved it.

use std::fmt;

use serde::{Serialize, Serializer};
use serde_json::json;

/// Of the normal distribution, for 95% on both sides.
const Z: f64 = 1.96;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Share {
    pub count: usize,
    pub total: usize,
}

impl Share {
    pub(super) fn add(&mut self, counts: bool) {
        self.count += usize::from(counts);
        self.total += 1;
    }

    pub(super) fn ratio(self) -> f64 {
        self.count as f64 / self.total.max(1) as f64
    }

    /// Wilson's 95% interval. Fields of one case fail together, so at most `cases` of them are
    /// taken to be independent.
    pub(super) fn interval(self, cases: usize) -> [f64; 2] {
        let (share, n) = (self.ratio(), self.total.min(cases) as f64);
        let reach = Z * (n * share * (1.0 - share) + Z * Z / 4.0).sqrt();
        [-reach, reach].map(|side| ((n * share + Z * Z / 2.0 + side) / (n + Z * Z)).clamp(0.0, 1.0))
    }

    pub(super) fn shown_interval(self, cases: usize) -> String {
        let [low, high] = self.interval(cases).map(|end| 100.0 * end);
        format!("{low:.1} to {high:.1}%")
    }
}

impl std::ops::AddAssign for Share {
    fn add_assign(&mut self, other: Self) {
        *self = Self { count: self.count + other.count, total: self.total + other.total };
    }
}

impl FromIterator<bool> for Share {
    fn from_iter<I: IntoIterator<Item = bool>>(all: I) -> Self {
        let mut share = Self::default();
        all.into_iter().for_each(|counts| share.add(counts));
        share
    }
}

impl fmt::Display for Share {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.total {
            0 => f.write_str("n/a (0/0)"),
            total => write!(f, "{:.1}% ({}/{total})", 100.0 * self.ratio(), self.count),
        }
    }
}

impl Serialize for Share {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        json!({"count": self.count, "total": self.total, "share": self.ratio()})
            .serialize(serializer)
    }
}

/// The exact sign test: the chance of a split at least this uneven if neither side is better.
pub(super) fn sign_test(better: usize, worse: usize) -> f64 {
    let all = (better + worse) as f64;
    let (mut log_term, mut tail) = (-all * std::f64::consts::LN_2, 0.0);
    for fewer in 0..=better.min(worse) {
        tail += log_term.exp();
        log_term += ((all - fewer as f64) / (fewer + 1) as f64).ln();
    }
    (2.0 * tail).min(1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn intervals_and_the_sign_test_equal_the_textbook_values() {
        assert_eq!(Share { count: 50, total: 100 }.shown_interval(100), "40.4 to 59.6%");
        assert_eq!(Share { count: 0, total: 10 }.shown_interval(10), "0.0 to 27.8%");
        assert_eq!(Share::default().shown_interval(0), "0.0 to 100.0%");
        assert!((sign_test(9, 1) - 22.0 / 1024.0).abs() < 1e-12);
        assert_eq!((sign_test(0, 0), sign_test(5000, 5000)), (1.0, 1.0));
    }
}
