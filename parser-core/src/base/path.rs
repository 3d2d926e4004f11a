//! The place of a value within an answer.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use serde::{Serialize, Serializer};

use crate::base::text::{EXCERPT, printable, quoted};

/// The place of a value within an answer, shown as `items[2].qty`. The root shows as nothing.
///
/// ```
/// # use replyform_core::Path;
/// let path = Path::root().key("items").index(2).key("qty");
/// assert_eq!(path, Path::from("items[2].qty"));
/// assert_eq!(path.to_pointer(), "/items/2/qty");
/// ```
#[derive(Clone, Default)]
pub struct Path(Option<Arc<Link>>);

/// Paths share their parents, so that one for each event or repair costs constant time.
struct Link {
    parent: Path,
    segment: Segment,
}

impl Drop for Link {
    // Unlinks in a loop, since a caller can build a path longer than the stack is deep.
    fn drop(&mut self) {
        let mut next = self.parent.0.take();
        while let Some(mut link) = next.and_then(Arc::into_inner) {
            next = link.parent.0.take();
        }
    }
}

/// One step of a [`Path`]. JSON has no third kind, so a match on it needs no wildcard.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Segment {
    /// A member of an object.
    Key(String),
    /// An item of a list, counted from zero.
    Index(usize),
}

impl Path {
    /// The whole answer.
    pub fn root() -> Self {
        Self(None)
    }

    /// The member `key` of the object at this path.
    #[must_use]
    pub fn key(&self, key: impl Into<String>) -> Self {
        self.join(Segment::Key(key.into()))
    }

    /// The item `index` of the list at this path.
    #[must_use]
    pub fn index(&self, index: usize) -> Self {
        self.join(Segment::Index(index))
    }

    /// Whether this is the whole answer.
    pub fn is_root(&self) -> bool {
        self.0.is_none()
    }

    /// The steps from the root.
    pub fn segments(&self) -> impl DoubleEndedIterator<Item = &Segment> + ExactSizeIterator {
        self.upwards().collect::<Vec<_>>().into_iter().rev()
    }

    /// The path as a JSON Pointer, which [`serde_json::Value::pointer`] follows.
    pub fn to_pointer(&self) -> String {
        self.segments()
            .map(|segment| match segment {
                Segment::Key(key) => format!("/{}", pointer_token(key)),
                Segment::Index(index) => format!("/{index}"),
            })
            .collect()
    }

    pub(crate) fn join(&self, segment: Segment) -> Self {
        let parent = self.clone();
        Self(Some(Arc::new(Link { parent, segment })))
    }

    /// This path, starting from `base` in place of the root.
    pub(crate) fn under(&self, base: &Self) -> Self {
        self.segments().fold(base.clone(), |path, step| path.join(step.clone()))
    }

    /// The steps from `ancestor` down to this path, if it is one.
    pub(crate) fn below(&self, ancestor: &Self) -> Option<Self> {
        let mut steps = self.segments();
        let is_below = ancestor.segments().all(|step| steps.next() == Some(step));
        is_below.then(|| steps.fold(Self::root(), |path, step| path.join(step.clone())))
    }

    fn upwards(&self) -> impl Iterator<Item = &Segment> {
        std::iter::successors(self.0.as_deref(), |link| link.parent.0.as_deref())
            .map(|link| &link.segment)
    }
}

/// `key` as one step of a JSON Pointer.
pub(crate) fn pointer_token(key: &str) -> String {
    key.replace('~', "~0").replace('/', "~1")
}

/// The key that one step of a JSON Pointer names.
pub(crate) fn pointer_key(token: &str) -> String {
    token.replace("~1", "/").replace("~0", "~")
}

/// Reads the form that `Display` writes. A part that is not in that form is taken as one key.
impl From<&str> for Path {
    fn from(mut text: &str) -> Self {
        let mut path = Self::root();
        while !text.is_empty() {
            let (segment, rest) = bracketed(text).unwrap_or_else(|| {
                let mut stops = text.match_indices(['.', '[']).map(|(at, _)| at);
                let end = stops.find(|at| *at > 0).unwrap_or(text.len());
                (Segment::Key(text[..end].to_owned()), &text[end..])
            });
            path = path.join(segment);
            text = rest.strip_prefix('.').unwrap_or(rest);
        }
        path
    }
}

impl From<&Self> for Path {
    fn from(path: &Self) -> Self {
        path.clone()
    }
}

impl From<String> for Path {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

/// A leading `[2]` or `["a key"]`, and what follows it.
fn bracketed(text: &str) -> Option<(Segment, &str)> {
    let inner = text.strip_prefix('[')?;
    if inner.starts_with('"') {
        let mut strings = serde_json::Deserializer::from_str(inner).into_iter();
        let key = strings.next()?.ok()?;
        return Some((Segment::Key(key), inner[strings.byte_offset()..].strip_prefix(']')?));
    }
    let (index, rest) = inner.split_once(']')?;
    Some((Segment::Index(index.parse().ok()?), rest))
}

/// Keys come from replies, so a long one is cut short and control characters are escaped.
impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut shown = String::new();
        for segment in self.segments() {
            match segment {
                Segment::Index(index) => shown += &format!("[{index}]"),
                Segment::Key(key) => {
                    let mut short: String = key.chars().take(EXCERPT).collect();
                    if short.len() < key.len() {
                        short.push('…');
                    }
                    let is_word = |c: char| c.is_alphanumeric() || matches!(c, '_' | '-' | '$');
                    if short.is_empty() || !short.chars().all(is_word) {
                        shown += &format!("[{}]", printable(&quoted(&short), usize::MAX));
                    } else {
                        shown += if shown.is_empty() { "" } else { "." };
                        shown += &short;
                    }
                }
            }
        }
        f.pad(&shown)
    }
}

impl fmt::Debug for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Path({self})")
    }
}

impl PartialEq for Path {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        let address = |path: &Self| path.0.as_ref().map(Arc::as_ptr);
        address(self) == address(other) || self.upwards().eq(other.upwards())
    }
}

impl Eq for Path {}

/// Compares with the written form, as in `path == "items[2].qty"`.
impl PartialEq<&str> for Path {
    fn eq(&self, written: &&str) -> bool {
        self.segments().eq(Self::from(*written).segments())
    }
}

impl Hash for Path {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.upwards().for_each(|segment| segment.hash(state));
    }
}

/// Serializes as the string that `Display` writes.
impl Serialize for Path {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> serde::Deserialize<'de> for Path {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer).map(Self::from)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn odd_keys_are_quoted_and_read_back() {
        let path = Path::root().index(0).key("a.b\n").key("").key("x/y");
        assert_eq!(path.to_string(), r#"[0]["a.b\n"][""]["x/y"]"#);
        assert_eq!(Path::from(path.to_string()), path);
        assert_eq!(path.to_pointer(), "/0/a.b\n//x~1y");
    }

    #[test]
    fn a_very_long_path_drops() {
        assert_eq!(Path::from("a.".repeat(200_000)).segments().len(), 200_000);
    }
}
