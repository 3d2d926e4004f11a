//! An evaluation's results file, which has one line for each case.

use std::collections::HashMap;
use std::path::Path;

use indexmap::IndexMap;
use replyform_core::Error;

use super::Score;
use super::trial::Trial;
use super::verdict::Verdict;
use crate::runs::{Journal, read_entries};

impl Score {
    /// The score of the cases in an evaluation's [results file](super::Evaluation::results).
    ///
    /// # Errors
    /// If the file cannot be read, holds no results or anything else, or is of a newer version.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let mut latest = IndexMap::new();
        read_entries(path.as_ref(), |trial: Trial| {
            let key = if trial.subject.is_empty() { &trial.case } else { &trial.subject };
            latest.insert(key.clone(), trial);
        })?;
        let mut trials = Vec::from_iter(latest.into_values());
        trials.sort_by_key(|trial| trial.line);
        trials.iter_mut().flat_map(|trial| &mut trial.fields).for_each(Verdict::pair_items);
        if trials.is_empty() {
            return Err(Error::input("it holds no results").at(path.as_ref().display()));
        }
        Ok(Self::new(trials))
    }
}

/// Opens the file to go on with `planned`, and gives the results that need no asking, by subject.
pub(super) fn resume<'a>(
    path: &Path,
    mut planned: impl Iterator<Item = &'a Trial>,
) -> Result<(Journal<Trial>, HashMap<String, Trial>), Error> {
    let mut kept = HashMap::new();
    let keep = |trial: Trial, _| drop(kept.insert(trial.subject.clone(), trial));
    let journal = Journal::open(path, false, keep)?;
    let is_foreign = |now: &Trial| {
        kept.get(&now.subject).is_some_and(|it| !it.is_lost() && it.request != now.request)
    };
    let why = if kept.contains_key("") {
        "an earlier release, which asked in other words"
    } else if planned.any(is_foreign) {
        "another server, model, prompt, schema or setting"
    } else {
        kept.retain(|_, trial| trial.outcome.is_final());
        return Ok((journal, kept));
    };
    let why =
        format!("it holds results of {why}; name a new file, and use this one as the baseline");
    Err(Error::input(why).at(path.display()))
}
