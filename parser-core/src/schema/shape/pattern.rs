//! Patterns as JavaScript and Python read them, which is more forgiving than the standard.

/// `pattern` with the same meaning, and none of the slips that the validator refuses or misreads:
/// a brace that counts nothing, a hyphen beside a class such as `\w`, and an escaped `<` or `>`.
pub(super) fn standard(pattern: &str) -> String {
    let (mut out, mut rest) = (String::new(), pattern);
    let (mut in_class, mut after_class_escape) = (false, false);
    while let Some(c) = rest.chars().next() {
        let length = match c {
            '\\' => escape_length(rest),
            '{' if !in_class => count_length(rest).unwrap_or(1),
            _ => c.len_utf8(),
        };
        let (piece, after) = rest.split_at(length);
        let is_beside_class = after_class_escape || is_class_escape(after);
        out += match piece {
            "\\<" | "\\>" => &piece[1..],
            "{" if !in_class => "\\{",
            "}" if !in_class => "\\}",
            "-" if in_class && is_beside_class => "\\-",
            _ => piece,
        };
        in_class = if in_class { piece != "]" } else { piece == "[" };
        (after_class_escape, rest) = (is_class_escape(piece), after);
    }
    out
}

fn is_class_escape(text: &str) -> bool {
    text.strip_prefix('\\').is_some_and(|name| name.starts_with(['d', 'D', 's', 'S', 'w', 'W']))
}

/// The bytes of the escape that starts `text`, with the braces of one such as `\p{L}`.
fn escape_length(text: &str) -> usize {
    let Some(name) = text[1..].chars().next() else { return 1 };
    let length = 1 + name.len_utf8();
    let has_braces = "pPux".contains(name) && text[length..].starts_with('{');
    has_braces.then(|| text.find('}')).flatten().map_or(length, |end| end + 1)
}

/// The bytes of the count that starts `text`. The two languages differ on `{,3}`, so it stays one.
fn count_length(text: &str) -> Option<usize> {
    let after = text[1..].trim_start_matches(|c: char| c.is_ascii_digit() || c == ',');
    (after.starts_with('}') && after.len() < text.len() - 1).then(|| text.len() - after.len() + 1)
}
