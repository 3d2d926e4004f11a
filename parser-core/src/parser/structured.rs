//! The trait for answer types, and one-liners over a parser that is built once for each.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::sync::{LazyLock, PoisonError, RwLock};

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{Error, Parser, Reply};

/// A type that a model can be asked for. Derive it beside `Deserialize`.
///
/// Every `DeserializeOwned + JsonSchema` type has it, so types from other crates work as they are.
#[diagnostic::on_unimplemented(
    message = "a model cannot be asked for `{Self}`",
    note = "give the type `#[derive(Deserialize, Structured)]`"
)]
pub trait Structured: DeserializeOwned + JsonSchema + 'static {}

#[diagnostic::do_not_recommend]
impl<T: DeserializeOwned + JsonSchema + 'static> Structured for T {}

/// Reads a model's reply as a `T`, as [`Parser::parse`] does.
///
/// ```
/// let sizes: Vec<u8> = replyform_core::parse("Sure!\n```json\n[38, \"40\",]\n```")?;
/// assert_eq!(sizes, [38, 40]);
/// # Ok::<(), replyform_core::Error>(())
/// ```
///
/// # Errors
/// Whenever a value would be a guess. [`Error::kind`] says why.
pub fn parse<'a, T: Structured>(reply: impl Into<Reply<'a>>) -> Result<T, Error> {
    Parser::<T>::shared().parse(reply)
}

/// The text for the prompt that asks a model for a `T`.
pub fn instructions<T: Structured>() -> String {
    Parser::<T>::shared().instructions().to_owned()
}

/// The JSON Schema of `T`.
pub fn schema<T: Structured>() -> Value {
    Parser::<T>::shared().schema().clone()
}

impl<T: Structured> Parser<T> {
    /// The parser for `T` with no options, which is built once and kept for the life of the program.
    pub fn shared() -> &'static Self {
        type Cache = HashMap<TypeId, &'static (dyn Any + Send + Sync)>;
        static CACHE: LazyLock<RwLock<Cache>> = LazyLock::new(RwLock::default);
        let known =
            CACHE.read().unwrap_or_else(PoisonError::into_inner).get(&TypeId::of::<T>()).copied();
        known.and_then(|parser| parser.downcast_ref()).unwrap_or_else(|| {
            // Built outside the lock, since a hand-written `JsonSchema` may itself ask for a schema.
            let parser: &'static Self = Box::leak(Box::new(Self::new()));
            CACHE.write().unwrap_or_else(PoisonError::into_inner).insert(TypeId::of::<T>(), parser);
            parser
        })
    }
}
