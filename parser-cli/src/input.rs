//! A file or standard input, however it was saved. Every command reads through here.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use replyform::load::{self, Line, decode_stream, decode_text};
use replyform::text::printable;
use replyform::{Error, ErrorKind};

/// The library's own limit on a reply, in bytes.
pub(crate) const REPLY_BYTES: usize = 16 << 20;
/// The limit on what surrounds a reply: a JSON line, a response body, a source.
pub(crate) const INPUT_BYTES: usize = 64 << 20;
/// Bounds the results of one batch, which for short bad lines are far longer than the lines.
const BATCH_LINES: usize = 256;

#[derive(Clone, clap::Args)]
pub(crate) struct Input {
    /// The file to read; standard input if absent or `-`
    #[arg(value_name = "FILE")]
    file: Option<PathBuf>,
}

impl Input {
    pub(crate) fn file(path: &Path) -> Self {
        // Here `-` is a file's name, since standard input may have another use.
        let path = if path.as_os_str() == "-" { Path::new("./-") } else { path };
        Self { file: Some(path.to_owned()) }
    }

    pub(crate) fn file_or_stdin(path: &Path) -> Self {
        Self { file: Some(path.to_owned()) }
    }

    fn path(&self) -> Option<&Path> {
        self.file.as_deref().filter(|path| path.as_os_str() != "-")
    }

    /// The path as it was given, or `-`.
    pub(crate) fn path_text(&self) -> String {
        self.path().map_or("-".into(), Path::to_string_lossy).into_owned()
    }

    /// What messages call it.
    pub(crate) fn name(&self) -> String {
        self.path().map_or("<stdin>".to_owned(), |path| printable(&path.to_string_lossy(), 200))
    }

    pub(crate) fn open(&self) -> Result<Box<dyn Read + Send>, Error> {
        Ok(match self.path() {
            Some(path) => Box::new(File::open(path).map_err(|error| self.unreadable(error))?),
            None => Box::new(io::stdin()),
        })
    }

    /// Hands each piece to `take` as it arrives, in UTF-8 with `\n` line ends, until the input ends
    /// or `take` says false. Says whether the input ended.
    pub(crate) fn feed(
        &self,
        max_bytes: usize,
        mut take: impl FnMut(&[u8]) -> Result<bool, Error>,
    ) -> Result<bool, Error> {
        let mut reader = BufReader::new(decode_stream(self.open()?));
        // A last `\r` waits here until what follows it is known.
        let (mut piece, mut total) = (Vec::new(), 0);
        loop {
            let length = match reader.fill_buf() {
                Ok([]) => return Ok(piece.is_empty() || take(&piece)?),
                Ok(read) => {
                    piece.extend(read);
                    read.len()
                }
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                Err(error) => return Err(self.unreadable(error)),
            };
            reader.consume(length);
            total += length;
            if total > max_bytes {
                return Err(too_long(self.name(), max_bytes));
            }
            let is_kept = |at: &usize| piece[*at..] != *b"\r" && !piece[*at..].starts_with(b"\r\n");
            if !take(&Vec::from_iter((0..piece.len()).filter(is_kept).map(|at| piece[at])))? {
                return Ok(false);
            }
            piece = Vec::from_iter(piece.pop_if(|last| *last == b'\r'));
        }
    }

    /// Gives `take` the lines that are not blank, until it says false. A batch ends where the input
    /// pauses, so that no line waits for a later one.
    pub(crate) fn batches(
        &self,
        max_line: usize,
        mut take: impl FnMut(Vec<Line>) -> bool,
    ) -> Result<(), Error> {
        let (mut lines, mut batch) = (load::lines(self.open()?).max_bytes(max_line), Vec::new());
        while let Some(line) = lines.next() {
            batch.push(line.map_err(|error| self.fault(error))?);
            if (batch.len() == BATCH_LINES || !lines.is_ready())
                && !take(std::mem::take(&mut batch))
            {
                return Ok(());
            }
        }
        if !batch.is_empty() {
            take(batch);
        }
        Ok(())
    }

    /// The whole text. Reading stops as soon as it passes `max_bytes`.
    pub(crate) fn read(&self, max_bytes: usize) -> Result<String, Error> {
        let mut bytes = Vec::new();
        let mut reader = self.open()?.take((max_bytes as u64).saturating_add(1));
        if reader.read_to_end(&mut bytes).map_err(|error| self.unreadable(error))? > max_bytes {
            return Err(too_long(self.name(), max_bytes));
        }
        self.text(bytes)
    }

    /// The text in `bytes`, which came from this input.
    pub(crate) fn text(&self, bytes: Vec<u8>) -> Result<String, Error> {
        let is_pdf = bytes.starts_with(b"%PDF-");
        decode_text(&bytes).map_err(|error| match is_pdf {
            true => self.fault(
                "it is a PDF; give the text that `pdftotext` makes of it, or use `ask --attach`",
            ),
            false => self.fault(error),
        })
    }

    fn unreadable(&self, error: io::Error) -> Error {
        self.fault(format_args!("cannot be read: {error}"))
    }

    fn fault(&self, cause: impl Display) -> Error {
        Error::new(ErrorKind::Input, format!("{}: {cause}", self.name()))
    }
}

fn too_long(what: impl Display, max_bytes: usize) -> Error {
    Error::new(ErrorKind::Limit, format!("{what} is longer than the limit of {max_bytes} bytes"))
}
