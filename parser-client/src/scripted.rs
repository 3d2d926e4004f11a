//! A model for tests, which follows a script.

use std::collections::VecDeque;
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use replyform_core::{AskError, AskErrorKind, Reply};

use crate::{Backend, BackendFuture, Request, Sink};

type Turn = Result<Reply<'static>, AskError>;
type Script = dyn Fn(&Request) -> Turn + Send + Sync;

/// A model for tests: it gives the replies that you wrote, and keeps the requests that it got.
/// It needs no network, key or async runtime. Clones share the script and the requests.
///
/// ```
/// # use replyform_client::{Client, ScriptedModel};
/// let model = ScriptedModel::new(["[1, 2.5]", "[1, 2]"]);
/// let client = Client::scripted(&model).into_blocking()?;
///
/// assert_eq!(client.ask::<Vec<u8>>("Count to two.")?.value(), &[1, 2]);
/// let feedback = model.requests()[1].messages()[3].content().to_owned();
/// assert!(feedback.contains("2.5"));
/// # Ok::<(), replyform_core::AskError>(())
/// ```
#[derive(Clone)]
pub struct ScriptedModel {
    script: Arc<Script>,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl ScriptedModel {
    /// Gives `replies` in order, one a turn. Each is text, or a [`Reply`] with a finish state and
    /// usage. A turn past the last one fails with [`AskErrorKind::Config`].
    pub fn new(replies: impl IntoIterator<Item = impl Into<Reply<'static>>>) -> Self {
        let replies: VecDeque<_> = replies.into_iter().map(Into::into).collect();
        let message = format!("the scripted model has given all {} of its replies", replies.len());
        let replies = Mutex::new(replies);
        Self::from_fn(move |_| {
            lock(&replies).pop_front().ok_or_else(|| AskError::new(AskErrorKind::Config, &message))
        })
    }

    /// Answers each request with what `script` returns, which can be a technical failure. Use it
    /// when questions run at once, so that their order is not known.
    pub fn from_fn(
        script: impl Fn(&Request) -> Result<Reply<'static>, AskError> + Send + Sync + 'static,
    ) -> Self {
        Self { script: Arc::new(script), requests: Arc::default() }
    }

    /// Every request so far, in order.
    pub fn requests(&self) -> Vec<Request> {
        lock(&self.requests).clone()
    }
}

impl Backend for ScriptedModel {
    fn turn<'a>(&'a self, request: &'a Request, _: &'a Sink) -> BackendFuture<'a> {
        lock(&self.requests).push(request.clone());
        Box::pin(std::future::ready((self.script)(request)))
    }
}

/// A list is whole after any panic, so a poisoned lock is as good as another.
fn lock<T>(list: &Mutex<T>) -> MutexGuard<'_, T> {
    list.lock().unwrap_or_else(PoisonError::into_inner)
}

impl fmt::Debug for ScriptedModel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let requests = lock(&self.requests).len();
        f.debug_struct("ScriptedModel").field("requests", &requests).finish_non_exhaustive()
    }
}
