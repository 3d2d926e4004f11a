//! Asking again for the faulty fields alone, and joining them to the rest of the first reply.
//!
//! Replies are joined as text, so that each value keeps its digits and the parser judges the whole
//! afresh. Only a bare JSON object of declared fields is joined: anything around it, such as a
//! correction in prose, would be lost.

use std::collections::HashSet;
use std::fmt;

use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::reader::plain_text;
use crate::base::text::trim;
use crate::prompt::sketch;
use crate::schema::shape::{Kind, Object, Rest, Shape};
use crate::{Error, ErrorKind, Reply, Segment};

/// A key with the text of its value. One that is repeated stays so, for the parser to judge.
type Member = (String, Box<RawValue>);

/// A request for some fields, which awaits its reply.
pub(super) struct Patch {
    pub(super) feedback: String,
    /// The answer's fields, in the order shown.
    declared: Vec<String>,
    first: Vec<Member>,
}

impl Patch {
    /// There is none unless `error` lies in some of the fields of `reply`, and spares another.
    pub(super) fn new(shape: &Shape, reply: &Reply<'_>, error: &Error) -> Option<Self> {
        let Kind::Object(object) = shape.kind(shape.root) else { return None };
        let declared = Vec::from_iter(object.fields.iter().map(|field| field.name.clone()));
        let first = members(reply, &declared).filter(|_| error.kind() == ErrorKind::Invalid)?;
        let faulty = error.issues().iter().map(|issue| match issue.path().segments().next() {
            Some(Segment::Key(key)) if declared.contains(key) => Some(key),
            _ => None,
        });
        let faulty: HashSet<_> = faulty.collect::<Option<_>>()?;
        first.iter().find(|(key, _)| !faulty.contains(key))?;

        let fields = object.fields.iter().filter(|field| faulty.contains(&field.name));
        let mut part = shape.clone();
        part.root =
            part.add(Kind::Object(Object::new(fields.cloned().collect(), Rest::Closed).into()));
        let usual = error.feedback();
        // Its last line asks for the whole answer.
        let (faults, _) = usual.rsplit_once('\n')?;
        let sketch = sketch::instructions(&part);
        let feedback = format!("{faults}\nReply again with only these fields corrected.\n{sketch}");
        Some(Self { feedback, declared, first })
    }

    /// `reply` with the fields of the first that it does not state again, and the names of its own.
    /// If it states them all, it stands alone and there are no names.
    pub(super) fn apply(&self, reply: &Reply<'_>) -> Result<(Reply<'static>, Vec<String>), Error> {
        reply.ensure_complete()?;
        let second = members(reply, &self.declared).ok_or_else(|| {
            Error::new(
                ErrorKind::Malformed,
                "expected only a JSON object with the fields asked for",
            )
        })?;
        let stated = HashSet::<_>::from_iter(second.iter().map(|(key, _)| key));
        let mut all = Vec::from_iter(self.first.iter().filter(|(key, _)| !stated.contains(key)));
        if all.is_empty() {
            return Ok((Reply::from(reply).into_record(), Vec::new()));
        }
        all.extend(&second);
        all.sort_by_cached_key(|(key, _)| self.declared.iter().position(|name| name == key));
        let written = |(key, value): &Member| format!("{}: {value}", serde_json::json!(key));
        let text = format!("{{{}}}", Vec::from_iter(all.into_iter().map(written)).join(", "));
        let joined = reply.tokens_used().into_iter().fold(reply.with_text(text), Reply::usage);
        let names = self.declared.iter().filter(|name| stated.contains(name));
        Ok((joined.into_record(), names.cloned().collect()))
    }
}

/// The members of a reply that is one JSON object of `declared` keys, in a fence or not.
fn members(reply: &Reply<'_>, declared: &[String]) -> Option<Vec<Member>> {
    let text = trim(plain_text(reply).ok().filter(|_| reply.tool_calls().is_empty())?);
    let fenced = text.strip_prefix("```").and_then(|it| it.strip_suffix("```"));
    let text = fenced.map_or(text, |it| it.strip_prefix("json").unwrap_or(it));
    let mut json = serde_json::Deserializer::from_str(text);
    let members = json.deserialize_map(Members).ok()?;
    json.end().ok()?;
    let are_declared = members.iter().all(|(key, _)| declared.contains(key));
    (are_declared && !members.is_empty()).then_some(members)
}

struct Members;

impl<'de> Visitor<'de> for Members {
    type Value = Vec<Member>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Vec<Member>, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect()
    }
}
