//! One model turn over HTTP: sending, reading, and sending again after a passing failure.

mod access;
mod address;
mod connect;
mod failure;

use std::time::{Duration, Instant};

use backon::{BackoffBuilder, ExponentialBuilder};
use replyform_core::{AskError, AskErrorKind, Finish, Reply};
use reqwest::Response;
use tokio::time::{sleep, timeout};
use tracing::warn;

use crate::listener::Listener;
use crate::request::Request;
use access::Credentials;
pub(crate) use access::{Access, Key, Secret};
use address::Address;
use failure::Failure;

const FIRST_WAIT: Duration = Duration::from_millis(500);
const LONGEST_BACKOFF: Duration = Duration::from_secs(8);
/// A server that asks for a longer wait is better left to the caller.
const LONGEST_WAIT: Duration = Duration::from_secs(120);
const LONGEST_ERROR_BODY: usize = 64 << 10;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    pub(crate) timeout: Duration,
    pub(crate) deadline: Duration,
    pub(crate) max_retries: usize,
    pub(crate) max_response_bytes: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            timeout: Duration::from_secs(5 * 60),
            deadline: Duration::from_secs(15 * 60),
            max_retries: 2,
            max_response_bytes: 64 << 20,
        }
    }
}

#[derive(Debug)]
pub(crate) struct Http {
    client: reqwest::Client,
    address: Address,
    credentials: Credentials,
    limits: Limits,
}

impl Http {
    pub(crate) fn new(address: Address, access: &Access, limits: Limits) -> Result<Self, AskError> {
        let credentials = access.credentials(&address)?;
        let client = connect::client(&address).map_err(|error| {
            AskError::new(AskErrorKind::Config, format!("cannot set up HTTP: {}", causes(&*error)))
        })?;
        Ok(Self { client, address, credentials, limits })
    }

