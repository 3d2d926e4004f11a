//! How one family of models writes a call.

use super::pattern::{Hole, Pattern};
use crate::Error;

/// How a model writes a tool call in its text. See [`Tools::with_format`](crate::Tools::with_format).
///
/// Each part is the markup as the model writes it, in which a space stands for any white space or
/// none, and a tag may have any namespace. These holes stand for what varies:
///
/// | Hole | Stands for |
/// |---|---|
/// | `{name}`, `{id}` | The tool's name, and the call's id |
/// | `{key}` | An argument's name |
/// | `{type}` | An argument's type, of which `string` and `true` say that it is text |
/// | `{word}`, `{_}` | A word, or anything within a line, that means nothing |
///
/// After an opener with `{name}` come the arguments: a JSON object, Python's parentheses, or each
/// [`argument`](Self::argument) in its own markup. After any other opener come calls that name their
/// own tool: in JSON, in Python, or in another format.
///
/// ```
/// # use replyform_core::{CallFormat, Tools, serde_json::json};
/// let format = CallFormat::new("[[run {name}]]", "[[end]]").argument("[[{key}=", "]]");
/// let tools = Tools::from_definitions(&json!({"wait": {"properties": {"days": {"type": "integer"}}}}))?;
/// let calls = tools.with_format(format)?.parse("[[run wait]] [[days=3]] [[end]]")?;
/// assert_eq!(calls[0].value(), Ok(&json!({"days": 3})));
/// # Ok::<(), replyform_core::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct CallFormat {
    pub(super) opener: Pattern,
    pub(super) closer: Option<Pattern>,
    pub(super) arguments: Vec<Argument>,
    pub(super) padding: Padding,
}

#[derive(Clone, Debug)]
pub(super) struct Argument {
    pub opener: Pattern,
    pub closer: Pattern,
}

/// Whether a line break at either end of a value is the template's, and not the value's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Padding {
    Never,
    Always,
    /// Only if both ends have one, and the markup gives no type.
    IfOnBothEnds,
}

impl CallFormat {
    /// A call that stands between `opener` and `closer`, which is empty if the format has none.
    pub fn new(opener: &str, closer: &str) -> Self {
        let closer = (!closer.trim().is_empty()).then(|| Pattern::new(closer));
        Self { opener: Pattern::new(opener), closer, arguments: vec![], padding: Padding::Never }
    }

    /// Adds a way to write one argument, whose value stands unescaped between `opener` and
    /// `closer`. If both hold `{key}`, arguments may nest, and those named `item` make a list.
    #[must_use]
    pub fn argument(mut self, opener: &str, closer: &str) -> Self {
        let (opener, closer) = (Pattern::new(opener), Pattern::new(closer));
        self.arguments.push(Argument { opener, closer });
        self
    }

    /// Says that the model puts a line break on each side of a value, which is no part of it.
    #[must_use]
    pub fn on_own_lines(self) -> Self {
        Self { padding: Padding::Always, ..self }
    }

    pub(super) fn ensure_usable(&self) -> Result<(), Error> {
        let arguments = self.arguments.iter();
        let parts = arguments.clone().flat_map(|it| [&it.opener, &it.closer]);
        let mut parts = parts.chain([&self.opener]).chain(&self.closer);
        let fault = if parts.any(|part| part.first_byte().is_none()) {
            "each opener and closer must start with fixed text"
        } else if arguments.clone().any(|it| !it.opener.has(Hole::Key)) {
            "an argument's opener must hold `{key}`"
        } else if arguments.len() > 0 && !(self.opener.has(Hole::Name) && self.closer.is_some()) {
            "with arguments in markup, a call needs `{name}` in its opener, and a closer"
        } else {
            return Ok(());
        };
        Err(Error::schema_at("call format", fault))
    }
}
