//! A file of replies, each under a digest of its request. `ClientBuilder::record` tells the format.

use std::collections::{HashMap, VecDeque};
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use replyform_core::{AskError, AskErrorKind, Error, Message, Reply};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::runs::{Entry, Journal, read_entries};
use crate::{Backend, BackendFuture, Request, Sink};

/// The characters of a request's last message that a line shows, for whoever reads the file.
const EXCERPT: usize = 80;

#[derive(Serialize, Deserialize)]
struct Recorded {
    model: String,
    #[serde(default)]
    asked: String,
    request: String,
    reply: Reply<'static>,
}

impl Entry for Recorded {
    const NAME: &str = "recorded reply";
    const VERSION: u64 = 1;
}

/// The replies not yet given, by model and digest, in the order recorded.
type Unused = HashMap<(String, String), VecDeque<Reply<'static>>>;

pub(crate) struct Recording {
    path: PathBuf,
    unused: Mutex<Unused>,
    /// Where new replies go. A replay has none.
    journal: Option<Mutex<Journal<Recorded>>>,
}

impl Recording {
    pub(crate) fn for_replay(path: &Path) -> Result<Self, AskError> {
        let mut unused = Unused::new();
        read_entries(path, |line| hold(&mut unused, line)).map_err(fault)?;
        Ok(Self { path: path.to_owned(), unused: unused.into(), journal: None })
    }

    /// Several clients may record to one file.
    pub(crate) fn for_recording(path: &Path) -> Result<Self, AskError> {
        let mut unused = Unused::new();
        let journal =
            Journal::open(path, true, |line, _| hold(&mut unused, line)).map_err(fault)?;
        Ok(Self { path: path.to_owned(), unused: unused.into(), journal: Some(journal.into()) })
    }

    /// The next reply to this very request. One that is made twice gets the two in their order.
    /// It is an error if there is none, and a new one could not be kept.
    pub(crate) fn take(&self, request: &Request) -> Result<Option<Reply<'static>>, AskError> {
        let key = (request.model().to_owned(), digest(request));
        let mut unused = self.unused.lock().unwrap_or_else(PoisonError::into_inner);
        match unused.get_mut(&key).and_then(VecDeque::pop_front) {
            Some(reply) => Ok(Some(reply)),
            None => self.with_journal(|journal| journal.ensure_writable()).map(|()| None),
        }
    }

    pub(crate) fn add(&self, request: &Request, reply: &Reply<'static>) -> Result<(), AskError> {
        self.with_journal(|journal| {
            let (model, asked) = (request.model().to_owned(), excerpt(request));
            journal.add(&Recorded { model, asked, request: digest(request), reply: reply.clone() })
        })
    }

    fn with_journal(
        &self,
        work: impl FnOnce(&mut Journal<Recorded>) -> Result<(), Error>,
    ) -> Result<(), AskError> {
        let Some(journal) = &self.journal else { return Ok(()) };
        work(&mut journal.lock().unwrap_or_else(PoisonError::into_inner)).map_err(fault)
    }
}

fn hold(unused: &mut Unused, line: Recorded) {
    unused.entry((line.model, line.request)).or_default().push_back(line.reply);
}

/// The body is not stored, so no attachment or secret field is. Streaming makes no difference.
fn digest(request: &Request) -> String {
    let mut hasher = Sha256::new();
    for (key, value) in request.body().as_object().into_iter().flatten() {
        if !matches!(key.as_str(), "stream" | "stream_options") {
            hasher.update(format!("{key}:{value}\n"));
        }
    }
    hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
}

fn excerpt(request: &Request) -> String {
    let last = request.messages().last();
    let result = last.and_then(|message| message.tool_results().first()).map(|it| it.content());
    result.or(last.map(Message::content)).unwrap_or_default().chars().take(EXCERPT).collect()
}

fn fault(error: Error) -> AskError {
    AskError::new(AskErrorKind::Config, format!("the recording {error}"))
}

/// What stands behind a replay: a request that gets this far is not in the file.
pub(crate) struct Miss(pub(crate) PathBuf);

impl Backend for Miss {
    fn turn<'a>(&'a self, request: &'a Request, _: &'a Sink) -> BackendFuture<'a> {
        let cause = format!(
            "no reply is left for the request to {} that ends with {:?}; if the prompt, schema or \
             settings have changed, record it again",
            request.model(),
            excerpt(request),
        );
        Box::pin(std::future::ready(Err(fault(Error::input(cause).at(self.0.display())))))
    }
}

impl fmt::Debug for Recording {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Recording").field(&self.path).finish()
    }
}
