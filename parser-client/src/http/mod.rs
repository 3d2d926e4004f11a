//! One request over HTTP, and the reading of its response.

mod access;
mod address;
mod connect;
mod secrets;

use std::error::Error;
use std::time::Duration;

use replyform_core::{AskError, AskErrorKind, Finish, Reply};
use reqwest::{Response, StatusCode};
use serde_json::Value;
use tokio::time::timeout;

use crate::sender::ensure_runtime;
use crate::{Backend, BackendFuture, Mode, Provider, Request, Sink, failure};
use access::Credentials;
pub(crate) use access::{Access, Key, Secret};
pub(crate) use address::Address;
pub(crate) use secrets::Discreet;
use secrets::Secrets;

const LONGEST_ERROR_BODY: usize = 64 << 10;
/// Gemini refuses a schema that is past its unpublished limits with a 400 that names no cause.
const TRY_PROMPT_MODE: &str = " (if the schema is too complex for Gemini, use the prompt mode)";
const NO_KEY: &str =
    " (no key was sent: this address gets one only if you name it or its variable)";
const STILL_WRITING: &str = "; the model may still be writing, so raise the timeout";

#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    pub(crate) timeout: Duration,
    pub(crate) max_response_bytes: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { timeout: Duration::from_secs(10 * 60), max_response_bytes: 64 << 20 }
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
        Box::pin(async move {
            ensure_runtime()?;
            let credentials = self.credentials.fresh().await?;
            Exchange { http: self, credentials: &credentials, request }.send(sink).await
        })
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
}

/// One request and its response.
struct Exchange<'a> {
    http: &'a Http,
    credentials: &'a Credentials,
    request: &'a Request,
}

impl Exchange<'_> {
    async fn send(&self, sink: &Sink) -> Result<Reply<'static>, AskError> {
        let (Http { client, address, .. }, request) = (self.http, self.request);
        let post = client.post(address.endpoint(&request.path()));
        let post = post.headers(self.credentials.headers.clone()).body(request.body().to_string());
        let response = self.in_time(post.send()).await.map_err(|error| match error.kind() {
            // The model may still be writing, and would take as long, and be paid, each time.
            AskErrorKind::Timeout if !request.is_streamed() => {
                let message = error.message().to_owned() + STILL_WRITING;
                error.with_message(message).with_transient(false)
            }
            _ => error,
        })?;
        let reply = match response.status().is_success() {
            true => self.read_reply(response, sink).await?,
            false => self.read_error(response).await?,
        };
        Ok(self.secrets().hide_in_reply(reply))
    }

    fn secrets(&self) -> Secrets<'_> {
        Secrets::new(&self.credentials.secrets, self.request)
    }

    async fn read_reply(
        &self,
        mut response: Response,
        sink: &Sink,
    ) -> Result<Reply<'static>, AskError> {
        let Http { address, limits, .. } = self.http;
        let mut reader = self.request.reader();
        let (most, mut size) = (limits.max_response_bytes, 0_usize);
        while let Some(piece) = self.in_time(response.chunk()).await? {
            size = size.saturating_add(piece.len());
            if size > most {
                let message = format!("the response is over max_response_bytes, which is {most}");
                return Err(AskError::new(AskErrorKind::TooLarge, message));
            }
            let delta = reader.push(piece);
            sink.count(delta.usage());
            delta.events().iter().for_each(|event| sink.send(event.clone()));
        }
        reader.finish().map_err(|error| {
            let message = format!("{address}: {}", AskError::from(error).message());
            AskError::new(AskErrorKind::Provider, message).with_transient(size == 0)
        })
    }

    /// The status is the failure, so a body that stalls, breaks or goes on is read as far as it can
    /// be. It is a reply only where it holds what the model wrote, as Groq's 400 does, or says that
    /// the prompt was filtered, as Azure's does.
    async fn read_error(&self, mut response: Response) -> Result<Reply<'static>, AskError> {
        let limits = self.http.limits;
        let mut body = Vec::new();
        while body.len() < LONGEST_ERROR_BODY.min(limits.max_response_bytes)
            && let Ok(Some(piece)) = self.in_time(response.chunk()).await
        {
            body.extend_from_slice(&piece);
        }
        let mut reader = self.request.reader();
        reader.push(&body);
        let reply = reader.finish().unwrap_or_else(|_| Reply::new(""));
        let error = reply.provider_failure().filter(|it| it.get("finish_reason").is_none());
        let is_reply = error.is_some_and(|it| it["failed_generation"].is_string())
            || reply.finish_reason() == Some(Finish::Filtered);
        if response.status() == 400 && is_reply {
            return Ok(reply);
        }
        let raw = String::from_utf8_lossy(&body);
        let (error, words) = match error.zip(reply.finish_detail()) {
            Some(described) => described,
            None => (&Value::Null, raw.trim()),
        };
        let words = self.secrets().hide_in(words) + self.advice(response.status(), error);
        Err(failure::of_status(response.status(), response.headers(), error, &words))
    }

    fn advice(&self, status: StatusCode, error: &Value) -> &'static str {
        let message = error["message"].as_str().unwrap_or_default().to_lowercase();
        let may_be_schema = self.http.address.provider == Provider::Gemini
            && matches!(self.request.mode(), Mode::Native | Mode::Tool)
            && error.get("details").is_none()
            && ["contains an invalid argument", "schema"].iter().any(|it| message.contains(it));
        match status.as_u16() {
            400 if may_be_schema => TRY_PROMPT_MODE,
            401 if self.credentials.secrets.is_empty() => NO_KEY,
            _ => "",
        }
    }

    async fn in_time<T>(
        &self,
        step: impl Future<Output = reqwest::Result<T>>,
    ) -> Result<T, AskError> {
        let (address, longest) = (&self.http.address, self.http.limits.timeout);
        match timeout(longest, step).await {
            Ok(Ok(value)) => Ok(value),
            Ok(Err(error)) => {
                let error = error.without_url();
                let message = self.secrets().hide_in(&format!("{address}: {}", causes(&error)));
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
