//! An evaluation's result file, which has one line for each case.

use std::path::Path;

use indexmap::IndexMap;
use replyform_core::Error;

use super::Score;
use super::trial::Trial;
use crate::runs::{Entry, read_entries};

impl Entry for Trial {
    const NAME: &str = "result of a case";
    const VERSION: u64 = 1;
}

impl Score {
    /// The score of the cases in an evaluation's [result file](super::Evaluation::results).
    ///
    /// # Errors
    /// If the file cannot be read, holds no results or anything else, or is of a newer version.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let place = path.as_ref().display();
        let mut latest = IndexMap::new();
        read_entries(path.as_ref(), |it: Trial| drop(latest.insert(it.case.clone(), it)))?;
        let mut trials = Vec::from_iter(latest.into_values());
        trials.sort_by_key(|trial| trial.line);
        if trials.is_empty() {
            return Err(Error::input("it holds no results").at(place));
        }
        Ok(Self::new(trials))
    }
}
