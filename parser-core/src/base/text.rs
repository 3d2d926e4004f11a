//! Small rules about text that several stages share: showing it safely, and comparing spellings.

use std::fmt::Write;
use std::ops::Range;

use unicode_normalization::UnicodeNormalization;

/// The most characters of one piece of a reply that a message shows.
pub(crate) const EXCERPT: usize = 80;

/// Whether a terminal would act on `c`, or break or reorder a line for it.
pub fn is_unprintable(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// At most `most` characters on one line, with nothing that a terminal would act on.
pub fn printable(text: &str, most: usize) -> String {
    let mut shown = String::new();
    for (count, c) in text.chars().enumerate() {
        if count == most {
            shown.push('…');
            break;
        }
        if is_unprintable(c) {
            let _ = write!(shown, "{}", c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown
}

/// `text` as it may stand between HTML tags or in a quoted attribute.
pub fn escape_html(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '&' => escaped += "&amp;",
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '"' => escaped += "&quot;",
            '\'' => escaped += "&#39;",
            c => escaped.push(c),
        }
    }
    escaped
}

/// A description must not end its comment and so pass for a line of the sketch.
pub(crate) fn one_line(text: &str) -> String {
    printable(&text.split_whitespace().collect::<Vec<_>>().join(" "), usize::MAX)
}

/// `text` as a JSON string.
pub(crate) fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// White space, and the invisible characters that editors and models leave between tokens.
pub(crate) fn is_space(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{180e}' | '\u{200b}' | '\u{2060}' | '\u{feff}')
}

pub(crate) fn trim(text: &str) -> &str {
    text.trim_matches(is_space)
}

/// The place in `text` of `part`, which is a slice of it.
#[inline]
pub(crate) fn span_in(text: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}

/// The place of the first byte that `is_wanted`, which should have no branches, so that 16 are compared at once.
#[inline]
pub(crate) fn find_byte(bytes: &[u8], is_wanted: impl Fn(u8) -> bool) -> Option<usize> {
    let lacks_it =
        |block: &&[u8; 16]| !block.iter().fold(false, |found, it| found | is_wanted(*it));
    let passed = 16 * bytes.as_chunks().0.iter().take_while(lacks_it).count();
    bytes[passed..].iter().position(|it| is_wanted(*it)).map(|offset| passed + offset)
}

/// The bytes from `at` on as one number, the first the lowest, with zeros past the end.
#[inline(always)]
pub(crate) fn eight_bytes(bytes: &[u8], at: usize) -> u64 {
    let rest = bytes.get(at..).unwrap_or_default();
    match (rest.first_chunk(), bytes.last_chunk()) {
        (Some(next), _) => u64::from_le_bytes(*next),
        (_, Some(last)) if !rest.is_empty() => u64::from_le_bytes(*last) >> (64 - 8 * rest.len()),
        _ => rest.iter().rev().fold(0, |word, byte| word << 8 | u64::from(*byte)),
    }
}

/// The place of the first `...` or `…`.
pub(crate) fn ellipsis(text: &str) -> Option<usize> {
    let starts_one = |at: &usize| text[*at..].starts_with("...") || text[*at..].starts_with('…');
    memchr::memchr2_iter(b'.', "…".as_bytes()[0], text.as_bytes()).find(starts_one)
}

/// The spelling of a key or label without its case, accents and word separators.
///
/// A separator that can carry meaning stays: at either end (`A-`, `_id`) or between digits (`1-2`).
pub(crate) fn fold(text: &str) -> String {
    let is_accent = |c: &char| ('\u{300}'..='\u{36f}').contains(c) && *c != '\u{338}';
    let mut folded = String::with_capacity(text.len());
    let mut separator = None;
    let mut chars = trim(text).nfd().filter(|c| !is_accent(c)).peekable();
    while let Some(c) = chars.next() {
        // Some models escape an underscore, as in Markdown.
        if c == '\\' && chars.peek() == Some(&'_') {
            continue;
        }
        if c == '_' || c == '-' || is_space(c) {
            separator = separator.or(Some(c));
            continue;
        }
        match (separator.take(), folded.chars().next_back()) {
            (Some(leading), None) => folded.push(leading),
            (Some(_), Some(last)) if last.is_numeric() && c.is_numeric() => folded.push('_'),
            (Some('-'), Some(last)) if !last.is_alphanumeric() && c.is_numeric() => {
                folded.push('-')
            }
            _ => {}
        }
        folded.extend(c.to_lowercase());
    }
    folded.extend(separator);
    folded
}

/// The choice that `found` is most likely a slip for. Only ever a hint in a message.
pub fn nearest<'a>(found: &str, choices: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    if found.len() > EXCERPT {
        return None;
    }
    let found = found.to_lowercase();
    choices
        .into_iter()
        .take(1000)
        .map(|choice| {
            (strsim::normalized_damerau_levenshtein(&found, &choice.to_lowercase()), choice)
        })
        .filter(|(likeness, _)| *likeness >= 0.6)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, choice)| choice)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folding_forgives_spelling_but_not_meaning() {
        for (a, b) in
            [("dueDate", "due_date"), (" Señor-José ", "senor jose"), ("House 1", "house1")]
        {
            assert_eq!(fold(a), fold(b));
        }
        for (a, b) in [
            ("A-", "A"),
            ("-1", "1"),
            ("1-2", "12"),
            ("x²", "x2"),
            ("≠", "="),
            ("<-1", "<1"),
            ("が", "か"),
        ] {
            assert_ne!(fold(a), fold(b));
        }
    }

    #[test]
    fn printable_text_is_one_bounded_line() {
        assert_eq!(printable("a\u{1b}[2J\nb", 80), "a\\u{1b}[2J\\nb");
        assert_eq!(printable("ééé", 2), "éé…");
    }
}
