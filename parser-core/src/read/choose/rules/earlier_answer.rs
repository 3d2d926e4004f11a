//! Earlier answer: before the value, a list of statements gives every required key, and one differs.

use std::collections::HashMap;

use super::prose::Prose;
use super::statement::{Field, Statement};
use crate::Error;
use crate::base::text::find_byte;
use crate::read::layout::resolved;
use crate::read::layout::sentence::{REACH, last_line, tail};

pub(super) fn check(prose: &Prose<'_>) -> Result<(), Error> {
    let scope = prose.scope;
    if scope.target.objects.is_empty() {
        return Ok(());
    }
    let (keys, mut listed) = (scope.target.keys(scope.shape), Vec::new());
    // A separator at the end of the prose only leads to the value.
    let has_separator = |part: &str| {
        let words = part.as_bytes().trim_ascii_end();
        let words = words.strip_suffix(b"```json").unwrap_or(words).trim_ascii_end();
        let is_separator = |it: u8| (it == b':') | (it == b'=') | (it == b'|') | (it >= 0xe2);
        find_byte(words, is_separator).is_some_and(|at| at + 1 < words.len())
    };
    if !prose.before().any(has_separator) {
        return Ok(());
    }
    for part in prose.before() {
        let mut listed_to = None;
        for (key, span) in keys.all(part) {
            let line = last_line(tail(&part[..span.start], REACH));
            let follows_one = listed_to.is_some_and(|end| span.start - end <= line.len());
            let after = part[span.end..].trim_start_matches([' ', '*', '_', '"', '\'', '`']);
            if after.starts_with([':', '：', '=', '|', '→'])
                && (follows_one || !line.contains(char::is_alphabetic))
            {
                listed_to = Some(span.end);
                listed.push((key.as_str(), (part, span)));
            }
        }
    }
    if listed.is_empty() {
        return Ok(());
    }
    // Of earlier working, only the last word on each key counts.
    let last: HashMap<_, _> = listed.iter().cloned().collect();
    let is_whole = resolved(scope.shape, &scope.target.objects).any(|object| {
        let mut needed =
            object.fields.iter().filter(|field| field.required || object.required == 0);
        !object.fields.is_empty() && needed.all(|field| last.contains_key(field.name.as_str()))
    });
    // A value that is put forward may reword the text of its draft. One in a sentence may not.
    let takes_text = || scope.is_in_passing(&prose.first);
    for (key, (part, span)) in listed.iter().filter(|(key, place)| is_whole && last[key] == *place)
    {
        if let Some(statement) = Statement::after(scope, keys, part, span)
            && let Some(field) = Field::named(prose, key)
            && statement.end < prose.first.start
            && (takes_text() || !field.is_wording(prose))
            && statement.differs(prose, field, takes_text)
        {
            let words = &scope.text[scope.span_of(part).start + span.start..statement.end];
            return Err(prose.conflict(words, "one answer, with no other before it"));
        }
    }
    Ok(())
}
