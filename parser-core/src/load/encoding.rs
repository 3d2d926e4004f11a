//! Bytes to text: UTF-8 or UTF-16, with or without a byte order mark, with either line ending.
//!
//! The usual transcoders put U+FFFD in place of a broken character, which would change a value
//! without a word. Here it stays broken, for the caller to report.

use std::fs::File;
use std::io::{self, BufRead, Read};
use std::path::Path;

use encoding_rs::{DecoderResult, UTF_16BE, UTF_16LE};

use crate::Error;

const CHUNK: usize = 64 * 1024;
const LONGEST_MARK: usize = 4;
/// Never part of UTF-8.
const BROKEN: u8 = 0xff;

/// The text in `bytes`, without a byte order mark and with `\n` for each `\r\n`.
///
/// # Errors
/// If the bytes are neither UTF-8 nor UTF-16. The message gives the line and the column.
pub fn decode_text(bytes: &[u8]) -> Result<String, Error> {
    read_all(bytes)
}

/// [`decode_text`] for a file.
///
/// # Errors
/// If the file cannot be read or decoded. The message starts with its path.
pub fn read_text(path: impl AsRef<Path>) -> Result<String, Error> {
    let path = path.as_ref();
    let text = File::open(path).map_err(unreadable).and_then(read_all);
    text.map_err(|error| Error::schema_at(path.display(), error))
}

/// [`decode_text`] for input that is still arriving. What cannot be decoded comes out as bytes that
/// are not UTF-8, so that one bad line does not cost the others.
pub fn decode_stream<R: Read>(input: R) -> impl BufRead {
    Decoder {
        input,
        encoding: None,
        raw: Vec::new(),
        text: Vec::new(),
        taken: 0,
        holds_return: false,
        ended: false,
    }
}

fn read_all(input: impl Read) -> Result<String, Error> {
    let mut bytes = Vec::new();
    decode_stream(input).read_to_end(&mut bytes).map_err(unreadable)?;
    checked_text(bytes)
}

/// The text in `bytes` that came from [`decode_stream`].
///
/// # Errors
/// As for [`decode_text`].
pub fn checked_text(bytes: Vec<u8>) -> Result<String, Error> {
    String::from_utf8(bytes).map_err(|error| {
        let before = String::from_utf8_lossy(&error.as_bytes()[..error.utf8_error().valid_up_to()]);
        let line = before.split('\n').count();
        let column = before.chars().rev().take_while(|c| *c != '\n').count() + 1;
        Error::schema(format!(
            "line {line}, column {column}: the text is not valid UTF-8 or UTF-16; save it as UTF-8"
        ))
    })
}

fn unreadable(error: io::Error) -> Error {
    Error::schema(format!("cannot be read: {error}"))
}

enum Encoding {
    Utf8,
    Utf16(encoding_rs::Decoder),
}

/// The encoding of the text that begins with `start`, and the length of its mark.
fn detect(start: &[u8]) -> io::Result<(Encoding, usize)> {
    let [little, big] =
        [UTF_16LE, UTF_16BE].map(|it| Encoding::Utf16(it.new_decoder_without_bom_handling()));
    let start = &start[..start.len().min(1024)];
    // Text has no zero bytes, but in UTF-16 one half of every ASCII character is zero.
    let zeros = |half| start.iter().skip(half).step_by(2).filter(|byte| **byte == 0).count();
    let mostly = |half: usize| zeros(half) > 2 * zeros(1 - half) && zeros(half) * 16 >= start.len();
    Ok(match start {
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => {
            let why = "the text is UTF-32; save it as UTF-8";
            return Err(io::Error::new(io::ErrorKind::InvalidData, why));
        }
        [0xef, 0xbb, 0xbf, ..] => (Encoding::Utf8, 3),
        [0xff, 0xfe, ..] => (little, 2),
        [0xfe, 0xff, ..] => (big, 2),
        _ if mostly(1) => (little, 0),
        _ if mostly(0) => (big, 0),
        _ => (Encoding::Utf8, 0),
    })
}

struct Decoder<R> {
    input: R,
    encoding: Option<Encoding>,
    /// Read, but too little to tell the encoding by.
    raw: Vec<u8>,
    text: Vec<u8>,
    /// How much of `text` the caller has had.
    taken: usize,
    /// The text so far ends in `\r`, which is kept back until what follows it is known.
    holds_return: bool,
    ended: bool,
}

