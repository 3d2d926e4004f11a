//! One model turn from any backend: waiting for room, sending, and sending again after a passing
//! failure.

use std::sync::Arc;
use std::time::{Duration, Instant};

use backon::{BackoffBuilder, ExponentialBuilder};
use replyform_core::{AskError, AskErrorKind, Reply, ReplyEvent};
use tokio::runtime::Handle;

use crate::recording::Recording;
use crate::throttle::Throttle;
use crate::{Backend, Request, Sink, failure, telemetry};

const FIRST_WAIT: Duration = Duration::from_millis(500);
const LONGEST_BACKOFF: Duration = Duration::from_secs(8);
/// A server that asks for a longer wait is better left to the caller.
const LONGEST_WAIT: Duration = Duration::from_secs(120);

#[derive(Debug)]
pub(crate) struct Sender {
    pub(crate) backend: Arc<dyn Backend>,
    /// None for a script or a replay, whose answer is final and needs no timer.
    pub(crate) patience: Option<Patience>,
    pub(crate) throttle: Throttle,
    pub(crate) recording: Option<Recording>,
}

#[derive(Clone, Debug)]
pub(crate) struct Patience {
    /// What messages call the backend.
    pub(crate) peer: String,
    pub(crate) deadline: Duration,
    pub(crate) max_retries: usize,
}

impl Sender {
    /// `spent` is the time that the question has taken so far, without that in the throttle's queue:
    /// a long queue must not fail the questions at its end.
    pub(crate) async fn turn(
        &self,
        request: &Request,
        spent: &mut Duration,
        sink: &Sink,
    ) -> Result<Reply<'static>, AskError> {
        sink.send(ReplyEvent::Reset);
        let reply = match self.recording.as_ref().map_or(Ok(None), |it| it.take(request))? {
            Some(recorded) => request.accept(recorded),
            None => {
                let reply = match &self.patience {
                    Some(patience) => self.send_and_retry(patience, request, spent, sink).await?,
                    None => {
                        let _permit = self.throttle.admit().await?;
                        request.accept(self.backend.turn(request, sink).await?)
                    }
                };
                self.recording.iter().try_for_each(|recording| recording.add(request, &reply))?;
                reply
            }
        };
        sink.count(reply.tokens_used());
        sink.catch_up(&reply);
        Ok(reply)
    }

    async fn send_and_retry(
        &self,
        patience: &Patience,
        request: &Request,
        spent: &mut Duration,
        sink: &Sink,
    ) -> Result<Reply<'static>, AskError> {
        let mut backoff = ExponentialBuilder::new()
            .with_min_delay(FIRST_WAIT)
            .with_max_delay(LONGEST_BACKOFF)
            .with_max_times(patience.max_retries)
            .with_jitter()
            .build();
        let mut tries = 0_usize;
        loop {
            tries += 1;
            let error = match self.send(patience, request, spent, sink).await {
                Err(error) if error.is_transient() && patience.max_retries > 0 => error,
                result => return result,
            };
            let (kind, why) = match backoff.next().map(|wait| error.retry_after().unwrap_or(wait)) {
                None if error.kind() == AskErrorKind::Timeout => {
                    (AskErrorKind::Timeout, format!("after {tries} tries"))
                }
                None => (AskErrorKind::RetriesExhausted, format!("after {tries} tries")),
                Some(wait) if wait > LONGEST_WAIT => {
                    (AskErrorKind::RetriesExhausted, format!("the server asks to wait {wait:.0?}"))
                }
                Some(wait) if wait >= patience.deadline.saturating_sub(*spent) => (
                    AskErrorKind::Deadline,
                    format!("no time is left to wait {wait:.1?} and retry"),
                ),
                Some(wait) => {
                    telemetry::retry(&error);
                    sink.meter().fail_try();
                    pause(wait).await?;
                    *spent += wait;
                    sink.send(ReplyEvent::Reset);
                    continue;
                }
            };
            let last = AskError::new(kind, format!("{why}: {}", error.message()));
            let last =
                error.status().into_iter().fold(last.with_transient(true), AskError::with_status);
            return Err(error.retry_after().into_iter().fold(last, AskError::with_retry_after));
        }
    }

    async fn send(
        &self,
        Patience { peer, deadline, .. }: &Patience,
        request: &Request,
        spent: &mut Duration,
        sink: &Sink,
    ) -> Result<Reply<'static>, AskError> {
        let _permit = self.throttle.admit().await?;
        let (started, turn) = (Instant::now(), self.backend.turn(request, sink));
        // Without Tokio there is no timer, and a backend that needs none still works.
        let answered = match Handle::try_current() {
            Ok(_) => tokio::time::timeout(deadline.saturating_sub(*spent), turn).await,
            Err(_) => Ok(turn.await),
        };
        *spent += started.elapsed();
        let reply = answered.map_err(|_| {
            let message = format!("no answer from {peer} within {deadline:?}");
            AskError::new(AskErrorKind::Deadline, message)
        })??;
        let reply = request.accept(reply);
        sink.count(reply.tokens_used());
        if reply.is_interrupted() {
            let message = format!("the response from {peer} stops before its end");
            return Err(AskError::new(AskErrorKind::Connection, message));
        }
        failure::in_reply(&reply).map_or(Ok(reply), Err)
    }
}

pub(crate) async fn pause(wait: Duration) -> Result<(), AskError> {
    ensure_runtime()?;
    tokio::time::sleep(wait).await;
    Ok(())
}

pub(crate) fn ensure_runtime() -> Result<(), AskError> {
    let message = "the async client needs a Tokio runtime; elsewhere use `into_blocking`";
    Handle::try_current().map(drop).map_err(|_| AskError::new(AskErrorKind::Config, message))
}
