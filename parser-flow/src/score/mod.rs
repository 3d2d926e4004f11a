//! How often a flow gives the expected results.

mod cases;
mod tally;

use std::num::NonZeroUsize;

use futures_util::{StreamExt, stream};

pub use cases::Case;
pub use tally::Score;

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
        let mut score = Score::new(cases);
        // By index: a closure over a reference would keep this future from being `Send`.
        let run = |index: usize| async move { (index, self.run(&cases[index].payload).await) };
        let mut runs = stream::iter(0..cases.len()).map(run).buffer_unordered(jobs.get());
        while let Some((index, record)) = runs.next().await {
            score.add(&cases[index], &record);
            progress(&record);
        }
        score.in_file_order()
    }
}
