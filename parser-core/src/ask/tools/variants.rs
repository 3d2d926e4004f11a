//! An enum as a set of tools: its schema split by variant, and arguments given their tag again.

use std::cell::Cell;

use serde::de::{self, DeserializeOwned, Deserializer, Visitor};
use serde_json::{Map, Value, json};

use super::{Tool, tool_error};
use crate::schema::shape::{localised, nested_under, resolve};
use crate::{Error, Issue, Parser, Path};

/// The definition that stands for the enum itself, where a variant holds it.
const WHOLE: &str = "#/$defs/Tool_";

/// Where serde looks for the variant's name.
#[derive(Clone, Debug)]
pub(super) enum Tagging {
    External,
    Internal { tag: String },
    Adjacent { tag: &'static str, content: &'static str },
}

pub(super) fn split<T: DeserializeOwned>(
    parser: &Parser<T>,
) -> Result<(Vec<Tool>, Tagging), Error> {
    let typed = parser.compiled.shape()?.typed;
    let mut root = localised(parser.schema())?.into_owned();
    nested_under(&mut root, &|to| {
        if to.is_empty() { WHOLE[1..].to_owned() } else { to.to_owned() }
    });
    let branches = root.get("oneOf").and_then(Value::as_array);
    let branches = branches.map_or(std::slice::from_ref(&root), Vec::as_slice);
    let not_tools = || {
        let name = parser.name().unwrap_or("the type");
        Error::schema(format!("{name} is no enum with a tag, so it names no tools"))
    };
    let tagging = Tagging::of::<T>(branches).ok_or_else(not_tools)?;
    let mut tools = Vec::new();
    for branch in branches {
        for (name, arguments) in tagging.variants(branch).ok_or_else(not_tools)? {
            let is_unit = arguments.is_none();
            let schema = arguments.unwrap_or_else(|| json!({"type": "object", "properties": {}}));
            let mut schema = standalone(schema, &root);
            let own = schema.as_object_mut().and_then(|it| it.shift_remove("description"));
            let description = branch.get("description").or(own.as_ref()).and_then(Value::as_str);
            let tool = Tool::new(name, description, parser.for_schema(schema, typed))?;
            if tool.parser.schema().get("type").is_some_and(|it| it != "object") {
                return Err(tool_error(name, "its arguments must be an object of named fields"));
            }
            tools.push(Tool { is_unit, ..tool });
        }
    }
    Ok((tools, tagging))
}

/// `schema` with the definitions that it uses, and no reference at its root, which providers refuse.
fn standalone(mut schema: Value, root: &Value) -> Value {
    let target = |reference: &str| {
        let mut target = resolve(root, if reference == WHOLE { "#" } else { reference })?.clone();
        target.as_object_mut()?.retain(|key, _| !matches!(key.as_str(), "$defs" | "$schema"));
        Some(target)
    };
    if let Some(Value::Object(mut inner)) = schema["$ref"].as_str().and_then(target) {
        let own = schema.as_object().into_iter().flatten();
        let is_beside = |(key, _): &(&String, _)| *key != "$ref" && !inner.contains_key(*key);
        inner
            .extend(own.filter(is_beside).map(|(k, v)| (k.clone(), v.clone())).collect::<Vec<_>>());
        schema = inner.into();
    }
    let (mut definitions, mut todo) = (Map::new(), vec![schema.clone()]);
    while let Some(mut next) = todo.pop() {
        let found = Cell::new(Vec::new());
        nested_under(&mut next, &|to| {
            let mut all = found.take();
            all.extend(to.strip_prefix("/$defs/").map(str::to_owned));
            found.set(all);
            String::new()
        });
        for name in found.take() {
            let key = crate::base::path::pointer_key(&percent_decoded(&name));
            if let Some(used) =
                target(&format!("#/$defs/{name}")).filter(|_| !definitions.contains_key(&key))
            {
                todo.push(used.clone());
                definitions.insert(key, used);
            }
        }
    }
    if !definitions.is_empty() {
        schema["$defs"] = definitions.into();
    }
    schema
}

fn percent_decoded(text: &str) -> std::borrow::Cow<'_, str> {
    percent_encoding::percent_decode_str(text).decode_utf8_lossy()
}

/// The labels that `schema` is limited to.
fn labels(schema: &Value) -> Option<Vec<&str>> {
    let listed = schema["enum"].as_array().map(Vec::as_slice);
    listed.or(schema.get("const").map(std::slice::from_ref))?.iter().map(Value::as_str).collect()
}

