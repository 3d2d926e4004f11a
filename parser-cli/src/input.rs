//! A file or standard input, however it was saved. Every command reads through here.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufRead, Read};
use std::path::{Path, PathBuf};

use replyform::load::{checked_text, decode_stream};
use replyform::text::printable;
use replyform::{Error, ErrorKind};

/// The library's own limit on a reply, in bytes.
pub(crate) const REPLY_BYTES: usize = 16 << 20;
/// The limit on what surrounds a reply: a JSON line, a response body, a source.
pub(crate) const INPUT_BYTES: usize = 64 << 20;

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

    /// The input as it arrives, in UTF-8 with `\n` line ends. What cannot be decoded stays broken.
    fn open(&self) -> Result<Box<dyn BufRead + Send>, Error> {
        Ok(match self.path() {
            Some(path) => {
                Box::new(decode_stream(File::open(path).map_err(|error| self.unreadable(error))?))
            }
            None => Box::new(decode_stream(io::stdin())),
        })
    }

    /// Hands each piece to `take` as it arrives, until the input ends or `take` says false.
    /// Says whether the input ended.
    pub(crate) fn feed(
        &self,
        max_bytes: usize,
        mut take: impl FnMut(&[u8]) -> Result<bool, Error>,
    ) -> Result<bool, Error> {
        let mut reader = self.open()?.take((max_bytes as u64).saturating_add(1));
        loop {
            let room = reader.limit();
            let piece = match reader.fill_buf() {
                Ok([]) => return Ok(true),
                Ok(piece) => piece,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                Err(error) => return Err(self.unreadable(error)),
            };
            let length = piece.len();
            if length as u64 == room {
                return Err(too_long(self.name(), max_bytes));
            }
            if !take(piece)? {
                return Ok(false);
            }
            reader.consume(length);
        }
    }

    /// The whole text. Reading stops as soon as it passes `max_bytes`.
    pub(crate) fn read(&self, max_bytes: usize) -> Result<String, Error> {
        let mut bytes = Vec::new();
        self.feed(max_bytes, |piece| {
            bytes.extend_from_slice(piece);
            Ok(true)
        })?;
        self.text(bytes)
    }

    /// The text in `bytes`, which came from this input.
    pub(crate) fn text(&self, bytes: Vec<u8>) -> Result<String, Error> {
        let is_pdf = bytes.starts_with(b"%PDF-");
        checked_text(bytes).map_err(|error| match is_pdf {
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

pub(crate) fn too_long(what: impl Display, max_bytes: usize) -> Error {
    Error::new(ErrorKind::Limit, format!("{what} is longer than the limit of {max_bytes} bytes"))
}
