//! Splits CSV and TSV into rows of cells.
//!
//! The csv crate accepts any text, so one stray quote makes it join rows without a word. Here that
//! is an error.

use std::io::{BufRead, Bytes};
use std::iter::Peekable;

use replyform_core::Error;

const LONGEST_ROW: usize = 64 << 20;

/// The rows that are not empty, each with the line on which it starts.
pub(super) struct Cells<R: BufRead> {
    bytes: Peekable<Bytes<R>>,
    /// None for a table of one column, in which a comma is text.
    separator: Option<u8>,
    line: usize,
    row_bytes: usize,
}

impl<R: BufRead> Cells<R> {
    pub(super) fn new(input: R, separator: Option<u8>) -> Self {
        Self { bytes: input.bytes().peekable(), separator, line: 1, row_bytes: 0 }
    }

    /// Every kind of line end is `\n`.
    fn byte(&mut self) -> Result<Option<u8>, Error> {
        let byte = self.bytes.next().transpose();
        let byte = byte.map_err(|error| Error::input(format_args!("cannot be read: {error}")))?;
        self.row_bytes += 1;
        if self.row_bytes > LONGEST_ROW {
            let why = format!("the row is over {LONGEST_ROW} bytes; is a quote left open?");
            return Err(Error::input(why));
        }
        if byte == Some(b'\r') {
            self.skip(b'\n');
        }
        let byte = byte.map(|byte| if byte == b'\r' { b'\n' } else { byte });
        self.line += usize::from(byte == Some(b'\n'));
        Ok(byte)
    }

    fn skip(&mut self, wanted: u8) -> bool {
        self.bytes.next_if(|byte| byte.as_ref().is_ok_and(|byte| *byte == wanted)).is_some()
    }

    /// The text up to the next separator, line end or opening quote, and which it was.
    fn bare(&mut self, stops_at_quote: bool) -> Result<(Vec<u8>, Option<u8>), Error> {
        let (mut text, mut is_blank) = (Vec::new(), stops_at_quote);
        loop {
            match self.byte()? {
                Some(b'"') if is_blank => return Ok((text, Some(b'"'))),
                end @ (None | Some(b'\n')) => return Ok((text, end)),
                end if end == self.separator => return Ok((text, end)),
                Some(byte) => {
                    is_blank &= byte == b' ';
                    text.push(byte);
                }
            }
        }
    }

    /// A cell, and the separator or line end after it.
    fn cell(&mut self) -> Result<(Vec<u8>, Option<u8>), Error> {
        let (mut written, end) = self.bare(true)?;
        if end != Some(b'"') {
            return Ok((written, end));
        }
        let unclosed = || {
            Error::input(
                "a cell opens a quote that does not close at its end; put the whole cell in \
                 quotes, and double each quote within it",
            )
        };
        let mut text = Vec::new();
        loop {
            match self.byte()?.ok_or_else(unclosed)? {
                b'"' if !self.skip(b'"') => break,
                byte => text.push(byte),
            }
        }
        let (after, end) = self.bare(false)?;
        if after.trim_ascii().is_empty() {
            return Ok((text, end));
        }
        if text.iter().any(|byte| matches!(byte, b'\n' | b'"') || Some(*byte) == self.separator) {
            return Err(unclosed());
        }
        // The quotes are part of the text, as in `"Never" again`.
        written.extend([&b"\""[..], &text, b"\"", &after].concat());
        Ok((written, end))
    }

    fn row(&mut self) -> Result<Vec<String>, Error> {
        let mut cells = Vec::new();
        self.row_bytes = 0;
        loop {
            let (cell, end) = self.cell()?;
            let cell = String::from_utf8(cell);
            cells.push(cell.map_err(|_| Error::input("the text is not UTF-8; save it as UTF-8"))?);
            if matches!(end, None | Some(b'\n')) {
                return Ok(cells);
            }
        }
    }
}

impl<R: BufRead> Iterator for Cells<R> {
    type Item = Result<(usize, Vec<String>), Error>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            self.bytes.peek()?;
            let line = self.line;
            match self.row() {
                Ok(cells) if cells.iter().all(|cell| cell.trim().is_empty()) => {}
                Ok(cells) => return Some(Ok((line, cells))),
                Err(error) => return Some(Err(error.at(format_args!("line {line}")))),
            }
        }
    }
}