impl Tagging {
    /// A schema cannot tell a variant's one field from an adjacent tag's content, so serde is asked.
    fn of<T: DeserializeOwned>(branches: &[Value]) -> Option<Self> {
        let mut asked = None;
        let _ = T::deserialize(Probe(&mut asked));
        asked.or_else(|| {
            let is_tag =
                |key: &&String| branches.iter().all(|it| labels(&it["properties"][*key]).is_some());
            let is_constant =
                |key: &&String| branches[0]["properties"][*key].get("const").is_some();
            let keys = branches.first()?["properties"].as_object()?.keys();
            Some(Self::Internal { tag: keys.filter(is_constant).find(is_tag)?.clone() })
        })
    }

    /// Each variant that `branch` describes, with the schema of what it holds.
    fn variants<'a>(&self, branch: &'a Value) -> Option<Vec<(&'a str, Option<Value>)>> {
        let (names, held) = match self {
            Self::External => match branch["properties"].as_object() {
                Some(only) if only.len() == 1 => {
                    (only.keys().map(String::as_str).collect(), only.values().next().cloned())
                }
                _ => (labels(branch)?, None),
            },
            Self::Adjacent { tag, content } => {
                (labels(&branch["properties"][tag])?, branch["properties"].get(content).cloned())
            }
            Self::Internal { tag } => {
                let (names, mut rest) = (labels(&branch["properties"][tag])?, branch.clone());
                rest["properties"].as_object_mut()?.shift_remove(tag);
                if let Some(required) = rest.get_mut("required").and_then(Value::as_array_mut) {
                    required.retain(|key| key != tag);
                }
                (names, Some(rest))
            }
        };
        Some(names.into_iter().map(|name| (name, held.clone())).collect())
    }

    /// The enum's own JSON for a call of `tool`.
    pub(super) fn wrap(&self, tool: &Tool, arguments: Value) -> Value {
        let name = tool.name.as_str();
        match (self, arguments) {
            (Self::External, _) if tool.is_unit => name.into(),
            (Self::External, arguments) => json!({name: arguments}),
            (Self::Adjacent { tag, .. }, _) if tool.is_unit => json!({*tag: name}),
            (Self::Adjacent { tag, content }, arguments) => {
                json!({*tag: name, *content: arguments})
            }
            (Self::Internal { tag }, Value::Object(mut members)) => {
                members.insert(tag.clone(), name.into());
                members.into()
            }
            (Self::Internal { .. }, other) => other,
        }
    }

    /// The variant's name and its arguments, from the enum's own JSON.
    pub(super) fn unwrap(&self, whole: &Value) -> Option<(String, Value)> {
        let (name, arguments) = match (self, whole) {
            (Self::External, Value::String(name)) => (name.as_str(), None),
            (Self::External, Value::Object(only)) if only.len() == 1 => only
                .iter()
                .next()
                .map(|(name, arguments)| (name.as_str(), Some(arguments.clone())))?,
            (Self::External, _) => return None,
            (Self::Adjacent { tag, content }, _) => {
                (whole[tag].as_str()?, whole.get(content).cloned())
            }
            (Self::Internal { tag }, _) => {
                let mut rest = whole.as_object()?.clone();
                rest.shift_remove(tag);
                (whole[tag].as_str()?, Some(rest.into()))
            }
        };
        Some((name.to_owned(), arguments.unwrap_or_else(|| json!({}))))
    }

    /// `issue` as the model can use it, which never saw the tag or the text that the span is in.
    pub(super) fn unwrap_issue(&self, tool: &Tool, issue: &Issue) -> Issue {
        let holder = match self {
            Self::External => Path::root().key(&tool.name),
            Self::Adjacent { content, .. } => Path::root().key(*content),
            Self::Internal { .. } => Path::root(),
        };
        let path = issue.path().below(&holder).unwrap_or_else(|| issue.path().clone());
        Issue::new(issue.code(), path, None, issue.message())
    }

    pub(super) fn unwrap_error(&self, tool: &Tool, error: &Error) -> Error {
        let issues = error.issues().iter().map(|issue| self.unwrap_issue(tool, issue));
        Error::of_issues(error.kind(), issues.collect(), error.unlisted())
    }
}

/// Notes what a type's `Deserialize` first asks for, and gives it nothing.
struct Probe<'a>(&'a mut Option<Tagging>);

impl<'de> Deserializer<'de> for Probe<'_> {
    type Error = de::value::Error;

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Self::Error> {
        Err(de::Error::custom("only a probe"))
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Self::Error> {
        *self.0 = Some(Tagging::External);
        self.deserialize_any(visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Self::Error> {
        if let [tag, content] = *fields {
            *self.0 = Some(Tagging::Adjacent { tag, content });
        }
        self.deserialize_any(visitor)
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf option
        unit unit_struct newtype_struct seq tuple tuple_struct map identifier ignored_any
    }
}
