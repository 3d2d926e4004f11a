//! One type asked of a long document, part by part.

use std::fmt;
use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use futures_util::StreamExt;
use replyform_client::Client;
use replyform_core::documents::{Extraction, Parts};
use replyform_core::{AskError, ErrorKind, Parser, Question, Source, Usage};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::error::{Error, Result};
use crate::runs::{Asker, Entry, Journal, Kept, as_they_end, digest};

/// Asks a model for a type over a long document: it [splits](Parts) the text, asks about several
/// parts at once, and combines the answers.
///
/// ```
/// # use replyform_client::{Client, ScriptedModel};
/// # use replyform_core::{Parser, Question, Quote};
/// # use replyform_flow::Extractor;
/// # let client = Client::scripted(&ScriptedModel::new([r#"["Pets are allowed"]"#]));
/// let extractor = Extractor::new(&client, &Parser::<Vec<Quote>>::new())
///     .question(|part| Ok(Question::new(part).instructions("Quote each rule on animals.")));
/// let extraction = pollster::block_on(extractor.run("Pets are allowed.", |_, _| {}))?;
/// assert_eq!(extraction.into_value()?[0].range(), 0..16);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Extractor<T> {
    client: Client,
    parser: Parser<T>,
    question: Box<Asker>,
    size: usize,
    overlap: usize,
    jobs: NonZeroUsize,
    spent: Mutex<Spent>,
}

#[derive(Default)]
struct Spent {
    usage: Usage,
    results: Option<(Journal<Finished>, Kept<Finished>)>,
}

/// A line of the result file: its keys never change. A failure is not kept, so it is asked again.
#[derive(Clone, Serialize, Deserialize)]
struct Finished {
    /// The digest of the model's name and of all that was sent.
    request: String,
    /// Whether the reply was cut off, in which case there is no answer.
    cut: bool,
    answer: Value,
}

impl Entry for Finished {
    const OF: &str = "a document's part";

    fn key(&self) -> &str {
        &self.request
    }
}

impl<T: DeserializeOwned> Extractor<T> {
    /// An extractor of what `parser` reads, as `client` answers it.
    pub fn new(client: &Client, parser: &Parser<T>) -> Self {
        Self {
            client: client.clone(),
            parser: parser.clone(),
            question: Box::new(|part| Ok(Question::new(part))),
            size: 8000,
            overlap: 1200,
            jobs: NonZeroUsize::MIN.saturating_add(3),
            spent: Mutex::default(),
        }
    }

    /// Makes the question for a part's text, with its task and examples.
    #[must_use]
    pub fn question(
        self,
        ask: impl Fn(&str) -> Result<Question, Error> + Send + Sync + 'static,
    ) -> Self {
        Self { question: Box::new(ask), ..self }
    }

    /// The most characters of a part, and the fewest that neighbours share: 8,000 and 1,200 unless set.
    #[must_use]
    pub fn chunks(self, size: usize, overlap: usize) -> Self {
        Self { size, overlap, ..self }
    }

    /// The most parts of one document that are asked about at once: 4 unless set. The client's own
    /// limits hold too.
    #[must_use]
    pub fn jobs(self, jobs: NonZeroUsize) -> Self {
        Self { jobs, ..self }
    }

    /// Adds each part's answer to this file as it arrives. A request that the file has the answer
    /// to is not sent again. One file serves any number of documents.
    ///
    /// # Errors
    /// If the file cannot be opened, another run has it, or it holds anything else.
    pub fn results(self, path: impl AsRef<Path>) -> Result<Self, Error> {
        self.spent().results = Some(Journal::open(path.as_ref())?);
        Ok(self)
    }

    /// The tokens of all that this extractor has asked, without what the result file already had.
    pub fn usage(&self) -> Usage {
        self.spent().usage
    }

    /// Asks about every part of `document`. `progress` is told how many are done, of how many so far.
    /// A part that fails is [in the result](Extraction::unread), which does not depend on the order
    /// in which parts end.
    ///
    /// # Errors
    /// If the document is blank, the sizes do not go together, or the question cannot be sent to this
    /// provider at all; or if the result file cannot be written.
    pub async fn run(
        &self,
        document: impl Into<Source>,
        mut progress: impl FnMut(usize, usize),
    ) -> Result<Extraction<T>, Error> {
        let mut parts =
            Parts::new(&self.parser, document, self.size, self.overlap).map_err(Error::input)?;
        let (parser, mut done) = (parts.parser().clone(), 0);
        // The halves of the parts that were cut off make another round.
        loop {
            let round = Vec::from_iter(std::iter::from_fn(|| parts.next_part()));
            let (total, mut answers) = (done + round.len(), vec![None; round.len()]);
            if round.is_empty() {
                return Ok(parts.finish());
            }
            progress(done, total);
            let mut runs =
                as_they_end(0..round.len(), self.jobs, |at| self.ask(&parser, round[at].text()));
            while let Some((at, answer)) = runs.next().await {
                (answers[at], done) = (Some(answer?), done + 1);
                progress(done, total);
            }
            drop(runs);
            for (part, answer) in round.into_iter().zip(answers.into_iter().flatten()) {
                match answer {
                    Ok(json) => parts.answer(part, &json),
                    Err(error) => parts.fail(part, error),
                }
            }
        }
    }

    async fn ask(
        &self,
        parser: &Parser<IgnoredAny>,
        text: &str,
    ) -> Result<Result<Value, AskError>> {
        let question = (self.question)(text).map_err(Error::input)?;
        let first = self.client.first_request(parser, question.clone()).map_err(Error::input)?;
        let request = digest(&json!([first.model(), first.body()]));
        let kept = self.spent().results.as_ref().and_then(|(_, kept)| kept.get(&request).cloned());
        if let Some(kept) = kept {
            return Ok(kept.into_answer());
        }
        let asked = self.client.ask_with(parser, question).await;
        let mut spent = self.spent();
        spent.usage = spent.usage + asked.as_ref().map_or_else(AskError::usage, |it| it.usage());
        let finished = match asked {
            Ok(answer) => Finished { request, cut: false, answer: answer.json().clone() },
            Err(error)
                if error.parse_error().is_some_and(|it| it.kind() == ErrorKind::Truncated) =>
            {
                Finished { request, cut: true, answer: Value::Null }
            }
            Err(error) => return Ok(Err(error)),
        };
        if let Some((journal, kept)) = &mut spent.results {
            journal.add(&finished)?;
            kept.insert(finished.request.clone(), finished.clone());
        }
        Ok(finished.into_answer())
    }

    /// Each change to it is whole, so a poisoned lock is as good as another.
    fn spent(&self) -> MutexGuard<'_, Spent> {
        self.spent.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Finished {
    fn into_answer(self) -> Result<Value, AskError> {
        let why =
            "the reply is cut off; allow more tokens, or make the parts or their overlap smaller";
        if self.cut { Err(Error::new(ErrorKind::Truncated, why).into()) } else { Ok(self.answer) }
    }
}

impl<T> fmt::Debug for Extractor<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Extractor")
            .field("parser", &self.parser)
            .field("size", &self.size)
            .field("overlap", &self.overlap)
            .finish_non_exhaustive()
    }
}
