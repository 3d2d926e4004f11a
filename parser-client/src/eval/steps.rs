//! Scoring a program of several steps, such as a flow.

use std::collections::HashMap;
use std::convert::Infallible;
use std::num::NonZeroUsize;

use replyform_core::Usage;
use serde_json::Value;

use super::Score;
use super::cases::{self, Case, Expected};
use super::trial::{Failure, Trial, Verdict};
use crate::runs::{Ended, Progress, run_in_order};

/// What a program of several steps did with one case, for [`Score::of_steps`]. A step that is not
/// named here was never reached.
#[derive(Clone, Debug, Default)]
pub struct Steps {
    /// A skipped step has no result.
    results: HashMap<String, Option<Value>>,
    failure: Option<Failure>,
    is_unassessed: bool,
    turns: usize,
    usage: Usage,
}

impl Steps {
    /// A run that took these model turns and tokens.
    pub fn new(turns: usize, usage: Usage) -> Self {
        Self { turns, usage, ..Self::default() }
    }

    /// Adds a step that gave `result`, in which the model may have said that it could not assess
    /// its input.
    pub fn completed(&mut self, step: &str, result: Value, is_unassessed: bool) {
        self.results.insert(step.to_owned(), Some(result));
        self.is_unassessed |= is_unassessed;
    }

    /// Adds a step that had no need to run. A case expects that with null.
    pub fn skipped(&mut self, step: &str) {
        self.results.insert(step.to_owned(), None);
    }

    /// Adds the step that ended the run. The code `invalid_output` is the model's failure, and any
    /// other is technical.
    pub fn failed(&mut self, step: &str, code: String, message: String) {
        self.failure = Some(Failure { step: Some(step.to_owned()), code, message });
    }

    fn verdict(&self, expected: &Expected) -> Verdict {
        let step = expected.step.as_ref();
        let has_failed = self.failure.as_ref().is_some_and(|it| it.step.as_ref() == step);
        let (status, found) = match step.and_then(|step| self.results.get(step)) {
            Some(Some(result)) => ("completed", expected.within(result)),
            Some(None) => ("skipped", expected.keys.is_empty().then_some(&Value::Null)),
            None if has_failed => ("failed", None),
            None => ("skipped", None),
        };
        Verdict::new(expected, status, found)
    }

    fn into_trial(self, case: &Case, key: &str) -> Trial {
        Trial {
            fields: case.expected.iter().map(|it| self.verdict(it)).collect(),
            failure: self.failure,
            unassessed: self.is_unassessed,
            turns: self.turns,
            usage: self.usage,
            ..Trial::of(case, key)
        }
    }
}

impl Score {
    /// Gives each case's payload to `run`, at most `jobs` at once, and compares the results of its
    /// steps with [the expected ones](Case::read_for_steps).
    pub async fn of_steps<F: Future<Output = Steps>>(
        cases: &[Case],
        jobs: NonZeroUsize,
        progress: impl FnMut(Progress),
        run: impl Fn(Value) -> F,
    ) -> Self {
        let (keys, mut trials) = (&cases::keys(cases), Vec::new());
        let start = |at: usize| {
            let steps = run(cases[at].payload.clone());
            async move {
                let trial = steps.await.into_trial(&cases[at], &keys[at]);
                let (has_failed, paid) = (trial.failure.is_some(), Some(trial.usage));
                Ok::<_, Infallible>(Ended { output: trial, has_failed, paid })
            }
        };
        let keep = |trial| {
            trials.push(trial);
            Ok(())
        };
        let Ok(_) =
            run_in_order(0..cases.len(), jobs, Progress::default(), start, progress, keep).await;
        Self::new(trials)
    }
}
