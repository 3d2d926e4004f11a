//! What was done to a reply in order to read it.

use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::Path;

/// One step by which the value differs from the reply read as plain JSON.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Repair {
    kind: RepairKind,
    path: Path,
    span: Range<usize>,
}

/// The rule behind a [`Repair`]. It displays and serializes in snake case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum RepairKind {
    /// Prose, a fence, reasoning or other text around the answer was left out.
    SurroundingText,
    /// The answer was taken from under the type's name, or from a tool call's arguments.
    Unwrapped,
    /// Objects that follow one another were read as a list.
    ObjectRun,
    /// A comment was skipped.
    Comment,
    /// A space that JSON does not allow was skipped.
    Space,
    /// A leading or trailing comma was skipped.
    ExtraComma,
    /// A comma was supplied.
    MissingComma,
    /// A colon was supplied.
    MissingColon,
    /// An inner bracket or brace was closed.
    MissingCloser,
    /// A key had no quotes.
    BareKey,
    /// Text had no quotes.
    BareValue,
    /// A string had single, curly, backtick or triple quotes.
    QuoteStyle,
    /// An unescaped quote was kept as part of its string.
    InnerQuote,
    /// A raw line break or other control character was kept as part of its string.
    ControlCharacter,
    /// A string held an escape that JSON does not have.
    UnknownEscape,
    /// A LaTeX command kept its backslash.
    Latex,
    /// A string was escaped once too often.
    OverEscaped,
    /// A Python or JavaScript literal was read as `true`, `false` or `null`.
    Literal,
    /// A tuple in parentheses was read as a list.
    Tuple,
    /// A number, boolean or `null` was read from another spelling, such as `"42"`, `3.0` or `yes`.
    ScalarSpelling,
    /// A number was read as text, its digits as written.
    NumberAsText,
    /// A label was read from another spelling.
    LabelSpelling,
    /// An unknown label went to the catch-all variant.
    OtherLabel,
    /// A key was read from another spelling.
    KeySpelling,
    /// A key that the type does not have was skipped.
    UndeclaredKey,
    /// A key given again with the same value was skipped.
    RepeatedKey,
    /// A list or an object was read from inside a string.
    EmbeddedJson,
    /// The fields of an assessed value stood beside the flag.
    FlatAssessed,
    /// The answer was read from a call of a tool that is not named for the type.
    OtherTool,
    /// A bracket, colon or comma between tokens was full-width.
    FullWidth,
    /// The answer was a tool call written in tags.
    ToolTags,
    /// The answer was a Python call or constructor.
    PythonCall,
    /// The answer was YAML.
    Yaml,
    /// The fields of the answer were XML tags.
    Xml,
    /// The answer stood after a mark such as `Verdict:`, or in one such as `\boxed{..}`.
    MarkedAnswer,
    /// `null` for a field that may be absent but not null was read as leaving the field out.
    NullAsAbsent,
}

impl Repair {
    pub(crate) fn new(kind: RepairKind, path: Path, span: Range<usize>) -> Self {
        Self { kind, path, span }
    }

    /// The rule that was applied.
    pub fn kind(&self) -> RepairKind {
        self.kind
    }

    /// Where it is in the answer.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Where it is in the reply's text, in bytes. It is empty where something was supplied.
    pub fn span(&self) -> Range<usize> {
        self.span.clone()
    }
}

/// Its kind, and its path unless that is the root.
///
/// ```
/// let report = replyform_core::Parser::<Vec<u8>>::new().report(r#"[1, "2"]"#)?;
/// assert_eq!(report.repairs()[0].to_string(), "scalar_spelling at [1]");
/// # Ok::<(), replyform_core::Error>(())
/// ```
impl fmt::Display for Repair {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.path.is_root() {
            write!(f, "{}", self.kind)
        } else {
            write!(f, "{} at {}", self.kind, self.path)
        }
    }
}

impl fmt::Display for RepairKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
