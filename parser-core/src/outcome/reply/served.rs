//! Who wrote a reply, and what of it only they may be sent again.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Reply;

/// What of the model's turn must go back to its provider unchanged, such as signed reasoning.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Original {
    /// The name of the envelope, which says what `json` holds.
    pub api: String,
    pub json: Value,
    /// The only model that it may go back to. Without one, any of that envelope may have it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub signer: Option<String>,
}

/// What a response body says of itself.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Served {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
}

impl Reply<'_> {
    /// The model that served the request, as the response names it. It is often more exact than
    /// the name that was asked for.
    pub fn model(&self) -> Option<&str> {
        self.extras.as_ref()?.served.model.as_deref()
    }

    /// The provider's id for the response, if it gave one.
    pub fn response_id(&self) -> Option<&str> {
        self.extras.as_ref()?.served.id.as_deref()
    }

    pub(crate) fn with_served(mut self, served: Served) -> Self {
        self.extras().served = served;
        self
    }

    /// Every reply that was read from a response body has one.
    pub(crate) fn original(&self) -> Option<&Original> {
        self.extras.as_ref()?.original.as_ref()
    }

    pub(crate) fn with_original(mut self, api: impl ToString, json: Value) -> Self {
        self.extras().original = Some(Original { api: api.to_string(), json, signer: None });
        self
    }

    pub(crate) fn signed_by(mut self, signer: &str) -> Self {
        if self.original().is_some()
            && let Some(original) = &mut self.extras().original
        {
            original.signer = Some(signer.to_owned());
        }
        self
    }
}
