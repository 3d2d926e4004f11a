//! Typed answers from language models.

#[cfg(feature = "client")]
#[doc(inline)]
pub use replyform_client as client;
pub use replyform_core::*;

/// Derives the JSON Schema of a type, and with it the trait of the same name.
///
/// Write it beside `Deserialize`. serde's attributes mean in the schema what they mean to serde,
/// and doc comments are the descriptions that the model reads.
///
/// ```
/// use replyform::Structured;
/// use serde::Deserialize;
///
/// /// Whether two listings describe one physical item.
/// #[derive(Deserialize, Structured)]
/// struct Comparison {
///     /// Features that both listings share.
///     #[structured(missing = "Use an empty list if there are none")]
///     matching_features: Vec<String>,
///     verdict: Verdict,
///     #[structured(range(min = 0.0, max = 1.0))]
///     confidence: f64,
/// }
///
/// #[derive(Deserialize, Structured)]
/// #[serde(rename_all = "UPPERCASE")]
/// #[structured(literal)]
/// enum Verdict {
///     /// Brand, model and serial number agree.
///     Same,
///     /// At least one identifying feature conflicts.
///     Different,
/// }
/// ```
///
/// | `#[structured(..)]` | On | Meaning |
/// |---|---|---|
/// | `description = ".."` | type, variant, field | Shown to the model in place of the doc comment |
/// | `missing = ".."` | named field | What the model should return when the value is absent |
/// | `example = value` | type, variant, field | Any `Serialize` expression; may be repeated |
/// | `range(min = .., max = ..)` | field, newtype | Inclusive bounds on a number, or on each number of a list or map |
/// | `length(min = .., max = ..)` | field, newtype | Inclusive bounds on a count of characters, items or entries |
/// | `pattern = ".."`, `format = ".."` | field, newtype | A rule for text, or for each text of a list or map |
/// | `with = "Type"` | type, variant, field | The type on the wire, where custom code deserializes it |
/// | `literal` | enum | Every variant must be described |
/// | `crate = "path"` | type | Where this crate is, if it was renamed |
///
/// The derive implements [`schemars::JsonSchema`], and `#[schemars(..)]` attributes work. Deriving
/// both is therefore a conflict; keep this one.
///
/// ```compile_fail,E0119
/// #[derive(serde::Deserialize, replyform::Structured, replyform::schemars::JsonSchema)]
/// #[schemars(crate = "replyform::schemars")]
/// struct Twice(u8);
/// ```
pub use replyform_derive::Structured;

/// For the code that `#[derive(Structured)]` writes. Not a public API.
#[doc(hidden)]
pub mod __private {
    pub use replyform_core::__private::*;
    pub use replyform_derive::erase;
}
