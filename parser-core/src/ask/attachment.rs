//! An image or a PDF that goes with a message.

use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use serde::{Serialize, Serializer};
use serde_json::json;

use crate::{Error, ErrorKind};

/// No provider takes a larger file in a request.
const LARGEST: usize = 50_000_000;

const PDF: &str = "application/pdf";
const KINDS: &str = "a PNG, JPEG, GIF, WebP, HEIC, HEIF, AVIF or BMP image, or a PDF";
const EXTENSIONS: [(&str, &str); 10] = [
    (".png", "image/png"),
    (".jpg", "image/jpeg"),
    (".jpeg", "image/jpeg"),
    (".gif", "image/gif"),
    (".webp", "image/webp"),
    (".heic", "image/heic"),
    (".heif", "image/heif"),
    (".avif", "image/avif"),
    (".bmp", "image/bmp"),
    (".pdf", PDF),
];

/// An image or a PDF, for [`Question::attach`](crate::Question::attach). Most providers take PNG,
/// JPEG, GIF and WebP, and Gemini also HEIC, HEIF, AVIF and BMP.
///
/// It is cheap to clone. `Debug` and `Serialize` give its type and size, and never its bytes or URL.
#[derive(Clone, PartialEq, Eq)]
pub struct Attachment {
    media_type: &'static str,
    content: Content,
}

#[derive(Clone, PartialEq, Eq)]
enum Content {
    Bytes(Arc<Vec<u8>>),
    Url(String),
}

impl Attachment {
    /// The contents of a file, whose first bytes tell its type.
    ///
    /// # Errors
    /// [`ErrorKind::Input`] if it is of another type, or over 50 MB.
    pub fn from_bytes(bytes: impl Into<Vec<u8>>) -> Result<Self, Error> {
        Self::checked(bytes.into()).map_err(|why| refusal("the attachment", why))
    }

    /// The file at `path`, which is read at once.
    ///
    /// # Errors
    /// As for [`from_bytes`](Self::from_bytes), and if it cannot be read.
    pub fn from_path(path: impl AsRef<Path>) -> Result<Self, Error> {
        let mut bytes = Vec::new();
        File::open(&path)
            .and_then(|file| file.take(LARGEST as u64 + 1).read_to_end(&mut bytes))
            .map_err(|error| format!("cannot be read: {error}"))
            .and_then(|_| Self::checked(bytes))
            .map_err(|why| refusal(path.as_ref().display(), why))
    }

    /// A file that the provider is to fetch; this library never does. Without a `media_type`, such
    /// as `image/png`, the extension in the URL tells it.
    ///
    /// # Errors
    /// [`ErrorKind::Input`] if it is no URL, or its type is another or cannot be told.
    pub fn from_url(url: impl Into<String>, media_type: Option<&str>) -> Result<Self, Error> {
        let url = url.into();
        let path = url.split(['?', '#']).next().unwrap_or_default().to_ascii_lowercase();
        let is_it = |(extension, known): &(&str, &str)| {
            media_type.map_or(path.ends_with(extension), |given| given == *known)
        };
        let why = match EXTENSIONS.into_iter().find(is_it) {
            _ if !path.contains("://") => "must be like https://example.com/scan.png".to_owned(),
            Some((_, media_type)) => return Ok(Self { media_type, content: Content::Url(url) }),
            None if media_type.is_some() => format!("must be of {KINDS}"),
            None => format!("has no extension to show that it is {KINDS}"),
        };
        Err(refusal("the attachment's URL", why))
    }

    fn checked(bytes: Vec<u8>) -> Result<Self, String> {
        let media_type = match bytes[..] {
            _ if bytes.len() > LARGEST => return Err(format!("is over {LARGEST} bytes")),
            [0x89, b'P', b'N', b'G', ..] => "image/png",
            [0xff, 0xd8, 0xff, ..] => "image/jpeg",
            [b'G', b'I', b'F', b'8', ..] => "image/gif",
            [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => "image/webp",
            [b'B', b'M', _, _, _, _, 0, 0, 0, 0, ..] => "image/bmp",
            [_, _, _, _, b'f', b't', b'y', b'p', a, b, c, d, ..] => match &[a, b, c, d] {
                b"heic" | b"heix" => "image/heic",
                b"mif1" | b"heif" => "image/heif",
                b"avif" => "image/avif",
                _ => return Err(format!("is not {KINDS}")),
            },
            [b'%', b'P', b'D', b'F', b'-', ..] => PDF,
            _ => return Err(format!("is not {KINDS}")),
        };
        Ok(Self { media_type, content: Content::Bytes(bytes.into()) })
    }

    /// Its type, such as `image/png` or `application/pdf`.
    pub fn media_type(&self) -> &str {
        self.media_type
    }

    /// Its contents, unless it is given by URL.
    pub fn bytes(&self) -> Option<&[u8]> {
        if let Content::Bytes(bytes) = &self.content { Some(bytes) } else { None }
    }

    /// Its URL, if it is given by one.
    pub fn url(&self) -> Option<&str> {
        if let Content::Url(url) = &self.content { Some(url) } else { None }
    }

    pub(crate) fn is_pdf(&self) -> bool {
        self.media_type == PDF
    }

    pub(crate) fn base64(&self) -> String {
        data_encoding::BASE64.encode(self.bytes().unwrap_or_default())
    }

    /// Its own URL, or a `data:` URL of its bytes.
    pub(crate) fn as_url(&self) -> String {
        let data = || format!("data:{};base64,{}", self.media_type, self.base64());
        self.url().map_or_else(data, str::to_owned)
    }
}

fn refusal(what: impl fmt::Display, why: String) -> Error {
    Error::new(ErrorKind::Input, format!("{what} {why}"))
}

/// A URL is left out because it can be signed.
impl fmt::Debug for Attachment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.bytes() {
            Some(bytes) => write!(f, "Attachment({}, {} bytes)", self.media_type, bytes.len()),
            None => write!(f, "Attachment({}, by URL)", self.media_type),
        }
    }
}

impl Serialize for Attachment {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        json!({"media_type": self.media_type, "size": self.bytes().map(<[u8]>::len)})
            .serialize(serializer)
    }
}
