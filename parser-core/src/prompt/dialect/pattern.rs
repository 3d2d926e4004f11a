//! Which patterns a provider can compile. Any other is only described, and checked here.

use super::Dialect;

/// The largest count in `{n,m}`. Providers unroll it, and refuse a grammar that grows too large.
const MOST_REPEATS: u32 = 100;

pub(super) fn is_accepted(pattern: &str, dialect: Dialect) -> bool {
    match dialect {
        Dialect::OpenAi | Dialect::Anthropic => is_plain(pattern),
        // Its grammar runs over the JSON text, where a wildcard would also take the closing quote.
        Dialect::LlamaCpp => {
            let inner = pattern.strip_prefix('^').and_then(|rest| rest.strip_suffix('$'));
            is_plain(pattern)
                && inner.is_some_and(|inner| {
                    !inner.is_empty()
                        && !inner.contains(['\\', '.', '"', '^', '$'])
                        && !["(?", "*?", "+?", "??", "}?"].iter().any(|mark| inner.contains(mark))
                        && suits_a_grammar(inner)
                })
        }
        Dialect::Gemini => false,
    }
}

/// No look-around, flags, back-references, word boundaries, named classes or large counts.
fn is_plain(pattern: &str) -> bool {
    let mut rest = pattern.chars();
    while let Some(c) = rest.next() {
        let after = rest.as_str();
        let is_plain = match c {
            '\\' => rest.next().is_some_and(|c| c.is_ascii_punctuation() || "dDsSwW".contains(c)),
            '(' => !after.starts_with('?') || after.starts_with("?:"),
            '[' => !after.starts_with("[:"),
            '{' => after.split_once('}').is_some_and(|(counts, _)| {
                let is_small = |count: &str| count.parse().is_ok_and(|n: u32| n <= MOST_REPEATS);
                counts.trim_end_matches(',').split(',').all(is_small)
            }),
            _ => true,
        };
        if !is_plain {
            return false;
        }
    }
    true
}

/// llama.cpp's converter never gets past a stray closer, repeats only the last byte of a character,
/// and copies a class as it is, so that one with `"` in its range lets the model leave the string.
fn suits_a_grammar(pattern: &str) -> bool {
    let mut rest = pattern;
    while let Some(c) = rest.chars().next() {
        rest = &rest[c.len_utf8()..];
        match c {
            '[' | '{' => match rest.split_once(if c == '[' { ']' } else { '}' }) {
                Some((inside, after)) if is_safe_class(inside) => rest = after,
                _ => return false,
            },
            ']' | '}' => return false,
            _ if c.is_control() || (!c.is_ascii() && rest.starts_with(['*', '+', '?', '{'])) => {
                return false;
            }
            _ => {}
        }
    }
    true
}

fn is_safe_class(class: &str) -> bool {
    let chars = Vec::from_iter(class.chars());
    let is_unsafe = |range: &[char]| {
        range[1] == '-' && ['"', '\\', '\u{7f}'].iter().any(|c| (range[0]..=range[2]).contains(c))
    };
    !chars.is_empty() && !class.contains(char::is_control) && !chars.windows(3).any(is_unsafe)
}
