//! A file that gains one line of JSON for each call as it ends: a recording, or a run's results.
//!
//! A kill can leave half a line at the end. That is passed over, and cut off before the next line
//! is added. Any other line that cannot be read is an error, and the file is left as it is.

use std::fs::{File, TryLockError};
use std::io::{BufRead, BufReader, Seek, SeekFrom, Write};
use std::marker::PhantomData;
use std::path::{Path, PathBuf};

use replyform_core::Error;
use serde::Serialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value;

const LINE_START: &[u8] = br#"{"version":"#;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// What a line holds beside its `version`.
pub(crate) trait Entry: Serialize + DeserializeOwned {
    /// What it is, for messages.
    const NAME: &str;
    /// The version that is written, and the newest that is read.
    const VERSION: u64;
}

pub(crate) struct Journal<E> {
    path: PathBuf,
    file: File,
    /// Why a line could not be added. No other is tried after that.
    fault: Option<Error>,
    entries: PhantomData<fn(E)>,
}

#[derive(Serialize)]
struct Line<'a, E> {
    version: u64,
    #[serde(flatten)]
    entry: &'a E,
}

/// Gives `each` every entry of the file at `path`.
pub(crate) fn read_entries<E: Entry>(path: &Path, mut each: impl FnMut(E)) -> Result<(), Error> {
    let read = File::open(path).map_err(Error::input);
    let read = read.and_then(|file| scan(&file, |entry, _| each(entry)));
    read.map(drop).map_err(|error| error.at(path.display()))
}

impl<E: Entry> Journal<E> {
    /// Opens or creates the file, and gives `each` every entry with the offset of its line. Unless
    /// it `is_shared`, no other run can open it meanwhile.
    pub(crate) fn open(
        path: &Path,
        is_shared: bool,
        each: impl FnMut(E, u64),
    ) -> Result<Self, Error> {
        let file = mended(path, is_shared, each).map_err(|error| error.at(path.display()))?;
        Ok(Self { path: path.to_owned(), file, fault: None, entries: PhantomData })
    }

    /// Fails once a write has, so that nothing is paid for that could not be kept.
    pub(crate) fn ensure_writable(&self) -> Result<(), Error> {
        self.fault.clone().map_or(Ok(()), Err)
    }

    pub(crate) fn add(&mut self, entry: &E) -> Result<(), Error> {
        self.ensure_writable()?;
        let added = self.append(entry).map_err(|error| {
            Error::input(format_args!("cannot be written: {error}")).at(self.path.display())
        });
        self.fault = added.clone().err();
        added
    }

    fn append(&mut self, entry: &E) -> std::io::Result<()> {
        let line = serde_json::to_string(&Line { version: E::VERSION, entry })? + "\n";
        let end = self.file.seek(SeekFrom::End(0))?;
        // If the half line cannot be taken back either, the next `open` does that.
        self.file.write_all(line.as_bytes()).inspect_err(|_| drop(self.file.set_len(end)))
    }

    /// The entry whose line starts at an offset that [`open`](Self::open) gave.
    #[cfg(feature = "rows")]
    pub(crate) fn entry_at(&mut self, offset: u64) -> Result<E, Error> {
        let mut line = Vec::new();
        let found = self.file.seek(SeekFrom::Start(offset));
        let read = found.and_then(|_| BufReader::new(&self.file).read_until(b'\n', &mut line));
        let entry = read.map_err(Error::input).and_then(|_| entry(&line).map_err(Error::input));
        entry.map_err(|error| error.at(self.path.display()))
    }
}

/// The file, ending in a whole line.
fn mended<E: Entry>(path: &Path, is_shared: bool, each: impl FnMut(E, u64)) -> Result<File, Error> {
    let mut options = File::options();
    options.read(true).write(true).append(is_shared).create(true);
    let mut file = options.open(path).map_err(Error::input)?;
    if !is_shared && matches!(file.try_lock(), Err(TryLockError::WouldBlock)) {
        return Err(Error::input("another run is writing it"));
    }
    let mending = match scan(&file, each)? {
        Ending::Whole => Ok(()),
        Ending::NoLineEnd => file.write_all(b"\n"),
        Ending::TornAt(offset) => file.set_len(offset),
    };
    mending.map(|()| file).map_err(Error::input)
}

enum Ending {
    Whole,
    NoLineEnd,
    TornAt(u64),
}

/// It counts the bytes itself, since `load::lines` decodes and so cannot say where to cut the file.
fn scan<E: Entry>(file: &File, mut each: impl FnMut(E, u64)) -> Result<Ending, Error> {
    let (mut reader, mut line) = (BufReader::new(file), Vec::new());
    let (mut number, mut offset) = (0_u64, 0);
    loop {
        line.clear();
        if reader.read_until(b'\n', &mut line).map_err(Error::input)? == 0 {
            return Ok(Ending::Whole);
        }
        number += 1;
        let is_last = !line.ends_with(b"\n");
        if is_last && is_torn(&line) {
            return Ok(Ending::TornAt(offset));
        }
        if !line.trim_ascii().is_empty() {
            let entry = entry(&line).map_err(|why| Error::input(format!("line {number} {why}")));
            each(entry?, offset);
        }
        if is_last {
            return Ok(Ending::NoLineEnd);
        }
        offset += line.len() as u64;
    }
}

/// Whether it is the start of a line of ours. Lines that an editor has joined by CR are not.
fn is_torn(line: &[u8]) -> bool {
    line.iter().zip(LINE_START).all(|(byte, ours)| byte == ours)
        && !line.contains(&b'\r')
        && serde_json::from_slice::<IgnoredAny>(line).is_err()
}

/// The error goes on from "line 3".
fn entry<E: Entry>(line: &[u8]) -> Result<E, String> {
    let line = line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(line);
    let json: Value = serde_json::from_slice(line).map_err(|_| match str::from_utf8(line) {
        Ok(_) => format!("is not JSON, and so no {}", E::NAME),
        Err(_) => "is not UTF-8; save the file as UTF-8".to_owned(),
    })?;
    // A newer line is reported as that, and not for its new keys.
    if let Some(newer) = json["version"].as_u64().filter(|version| *version > E::VERSION) {
        let known = E::VERSION;
        return Err(format!(
            "has version {newer}, which is newer than this release reads ({known}); upgrade replyform"
        ));
    }
    E::deserialize(json).map_err(|error| format!("is no {}: {error}", E::NAME))
}
