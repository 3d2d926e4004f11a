//! TLS on loopback, and living beside the application's own use of reqwest.

use std::io::{Read, Write};
use std::net::TcpListener;
use std::sync::Arc;

use replyform_client::{Client, ClientBuilder, Provider};
use replyform_core::AskErrorKind;
use rustls::pki_types::PrivateKeyDer;
use rustls::{ServerConfig, ServerConnection, StreamOwned};

use crate::server::{Response, Server, blocking};

/// A client of a server that says "Hello" under a self-signed certificate, and that certificate.
fn self_signed() -> (ClientBuilder, reqwest::Certificate) {
    let made = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    let key = PrivateKeyDer::Pkcs8(made.signing_key.serialize_der().into());
    let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
    let config =
        ServerConfig::builder_with_provider(provider).with_safe_default_protocol_versions();
    let config =
        config.unwrap().with_no_client_auth().with_single_cert(vec![made.cert.der().clone()], key);
    let (config, listener) = (Arc::new(config.unwrap()), TcpListener::bind("127.0.0.1:0").unwrap());
    let url = format!("https://{}/v1", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for socket in listener.incoming().flatten() {
            let mut tls =
                StreamOwned::new(ServerConnection::new(Arc::clone(&config)).unwrap(), socket);
            let answered = tls
                .read(&mut [0; 4096])
                .and_then(|_| tls.write_all(Response::chat("Hello").bytes.as_bytes()));
            drop(answered.and_then(|()| tls.read_to_end(&mut Vec::new())));
        }
    });
    let builder = Client::builder(Provider::OpenAiChat, "m").base_url(url);
    (builder, reqwest::Certificate::from_der(made.cert.der()).unwrap())
}

#[test]
fn a_certificate_that_is_not_trusted_fails_at_once() {
    let error = blocking(self_signed().0).ask_text("Hi").unwrap_err();
    assert_eq!((error.kind(), error.is_transient()), (AskErrorKind::Connection, false), "{error}");
    assert!(error.message().contains("certificate"), "{error}");
}

#[test]
fn the_users_own_client_brings_its_certificates() {
    let (builder, certificate) = self_signed();
    let own = reqwest::Client::builder().no_proxy().tls_certs_only([certificate]).build().unwrap();
    assert_eq!(blocking(builder.http_client(own)).ask_text("Hi").unwrap().value(), "Hello");
}

/// This test's reqwest has only the features that the client turns on.
#[test]
fn the_applications_own_reqwest_client_needs_no_provider_installed() {
    let server = Server::start([Response::chat("Hello")]);
    let own = reqwest::Client::builder().no_proxy().user_agent("mine").build().unwrap();
    blocking(server.chat().http_client(own)).ask_text("Hi").unwrap();
    assert_eq!(server.received()[0].headers["user-agent"], "mine");
}
