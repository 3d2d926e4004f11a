//! Prompts with `{{ name }}` placeholders. A template is cut into parts before it meets any value,
//! so nothing in a value is ever read as a placeholder.

use serde_json::Value;

use crate::error::{Error, Result};
use crate::format::check_name;

#[derive(Clone, Debug)]
pub(crate) struct Template(Vec<Fragment>);

#[derive(Clone, Debug)]
enum Fragment {
    Text(String),
    Placeholder(String),
}

impl Template {
    pub(crate) fn parse(template: &str) -> Result<Self> {
        let (mut parts, mut text, mut rest) = (Vec::new(), String::new(), template);
        while let Some(next) = rest.chars().next() {
            if rest.starts_with("{{{{") || rest.starts_with("}}}}") {
                text.push_str(&rest[..2]);
                rest = &rest[4..];
            } else if let Some(inside) = rest.strip_prefix("{{") {
                let (name, after) = placeholder(inside).map_err(|error| {
                    Error::input(format_args!("{error} (write `{{{{{{{{` for a literal `{{{{`)"))
                })?;
                parts.push(Fragment::Text(std::mem::take(&mut text)));
                parts.push(Fragment::Placeholder(name.to_owned()));
                rest = after;
            } else {
                text.push(next);
                rest = &rest[next.len_utf8()..];
            }
        }
        parts.push(Fragment::Text(text));
        Ok(Self(parts))
    }

    /// A template that gives `text` as it stands.
    pub(crate) fn literal(text: String) -> Self {
        Self(vec![Fragment::Text(text)])
    }

    /// The name in each placeholder.
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(|part| match part {
            Fragment::Placeholder(name) => Some(name.as_str()),
            Fragment::Text(_) => None,
        })
    }

    /// The text with each value in its place, as compact JSON.
    pub(crate) fn render<'a>(&self, value: impl Fn(&str) -> Result<&'a Value>) -> Result<String> {
        let rendered = self.0.iter().map(|part| match part {
            Fragment::Text(text) => Ok(text.clone()),
            Fragment::Placeholder(name) => value(name).map(Value::to_string),
        });
        rendered.collect()
    }
}

/// The name at the start of `inside`, and the text after its closing braces.
fn placeholder(inside: &str) -> Result<(&str, &str)> {
    let (name, after) =
        inside.split_once("}}").ok_or_else(|| Error::input("a `{{` is never closed"))?;
    check_name(name.trim())?;
    Ok((name.trim(), after))
}
