//! What one line of input says.

use std::fmt;

use replyform::{Finish, Reply, load};
use serde::Deserialize;
use serde::de::{self, Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::value::RawValue;

/// Other keys are the user's own, and are passed over.
#[derive(Deserialize)]
pub(super) struct Line<'a> {
    #[serde(borrow)]
    pub(super) id: Option<&'a RawValue>,
    pub(super) reply: String,
    #[serde(borrow)]
    pub(super) schema: Option<&'a RawValue>,
    #[serde(default, deserialize_with = "finish")]
    pub(super) finish: Option<Finish>,
    /// What logs call it. The key may be the user's own, so only a known word counts.
    finish_reason: Option<serde_json::Value>,
    pub(super) source: Option<String>,
    /// Released lines could have any value under this key, so only text names a tool.
    pub(super) tool: Option<serde_json::Value>,
}

impl Line<'_> {
    pub(super) fn reply(&self) -> Reply<'_> {
        let logged = || self.finish_reason.as_ref()?.as_str()?.parse().ok();
        self.finish.or_else(logged).into_iter().fold(Reply::new(&self.reply), Reply::finish)
    }
}

/// Our word for why the model stopped, or a provider's. An unknown one is never taken as complete.
pub(crate) fn finish<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<Finish>, D::Error> {
    let word = Option::<String>::deserialize(deserializer)?;
    word.map(|word| word.parse().map_err(de::Error::custom)).transpose()
}

/// The id of a line that cannot be used, if the line can be read as far as that.
pub(crate) fn salvaged_id(raw: &load::Line) -> Option<&RawValue> {
    let mut id = None;
    // The line's fault is known already; what counts is whether the id came before it.
    let _ = serde_json::Deserializer::from_slice(raw.bytes()).deserialize_map(IdSearch(&mut id));
    id
}

struct IdSearch<'a, 'de>(&'a mut Option<&'de RawValue>);

impl<'de> Visitor<'de> for IdSearch<'_, 'de> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<(), A::Error> {
        while let Some(key) = members.next_key::<String>()? {
            if key == "id" {
                let id = members.next_value()?;
                // A number that the line's end cut short would be another line's id.
                members.next_key::<IgnoredAny>()?;
                *self.0 = Some(id);
                break;
            }
            members.next_value::<IgnoredAny>()?;
        }
        Ok(())
    }
}
