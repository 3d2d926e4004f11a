//! Where a source states a number, however it groups the digits.

use std::ops::Range;

use super::Source;
use super::cut::splits;
use crate::base::digits::Digits;

const SEPARATORS: [char; 8] = [',', '.', '\'', '’', ' ', '\u{a0}', '\u{2009}', '\u{202f}'];
pub(crate) const COUNTS: &str =
    "zero one two three four five six seven eight nine ten eleven twelve";

impl Source {
    /// Whether the text has `number`, as a figure or as one of [`COUNTS`].
    pub(crate) fn states(&self, number: f64) -> bool {
        let named = COUNTS.split(' ').zip(0..).find(|(_, count)| f64::from(*count) == number);
        let mut words = self.text().split(|c: char| !c.is_alphabetic());
        named.is_some_and(|(name, _)| words.any(|word| word.eq_ignore_ascii_case(name)))
            || !self.figures(&number.to_string()).is_empty()
    }

    /// In order, the bytes of each figure that can be read as `number`, its sign aside: `120000`,
    /// `120,000`, `120 000` and `120.000,00` are the same.
    pub(crate) fn figures(&self, number: &str) -> Vec<Range<usize>> {
        let Some(wanted) = Digits::parse(number.trim_start_matches('-')) else { return Vec::new() };
        let (text, mut found, mut from) = (self.text(), Vec::new(), 0);
        while let Some(start) = text[from..].find(|c: char| c.is_ascii_digit()).map(|at| from + at)
        {
            from = end_of_figure(text, start);
            let is_wanted =
                |it: String| Digits::parse(&it).is_some_and(|it| it.compare(&wanted).is_eq());
            let is_in_word = text[..start].ends_with(char::is_alphabetic) && splits(text, start);
            if !is_in_word && readings(&text[start..from]).any(is_wanted) {
                found.push(start..from);
            }
        }
        found
    }
}

fn end_of_figure(text: &str, start: usize) -> usize {
    let after_digits = |rest: &str| rest.trim_start_matches(|c: char| c.is_ascii_digit()).len();
    let mut end = text.len() - after_digits(&text[start..]);
    while let Some(rest) = text[end..].strip_prefix(SEPARATORS) {
        // A space may as well stand between two numbers.
        if after_digits(rest) == rest.len() || !splits(text, end) {
            break;
        }
        end = text.len() - after_digits(rest);
    }
    end
}

/// The last separator starts either a fraction or a group of three.
fn readings(figure: &str) -> impl Iterator<Item = String> {
    let digits = |text: &str| text.replace(SEPARATORS, "");
    let last = figure.rsplit_once(SEPARATORS);
    let whole = last.is_none_or(|(_, group)| group.len() == 3).then(|| digits(figure));
    let point = last.filter(|(before, _)| figure[before.len()..].starts_with([',', '.']));
    whole.into_iter().chain(point.map(|(before, after)| format!("{}.{after}", digits(before))))
}
