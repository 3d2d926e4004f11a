//! How often a flow, or one type, gives the expected results.

mod cases;
mod compare;
mod coverage;
mod evaluation;
mod html;
mod kinds;
mod results;
mod share;
mod tally;
mod trial;
mod values;

use std::num::NonZeroUsize;

use futures_util::StreamExt;

pub use cases::Case;
pub use compare::Comparison;
pub use coverage::Threshold;
pub use evaluation::Evaluation;
pub use tally::Score;
use trial::Trial;

use crate::runs::as_they_end;
use crate::{Record, Runner};

impl Runner {
    /// Runs `cases`, at most `jobs` at once, and compares their results with the expected ones.
    /// `progress` sees each run as it ends. The score does not depend on that order.
    ///
    /// ```
    /// # use replyform_client::ScriptedModel;
    /// # use replyform_flow::Flow;
    /// let flow = Flow::load("examples/support-triage")?;
    /// let cases = flow.read_cases("examples/support-triage/cases.jsonl")?;
    /// let model = ScriptedModel::from_fn(|_| Ok(r#"{"evidence": "?", "queue": "sales"}"#.into()));
    /// let runner = flow.connect(|_, client| client.script(&model))?;
    ///
    /// let score = pollster::block_on(runner.score(&cases, 4.try_into()?, |_| {}));
    /// assert_eq!(score.fields().next(), Some(("classify.queue", 0.25)));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub async fn score(
        &self,
        cases: &[Case],
        jobs: NonZeroUsize,
        mut progress: impl FnMut(&Record),
    ) -> Score {
        let (keys, mut trials) = (cases::keys(cases), vec![Trial::default(); cases.len()]);
        let mut runs = as_they_end(0..cases.len(), jobs, |at| self.run(&cases[at].payload));
        while let Some((at, record)) = runs.next().await {
            trials[at] = Trial::of_run(&cases[at], &keys[at], &record);
            progress(&record);
        }
        Score::new(trials)
    }
}
