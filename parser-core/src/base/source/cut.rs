//! Where a passage may not start or end.

use super::gap::{Break, is_gap, is_hyphen, is_invisible, is_line_break};
use super::words::{is_in_word, is_mark, is_quotation_mark};

/// Whether a cut at the byte `at` changes a word or a number, as `legal` changes `illegal` and
/// `non-legal`, `can` changes `can't`, and `10` changes `10.50`, `10:30` and `10 000`.
pub(super) fn splits(text: &str, at: usize) -> bool {
    let is_seen = |c: &char| !is_mark(*c) && !is_invisible(*c);
    let mut before = text[..at].chars().rev().filter(is_seen);
    let mut after = text[at..].chars().filter(is_seen);
    let [b1, b2, a1, a2] =
        [before.next(), before.next(), after.next(), after.next()].map(|c| c.unwrap_or(' '));
    let is_sign = is_hyphen(b1) || matches!(b1, '−' | '.');
    let (left, right) =
        (text[..at].trim_end_matches(is_gap), text[at..].trim_start_matches(is_gap));
    let gap = left.len()..text.len() - right.len();
    (is_in_word(b1) && is_in_word(a1))
        || binds(b1, a1, a2)
        || binds(b2, b1, a1)
        || (is_sign && a1.is_numeric() && !b2.is_alphanumeric())
        || is_one_number(left, &text[gap.clone()], right)
        || Break::at(text, gap).is_some()
}

fn binds(left: char, middle: char, right: char) -> bool {
    let in_number = left.is_numeric() && right.is_numeric();
    match middle {
        '.' | ',' | ':' | '/' | '⁄' | '–' => in_number,
        c if is_quotation_mark(c) => in_number || (is_in_word(left) && right == 't'),
        c => is_hyphen(c) && is_in_word(left) && is_in_word(right),
    }
}

/// Whether the white space `gap` is inside a number, as in `10 000` and `1 1/2`.
fn is_one_number(left: &str, gap: &str, right: &str) -> bool {
    let rest = left.trim_end_matches(char::is_numeric);
    let tail = right.trim_start_matches(char::is_numeric);
    let (whole, group) = (&left[rest.len()..], &right[..right.len() - tail.len()]);
    if whole.is_empty() || group.is_empty() || gap.contains(is_hyphen) {
        return false;
    }
    // `2019 100` and `4.2 100` are two numbers.
    let is_decimal = rest.strip_suffix(['.', ',']).is_some_and(|it| it.ends_with(char::is_numeric));
    let may_lead = whole.chars().count() <= 3 && !is_decimal;
    let is_group = group.chars().count() == 3;
    let is_fraction = group.starts_with(['¼', '½', '¾'])
        || tail.strip_prefix(['/', '⁄']).is_some_and(|below| {
            // A date has a second stroke.
            let after = below.trim_start_matches(char::is_numeric);
            (1..=2).contains(&(below.len() - after.len())) && !after.starts_with('/')
        });
    match gap {
        _ if gap.starts_with(['\u{a0}', '\u{2007}', '\u{2009}', '\u{202f}']) => true,
        " " => may_lead && (is_group || is_fraction),
        // A line can end between two numbers, but none starts with a zero.
        _ => gap.contains(is_line_break) && may_lead && is_group && group.starts_with('0'),
    }
}
