//! A result file: one line for each call, written as it ends.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::marker::PhantomData;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use replyform_core::load::read_text;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::error::{At, Error, Result};
use crate::format::{VERSION, versioned};

const LINE_START: &str = r#"{"version":"#;

pub(crate) trait Entry: Serialize + DeserializeOwned {
    /// What it is the result of, for messages.
    const OF: &str;

    fn key(&self) -> &str;
}

/// The latest entry under each key.
pub(crate) type Kept<E> = IndexMap<String, E>;

pub(crate) struct Journal<E> {
    path: PathBuf,
    file: File,
    entries: PhantomData<E>,
}

#[derive(Serialize)]
struct Line<'a, E> {
    version: u64,
    #[serde(flatten)]
    entry: &'a E,
}

impl<E: Entry> Journal<E> {
    pub(crate) fn read(path: &Path) -> Result<Kept<E>> {
        let text = read_text(path)?;
        entries(&text[..whole_lines(text.as_bytes()).len()]).at(path.display())
    }

    /// Opens or creates the file, for this run alone.
    pub(crate) fn open(path: &Path) -> Result<(Self, Kept<E>)> {
        let place = path.display();
        let opened = File::options().read(true).write(true).create(true).truncate(false).open(path);
        let mut file = opened.at(&place)?;
        if let Err(std::fs::TryLockError::WouldBlock) = file.try_lock() {
            return Err(Error::input("another run is writing it").at(place));
        }
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).at(&place)?;
        let whole = whole_lines(&bytes);
        // Lines are added in UTF-8, so no other encoding will do.
        let text = str::from_utf8(whole).map_err(|_| "it is not UTF-8, so a run cannot add to it");
        let kept = entries(text.at(&place)?).at(&place)?;
        file.set_len(whole.len() as u64).and_then(|()| file.seek(SeekFrom::End(0))).at(&place)?;
        if whole.last().is_some_and(|last| *last != b'\n') {
            file.write_all(b"\n").at(&place)?;
        }
        Ok((Self { path: path.to_owned(), file, entries: PhantomData }, kept))
    }

    pub(crate) fn add(&mut self, entry: &E) -> Result<()> {
        let line =
            serde_json::to_string(&Line { version: VERSION, entry }).at(self.path.display())?;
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

fn entries<E: Entry>(text: &str) -> Result<Kept<E>> {
    let lines = (1..).zip(text.trim_start_matches('\u{feff}').split(['\n', '\r']));
    let read = |(number, line): (usize, &str)| {
        let json = serde_json::from_str(line).map_err(|_| Error::input("it is not JSON"));
        let entry = json.and_then(versioned::<E>);
        let entry = entry.at(format_args!("line {number} is not the result of {}", E::OF))?;
        Ok((entry.key().to_owned(), entry))
    };
    lines.filter(|(_, line)| !line.trim().is_empty()).map(read).collect()
}