    pub(crate) async fn turn(
        &self,
        request: &Request,
        asked: Instant,
        listener: &Listener,
    ) -> Result<Reply<'static>, AskError> {
        if tokio::runtime::Handle::try_current().is_err() {
            let message = "the async client needs a Tokio runtime; elsewhere use `into_blocking`";
            return Err(AskError::new(AskErrorKind::Config, message));
        }
        let deadline = self.limits.deadline;
        let left = || deadline.saturating_sub(asked.elapsed());
        let Ok(result) = timeout(left(), self.send_and_retry(request, listener, left)).await else {
            let message = format!("no answer from {} within {deadline:?}", self.address);
            return Err(AskError::new(AskErrorKind::Deadline, message));
        };
        result.map_err(|mut failure| {
            failure.message = self.credentials.hide_in(&failure.message);
            failure.into_error()
        })
    }

    async fn send_and_retry(
        &self,
        request: &Request,
        listener: &Listener,
        time_left: impl Fn() -> Duration,
    ) -> Result<Reply<'static>, Failure> {
        let mut backoff = ExponentialBuilder::new()
            .with_min_delay(FIRST_WAIT)
            .with_max_delay(LONGEST_BACKOFF)
            .with_max_times(self.limits.max_retries)
            .with_jitter()
            .build();
        let mut tries = 0_usize;
        loop {
            tries += 1;
            let mut failure = match self.send(request, listener).await {
                Err(failure) if failure.is_passing && self.limits.max_retries > 0 => failure,
                result => return result,
            };
            let (kind, why) = match backoff.next().map(|wait| failure.wait.unwrap_or(wait)) {
                None if failure.kind == AskErrorKind::Timeout => {
                    (AskErrorKind::Timeout, format!("after {tries} tries"))
                }
                None => (AskErrorKind::RetriesExhausted, format!("after {tries} tries")),
                Some(wait) if wait > LONGEST_WAIT => {
                    (AskErrorKind::RetriesExhausted, format!("the server asks to wait {wait:.0?}"))
                }
                Some(wait) if wait >= time_left() => (
                    AskErrorKind::Deadline,
                    format!("no time is left to wait {wait:.1?} and retry"),
                ),
                Some(wait) => {
                    warn!(kind = %failure.kind, status = failure.status, ?wait, "retrying");
                    sleep(wait).await;
                    continue;
                }
            };
            failure.message = format!("{why}: {}", failure.message);
            return Err(Failure { kind, ..failure });
        }
    }

    async fn send(
        &self,
        request: &Request,
        listener: &Listener,
    ) -> Result<Reply<'static>, Failure> {
        listener.restart();
        let post = self.client.post(self.address.endpoint(request.model(), request.streamed));
        let post = post.headers(self.credentials.headers.clone()).body(request.body().to_string());
        let response = self.in_time(post.send()).await?;
        if !response.status().is_success() {
            return Err(self.read_error(response).await);
        }
        let reply = self.read_reply(response, listener).await?;
        if reply.is_interrupted() {
            let message = format!("the response from {} stops before its end", self.address);
            return Err(Failure::passing(AskErrorKind::Connection, message));
        }
        let Some(words) = reply.finish_detail() else { return Ok(reply) };
        match Failure::in_body(words).filter(|_| reply.finish_reason() == Some(Finish::Error)) {
            Some(failure) => Err(failure),
            None => {
                let words = self.credentials.hide_in(words);
                Ok(reply.detail(words))
            }
        }
    }

    async fn read_reply(
        &self,
        mut response: Response,
        listener: &Listener,
    ) -> Result<Reply<'static>, Failure> {
        let mut reader = self.address.provider.envelope().reader();
        let (most, mut size) = (self.limits.max_response_bytes, 0_usize);
        while let Some(piece) = self.in_time(response.chunk()).await? {
            size = size.saturating_add(piece.len());
            if size > most {
                let message = format!("the response is over max_response_bytes, which is {most}");
                return Err(Failure::lasting(AskErrorKind::TooLarge, message));
            }
            let delta = reader.push(piece);
            if delta.restarts() {
                listener.restart();
            }
            listener.text(delta.text());
        }
        reader.finish().map_err(|error| {
            let message = format!("{}: {}", self.address, AskError::from(error).message());
            Failure { is_passing: size == 0, ..Failure::lasting(AskErrorKind::Provider, message) }
        })
    }

    /// The status is the failure, so a body that stalls, breaks or goes on is read as far as it can be.
    async fn read_error(&self, mut response: Response) -> Failure {
        let mut body = Vec::new();
        while body.len() < LONGEST_ERROR_BODY.min(self.limits.max_response_bytes)
            && let Ok(Some(piece)) = self.in_time(response.chunk()).await
        {
            body.extend_from_slice(&piece);
        }
        let reply = self.address.provider.envelope().read(&body).ok();
        let reply = reply.filter(|reply| reply.finish_reason() == Some(Finish::Error));
        let raw = String::from_utf8_lossy(&body);
        let words = reply.as_ref().and_then(Reply::finish_detail).unwrap_or(raw.trim());
        Failure::of_status(response.status(), response.headers(), &body, words)
    }

    async fn in_time<T>(
        &self,
        step: impl Future<Output = reqwest::Result<T>>,
    ) -> Result<T, Failure> {
        let (address, longest) = (&self.address, self.limits.timeout);
        match timeout(longest, step).await {
            Ok(Ok(value)) => Ok(value),
            Ok(Err(error)) => {
                let message = format!("{address}: {}", causes(&error.without_url()));
                Err(Failure::passing(AskErrorKind::Connection, message))
            }
            Err(_) => {
                let message = format!("{address} sent nothing for {longest:?}");
                Err(Failure::passing(AskErrorKind::Timeout, message))
            }
        }
    }
}

/// reqwest's own message is only "error sending request"; the cause is further down.
fn causes(error: &(dyn std::error::Error + 'static)) -> String {
    let chain = std::iter::successors(Some(error), |error| error.source());
    chain.map(ToString::to_string).collect::<Vec<_>>().join(": ")
}
