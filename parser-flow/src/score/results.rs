//! The result file: one line for each case, written as it ends.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use replyform_core::__internal::files::read_text;
use serde::Serialize;
use serde_json::Value;

use super::Score;
use super::trial::Trial;
use crate::error::{At, Error, Result};
use crate::format::{VERSION, versioned};

const LINE_START: &str = r#"{"version":"#;

/// The latest trial of each case.
pub(super) type Kept = IndexMap<String, Trial>;

pub(super) struct ResultFile {
    path: PathBuf,
    file: File,
}

#[derive(Serialize)]
struct Line<'a> {
    version: u64,
    #[serde(flatten)]
    trial: &'a Trial,
}

impl ResultFile {
    /// Opens or creates the file, for this run alone.
    pub(super) fn open(path: &Path) -> Result<(Self, Kept)> {
        let place = path.display();
        let opened = File::options().read(true).write(true).create(true).truncate(false).open(path);
        let mut file = opened.at(&place)?;
        if let Err(std::fs::TryLockError::WouldBlock) = file.try_lock() {
            return Err(Error::new("another run is writing it").at(place));
        }
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).at(&place)?;
        let whole = whole_lines(&bytes);
        // Lines are added in UTF-8, so no other encoding will do.
        let text = str::from_utf8(whole).map_err(|_| "it is not UTF-8, so a run cannot add to it");
        let kept = trials(text.at(&place)?).at(&place)?;
        file.set_len(whole.len() as u64).and_then(|()| file.seek(SeekFrom::End(0))).at(&place)?;
        if whole.last().is_some_and(|last| *last != b'\n') {
            file.write_all(b"\n").at(&place)?;
        }
        Ok((Self { path: path.to_owned(), file }, kept))
    }

    pub(super) fn add(&mut self, trial: &Trial) -> Result<()> {
        let line =
            serde_json::to_string(&Line { version: VERSION, trial }).at(self.path.display())?;
        self.file.write_all((line + "\n").as_bytes()).at(self.path.display())
    }
}

/// All but a last line of ours that a kill cut short.
fn whole_lines(bytes: &[u8]) -> &[u8] {
    let (whole, last) =
        bytes.split_at(bytes.iter().rposition(|it| *it == b'\n').map_or(0, |at| at + 1));
    let is_ours = last.iter().zip(LINE_START.bytes()).all(|(byte, ours)| *byte == ours);
    let is_cut = serde_json::from_slice::<Value>(last).is_err_and(|error| error.is_eof());
    if is_ours && is_cut { whole } else { bytes }
}

fn trials(text: &str) -> Result<Kept> {
    let lines = (1..).zip(text.trim_start_matches('\u{feff}').split(['\n', '\r']));
    let read = |(number, line): (usize, &str)| {
        let json = serde_json::from_str(line).map_err(|_| Error::new("it is not JSON"));
        let trial = json.and_then(versioned::<Trial>);
        let trial = trial.at(format_args!("line {number} is not the result of a case"))?;
        Ok((trial.case.clone(), trial))
    };
    lines.filter(|(_, line)| !line.trim().is_empty()).map(read).collect()
}

impl Score {
    /// The score of the cases in an evaluation's [result file](crate::Evaluation::results).
    ///
    /// # Errors
    /// If the file cannot be read, holds no results or anything else, or is of a newer version.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let place = path.as_ref().display();
        let text = read_text(path.as_ref())?;
        let whole = &text[..whole_lines(text.as_bytes()).len()];
        let mut trials = Vec::from_iter(trials(whole).at(&place)?.into_values());
        trials.sort_by_key(|trial| trial.line);
        if trials.is_empty() {
            return Err(Error::new("it holds no results").at(place));
        }
        Ok(Self::new(trials))
    }
}
