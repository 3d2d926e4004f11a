//! Named values that last for one run.

use indexmap::IndexMap;
use serde::{Serialize, Serializer};
use serde_json::Value;

use crate::error::{Error, Result};
use crate::format::check_name;
use crate::lookup;
use crate::template::Template;

/// Named values for one run: store a reply or one of its fields, and put it into a later prompt.
///
/// Names are case-sensitive and declared first. It serializes as an object of the stored values.
///
/// ```
/// # use replyform_flow::Variables;
/// # use serde_json::json;
/// let mut variables = Variables::new(["order"])?;
/// variables.store_field("order", &json!({"data": {"id": "ord_8821"}}), "data.id")?;
/// assert_eq!(variables.render("Cancel {{ order }}.")?, r#"Cancel "ord_8821"."#);
/// # Ok::<(), replyform_flow::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variables(IndexMap<String, Option<Value>>);

impl Variables {
    /// Declares the names. None has a value yet.
    ///
    /// # Errors
    /// If a name is given twice, or holds anything but letters, digits, `_` and `-`.
    pub fn new(names: impl IntoIterator<Item = impl Into<String>>) -> Result<Self, Error> {
        let mut declared = IndexMap::new();
        for name in names.into_iter().map(Into::into) {
            check_name(&name)?;
            if declared.contains_key(&name) {
                return Err(Error::input(format_args!("`{name}` is declared twice")));
            }
            declared.insert(name, None);
        }
        Ok(Self(declared))
    }

    /// Stores the whole text of a response, in place of any earlier value.
    ///
    /// # Errors
    /// If `name` is not declared. The message suggests the nearest name.
    pub fn store_text(&mut self, name: &str, text: impl Into<String>) -> Result<(), Error> {
        let slot = self.slot(name)?;
        self.0[slot] = Some(Value::String(text.into()));
        Ok(())
    }

    /// Stores the field at a dot path of `json`, with its type, in place of any earlier value.
    /// `replyform::extract` finds the JSON in a reply that has no schema.
    ///
    /// # Errors
    /// If `name` is not declared, or nothing is at `path`. The message suggests the nearest name
    /// or key, and the variable stays as it was.
    pub fn store_field(&mut self, name: &str, json: &Value, path: &str) -> Result<(), Error> {
        let slot = self.slot(name)?;
        self.0[slot] = Some(lookup::field(json, path)?.clone());
        Ok(())
    }

    /// The value stored under `name`, if there is one.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.0.get(name)?.as_ref()
    }

    /// `template` with each `{{ name }}` replaced by that variable, as JSON. Template syntax
    /// inside a value stays text. `{{{{` and `}}}}` give literal double braces.
    ///
    /// # Errors
    /// If a placeholder is malformed, or names a variable that is undeclared or has no value.
    pub fn render(&self, template: &str) -> Result<String, Error> {
        Template::parse(template)?.render(|name| {
            let value = self.0[self.slot(name)?].as_ref();
            value.ok_or_else(|| Error::input(format_args!("nothing is stored in `{name}` yet")))
        })
    }

    pub(crate) fn slot(&self, name: &str) -> Result<usize> {
        let unknown = || Error::unknown(name, "a declared variable", self.0.keys());
        self.0.get_index_of(name).ok_or_else(unknown)
    }
}

impl Serialize for Variables {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let stored = self.0.iter().filter_map(|(name, value)| Some((name, value.as_ref()?)));
        serializer.collect_map(Vec::from_iter(stored))
    }
}
