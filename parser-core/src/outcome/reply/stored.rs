//! A reply as JSON. Recordings hold this form, so its keys never change.

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

use super::{Finish, Logprob, Original, Reply, Served, ToolCall, Usage};
use crate::Issue;

#[derive(Serialize, Deserialize)]
struct Stored {
    /// Without the arguments of the calls.
    text: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    tool_calls: Vec<ToolCall>,
    finish: Option<Finish>,
    #[serde(skip_serializing_if = "Option::is_none")]
    detail: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    interrupted: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    failure: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    usage: Option<Usage>,
    #[serde(skip_serializing_if = "Option::is_none")]
    original: Option<Original>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    logprobs: Vec<Logprob>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    caveats: Vec<Issue>,
    #[serde(skip_serializing_if = "Option::is_none")]
    model: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<String>,
}

impl Serialize for Reply<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let stored = Stored {
            text: self.prose().to_owned(),
            tool_calls: self.tool_calls().to_vec(),
            finish: self.finish,
            detail: self.detail.clone(),
            interrupted: self.interrupted,
            failure: self.provider_failure().cloned(),
            usage: self.usage,
            original: self.original().cloned(),
            logprobs: self.logprobs().to_vec(),
            caveats: self.caveats().to_vec(),
            model: self.model().map(str::to_owned),
            id: self.response_id().map(str::to_owned),
        };
        stored.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Reply<'_> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Stored {
            text,
            tool_calls,
            finish,
            detail,
            interrupted,
            failure,
            usage,
            original,
            logprobs,
            caveats,
            model,
            id,
        } = Stored::deserialize(deserializer)?;
        let mut reply = tool_calls.into_iter().fold(Reply::new(text), Reply::tool_call);
        (reply.extras().failure, reply.extras().original) = (failure, original);
        let reply = reply.with_logprobs(logprobs, caveats).with_served(Served { model, id });
        Ok(Reply { finish, detail, interrupted, usage, ..reply })
    }
}
