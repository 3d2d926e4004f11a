//! What a document of any API may say of its response: an error, its id and its model.

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::builder::ReplyBuilder;

/// The types of these differ between APIs and servers, so each is read only when it is needed.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Heading<'a> {
    error: Option<Value>,
    #[serde(borrow)]
    id: Option<&'a RawValue>,
    #[serde(borrow)]
    response_id: Option<&'a RawValue>,
    #[serde(borrow)]
    model: Option<&'a RawValue>,
    #[serde(borrow)]
    model_version: Option<&'a RawValue>,
    /// Where the first event of Anthropic's stream has them.
    #[serde(borrow)]
    message: Option<&'a RawValue>,
    /// Where an event of Responses has them.
    #[serde(borrow)]
    response: Option<&'a RawValue>,
}

pub(super) fn add(document: &str, reply: &mut ReplyBuilder) -> serde_json::Result<()> {
    let heading: Heading<'_> = serde_json::from_str(document)?;
    // OpenAI's own SDK passes over an error with nothing in it.
    let is_empty = |it: &Value| it == "" || it.as_object().is_some_and(|it| it.is_empty());
    if let Some(error) = heading.error.as_ref().filter(|error| !is_empty(error)) {
        reply.fail(error);
    }
    if reply.served.model.is_none() || reply.served.id.is_none() {
        let inner = heading.response.or(heading.message);
        let inner = inner.and_then(|raw| serde_json::from_str::<Heading<'_>>(raw.get()).ok());
        for heading in inner.into_iter().chain([heading]) {
            let served = &mut reply.served;
            served.id = served.id.take().or_else(|| text(heading.response_id.or(heading.id)));
            served.model =
                served.model.take().or_else(|| text(heading.model_version.or(heading.model)));
        }
    }
    Ok(())
}

/// Azure's first chunk has empty ones.
fn text(raw: Option<&RawValue>) -> Option<String> {
    serde_json::from_str::<String>(raw?.get()).ok().filter(|text| !text.is_empty())
}
