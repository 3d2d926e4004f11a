//! A second form of answer, which a parser reads but never asks for.

use std::sync::Arc;

use crate::{Error, Parser};

impl<T> Parser<T> {
    /// As [`for_schema`](Self::for_schema). A reply that does not fit `shown` may fit `second`.
    #[cfg(feature = "documents")]
    pub(crate) fn for_schemas<U>(
        &self,
        shown: serde_json::Value,
        second: serde_json::Value,
        typed: bool,
    ) -> Result<Parser<U>, Error> {
        use super::compiled::Compiled;

        let second = (second != shown).then(|| Arc::new(Compiled::from_schema(second, typed)));
        let mut compiled = Compiled::from_schema(shown, typed);
        compiled.second_form = second;
        let mut parser = Parser::compiled(compiled);
        (parser.options, parser.allowed) = (self.options, self.allowed.clone());
        parser.usable()
    }

    /// What `read` gives with this parser, or else with that of the second form. The error is
    /// always the first, since that is the form which the model was asked for.
    #[inline]
    pub(super) fn in_either_form<R>(
        &self,
        read: impl Fn(&Self) -> Result<R, Error>,
    ) -> Result<R, Error> {
        read(self).or_else(|error| {
            let Some(plain) = self.plain.second_form.clone() else { return Err(error) };
            let compiled =
                self.dialect.map_or_else(|| Arc::clone(&plain), |it| plain.in_dialect(it));
            read(&Self { compiled, plain, ..self.clone() }).map_err(|_| error)
        })
    }
}
