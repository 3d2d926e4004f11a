//! A history in a file.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use replyform_core::load::{decode_text, parse_json};
use tempfile::NamedTempFile;

use super::ToolHistory;
use crate::error::{At, Error, Result};

impl ToolHistory {
    /// Reads the history in the file at `path`, lets `change` work on it, and replaces the file
    /// atomically if it differs. A file that is absent or empty is a new history.
    ///
    /// On Unix, updates in one folder take turns, so tools that run at once lose nothing; `change`
    /// must therefore not update a file there itself.
    ///
    /// # Errors
    /// If the file is damaged, is of a newer format, or cannot be read or replaced. It is then
    /// left as it was.
    pub fn update_file<R>(
        path: impl AsRef<Path>,
        change: impl FnOnce(&mut Self) -> R,
    ) -> Result<R, Error> {
        let path = path.as_ref();
        update(path, change).at(path.display())
    }
}

fn update<R>(path: &Path, change: impl FnOnce(&mut ToolHistory) -> R) -> Result<R> {
    // Renaming over a symbolic link would replace the link, and leave its target stale.
    let path = path.canonicalize().or_else(|_| std::path::absolute(path)).map_err(Error::input)?;
    let folder = path.parent().unwrap_or(&path);
    // The file is replaced, so its folder holds the lock. Not every system can lock a folder.
    let _turn = File::open(folder).and_then(|folder| folder.lock().map(|()| folder));

    let before = read(&path)?;
    let mut history = before.clone().unwrap_or_default();
    let outcome = change(&mut history);
    if before.as_ref() != Some(&history) {
        let text = serde_json::to_string_pretty(&history).map_err(Error::input)?;
        parse_json::<ToolHistory>(&text).at("a kept value is nested too deeply to be read back")?;
        replace(&path, folder, &text).at("cannot be written")?;
    }
    Ok(outcome)
}

fn read(path: &Path) -> Result<Option<ToolHistory>> {
    // A device would read as empty, and then be replaced.
    if fs::metadata(path).is_ok_and(|found| !found.is_file()) {
        return Err(Error::input("it is not a regular file"));
    }
    let bytes = match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
        bytes => bytes.at("cannot be read")?,
    };
    if bytes.is_empty() {
        return Ok(None);
    }
    let saved = decode_text(&bytes).and_then(|text| parse_json::<super::Saved>(&text));
    let history = saved.and_then(ToolHistory::try_from);
    history.map(Some).at("not a tool history that this release can read, and left as it is")
}

fn replace(path: &Path, folder: &Path, text: &str) -> io::Result<()> {
    let mut file = NamedTempFile::new_in(folder)?;
    writeln!(file, "{text}")?;
    if let Ok(old) = fs::metadata(path) {
        file.as_file().set_permissions(old.permissions())?;
    }
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}
