//! JSON out of mixed text, with no schema.

use serde_json::Value;

use crate::Parser;
use crate::{Error, Reply};

/// A JSON document that was found in a text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Extracted(Value);

/// Finds the one JSON document in a text, by the same rules as [`parse`](crate::parse).
///
/// ```
/// let found = replyform_core::extract(r#"Found: {"results": [{"url": "a"}, {"url": "b"}]}"#)?;
/// assert_eq!(found.field("url").unwrap(), "a");
/// assert_eq!(found.fields("url").count(), 2);
/// assert_eq!(found.path("results.1.url").unwrap(), "b");
/// assert_eq!(found.field("title"), None);
/// # Ok::<(), replyform_core::Error>(())
/// ```
///
/// # Errors
/// If there is no JSON, if it is cut off or unreadable, or if there are several different documents.
pub fn extract<'a>(reply: impl Into<Reply<'a>>) -> Result<Extracted, Error> {
    Parser::<Value>::shared().parse(reply).map(Extracted)
}

/// Finds every JSON document in a text, in order.
///
/// # Errors
/// If there is no JSON, or if any of it is cut off or unreadable.
pub fn extract_all<'a>(reply: impl Into<Reply<'a>>) -> Result<Vec<Extracted>, Error> {
    let reply = reply.into();
    reply.ensure_complete()?;
    let chooser = Parser::<Value>::shared().chooser(reply.text(), None, false)?;
    let layout = chooser.laid_out();
    let documents = chooser.every_value(&layout)?;
    Ok(documents.iter().map(|document| Extracted(chooser.view(document).json(0))).collect())
}

impl Extracted {
    /// The whole document.
    pub fn value(&self) -> &Value {
        &self.0
    }

    /// The whole document.
    pub fn into_value(self) -> Value {
        self.0
    }

    /// The first value, at any depth, whose key is exactly `name`.
    pub fn field(&self, name: &str) -> Option<&Value> {
        self.fields(name).next()
    }

    /// Every value, at any depth, whose key is exactly `name`, in the order of the text.
    pub fn fields<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a Value> {
        let mut todo = vec![(false, &self.0)];
        std::iter::from_fn(move || {
            loop {
                let (matches, value) = todo.pop()?;
                match value {
                    Value::Object(members) => {
                        todo.extend(members.iter().rev().map(|(key, inner)| (key == name, inner)))
                    }
                    Value::Array(items) => {
                        todo.extend(items.iter().rev().map(|item| (false, item)))
                    }
                    _ => {}
                }
                if matches {
                    return Some(value);
                }
            }
        })
    }

    /// The value at a case-sensitive dot path such as `order.id`. In a list, a step is an index.
    pub fn path(&self, path: &str) -> Option<&Value> {
        dot_path(&self.0, path)
    }
}

/// See [`Extracted::path`].
pub fn dot_path<'a>(value: &'a Value, path: &str) -> Option<&'a Value> {
    path.split('.').try_fold(value, |value, step| match value {
        Value::Array(items) => items.get(step.parse::<usize>().ok()?),
        value => value.get(step),
    })
}