impl<R: Read> Decoder<R> {
    fn refill(&mut self) -> io::Result<()> {
        let mut chunk = [0; CHUNK];
        let count = self.input.read(&mut chunk)?;
        self.raw.extend(&chunk[..count]);
        self.ended = count == 0;
        let encoding = match &mut self.encoding {
            Some(encoding) => encoding,
            None if self.raw.len() < LONGEST_MARK && !self.ended => return Ok(()),
            None => {
                let (encoding, mark) = detect(&self.raw)?;
                self.raw.drain(..mark);
                self.encoding.insert(encoding)
            }
        };
        let mut decoded = Vec::from_iter(self.holds_return.then_some(b'\r'));
        match encoding {
            Encoding::Utf8 => decoded.extend(&self.raw),
            Encoding::Utf16(decoder) => transcode(decoder, &self.raw, self.ended, &mut decoded),
        }
        self.raw.clear();
        self.holds_return = decoded.pop_if(|last| *last == b'\r' && !self.ended).is_some();
        let ends_line = |at: usize| decoded[at..].starts_with(b"\r\n");
        self.text = (0..decoded.len()).filter(|at| !ends_line(*at)).map(|at| decoded[at]).collect();
        self.taken = 0;
        Ok(())
    }
}

fn transcode(decoder: &mut encoding_rs::Decoder, mut raw: &[u8], is_last: bool, out: &mut Vec<u8>) {
    let mut room = [0; 1024];
    loop {
        let (result, read, written) =
            decoder.decode_to_utf8_without_replacement(raw, &mut room, is_last);
        out.extend(&room[..written]);
        raw = &raw[read..];
        match result {
            DecoderResult::InputEmpty => return,
            DecoderResult::OutputFull => {}
            DecoderResult::Malformed(..) => out.push(BROKEN),
        }
    }
}

impl<R: Read> BufRead for Decoder<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        while self.taken >= self.text.len() && !self.ended {
            self.refill()?;
        }
        Ok(self.text.get(self.taken..).unwrap_or_default())
    }

    fn consume(&mut self, count: usize) {
        self.taken += count;
    }
}

impl<R: Read> Read for Decoder<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.fill_buf()?.read(buffer)?;
        self.consume(count);
        Ok(count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Gives one byte at a time, as a slow pipe may.
    struct Trickle<'a>(&'a [u8]);

    impl Read for Trickle<'_> {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            self.0.read(&mut buffer[..1])
        }
    }

    fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
        text.encode_utf16().flat_map(bytes).collect()
    }

    #[test]
    fn every_way_of_saving_gives_the_same_text() {
        let clean = "{\"a\": \"é😀\"}\n\nlone\rreturn\r";
        for mark in ["", "\u{feff}"] {
            for ending in ["\n", "\r\n"] {
                let text = format!("{mark}{}", clean.replace('\n', ending));
                for bytes in
                    [utf16(&text, u16::to_le_bytes), utf16(&text, u16::to_be_bytes), text.into()]
                {
                    assert_eq!(decode_text(&bytes).unwrap(), clean);
                    assert_eq!(read_all(Trickle(&bytes)).unwrap(), clean);
                }
            }
        }
    }

    #[test]
    fn short_and_unusual_texts_are_recognised() {
        assert_eq!(decode_text(b"").unwrap(), "");
        assert_eq!(decode_text(b"7\0").unwrap(), "7");
        let chinese = "答案是一 {\"a\": 1}";
        assert_eq!(decode_text(&utf16(chinese, u16::to_le_bytes)).unwrap(), chinese);
        let stray_zero = "a text with one stray \0 in it";
        assert_eq!(decode_text(stray_zero.as_bytes()).unwrap(), stray_zero);
    }

    #[test]
    fn other_bytes_are_refused_with_their_place() {
        let message = |bytes: &[u8]| decode_text(bytes).unwrap_err().to_string();
        assert!(
            message(b"a\ncaf\xe9").starts_with("line 2, column 4: the text is not valid UTF-8")
        );
        assert!(message(b"\xff\xfea\0\0\xd8b\0").starts_with("line 1, column 2"));
        assert!(message(b"\xff\xfea\0b").starts_with("line 1, column 2"));
        assert!(message(b"\xff\xfe\0\0a\0\0\0").contains("UTF-32"));
    }

    #[test]
    fn a_bad_line_in_a_stream_spares_the_others() {
        let lines = decode_stream(&b"\xef\xbb\xbfone\r\n\xe9\r\nthree"[..]).split(b'\n');
        let lines = Vec::from_iter(lines.map(|line| String::from_utf8(line.unwrap()).ok()));
        assert_eq!(lines, [Some("one".to_owned()), None, Some("three".to_owned())]);
    }
}
