//! The file that `--html` writes.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use replyform::ErrorKind;

use crate::exit::{Exit, Failure};

const START: &[u8] = b"<!doctype html>";

pub(crate) struct PageFile<'a>(&'a Path);

impl<'a> PageFile<'a> {
    /// Checked before any model is paid. `--html contract.txt` is a likely slip, so only a page is
    /// ever overwritten.
    pub(crate) fn new(path: Option<&'a Path>) -> Result<Option<Self>, Failure> {
        let Some(path) = path else { return Ok(None) };
        let mut start = Vec::new();
        if path.is_file() {
            let read =
                File::open(path).and_then(|it| it.take(START.len() as u64).read_to_end(&mut start));
            read.map_err(|error| unwritable(path, error))?;
        }
        let folder = path.parent().filter(|it| !it.as_os_str().is_empty());
        match () {
            () if !START.starts_with(&start) => {
                Err(unwritable(path, "it exists, and is not a page"))
            }
            () if path.is_dir() => Err(unwritable(path, "it is a folder")),
            () if folder.is_some_and(|it| !it.is_dir()) => {
                Err(unwritable(path, "its folder does not exist"))
            }
            () => Ok(Some(Self(path))),
        }
    }

    pub(crate) fn write(&self, page: &str) -> Result<(), Failure> {
        // The run itself may have written there, as with the same name for `--results`.
        Self::new(Some(self.0))?;
        fs::write(self.0, page).map_err(|error| unwritable(self.0, error))
    }
}

fn unwritable(path: &Path, cause: impl std::fmt::Display) -> Failure {
    let why = format!("{}: cannot be written: {cause}", path.display());
    Failure::new(Exit::Unusable, ErrorKind::Input, why)
}
