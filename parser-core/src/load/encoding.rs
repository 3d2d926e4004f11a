//! Bytes to text: UTF-8, or UTF-16 with a byte order mark.

use std::io::Read;
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::Error;

pub(super) const NOT_TEXT: &str = "the text is not valid UTF-8; save it as UTF-8";

/// The text in `bytes`, without a byte order mark and with `\n` for each `\r\n`.
///
/// # Errors
/// If the bytes are neither UTF-8 nor UTF-16 with its mark. The message gives the line and the column.
pub fn decode_text(bytes: &[u8]) -> Result<String, Error> {
    let (text, _, is_broken) = encoding_rs::UTF_8.decode(bytes);
    // Zero bytes are valid UTF-8, but no text opens with them.
    let fault = match is_broken {
        true => text.find(char::REPLACEMENT_CHARACTER),
        false => text.bytes().take(2).position(|byte| byte == 0),
    };
    let Some(before) = fault.map(|at| &text[..at]) else { return Ok(text.replace("\r\n", "\n")) };
    let line = before.split('\n').count();
    let column = before.chars().rev().take_while(|c| *c != '\n').count() + 1;
    Err(Error::input(format_args!("line {line}, column {column}: {NOT_TEXT}")))
}

/// [`decode_text`] for a file.
///
/// # Errors
/// If the file cannot be read or decoded. The message starts with its path.
pub fn read_text(path: impl AsRef<Path>) -> Result<String, Error> {
    let text = std::fs::read(&path).map_err(unreadable).and_then(|bytes| decode_text(&bytes));
    text.map_err(|error| error.at(path.as_ref().display()))
}

/// Input that is still arriving, as UTF-8 without a byte order mark. Bytes that are not UTF-8 pass
/// unchanged, so that one bad line does not cost the others.
pub fn decode_stream(input: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input)
}

pub(super) fn unreadable(error: std::io::Error) -> Error {
    Error::input(format_args!("cannot be read: {error}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
        format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
    }

    #[test]
    fn every_way_of_saving_gives_the_same_text() {
        let clean = "{\"a\": \"é😀\"}\n\nlone\rreturn, stray \0\r";
        for text in [clean.to_owned(), clean.replace('\n', "\r\n")] {
            let (little, big) = (utf16(&text, u16::to_le_bytes), utf16(&text, u16::to_be_bytes));
            for bytes in [little, big, format!("\u{feff}{text}").into(), text.into()] {
                assert_eq!(decode_text(&bytes).unwrap(), clean);
            }
        }
        assert_eq!(decode_text(b"").unwrap(), "");
    }

    #[test]
    fn other_bytes_are_refused_with_their_place() {
        for (bytes, place) in [
            (&b"a\ncaf\xe9"[..], "line 2, column 4"),
            (b"\xff\xfea\0\0\xd8b\0", "line 1, column 2"),
            (b"\xff\xfea\0b", "line 1, column 2"),
            (b"\xff\xfe\0\0a\0\0\0", "line 1, column 1"),
            (b"a\0b\0", "line 1, column 2"),
        ] {
            assert_eq!(decode_text(bytes).unwrap_err().to_string(), format!("{place}: {NOT_TEXT}"));
        }
    }
}
