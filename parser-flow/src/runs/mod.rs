//! Many calls of a model: a few at once, and each result kept, so that none is paid for twice.

mod journal;

use std::num::NonZeroUsize;

use futures_util::{FutureExt, Stream, StreamExt, stream};
use replyform_core::{Error, Question};
use serde_json::Value;
use sha2::{Digest, Sha256};

#[cfg(feature = "documents")]
pub(crate) use journal::Kept;
pub(crate) use journal::{Entry, Journal};

/// Makes the question for an input.
pub(crate) type Asker = dyn Fn(&str) -> Result<Question, Error> + Send + Sync;

/// Runs at most `jobs` at once. It goes by index, since a closure over a reference would keep the
/// caller's future from being `Send`.
pub(crate) fn as_they_end<F: Future>(
    indices: impl IntoIterator<Item = usize>,
    jobs: NonZeroUsize,
    run: impl Fn(usize) -> F,
) -> impl Stream<Item = (usize, F::Output)> + Unpin {
    let numbered = move |at| run(at).map(move |output| (at, output));
    Box::pin(stream::iter(indices).map(numbered).buffer_unordered(jobs.get()))
}

pub(crate) fn digest(of: &Value) -> String {
    Sha256::digest(of.to_string()).iter().take(16).map(|byte| format!("{byte:02x}")).collect()
}
