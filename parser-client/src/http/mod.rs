//! One request over HTTP, and the reading of its response.

mod access;
mod address;
mod connect;

use std::error::Error;
use std::time::Duration;

use replyform_core::{AskError, AskErrorKind, Reply};
use reqwest::Response;
use serde_json::Value;
use tokio::time::timeout;

use crate::sender::ensure_runtime;
use crate::{Backend, BackendFuture, Mode, Provider, Request, Sink, failure};
use access::Credentials;
pub(crate) use access::{Access, Key, Secret};
use address::Address;

const LONGEST_ERROR_BODY: usize = 64 << 10;
/// Gemini refuses a schema that is past its unpublished limits with a 400 that names no cause.
const TRY_PROMPT_MODE: &str = " (if the schema is too complex for Gemini, use the prompt mode)";

#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    pub(crate) timeout: Duration,
    pub(crate) max_response_bytes: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { timeout: Duration::from_secs(5 * 60), max_response_bytes: 64 << 20 }
    }
}

pub(crate) struct Http {
    client: reqwest::Client,
    address: Address,
    credentials: Credentials,
    limits: Limits,
}

impl Backend for Http {
    fn turn<'a>(&'a self, request: &'a Request, sink: &'a Sink) -> BackendFuture<'a> {
        Box::pin(self.send(request, sink))
    }
}

impl Http {
    pub(crate) fn new(address: Address, access: &Access, limits: Limits) -> Result<Self, AskError> {
        let credentials = access.credentials(&address)?;
        let given = access.client.as_ref().map(|client| Ok(client.0.clone()));
        let client = given.unwrap_or_else(|| connect::client(&address)).map_err(|error| {
            AskError::new(AskErrorKind::Config, format!("cannot set up HTTP: {}", causes(&*error)))
        })?;
        Ok(Self { client, address, credentials, limits })
    }

    async fn send(&self, request: &Request, sink: &Sink) -> Result<Reply<'static>, AskError> {
        ensure_runtime()?;
        let post = self.client.post(self.address.endpoint(request.model(), request.is_streamed()));
        let post = post.headers(self.credentials.headers.clone()).body(request.body().to_string());
        let response = self.in_time(post.send()).await?;
        let mut reply = match response.status().is_success() {
            true => self.read_reply(response, sink).await?,
            false => self.read_error(response, request.mode()).await?,
        };
        if let Some(account) = reply.provider_failure().map(|it| self.credentials.hide_in_json(it))
        {
            reply = reply.failure(account);
        }
        let words = reply.finish_detail().map(|words| self.credentials.hide_in(words));
        Ok(words.into_iter().fold(reply, Reply::detail))
    }

    async fn read_reply(
        &self,
        mut response: Response,
        sink: &Sink,
    ) -> Result<Reply<'static>, AskError> {
        let mut reader = self.address.provider.envelope().reader();
        let (most, mut size) = (self.limits.max_response_bytes, 0_usize);
        while let Some(piece) = self.in_time(response.chunk()).await? {
            size = size.saturating_add(piece.len());
            if size > most {
                let message = format!("the response is over max_response_bytes, which is {most}");
                return Err(AskError::new(AskErrorKind::TooLarge, message));
            }
            reader.push(piece).events().iter().for_each(|event| sink.send(event.clone()));
        }
        reader.finish().map_err(|error| {
            let message = format!("{}: {}", self.address, AskError::from(error).message());
            AskError::new(AskErrorKind::Provider, message).with_transient(size == 0)
        })
    }

    /// The status is the failure, so a body that stalls, breaks or goes on is read as far as it can
    /// be. It is a reply only where it holds what the model wrote, as Groq's 400 does.
    async fn read_error(
        &self,
        mut response: Response,
        mode: Mode,
    ) -> Result<Reply<'static>, AskError> {
        let mut body = Vec::new();
        while body.len() < LONGEST_ERROR_BODY.min(self.limits.max_response_bytes)
            && let Ok(Some(piece)) = self.in_time(response.chunk()).await
        {
            body.extend_from_slice(&piece);
        }
        let reply = self.address.provider.envelope().read(&body).unwrap_or_else(|_| Reply::new(""));
        let error = reply.provider_failure().filter(|it| it.get("finish_reason").is_none());
        if response.status() == 400 && error.is_some_and(|it| it["failed_generation"].is_string()) {
            return Ok(reply);
        }
        let raw = String::from_utf8_lossy(&body);
        let mut words =
            self.credentials.hide_in(error.and(reply.finish_detail()).unwrap_or(raw.trim()));
        if response.status() == 400
            && self.address.provider == Provider::Gemini
            && matches!(mode, Mode::Native | Mode::Tool)
            && error.is_some_and(|it| it.get("details").is_none())
        {
            words += TRY_PROMPT_MODE;
        }
        Err(failure::of_status(
            response.status(),
            response.headers(),
            error.unwrap_or(&Value::Null),
            &words,
        ))
    }

    async fn in_time<T>(
        &self,
        step: impl Future<Output = reqwest::Result<T>>,
    ) -> Result<T, AskError> {
        let (address, longest) = (&self.address, self.limits.timeout);
        match timeout(longest, step).await {
            Ok(Ok(value)) => Ok(value),
            Ok(Err(error)) => {
                let error = error.without_url();
                let message = self.credentials.hide_in(&format!("{address}: {}", causes(&error)));

                Err(AskError::new(AskErrorKind::Connection, message)
                    .with_transient(!is_bad_certificate(&error)))
            }
            Err(_) => {
                let message = format!("{address} sent nothing for {longest:?}");
                Err(AskError::new(AskErrorKind::Timeout, message))
            }
        }
    }
}

/// reqwest's own message is only "error sending request"; the cause is further down.
fn causes(error: &(dyn Error + 'static)) -> String {
    let chain = std::iter::successors(Some(error), |&error| error.source());
    chain.map(ToString::to_string).collect::<Vec<_>>().join(": ")
}

/// The server shows the same certificate on every try.
fn is_bad_certificate(error: &(dyn Error + 'static)) -> bool {
    // An I/O error's `source` passes over the error that it wraps.
    let mut chain = std::iter::successors(Some(error), |&error| {
        let wrapped = error.downcast_ref::<std::io::Error>().and_then(std::io::Error::get_ref);
        wrapped.map(|inner| inner as &(dyn Error + 'static)).or_else(|| error.source())
    });
    chain.any(|error| matches!(error.downcast_ref(), Some(rustls::Error::InvalidCertificate(_))))
}
