//! An evaluation's result file, which has one line for each case.

use std::path::Path;

use super::Score;
use super::trial::Trial;
use crate::error::{Error, Result};
use crate::runs::{Entry, Journal};

impl Entry for Trial {
    const OF: &str = "a case";

    fn key(&self) -> &str {
        &self.case
    }
}

impl Score {
    /// The score of the cases in an evaluation's [result file](crate::Evaluation::results).
    ///
    /// # Errors
    /// If the file cannot be read, holds no results or anything else, or is of a newer version.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let place = path.as_ref().display();
        let mut trials = Vec::from_iter(Journal::<Trial>::read(path.as_ref())?.into_values());
        trials.sort_by_key(|trial| trial.line);
        if trials.is_empty() {
            return Err(Error::input("it holds no results").at(place));
        }
        Ok(Self::new(trials))
    }
}
