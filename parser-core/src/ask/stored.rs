//! A message as JSON. Users store this form, so a key never changes its meaning.

use data_encoding::BASE64;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Value, json};

use super::{Attachment, Message, Role, ToolResult};
use crate::outcome::reply::Original;
use crate::{Error, ToolCall};

const VERSION: u64 = 1;

/// An unknown key is refused, since it may be a provider's own, and hold a call that would be lost.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredMessage {
    /// A message that is only text has none, so that a chat API takes it as it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    version: Option<u64>,
    role: Role,
    content: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    attachments: Vec<StoredAttachment>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    tool_calls: Vec<ToolCall>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    tool_results: Vec<ToolResult>,
    #[serde(skip_serializing_if = "Option::is_none")]
    original: Option<Original>,
}

#[derive(Serialize, Deserialize)]
struct StoredAttachment {
    media_type: String,
    /// The count of bytes, in place of them.
    #[serde(skip_serializing_if = "Option::is_none")]
    size: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    base64: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    url: Option<String>,
}

impl StoredAttachment {
    fn whole(attachment: &Attachment) -> Self {
        Self {
            media_type: attachment.media_type().to_owned(),
            size: None,
            base64: attachment.bytes().map(|bytes| BASE64.encode(bytes)),
            url: attachment.url().map(str::to_owned),
        }
    }

    fn described(attachment: &Attachment) -> Self {
        let (media_type, size) =
            (attachment.media_type().to_owned(), attachment.bytes().map(<[u8]>::len));
        Self { media_type, size, base64: None, url: None }
    }

    fn load(self) -> Result<Attachment, Error> {
        match (self.base64, self.url) {
            (Some(text), None) => match BASE64.decode(text.as_bytes()) {
                Ok(bytes) => Attachment::from_bytes(bytes),
                Err(error) => Err(Error::input(error).at("the attachment's `base64`")),
            },
            (None, Some(url)) => Attachment::from_url(url, Some(&self.media_type)),
            _ => Err(Error::input(
                "an attachment was left out of the message; store what `Message::saved` gives",
            )),
        }
    }
}

impl Message {
    /// The message as JSON that deserializes to an equal one, for a conversation that is to survive
    /// a restart. Unlike `Serialize`, it holds the bytes and URLs of attachments, so keep it out of logs.
    pub fn saved(&self) -> Value {
        json!(self.stored(StoredAttachment::whole))
    }

    fn stored(&self, attachment: fn(&Attachment) -> StoredAttachment) -> StoredMessage {
        StoredMessage {
            version: (!self.is_only_text() || self.original.is_some()).then_some(VERSION),
            role: self.role,
            content: self.content.clone(),
            attachments: self.attachments.iter().map(attachment).collect(),
            tool_calls: self.tool_calls.clone(),
            tool_results: self.tool_results.clone(),
            original: self.original.clone(),
        }
    }
}

impl Serialize for Message {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.stored(StoredAttachment::described).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Message {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // The version comes first, so that a newer message is refused as such and not for its keys.
        let json = Value::deserialize(deserializer)?;
        if let Some(newer) = json["version"].as_u64().filter(|version| *version > VERSION) {
            return Err(D::Error::custom(format_args!(
                "the message has version {newer}, and this release reads {VERSION}; upgrade replyform"
            )));
        }
        let StoredMessage {
            role, content, attachments, tool_calls, tool_results, original, ..
        } = StoredMessage::deserialize(json).map_err(D::Error::custom)?;
        let attachments = attachments.into_iter().map(StoredAttachment::load);
        let attachments = attachments.collect::<Result<_, _>>().map_err(D::Error::custom)?;
        Ok(Self { role, content, attachments, tool_calls, tool_results, original })
    }
}
