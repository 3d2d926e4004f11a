//! A worked example's answer, written as the model is to write its own.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::base::digits::Digits;
use crate::base::json::same_json;
use crate::schema::shape::{Encoding, Kind, NodeId, Object, Repr, Rest, Shape};
use crate::{Dialect, Error, Parser, Reply};

/// `answer` as JSON text in the parser's dialect. It must pass the parser, checks and all.
pub(crate) fn written<T: DeserializeOwned>(
    parser: &Parser<T>,
    answer: &Value,
    source: &str,
) -> Result<String, Error> {
    let writer = Writer { shape: parser.compiled.shape()?, dialect: parser.dialect };
    let write = |answer: &Value| writer.write(writer.shape.root, answer);
    let read = |parser: &Parser<T>, json: &Value| {
        parser.report(Reply::new(json.to_string()).source(source))
    };
    let json = match write(answer) {
        Some(json) => json,
        // The plain parser says what is wrong in the user's own terms, or mends the spelling.
        None => {
            let clean = read(&parser.without_dialect(), answer)?.json().clone();
            write(&clean).unwrap_or(clean)
        }
    };
    read(parser, &json).map(|_| json.to_string())
}

struct Writer<'a> {
    shape: &'a Shape,
    dialect: Option<Dialect>,
}

impl Writer<'_> {
    /// `value` with the stand-ins of the node `id`, if it has that node's form.
    fn write(&self, id: NodeId, value: &Value) -> Option<Value> {
        match (self.shape.kind(id), value) {
            (Kind::Any, _)
            | (Kind::Null | Kind::Nullable(_), Value::Null)
            | (Kind::Bool, Value::Bool(_))
            | (Kind::Number(_), Value::Number(_))
            | (Kind::Text(_), Value::String(_)) => Some(value.clone()),
            // These two travel as text, to keep their digits.
            (Kind::Number(number), Value::String(text)) => {
                let is_integer = text.trim_start_matches('-').bytes().all(|it| it.is_ascii_digit());
                let is_long =
                    is_integer && text.parse::<i64>().is_err() && text.parse::<u64>().is_err();
                let is_exact = matches!(number.repr, Repr::Decimal) || is_long;
                (is_exact && Digits::parse(text).is_some()).then(|| value.clone())
            }
            // A `Quote` serializes with its place, and a `Fallible` under a key.
            (Kind::Text(text), Value::Object(quote)) if text.quote => quote.get("text").cloned(),
            (Kind::Fallible(inner), _) => {
                let held =
                    value.as_object().filter(|it| it.len() == 1).and_then(|it| it.get("value"));
                held.and_then(|held| self.write(*inner, held)).or_else(|| self.write(*inner, value))
            }
            (Kind::Labels(labels), _) => {
                labels.all.iter().any(|label| same_json(&label.value, value)).then(|| value.clone())
            }
            (Kind::Nullable(inner), _) => self.write(*inner, value),
            (Kind::Union(union), _) => {
                // A branch that drops no key, as in reading.
                let keys = |value: &Value| value.as_object().map_or(0, Map::len);
                let mut written = union.branches.iter().filter_map(|id| self.write(*id, value));
                let first = written.next()?;
                let is_whole = |json: &Value| keys(json) >= keys(value);
                Some(if is_whole(&first) { first } else { written.find(is_whole).unwrap_or(first) })
            }
            (Kind::List(list), Value::Array(items)) => {
                items.iter().enumerate().map(|(at, item)| self.write(list.at(at), item)).collect()
            }
            (Kind::Object(object), Value::Object(members)) => self.object(object, members),
            (Kind::Encoded { form, wire }, _) => self.stand_in(*form, *wire, value),
            _ => None,
        }
    }

    fn object(&self, object: &Object, members: &Map<String, Value>) -> Option<Value> {
        // Only Gemini is never asked for a null in place of a field that is left out.
        let fills = self.dialect.is_some_and(|dialect| dialect != Dialect::Gemini);
        let mut written = Map::new();
        for field in &object.fields {
            let value = match members.get(&field.name) {
                Some(value) => self.write(field.node, value)?,
                None if field.required => return None,
                None if self.shape.unstated_list == Some(field.id) => Value::Array(Vec::new()),
                None if fills && self.write(field.node, &Value::Null).is_some() => Value::Null,
                None => continue,
            };
            written.insert(field.name.clone(), value);
        }
        for (key, value) in members.iter().filter(|(key, _)| object.field(key).is_none()) {
            let value = match object.rest {
                Rest::Values(id) => self.write(id, value)?,
                Rest::Unstated if self.shape.typed => continue,
                Rest::Unstated => value.clone(),
                Rest::Closed => return None,
            };
            written.insert(key.clone(), value);
        }
        Some(written.into())
    }

    fn stand_in(&self, form: Encoding, wire: NodeId, value: &Value) -> Option<Value> {
        let record = |id: NodeId, values: &[Value]| {
            let fields = &self.shape.object(id)?.fields;
            let members = fields.iter().map(|field| field.name.clone()).zip(values.iter().cloned());
            (fields.len() == values.len()).then(|| members.collect::<Value>())
        };
        let plain = match (form, self.shape.kind(wire)) {
            (Encoding::Pairs(integer_keys), Kind::List(list)) => {
                let pair = |(key, value): (&String, &Value)| {
                    let number = integer_keys.and_then(|_| key.parse().ok()).map(Value::Number);
                    record(
                        list.item,
                        &[number.unwrap_or_else(|| key.as_str().into()), value.clone()],
                    )
                };
                value.as_object()?.iter().map(pair).collect::<Option<Value>>()?
            }
            (Encoding::Positions, _) => record(wire, value.as_array()?)?,
            _ => record(wire, std::slice::from_ref(value))?,
        };
        self.write(wire, &plain)
    }
}
