//! A file of replies, each under a digest of its request. See docs/backends.md for the format.

use std::collections::{HashMap, VecDeque};
use std::fmt::{self, Display};
use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use replyform_core::{AskError, AskErrorKind, Message, Reply};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::{Backend, BackendFuture, Request, Sink};

const VERSION: u64 = 1;
/// The characters of a request's last message that a line shows, for whoever reads the file.
const EXCERPT: usize = 80;

#[derive(Serialize, Deserialize)]
struct Line<'a> {
    version: u64,
    model: String,
    #[serde(default)]
    asked: String,
    request: String,
    reply: Reply<'a>,
}

/// The replies not yet given, by model and digest, in the order recorded.
type Unused = HashMap<(String, String), VecDeque<Reply<'static>>>;

pub(crate) struct Recording {
    path: PathBuf,
    unused: Mutex<Unused>,
    /// Where new replies go. A replay has none.
    file: Option<Mutex<File>>,
}

impl Recording {
    pub(crate) fn for_replay(path: &Path) -> Result<Self, AskError> {
        let text = fs::read_to_string(path).map_err(|error| fault(path, error))?;
        Ok(Self { path: path.to_owned(), unused: read(path, &text)?.into(), file: None })
    }

    /// Only ever appends, and only to a file that is a recording which it can read.
    pub(crate) fn for_recording(path: &Path) -> Result<Self, AskError> {
        let text = match fs::read_to_string(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
            text => text.map_err(|error| fault(path, error))?,
        };
        let unused = read(path, &text)?.into();
        let line_end = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
        let file = File::options().create(true).append(true).open(path);
        let file = file.and_then(|mut file| file.write_all(line_end.as_bytes()).map(|()| file));
        let file = file.map_err(|error| fault(path, error))?;
        Ok(Self { path: path.to_owned(), unused, file: Some(file.into()) })
    }

    /// The next reply to this very request. One that is made twice gets the two in their order.
    pub(crate) fn take(&self, request: &Request) -> Option<Reply<'static>> {
        let key = (request.model().to_owned(), digest(request));
        self.unused.lock().unwrap_or_else(PoisonError::into_inner).get_mut(&key)?.pop_front()
    }

    pub(crate) fn add(&self, request: &Request, reply: &Reply<'_>) -> Result<(), AskError> {
        let Some(file) = &self.file else { return Ok(()) };
        let (model, asked) = (request.model().to_owned(), excerpt(request));
        let line =
            Line { version: VERSION, model, asked, request: digest(request), reply: reply.into() };
        let line = serde_json::to_string(&line).map_err(|error| fault(&self.path, error))? + "\n";
        let mut file = file.lock().unwrap_or_else(PoisonError::into_inner);
        file.write_all(line.as_bytes()).map_err(|error| fault(&self.path, error))
    }
}

fn read(path: &Path, text: &str) -> Result<Unused, AskError> {
    let mut unused = Unused::new();
    for (at, line) in text.lines().enumerate().filter(|(_, line)| !line.trim().is_empty()) {
        let refuse = |why: &dyn Display| fault(path, format_args!("line {} {why}", at + 1));
        let json: Value = serde_json::from_str(line).map_err(|_| refuse(&"is not JSON"))?;
        if let Some(newer) = json["version"].as_u64().filter(|version| *version > VERSION) {
            return Err(refuse(&format_args!(
                "has version {newer}, and this release reads {VERSION}"
            )));
        }
        let line = Line::deserialize(json);
        let line = line.map_err(|error| refuse(&format_args!("is no recorded reply: {error}")))?;
        unused.entry((line.model, line.request)).or_default().push_back(line.reply);
    }
    Ok(unused)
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

fn fault(path: &Path, cause: impl Display) -> AskError {
    AskError::new(AskErrorKind::Config, format!("the recording {}: {cause}", path.display()))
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
        Box::pin(std::future::ready(Err(fault(&self.0, cause))))
    }
}

impl fmt::Debug for Recording {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Recording").field(&self.path).finish()
    }
}
