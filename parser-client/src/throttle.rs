//! Limits on how many requests are under way, and on how often one starts.

use std::time::Duration;

use replyform_core::{AskError, AskErrorKind};
use tokio::sync::{Mutex, Semaphore, SemaphorePermit};
use tokio::time::Instant;

use crate::sender::pause;

#[derive(Debug)]
pub(crate) struct Throttle {
    slots: Option<Semaphore>,
    /// The time between two starts, and the earliest next one.
    pace: Option<(Duration, Mutex<Option<Instant>>)>,
}

impl Throttle {
    pub(crate) const NONE: Self = Self { slots: None, pace: None };

    pub(crate) fn new(at_once: Option<usize>, per_minute: Option<u32>) -> Result<Self, AskError> {
        if at_once == Some(0) || per_minute == Some(0) {
            let message = "a limit on requests must be at least 1";
            return Err(AskError::new(AskErrorKind::Config, message));
        }
        Ok(Self {
            slots: at_once.map(|most| Semaphore::new(most.min(Semaphore::MAX_PERMITS))),
            pace: per_minute.map(|most| (Duration::from_secs(60) / most, Mutex::default())),
        })
    }

    /// Waits, first come first served, until a request may start. It counts until the permit is
    /// dropped. Starts are spaced evenly, because providers also enforce a minute's limit by the second.
    pub(crate) async fn admit(&self) -> Result<Option<SemaphorePermit<'_>>, AskError> {
        let permit = match &self.slots {
            Some(slots) => slots.acquire().await.ok(),
            None => None,
        };
        if let Some((interval, next)) = &self.pace {
            let mut next = next.lock().await;
            if let Some(wait) = next.and_then(|next| next.checked_duration_since(Instant::now())) {
                pause(wait).await?;
            }
            *next = Some(Instant::now() + *interval);
        }
        Ok(permit)
    }
}
