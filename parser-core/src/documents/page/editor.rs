//! What the page's script must know of a field's type in order to take a correction.

use serde_json::{Value, json};

use crate::documents::role::takes_null;
use crate::schema::shape::{Kind, NodeId, Shape};

/// A place in the schema. It has no node if the parser is not known, or within a union.
#[derive(Clone, Copy)]
pub(super) struct Slot<'a> {
    shape: Option<&'a Shape>,
    id: Option<NodeId>,
    pub is_optional: bool,
}

impl<'a> Slot<'a> {
    pub(super) fn root(shape: Option<&'a Shape>) -> Self {
        Self { shape, id: shape.map(|it| it.root), is_optional: false }
    }

    fn kind(self) -> Option<&'a Kind> {
        self.shape.zip(self.id).map(|(shape, id)| shape.kind(shape.core(id)))
    }

    pub(super) fn member(self, key: &str) -> Self {
        let Some(Kind::Object(object)) = self.kind() else { return Self::root(None) };
        let field = object.field(key);
        let id = field.map(|it| it.node).or(object.rest.values());
        Self { id, is_optional: field.is_none_or(|it| !it.required), ..self }
    }

    pub(super) fn item(self, at: usize) -> Self {
        let Some(Kind::List(list)) = self.kind() else { return Self::root(None) };
        Self { id: Some(list.at(at)), is_optional: false, ..self }
    }

    /// The keys that an object here declares.
    pub(super) fn keys(self) -> Vec<&'a str> {
        let Some(Kind::Object(object)) = self.kind() else { return Vec::new() };
        object.fields.iter().map(|field| field.name.as_str()).collect()
    }

    /// The type of the items, if this is a list that may have more or fewer of them.
    pub(super) fn item_type(self) -> Option<NodeId> {
        let Some(Kind::List(list)) = self.kind() else { return None };
        (list.prefix.is_empty() && list.length.max != Some(list.length.min)).then_some(list.item)
    }

    pub(super) fn takes_null(self) -> bool {
        self.shape.zip(self.id).is_none_or(|(shape, id)| takes_null(shape, id))
    }

    /// `{"type", "labels", "none"}`, where `none` is the JSON for "not stated", if the field has one.
    /// Where the schema does not settle the type, it is that of the `value`.
    pub(super) fn editor(self, value: &Value) -> Value {
        let mut labels = Vec::new();
        let name = match (self.kind(), value) {
            (Some(Kind::Labels(all)), _) => {
                labels.extend(all.all.iter().map(|it| it.value.to_string()));
                "label"
            }
            (Some(Kind::Bool), _) | (None | Some(Kind::Any), Value::Bool(_)) => {
                labels.extend(["true", "false"].map(str::to_owned));
                "label"
            }
            (Some(Kind::Number(number)), _) if number.is_decimal() => "decimal",
            (Some(Kind::Number(number)), _) if number.is_integer() => "integer",
            (Some(Kind::Number(_)), _) | (None | Some(Kind::Any), Value::Number(_)) => "number",
            (Some(Kind::Text(text)), _) if text.quote => "quote",
            (Some(Kind::Text(_)), _) | (None | Some(Kind::Any), Value::String(_)) => "text",
            _ => "json",
        };
        let none = self.takes_null().then_some("null").or(self.is_optional.then_some(""));
        json!({"type": name, "labels": labels, "none": none})
    }
}
