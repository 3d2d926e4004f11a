//! Rewrites a schema's examples in a dialect's form, since a model copies what it is shown.

use std::collections::HashSet;

use serde_json::{Map, Value, json};

use super::encode::{Wire, position_name};
use crate::schema::shape::{Encoding, Kind, NodeId, Notes, Object, Shape, Types};

impl Wire {
    pub(super) fn encode_examples(&mut self, plain: &Shape) {
        for id in self.shape.reachable() {
            let writer = Writer { shape: &self.shape, asked: &self.asked, plain };
            let fields = self.shape.object(id).into_iter().flat_map(|object| &object.fields);
            let examples = Vec::from_iter(fields.map(|it| writer.examples(&it.notes, it.node)));
            self.shape[id].notes.examples = writer.examples(&self.shape[id].notes, id);
            if let Kind::Object(object) = &mut self.shape[id].kind {
                object
                    .fields
                    .iter_mut()
                    .zip(examples)
                    .for_each(|(it, new)| it.notes.examples = new);
            }
        }
    }
}

struct Writer<'a> {
    shape: &'a Shape,
    asked: &'a HashSet<u32>,
    plain: &'a Shape,
}

impl Writer<'_> {
    fn examples(&self, notes: &Notes, id: NodeId) -> Vec<Value> {
        notes.examples.iter().map(|example| self.written(example, id)).collect()
    }

    /// `value` as a model writes it at `id`. What does not fit there stays as it is.
    fn written(&self, value: &Value, id: NodeId) -> Value {
        match (self.shape.kind(id), value) {
            (Kind::Nullable(_), Value::Null) => Value::Null,
            (Kind::Nullable(inner) | Kind::Fallible(inner), _) => self.written(value, *inner),
            (Kind::Union(union), _) => {
                match union.branches.iter().find(|it| self.is_for(value, **it)) {
                    Some(branch) => self.written(value, *branch),
                    None => value.clone(),
                }
            }
            (Kind::Encoded { form: Encoding::Text(_), .. }, _) => value.to_string().into(),
            (Kind::Encoded { form: Encoding::Pairs(integers), wire }, Value::Object(members)) => {
                let pair = |(key, value): (&String, &Value)| {
                    let number = integers.and_then(|_| key.parse::<serde_json::Number>().ok());
                    json!({"key": number.map_or_else(|| json!(key), Value::from), "value": value})
                };
                self.written(&members.iter().map(pair).collect(), *wire)
            }
            (Kind::Encoded { form: Encoding::Positions, wire }, Value::Array(items)) => {
                let named =
                    items.iter().enumerate().map(|(at, it)| (position_name(at), it.clone()));
                self.written(&named.collect(), *wire)
            }
            (Kind::List(list), Value::Array(items)) => {
                items.iter().enumerate().map(|(at, item)| self.written(item, list.at(at))).collect()
            }
            (Kind::Object(object), Value::Object(members)) => self.members(members, object).into(),
            _ => value.clone(),
        }
    }

    fn members(&self, members: &Map<String, Value>, object: &Object) -> Map<String, Value> {
        let declared = object.fields.iter().filter_map(|field| {
            let value = members.get(&field.name).map(|value| self.written(value, field.node));
            Some((
                field.name.clone(),
                value.or(self.asked.contains(&field.id).then_some(Value::Null))?,
            ))
        });
        let rest = object.rest.values().unwrap_or(NodeId::ANY);
        let others = members.iter().filter(|(key, _)| object.field(key).is_none());
        declared
            .chain(others.map(|(key, value)| (key.clone(), self.written(value, rest))))
            .collect()
    }

    /// Whether `value` is meant for the branch `id`, by its type, its labels and its keys.
    fn is_for(&self, value: &Value, id: NodeId) -> bool {
        match (self.shape.kind(id), value) {
            (Kind::Encoded { form: Encoding::Text(inner), .. }, _) => {
                self.plain.types(*inner).meets(Types::of(value))
            }
            (Kind::Encoded { form: Encoding::Pairs(_), .. }, _) => value.is_object(),
            (Kind::Encoded { form: Encoding::Positions, .. }, _) => value.is_array(),
            (Kind::Labels(labels), _) => labels.position(value).is_some(),
            (Kind::Object(object), Value::Object(members)) => object.fields.iter().all(|field| {
                members.get(&field.name).map_or(!field.required, |value| {
                    !matches!(self.shape.kind(field.node), Kind::Labels(_))
                        || self.is_for(value, field.node)
                })
            }),
            _ => self.shape.types(id).meets(Types::of(value)),
        }
    }
}
