//! Setting up the HTTP stack.

use std::error::Error;
use std::sync::Arc;
use std::time::Duration;

use reqwest::redirect::Policy;
use rustls::{ClientConfig, RootCertStore};
use rustls_platform_verifier::BuilderVerifierExt;

use super::address::Address;

/// A host that is down may drop packets, and the wait for a reply is far too long to find that out.
const LONGEST_CONNECT: Duration = Duration::from_secs(10);

pub(super) fn client(address: &Address) -> Result<reqwest::Client, Box<dyn Error>> {
    let builder = reqwest::Client::builder()
        .user_agent(concat!("replyform/", env!("CARGO_PKG_VERSION")))
        .tls_backend_preconfigured(tls(address)?)
        .connect_timeout(LONGEST_CONNECT)
        // A redirect would carry the prompt, and any key outside `Authorization`, to another host.
        .redirect(Policy::none());
    Ok(if address.is_loopback() { builder.no_proxy() } else { builder }.build()?)
}

/// The provider is named here, so the process-wide default stays the application's to choose.
fn tls(address: &Address) -> Result<ClientConfig, rustls::Error> {
    let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
    let config =
        ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions()?;
    // Plain HTTP must work on a machine that has no certificates.
    let config = if !address.uses_tls() {
        config.with_root_certificates(RootCertStore::empty())
    } else {
        config.with_platform_verifier()?
    };
    Ok(config.with_no_client_auth())
}
