//! The text of an XML element: references are decoded, CDATA is kept as it is, and comments are left out.

use std::borrow::Cow;

use super::tag::tag_at;

pub(super) const CDATA: &str = "<![CDATA[";

const ENTITIES: [(&str, char); 5] =
    [("lt", '<'), ("gt", '>'), ("amp", '&'), ("quot", '"'), ("apos", '\'')];

/// It is borrowed only if nothing changes.
pub(super) fn decoded(content: &str) -> Cow<'_, str> {
    let (mut text, mut from, mut has_markup) = (String::new(), 0, None);
    // Once a closer is missing it stays so, which spares a search for each further opener.
    let mut closers = [Some("]]>"), Some("-->")];
    for at in memchr::memchr2_iter(b'&', b'<', content.as_bytes()) {
        let (rest, mut buffer) = (&content[at..], [0; 4]);
        let mut section = |opener: &str, closer: usize| {
            let split = rest.strip_prefix(opener)?.split_once(closers[closer]?);
            closers[closer].take_if(|_| split.is_none());
            split
        };
        // Among raw tags the text is a page, and a comment is part of it.
        let has_tag =
            || content.match_indices('<').any(|(at, _)| matches!(tag_at(content, at), Ok(Some(_))));
        let read = match rest.as_bytes() {
            _ if at < from => None,
            [b'&', ..] => reference(rest).map(|(c, after)| (&*c.encode_utf8(&mut buffer), after)),
            [_, b'!', b'-', ..] if !*has_markup.get_or_insert_with(has_tag) => {
                section("<!--", 1).map(|(_, after)| ("", after))
            }
            _ => section(CDATA, 0),
        };
        if let Some((value, after)) = read {
            text.extend([&content[from..at], value]);
            from = content.len() - after.len();
        }
    }
    if from == 0 { content.into() } else { (text + &content[from..]).into() }
}

/// The character of the reference that `text` starts with, and what follows it.
fn reference(text: &str) -> Option<(char, &str)> {
    let end = text.bytes().take("&#x0010FFFF;".len()).position(|byte| byte == b';')?;
    let code = match text[1..end].strip_prefix('#') {
        Some(hex) if hex.starts_with(['x', 'X']) => u32::from_str_radix(&hex[1..], 16).ok()?,
        Some(decimal) => decimal.parse().ok()?,
        None => ENTITIES.iter().find(|(name, _)| *name == &text[1..end])?.1.into(),
    };
    Some((char::from_u32(code).filter(|c| *c != '\0')?, &text[end + 1..]))
}
