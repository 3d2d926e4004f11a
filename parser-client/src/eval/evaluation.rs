//! One type and one model, measured on labelled cases.

use std::collections::HashMap;
use std::fmt;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use replyform_core::{Error, Parser, Question};
use serde::de::DeserializeOwned;

use super::cases::{self, Case, plain};
use super::trial::Trial;
use super::{Outline, Score, values};
use crate::Client;
use crate::runs::{Ended, Journal, Plan, Progress, locked, run_in_order};

/// Asks a model for a type on labelled [cases](Case), and gives the [`Score`].
///
/// ```
/// # use replyform_client::{Client, ScriptedModel};
/// # use replyform_core::{Parser, Question};
/// # use replyform_client::eval::{Case, Evaluation};
/// # let client = Client::scripted(&ScriptedModel::new(["[2, 3]", "[4]"]));
/// let cases = [Case::new("two and three", &[2, 3])?, Case::new("five", &[5])?];
/// let evaluation = Evaluation::new(&client, &Parser::<Vec<u8>>::new())
///     .question(|input| Ok(Question::new(input).instructions("List the numbers.")));
/// let score = pollster::block_on(evaluation.run(&cases, |_| {}))?;
/// assert_eq!(score.accuracy(), 0.5);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Evaluation<T> {
    plan: Plan<T>,
}

impl<T: DeserializeOwned> Evaluation<T> {
    /// An evaluation of what `parser` reads, as `client` answers it.
    pub fn new(client: &Client, parser: &Parser<T>) -> Self {
        Self { plan: Plan::new(client, parser) }
    }

    /// Makes the question for a case's input, with its task and examples.
    #[must_use]
    pub fn question(
        self,
        ask: impl Fn(&str) -> Result<Question, Error> + Send + Sync + 'static,
    ) -> Self {
        Self { plan: Plan { question: Arc::new(ask), ..self.plan } }
    }

    /// Asks each question with [doubt](Question::doubt), for [`Score::threshold`] and the report.
    #[must_use]
    pub fn doubt(self, samples: usize) -> Self {
        Self { plan: Plan { samples: Some(samples), ..self.plan } }
    }

    /// The most cases that run at once: 4 unless set.
    #[must_use]
    pub fn jobs(self, jobs: NonZeroUsize) -> Self {
        Self { plan: Plan { jobs, ..self.plan } }
    }

    /// Adds each result to this file as it arrives. Cases that it already holds are not asked
    /// again, unless they were lost to a technical failure.
    #[must_use]
    pub fn results(self, path: impl Into<PathBuf>) -> Self {
        Self { plan: Plan { results: Some(path.into()), ..self.plan } }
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
        progress: impl FnMut(Progress),
    ) -> Result<Score, Error> {
        let keys = &cases::keys(cases);
        let line = |at: usize| if cases[at].line == 0 { at + 1 } else { cases[at].line };
        let requests = (0..cases.len()).map(|at| {
            let request = self.checked_request(&cases[at]);
            request.map_err(|error| error.at(format_args!("the case on line {}", line(at))))
        });
        let requests = &requests.collect::<Result<Vec<_>, _>>()?;
        let (mut kept, mut journal) = (HashMap::new(), None);
        if let Some(path) = &self.plan.results {
            let keep = |trial: Trial, _| drop(kept.insert(trial.case.clone(), trial));
            journal = Some(Journal::open(path, false, keep)?);
            kept.retain(|_, trial| !trial.is_lost());
            let is_foreign = |(key, request): (&String, &String)| {
                kept.get(key).is_some_and(|trial| trial.request != *request)
            };
            if keys.iter().zip(requests).any(is_foreign) {
                let why = "it holds results of another server, model, prompt, schema or setting; \
                           name a new file";
                return Err(Error::input(why).at(path.display()));
            }
        }
        let (journal, mut trials) = (&Mutex::new(journal), Vec::new());
        let start = |at: usize| {
            let (kept, case, line) = (kept.remove(&keys[at]), &cases[at], line(at));
            async move {
                let (trial, paid) = match kept {
                    Some(trial) => (Trial { line, id: case.id.clone(), ..trial }, None),
                    None => {
                        let trial = self.trial(case, &keys[at]).await?;
                        let trial = Trial { line, request: requests[at].clone(), ..trial };
                        locked(journal).iter_mut().try_for_each(|it| it.add(&trial))?;
                        let paid = Some(trial.usage);
                        (trial, paid)
                    }
                };
                Ok::<_, Error>(Ended { has_failed: trial.failure.is_some(), output: trial, paid })
            }
        };
        let keep = |trial| {
            trials.push(trial);
            Ok(())
        };
        let jobs = self.plan.jobs;
        run_in_order(0..cases.len(), jobs, Progress::default(), start, progress, keep).await?;
        Ok(Score::new(trials))
    }

    /// The fingerprint of a case that can be run.
    fn checked_request(&self, case: &Case) -> Result<String, Error> {
        for field in &case.expected {
            let checked = match field.step {
                Some(_) => Err(Error::input("it is a case for a flow")),
                None => values::check(self.plan.parser.schema(), &field.keys, &field.value),
            };
            checked.map_err(|error| error.at(format_args!("expected {}", field.name())))?;
        }
        let question = self.plan.question_for(&plain(&case.payload))?;
        let request = self.plan.fingerprint(&self.plan.parser, &question);
        request.map_err(|error| Error::input(error.message()))
    }

    async fn trial(&self, case: &Case, key: &str) -> Result<Trial, Error> {
        let (Plan { client, parser, .. }, input) = (&self.plan, plain(&case.payload));
        Ok(match client.ask_with(parser, self.plan.question_for(&input)?).await {
            Ok(answer) => Trial {
                unassessed: answer.json()["assessed"] == false
                    && Outline::new(parser.schema()).is_assessed(),
                ..Trial::of_answer(case, key, &answer, parser.schema())
            },
            Err(error) => Trial::of_error(case, key, &error),
        })
    }
}

impl<T> fmt::Debug for Evaluation<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Evaluation").field(&self.plan).finish()
    }
}
