//! One type and one model, measured on labelled cases.

use std::fmt;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use futures_util::StreamExt;
use replyform_client::Client;
use replyform_core::{Parser, Question};
use serde::de::DeserializeOwned;
use serde_json::json;

use super::cases::{self, Case, plain};
use super::trial::Trial;
use super::{Score, values};
use crate::error::{At, Error, Result};
use crate::flow::outline;
use crate::runs::{Asker, Journal, as_they_end, digest};

/// Asks a model for a type on labelled [cases](Case), and gives the [`Score`].
///
/// ```
/// # use replyform_client::{Client, ScriptedModel};
/// # use replyform_core::{Parser, Question};
/// # use replyform_flow::{Case, Evaluation};
/// # let client = Client::scripted(&ScriptedModel::new(["[2, 3]", "[4]"]));
/// let cases = [Case::new("two and three", &[2, 3])?, Case::new("five", &[5])?];
/// let evaluation = Evaluation::new(&client, &Parser::<Vec<u8>>::new())
///     .question(|input| Ok(Question::new(input).instructions("List the numbers.")));
/// let score = pollster::block_on(evaluation.run(&cases, |_| {}))?;
/// assert_eq!(score.accuracy(), 0.5);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Evaluation<T> {
    client: Client,
    parser: Parser<T>,
    question: Box<Asker>,
    samples: Option<usize>,
    jobs: NonZeroUsize,
    results: Option<PathBuf>,
}

impl<T: DeserializeOwned> Evaluation<T> {
    /// An evaluation of what `parser` reads, as `client` answers it.
    pub fn new(client: &Client, parser: &Parser<T>) -> Self {
        Self {
            client: client.clone(),
            parser: parser.clone(),
            question: Box::new(|input| Ok(Question::new(input))),
            samples: None,
            jobs: NonZeroUsize::MIN.saturating_add(3),
            results: None,
        }
    }

    /// Makes the question for a case's input, with its task and examples.
    #[must_use]
    pub fn question(
        self,
        ask: impl Fn(&str) -> Result<Question, Error> + Send + Sync + 'static,
    ) -> Self {
        Self { question: Box::new(ask), ..self }
    }

    /// Asks each question with [doubt](Question::doubt), for [`Score::threshold`] and the report.
    #[must_use]
    pub fn doubt(self, samples: usize) -> Self {
        Self { samples: Some(samples), ..self }
    }

    /// The most cases that run at once: 4 unless set.
    #[must_use]
    pub fn jobs(self, jobs: NonZeroUsize) -> Self {
        Self { jobs, ..self }
    }

    /// Adds each result to this file as it arrives. Cases that it already holds are not asked
    /// again, unless they were lost to a technical failure.
    #[must_use]
    pub fn results(self, path: impl Into<PathBuf>) -> Self {
        Self { results: Some(path.into()), ..self }
    }

    /// Runs `cases`. `progress` is told how many are done. The score does not depend on the order
    /// in which they end.
    ///
    /// # Errors
    /// Before anything is sent: if a case expects what the type cannot hold, a question cannot be
    /// asked, or the result file is unreadable or from another model or prompt. Later, only if that
    /// file cannot be written.
    pub async fn run(
        &self,
        cases: &[Case],
        mut progress: impl FnMut(usize),
    ) -> Result<Score, Error> {
        let keys = cases::keys(cases);
        let line = |at: usize| if cases[at].line == 0 { at + 1 } else { cases[at].line };
        let requests = (0..cases.len()).map(|at| {
            self.checked_request(&cases[at]).at(format_args!("the case on line {}", line(at)))
        });
        let requests: Vec<String> = requests.collect::<Result<_>>()?;
        let opened = self.results.as_deref().map(Journal::<Trial>::open).transpose()?;
        let (mut file, mut kept) = opened.map_or_else(Default::default, |it| (Some(it.0), it.1));
        let (mut trials, mut open) = (vec![Trial::default(); cases.len()], Vec::new());
        for (at, key) in keys.iter().enumerate() {
            match kept.swap_remove(key).filter(|trial| !trial.is_lost()) {
                Some(trial) if trial.request == requests[at] => {
                    trials[at] = Trial { line: line(at), id: cases[at].id.clone(), ..trial };
                }
                Some(_) => {
                    let why =
                        "it holds results of another model, prompt or schema; name a new file";
                    return Err(Error::input(why).at(self
                        .results
                        .clone()
                        .unwrap_or_default()
                        .display()));
                }
                None => open.push(at),
            }
        }
        let mut done = cases.len() - open.len();
        progress(done);
        let keys = &keys;
        let mut runs = as_they_end(open, self.jobs, |at| self.trial(&cases[at], &keys[at]));
        while let Some((at, trial)) = runs.next().await {
            trials[at] = Trial { line: line(at), request: requests[at].clone(), ..trial? };
            file.iter_mut().try_for_each(|file| file.add(&trials[at]))?;
            done += 1;
            progress(done);
        }
        Ok(Score::new(trials))
    }

    fn question_for(&self, case: &Case) -> Result<Question> {
        let question = (self.question)(&plain(&case.payload));
        let question =
            question.and_then(|it| self.samples.into_iter().try_fold(it, Question::doubt));
        question.map_err(Error::input)
    }

    /// The digest of what would be sent for a case that can be run.
    fn checked_request(&self, case: &Case) -> Result<String> {
        for field in &case.expected {
            let checked = match field.step {
                Some(_) => Err(Error::input("it is a case for a flow")),
                None => values::check(self.parser.schema(), &field.keys, &field.value),
            };
            checked.at(format_args!("expected {}", field.name()))?;
        }
        let request = self.client.first_request(&self.parser, self.question_for(case)?);
        let request = request.map_err(|error| Error::input(error.message()))?;
        Ok(digest(&json!([request.model(), request.body(), self.samples])))
    }

    async fn trial(&self, case: &Case, key: &str) -> Result<Trial> {
        let mut trial = match self.client.ask_with(&self.parser, self.question_for(case)?).await {
            Ok(answer) => Trial {
                unassessed: answer.json()["assessed"] == false,
                ..Trial::of_answer(case, key, &answer, self.parser.schema())
            },
            Err(error) => Trial::of_error(case, key, &error),
        };
        trial.unassessed &= outline::is_assessed(self.parser.schema());
        Ok(trial)
    }
}

impl<T> fmt::Debug for Evaluation<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Evaluation")
            .field("parser", &self.parser)
            .field("results", &self.results)
            .finish_non_exhaustive()
    }
}
