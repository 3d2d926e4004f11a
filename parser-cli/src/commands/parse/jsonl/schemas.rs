//! The parsers for lines' own schemas. One that repeats is compiled once.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use lru::LruCache;
use replyform::{Error, ErrorKind, Parser, Source};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::commands::parse::args::Rules;
use crate::shape::Form;

/// How many schemas are kept, and how much schema text, which stands in for their compiled size.
const MOST_SCHEMAS: usize = 512;
const MOST_BYTES: usize = 4 << 20;

/// Filled outside the lock, so that only the threads which need this schema wait for it.
type Slot = Arc<OnceLock<Result<Parser<Value>, Error>>>;

pub(crate) struct Schemas {
    form: Form,
    rules: Rules,
    source: Option<Source>,
    recent: Mutex<Recent>,
}

impl Schemas {
    pub(crate) fn new(form: Form, rules: Rules, source: Option<Source>) -> Self {
        Self { form, rules, source, recent: Mutex::new(Recent::new()) }
    }

    /// The parser for a line's `own` schema, or else the one `given` for all lines.
    pub(crate) fn for_line(
        &self,
        own: Option<&RawValue>,
        given: Option<&Parser<Value>>,
        number: usize,
    ) -> Result<Parser<Value>, Error> {
        let unusable = |why| Error::new(ErrorKind::Schema, format!("line {number}: {why}"));
        let own = own.map(|schema| self.parser(schema.get()));
        let own = own.transpose().map_err(|error| unusable(format!("in its schema, {error}")))?;
        own.or_else(|| given.cloned()).ok_or_else(|| {
            unusable("there is no schema; give the line a \"schema\", or pass --schema".to_owned())
        })
    }

    fn parser(&self, schema: &str) -> Result<Parser<Value>, Error> {
        let slot = self.recent.lock().unwrap_or_else(PoisonError::into_inner).slot(schema);
        slot.get_or_init(|| self.compile(schema)).clone()
    }

    fn compile(&self, schema: &str) -> Result<Parser<Value>, Error> {
        let parser = self.rules.apply(self.form.apply(schema.parse()?)?);
        Ok(self.source.clone().into_iter().fold(parser, Parser::with_source))
    }
}

struct Recent {
    slots: LruCache<String, Slot>,
    bytes: usize,
}

impl Recent {
    fn new() -> Self {
        Self { slots: LruCache::unbounded(), bytes: 0 }
    }

    fn slot(&mut self, schema: &str) -> Slot {
        if let Some(slot) = self.slots.get(schema) {
            return Arc::clone(slot);
        }
        self.bytes += schema.len();
        while (self.slots.len() >= MOST_SCHEMAS || self.bytes > MOST_BYTES)
            && let Some((oldest, _)) = self.slots.pop_lru()
        {
            self.bytes -= oldest.len();
        }
        Arc::clone(self.slots.get_or_insert(schema.to_owned(), Slot::default))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_schema_in_use_keeps_its_slot_while_others_pass() {
        let mut recent = Recent::new();
        let first = recent.slot("{}");
        for other in 0..3 * MOST_SCHEMAS {
            recent.slot(&other.to_string());
            assert!(Arc::ptr_eq(&first, &recent.slot("{}")));
        }
        assert_eq!(recent.slots.len(), MOST_SCHEMAS);
    }

    #[test]
    fn large_schemas_push_older_ones_out() {
        let mut recent = Recent::new();
        for letter in ["a", "b", "c"] {
            recent.slot(&letter.repeat(MOST_BYTES / 2));
        }
        assert_eq!(recent.slots.len(), 2);
        let huge = "d".repeat(MOST_BYTES + 1);
        assert!(Arc::ptr_eq(&recent.slot(&huge), &recent.slot(&huge)));
        assert_eq!(recent.slots.len(), 1);
    }
}
