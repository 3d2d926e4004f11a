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
