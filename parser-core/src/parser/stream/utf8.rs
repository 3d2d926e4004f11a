//! Text put together from chunks of bytes that may split a character.

use crate::{Error, ErrorKind};

#[derive(Debug, Default)]
pub(crate) struct Utf8Buffer {
    text: String,
    /// The first bytes of a character whose last have not arrived.
    partial: Vec<u8>,
}

impl Utf8Buffer {
    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    pub(crate) fn len(&self) -> usize {
        self.text.len() + self.partial.len()
    }

    pub(crate) fn is_whole(&self) -> bool {
        self.partial.is_empty()
    }

    #[inline]
    pub(crate) fn push(&mut self, chunk: &[u8]) -> Result<(), Error> {
        // For a token or two, calls to check and to copy cost more than the work itself.
        // The mask shows the compiler that each character is one byte long.
        if self.is_whole() && chunk.len() <= 8 && chunk.iter().all(u8::is_ascii) {
            self.text.extend(chunk.iter().map(|byte| char::from(byte & 0x7f)));
            return Ok(());
        }
        self.push_any(chunk)
    }

    fn push_any(&mut self, chunk: &[u8]) -> Result<(), Error> {
        if let (true, Ok(text)) = (self.is_whole(), str::from_utf8(chunk)) {
            self.text.push_str(text);
            return Ok(());
        }
        self.partial.extend(chunk);
        let valid = self.partial.utf8_chunks().next().map_or("", |first| first.valid());
        self.text.push_str(valid);
        self.partial.drain(..valid.len());
        match str::from_utf8(&self.partial) {
            Err(error) if error.error_len().is_some() => Err(Error::new(
                ErrorKind::Input,
                format!("the reply is not UTF-8 at byte {}", self.text.len()),
            )),
            _ => Ok(()),
        }
    }
}
