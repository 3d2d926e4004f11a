//! Tool markup that a server failed to parse, so that a field ended up inside a string or a key.

use super::{Aligner, Trail};
use crate::read::notation::tag::tag_at;
use crate::schema::shape::{Field, Object};
use crate::{ErrorKind, IssueCode};

impl Aligner<'_> {
    /// Refuses the object at `at` if one of its keys or strings hides a field that `is_absent`.
    pub(super) fn refuse_hidden_field(
        &mut self,
        at: usize,
        object: &Object,
        is_absent: &dyn Fn(usize) -> bool,
        trail: &Trail<'_>,
    ) {
        let tape = self.tape;
        let texts = tape.keys(at).flat_map(|key| [(key, key), (key, key + 1)]);
        let hidden =
            texts.filter(|(_, at)| tape.tokens[*at].kind.is_text()).find_map(|(key, at)| {
                let written = tape.written(at);
                let text = (written.contains('<') || written.contains("\\u003"))
                    .then(|| tape.text_of(at))??;
                Some((at, hidden_field(tape.written(key), &text, object, is_absent)?))
            });
        if let Some((at, field)) = hidden.filter(|_| !self.context.options.strict) {
            self.escalate(ErrorKind::Ambiguous);
            self.fault(IssueCode::Conflict, at, &trail.key(&field.name), || {
                "this field as a member of its own, not as markup in another's text".to_owned()
            });
        }
    }
}

/// The absent field that markup opens or names in `text`, which is `key` or the string under it.
pub(crate) fn hidden_field<'o>(
    key: &str,
    text: &str,
    object: &'o Object,
    is_absent: &dyn Fn(usize) -> bool,
) -> Option<&'o Field> {
    let mut is_own_tag_open = false;
    text.match_indices('<').find_map(|(at, _)| {
        let name = if let Some(after_mark) = text[at..].strip_prefix("<|\"|>") {
            let next = after_mark.strip_prefix(',').unwrap_or(after_mark);
            &next[..next.find([':', '<'])?]
        } else {
            let tag = tag_at(text, at).ok()??;
            let after = &text[tag.span.end..];
            is_own_tag_open |= !tag.is_closing && tag.inside == key;
            match (tag.name(), tag.is_closing) {
                ("parameter", false) => tag.named()?,
                ("arg_key", false) => after.split('<').next()?,
                ("arg_key", true) => text[..at].rsplit('>').next()?,
                (name, true) if name == "parameter" || (tag.inside == key && !is_own_tag_open) => {
                    let next = tag_at(after.trim_start(), 0).ok()??;
                    Some(next.inside).filter(|_| !next.is_closing)?
                }
                _ => return None,
            }
        };
        let index = object.names.find(name).index().filter(|index| is_absent(*index))?;
        Some(&object.fields[index])
    })
}
