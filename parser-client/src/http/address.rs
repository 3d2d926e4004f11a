//! Where requests go.

use std::fmt;

use replyform_core::{AskError, AskErrorKind};
use url::{Host, Url};

use crate::provider::Provider;

/// A provider's API at a base URL. It shows as its origin only, since a path or a query can hold
/// a secret.
pub(crate) struct Address {
    pub(super) provider: Provider,
    base: Url,
}

impl Address {
    pub(super) fn new(provider: Provider, base_url: Option<&str>) -> Result<Self, AskError> {
        let refuse = |why: &str| AskError::new(AskErrorKind::Config, format!("the base URL {why}"));
        let example = "must be like http://127.0.0.1:8080/v1";
        let base = Url::parse(base_url.unwrap_or(provider.base_url()))
            .map_err(|error| refuse(&format!("{example} ({error})")))?;
        if !matches!(base.scheme(), "http" | "https") {
            return Err(refuse(example));
        }
        if !base.username().is_empty() || base.password().is_some() {
            return Err(refuse("holds a user name or password; give a key or a header instead"));
        }
        Ok(Self { provider, base })
    }

    pub(crate) fn without_query(&self) -> String {
        format!("{self}{}", self.base.path().trim_end_matches('/'))
    }

    pub(crate) fn is_loopback(&self) -> bool {
        match self.base.host() {
            Some(Host::Domain(name)) => name == "localhost",
            Some(Host::Ipv4(ip)) => ip.is_loopback(),
            Some(Host::Ipv6(ip)) => ip.is_loopback(),
            None => false,
        }
    }

    pub(super) fn is_providers_own(&self) -> bool {
        Url::parse(self.provider.base_url()).is_ok_and(|own| own.origin() == self.base.origin())
    }

    pub(super) fn uses_tls(&self) -> bool {
        self.base.scheme() == "https"
    }

    pub(super) fn endpoint(&self, model: &str, streamed: bool) -> Url {
        let mut url = self.base.clone();
        if let Ok(mut path) = url.path_segments_mut() {
            path.pop_if_empty();
            match self.provider {
                Provider::OpenAiChat => path.extend(["chat", "completions"]),
                Provider::OpenAiResponses => path.push("responses"),
                Provider::Anthropic => path.push("messages"),
                Provider::Gemini => {
                    let model = model.strip_prefix("models/").unwrap_or(model);
                    let verb = if streamed { "streamGenerateContent" } else { "generateContent" };
                    path.push("models").push(&format!("{model}:{verb}"))
                }
            };
        }
        if streamed && self.provider == Provider::Gemini {
            url.query_pairs_mut().append_pair("alt", "sse");
        }
        url
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.base.origin().ascii_serialization())
    }
}

impl fmt::Debug for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Address({self})")
    }
}
