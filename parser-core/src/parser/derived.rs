//! Parsers that are made from another.

use std::sync::Arc;

use serde::de::IgnoredAny;
use serde_json::Value;

use super::compiled::Compiled;
use crate::{Error, Parser};

impl<T> Parser<T> {
    /// A parser for `schema` with this one's options. `typed` says whether a Rust type will read
    /// the result.
    pub(crate) fn for_schema<U>(&self, schema: Value, typed: bool) -> Result<Parser<U>, Error> {
        let mut parser = Parser::compiled(Compiled::from_schema(schema, typed));
        parser.options.clone_from(&self.options);
        parser.allowed.clone_from(&self.allowed);
        parser.usable()
    }

    /// This parser for its clean JSON alone.
    pub(crate) fn without_value(&self) -> Parser<IgnoredAny> {
        Parser {
            compiled: Arc::clone(&self.compiled),
            plain: Arc::clone(&self.plain),
            dialect: self.dialect,
            options: self.options,
            allowed: self.allowed.clone(),
            shared_source: self.shared_source.clone(),
            checks: Vec::new(),
        }
    }

    /// The same parser in no dialect, whose schema is that of the [clean JSON](crate::Report::json).
    #[must_use]
    pub fn without_dialect(&self) -> Self {
        Self { compiled: Arc::clone(&self.plain), dialect: None, ..self.clone() }
    }
}
