//! Where requests go.

use std::fmt;

use replyform_core::{AskError, AskErrorKind};
use url::{Host, Url};

use crate::Provider;

const AZURE_ENDPOINT: &str = "AZURE_OPENAI_ENDPOINT";

/// A provider's API at a base URL. It shows as its origin only, since a path or a query can hold
/// a secret.
pub(crate) struct Address {
    pub(super) provider: Provider,
    base: Url,
}

impl Address {
    /// Where nothing `is_sent`, as to a script, a provider needs no address.
    pub(super) fn new(
        provider: Provider,
        base_url: Option<&str>,
        is_sent: bool,
    ) -> Result<Self, AskError> {
        let refuse = |why: &str| AskError::new(AskErrorKind::Config, format!("the base URL {why}"));
        let example = "must be like http://127.0.0.1:8080/v1";
        let own = own_base_url(provider);
        let base = base_url.or(own.as_deref()).or((!is_sent).then_some("https://example.invalid"));
        let base = base
            .ok_or_else(|| refuse(&format!("is not known: set {AZURE_ENDPOINT}, or give one")))?;
        let base = Url::parse(base).map_err(|error| refuse(&format!("{example} ({error})")))?;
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
        self.is_at(own_base_url(self.provider).as_deref())
    }

    /// Whether `url` has the same origin.
    pub(crate) fn is_at(&self, url: Option<&str>) -> bool {
        url.is_some_and(|url| Url::parse(url).is_ok_and(|it| it.origin() == self.base.origin()))
    }

    pub(crate) fn host_and_port(&self) -> Option<(String, u16)> {
        self.base.host_str().map(str::to_owned).zip(self.base.port_or_known_default())
    }

    pub(super) fn uses_tls(&self) -> bool {
        self.base.scheme() == "https"
    }

    /// `path` is escaped, and may have a query, which follows that of the base URL.
    pub(super) fn endpoint(&self, path: &str) -> Url {
        let (mut url, (path, query)) =
            (self.base.clone(), path.split_once('?').unwrap_or((path, "")));
        url.set_path(&format!("{}/{path}", self.base.path().trim_end_matches('/')));
        if !query.is_empty() {
            url.query_pairs_mut().extend_pairs(url::form_urlencoded::parse(query.as_bytes()));
        }
        url
    }
}

/// Azure's address is that of the user's resource, which its portal gives without the API's path.
fn own_base_url(provider: Provider) -> Option<String> {
    if provider != Provider::Azure {
        return provider.base_url().map(str::to_owned);
    }
    let endpoint = std::env::var(AZURE_ENDPOINT).ok()?;
    let resource =
        endpoint.trim().trim_end_matches('/').trim_end_matches("/v1").trim_end_matches("/openai");
    (!resource.is_empty()).then(|| format!("{resource}/openai/v1"))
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
