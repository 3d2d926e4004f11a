//! One mapping of a field list, read with errors that say where it is.

use std::fmt::Display;

use serde_json::{Map, Value};

use crate::Error;
use crate::base::text::nearest;

pub(super) struct Entry<'a> {
    keys: &'a Map<String, Value>,
    place: String,
}

impl<'a> Entry<'a> {
    /// `form` shows what the mapping should hold, should it turn out not to be one.
    pub(super) fn new(value: &'a Value, place: String, form: &str) -> Result<Self, Error> {
        match value.as_object() {
            Some(keys) => Ok(Self { keys, place }),
            None => {
                Err(Error::schema_at(place, format_args!("expected a mapping such as `{form}`")))
            }
        }
    }

    pub(super) fn place(&self) -> &str {
        &self.place
    }

    pub(super) fn error(&self, message: impl Display) -> Error {
        Error::schema_at(&self.place, message)
    }

    pub(super) fn allow_only(&self, known: &[&str]) -> Result<(), Error> {
        let Some(key) = self.keys.keys().find(|key| !known.contains(&key.as_str())) else {
            return Ok(());
        };
        let hint = match nearest(key, known.iter().copied()) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => format!("the keys are {}", listed(known)),
        };
        Err(self.error(format!("unknown key `{key}`; {hint}")))
    }

    /// A null counts as left out: that is how YAML reads a key with nothing after it.
    pub(super) fn get(&self, key: &str) -> Option<&'a Value> {
        self.keys.get(key).filter(|value| !value.is_null())
    }

    pub(super) fn text(&self, key: &str) -> Result<Option<&'a str>, Error> {
        let wrong = || self.error(format!("`{key}` must be text; put it in quotes"));
        self.get(key).map(|value| value.as_str().ok_or_else(wrong)).transpose()
    }

    pub(super) fn list(&self, key: &str) -> Result<&'a [Value], Error> {
        match self.get(key) {
            Some(Value::Array(items)) if !items.is_empty() => Ok(items),
            Some(_) => Err(self.error(format!("`{key}` must be a list with at least one entry"))),
            None => Err(self.error(format!("`{key}` is missing"))),
        }
    }

    pub(super) fn name(&self) -> Result<&'a str, Error> {
        let name = self.text("name")?.filter(|name| !name.trim().is_empty());
        name.ok_or_else(|| self.error("`name` is missing"))
    }

    pub(super) fn is_required(&self) -> Result<bool, Error> {
        self.flag("required", true)
    }

    pub(super) fn flag(&self, key: &str, default: bool) -> Result<bool, Error> {
        let given = self.get(key).map_or(Some(default), Value::as_bool);
        given.ok_or_else(|| self.error(format!("`{key}` must be `true` or `false`")))
    }

    /// Trimmed as a doc comment is, since a YAML block ends with a line break.
    pub(super) fn description(&self) -> Result<Option<&'a str>, Error> {
        Ok(self.text("description")?.map(str::trim).filter(|text| !text.is_empty()))
    }

    pub(super) fn describe(&self, schema: &mut Map<String, Value>) -> Result<(), Error> {
        schema.extend(self.description()?.map(|text| ("description".to_owned(), text.into())));
        Ok(())
    }
}

pub(super) fn listed(names: &[&str]) -> String {
    format!("`{}`", names.join("`, `"))
}
