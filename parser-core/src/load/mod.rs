//! Reads files as people save them: bytes to text, text to a document, a document to a parser.

mod document;
mod encoding;

pub use document::{parse_document, read_document};
pub use encoding::{decode_stream, decode_text, read_text};
